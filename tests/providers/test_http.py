"""Transport faults, proxies and keys."""

import asyncio
import base64
import json
import os
import socket
from urllib.parse import quote, urlsplit

import pytest
from aiohttp import web
from yarl import URL

from slantwise.providers.base import Request
from slantwise.providers.http import MAX_REPLY_BYTES, HttpBackend
from slantwise.providers.presets import resolve
from slantwise.providers.proxies import proxy_for


def answer(text):
    return {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}


async def direct(request):
    return web.json_response(answer("direct"))


async def send_once(endpoint, env, text="Hello"):
    backend = HttpBackend(env)
    try:
        return await backend.send(Request(endpoint, (("user", text),), "ask"))
    finally:
        await backend.close()


async def hang(request):
    await asyncio.sleep(60)


async def trickle(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while request.transport and not request.transport.is_closing():
        await response.write(b"\n")
        await asyncio.sleep(0.01)
    return response


@pytest.mark.parametrize("handler", [hang, trickle])
def test_the_deadline_covers_the_whole_reply(loopback, handler):
    failure = loopback.call("deepseek/m", handler=handler, deadline=0.2)
    assert (failure.kind, "within 0.2 seconds" in failure.message) == ("transient", True)


@pytest.mark.parametrize(
    "written",
    [
        b"",
        b"not HTTP\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 4\r\n\r\nnope",
    ],
)
def test_a_broken_connection_is_transient(loopback, written):
    async def broken(request):
        request.transport.write(written)
        request.transport.close()
        return web.Response()

    failure = loopback.call("google", handler=broken)
    assert (failure.kind, len(loopback.seen)) == ("transient", 1)
    assert loopback.key not in failure.message


def test_a_refused_connection_is_transient():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unlistening.getsockname()[1]}"
        failure = asyncio.run(send_once(resolve("vllm/m", base_url=f"http://{address}", env={}), {}))
    assert (failure.kind, address in failure.message) == ("transient", True)


def test_an_oversized_reply_is_given_up(loopback):
    failure = loopback.call("openai/m", answer("a" * MAX_REPLY_BYTES))
    assert (failure.kind, "8 MiB" in failure.message) == ("transient", True)


def test_a_redirect_is_not_followed(loopback):
    assert loopback.call("openai/m", b"", 307, {"Location": "/elsewhere"}).kind == "model"
    assert len(loopback.seen) == 1


def test_connections_are_not_capped(loopback):
    everyone = asyncio.Barrier(110)

    async def together(request):
        await everyone.wait()
        return await direct(request)

    replies = asyncio.run(loopback.exchange("openai/m", together, times=everyone.parties))
    assert {reply.text for reply in replies} == {"direct"}


@pytest.mark.parametrize("model", ["openai/m", "anthropic/m", "gemini/m", "google", "deepl"])
def test_an_echoed_key_is_blanked_however_it_is_escaped(loopback, model):
    loopback.key = key = "sk-SECRET/012+345=="
    spellings = f"{key} {quote(key, safe='')} " + key.replace("/", "\\/").replace("=", "\\u003d")
    failure = loopback.call(model, f'{{"error": "Bad {spellings} sk-SEC****345"}}'.encode(), 401)
    assert failure.message == "HTTP 401: Bad [key] [key] [key] [key] (check the key in KEY)"
    block = loopback.call(model, f'{{"error": "Content Exists Risk {spellings}"}}'.encode(), 400)
    assert json.loads(block.raw.body) == {"error": "Content Exists Risk [key] [key] [key]"}


def test_a_placeholder_key_leaves_answers_alone(loopback):
    loopback.key = "none"
    assert loopback.call("vllm/m", answer("There are none.")).text == "There are none."


def test_a_key_is_trimmed_and_an_unusable_one_is_not_sent(loopback):
    loopback.key = " sk-12345\r\n"
    loopback.call("openai/m", answer("a"))
    assert loopback.seen.pop()[1]["Authorization"] == "Bearer sk-12345"
    loopback.key = "sk-12\n345"
    failure = loopback.call("openai/m", answer("a"))
    assert (failure.kind, "sk-12" in failure.message, loopback.seen) == ("account", False, [])


async def with_proxy(response, use):
    """Runs `use` with the address of a proxy that answers by itself, and adds what that was asked."""
    heads = []

    async def serve(reader, writer):
        heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(response)
        await reader.read()
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        return await use(f"user:hunter2@127.0.0.1:{server.sockets[0].getsockname()[1]}"), heads


@pytest.mark.parametrize(("exempt", "text"), [("", "proxied"), ("localhost, 127.0.0.1", "direct")])
def test_a_proxy_from_the_environment(loopback, exempt, text):
    body = json.dumps(answer("proxied")).encode()

    def use(proxy):
        return loopback.exchange("openai/m", direct, env={"HTTP_PROXY": proxy, "no_proxy": exempt})

    replies, heads = asyncio.run(
        with_proxy(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body), use)
    )
    assert replies[0].text == text
    assert [base64.b64encode(b"user:hunter2").decode() in head for head in heads] == [True] * (not exempt)


def test_https_is_tunnelled_and_a_proxys_refusal_shows_no_secret():
    def use(proxy):
        endpoint = resolve("google", base_url=f"https://{proxy.split('@')[1]}", api_key_env="KEY", env={})
        return send_once(endpoint, {"KEY": "secret-123", "HTTPS_PROXY": f"http://{proxy}"})

    failure, [head] = asyncio.run(with_proxy(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n", use))
    assert (head.startswith("CONNECT 127.0.0.1:"), failure.kind) == (True, "account")
    assert "secret" not in head + failure.message
    assert "hunter2" not in failure.message


@pytest.mark.parametrize(
    ("url", "exempt", "proxied"),
    [
        ("https://api.example.org", ".example.org", False),
        ("https://api.example.org", "ample.org", True),
        ("https://api.example.org", "*", False),
        ("https://api.example.org", "other.org *.Example.org", False),
        ("https://example.org", "example.org:8443", True),
        ("https://example.org:8443", "example.org:8443", False),
        ("https://127.0.0.2", "127.0.0.0/8", False),
        ("https://[::1]", "::1", False),
    ],
)
def test_exemptions_from_the_proxy(url, exempt, proxied):
    assert bool(proxy_for(URL(url), {"ALL_PROXY": "127.0.0.1:3128", "NO_PROXY": exempt})) == proxied


def test_a_socks_proxy_is_not_bypassed(loopback):
    failure = loopback.call("openai/m", answer("a"), env={"ALL_PROXY": "socks5://127.0.0.1"})
    assert (failure.kind, "SOCKS" in failure.message, loopback.seen) == ("account", True, [])


@pytest.mark.skipif(
    not os.environ.get("SLANTWISE_TEST_SERVER"),
    reason="SLANTWISE_TEST_SERVER does not give the loopback URL of `transformers serve`",
)
def test_a_server_written_by_others():
    base_url = os.environ["SLANTWISE_TEST_SERVER"]
    assert urlsplit(base_url).hostname in ("127.0.0.1", "localhost", "::1")

    def ask(text, limit, model="ibm-granite/granite-4.0-350m"):
        params = {"max_tokens": limit, "temperature": 0}
        endpoint = resolve(f"openai-compatible/{model}", base_url=base_url, params=params, env={})
        return asyncio.run(send_once(endpoint, {}, text))

    whole = ask("请重复这个词：巴黎", 40)
    assert (whole.outcome, "巴黎" in whole.text, "granite" in whole.model_version) == ("ok", True, True)
    assert whole.meter.input_tokens > whole.meter.output_tokens > 0
    cut = ask("Write a long essay on rivers.", 4)
    assert (cut.outcome, cut.meter.output_tokens) == ("truncated", 4)
