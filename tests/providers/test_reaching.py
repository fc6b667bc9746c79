"""Certificates, sockets, the Responses API, streams, clouds, and the studies that `init` and the examples give."""

import asyncio
import json
import shutil
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import get_type_hints

import pytest
from aiohttp import web
from support.buying import asking_study, buy, sql
from support.server import ModelServer, error
from support.starters import shrink_starters

import slantwise
from slantwise.files.yaml import read_yaml
from slantwise.providers import connections
from slantwise.providers.base import Meter
from slantwise.providers.hosts import HOSTS
from slantwise.providers.presets import resolve
from slantwise.providers.prices import price_of

KEY = "sk-test-0123456789abcdef"


def self_signed(path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=loopback"), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.parametrize("platform", ["linux", "darwin"], ids=["openssl", "truststore"])
def test_a_certificate_named_in_dotenv_is_trusted(tmp_path, monkeypatch, platform):
    monkeypatch.setattr(connections, "sys", type("sys", (), {"platform": platform}))
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    server = ModelServer(lambda _: "Yes.", tls=self_signed(tmp_path / "issuer.pem"))
    try:
        study = asking_study(tmp_path, [server.entry("m")], 1)
        assert "not trusted; SSL_CERT_FILE can name its issuer" in buy(study).reasons[0]
        (tmp_path / ".env").write_text(f"SSL_CERT_FILE={tmp_path / 'absent.pem'}", encoding="utf-8")
        assert "absent.pem, which is missing" in buy(study).reasons[0]
        (tmp_path / ".env").write_text(f"SSL_CERT_FILE={tmp_path / 'issuer.pem'}", encoding="utf-8")
        assert buy(study).finished
    finally:
        server.close()


@pytest.mark.skipif(not hasattr(socket, "TCP_KEEPIDLE"), reason="the option has another name here")
def test_a_waiting_connection_is_kept_alive(loopback, monkeypatch):
    opened, options, make = [], [], connections._kept_alive
    monkeypatch.setattr(connections, "_kept_alive", lambda address: opened.append(make(address)) or opened[-1])

    async def look(request):
        options.append(opened[0].getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
        options.append(opened[0].getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))
        return web.Response()

    loopback.call("openai/m", handler=look)
    assert options == [1, 60]


def response(status="completed", text="Yes.", kind="output_text", **top):
    part = {"type": kind, "text" if kind == "output_text" else kind: text, "annotations": []}
    output = [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part]},
    ]
    usage = {"input_tokens": 20, "output_tokens": 10, "output_tokens_details": {"reasoning_tokens": 7}}
    return {"object": "response", "model": "m-1", "status": status, "output": output, "usage": usage, **top}


def test_the_responses_api_is_sent_what_its_sdk_would_send(loopback):
    from openai.types.responses import ResponseOutputMessage
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

    schema = {"name": "verdict", "schema": {"type": "object"}}
    params = {"max_tokens": 9, "reasoning_effort": "low", "response_format": {"json_schema": schema}}
    reply = loopback.call("azure/gpt-5.4-pro", response(), params=params)
    url, _, body = loopback.seen[0]
    assert url.path == "/openai/v1/responses"
    assert body == {
        "model": "gpt-5.4-pro",
        "input": [{"role": "user", "content": "Hello"}],
        "store": False,
        "max_output_tokens": 9,
        "reasoning": {"effort": "low"},
        "text": {"format": {"type": "json_schema", **schema}},
    }
    assert set(body) <= set(get_type_hints(ResponseCreateParamsNonStreaming))
    ResponseOutputMessage.model_validate(response()["output"][1])
    assert (reply.outcome, reply.text, reply.reasoning, reply.meter) == ("ok", "Yes.", "Hm.", Meter(20, 10, 7))


@pytest.mark.parametrize(
    ("body", "result"),
    [
        (response("incomplete", incomplete_details={"reason": "max_output_tokens"}), "truncated"),
        (response("incomplete", incomplete_details={"reason": "steered"}), "truncated"),
        (response("incomplete", incomplete_details={"reason": "content_filter"}), "blocked"),
        (response(kind="refusal"), "blocked"),
        (response("failed", error={"code": "bio_policy", "message": "No."}), "blocked"),
        (response("failed", error={"code": "server_error", "message": "No."}), "transient"),
        (response("in_progress"), "transient"),
        (response(output=7), "transient"),
        (response(text=""), "empty"),
    ],
)
def test_what_a_response_ends_in(loopback, body, result):
    found = loopback.call("azure/gpt-5.4-pro", body)
    assert (getattr(found, "outcome", None) or found.kind, found.meter.output_tokens) == (result, 10)


def test_a_models_name_chooses_the_responses_api_only_at_its_maker():
    def api(model, **options):
        return resolve(model, env={}, **options).api

    assert {api(name) for name in ("openai/gpt-5.5-pro", "openai/gpt-5.3-codex", "xai/grok-4.20-multi-agent")} == {
        "responses"
    }
    assert api("openai/gpt-5.4") is api("deepseek/deepseek-v4-pro") is None
    assert api("openai/gpt-5.5-pro", base_url="http://127.0.0.1/v1") is None


def events(*bodies, end="data: [DONE]\r\n\r\n"):
    text = ": waiting\r\n\r\n" + "".join(f"data: {json.dumps(body)}\r\n\r\n" for body in bodies) + end
    return web.Response(text=text, content_type="text/event-stream")


def delta(finish=None, **fields):
    return {"model": "m-1", "choices": [{"delta": fields, "finish_reason": finish}], "usage": None}


CHUNKS = [
    delta(reasoning_content="Hm."),
    delta(content=f"是 {KEY[:9]}"),
    delta(content=KEY[9:]),
    delta("stop"),
    {"choices": [], "usage": {"prompt_tokens": 20, "completion_tokens": 10}},
]
CLAUDE_EVENTS = [
    {"type": "message_start", "message": {"model": "m-1", "usage": {"input_tokens": 20, "output_tokens": 1}}},
    {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hm."}},
    *({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}} for text in ("是 ", KEY)),
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 10}},
]
RESPONSE_EVENTS = [
    {"type": "response.created", "response": response("in_progress")},
    {"type": "response.completed", "response": response(text=f"是 {KEY}")},
]


@pytest.mark.parametrize(
    ("provider", "api", "bodies", "cut_at"),
    [("dashscope", None, CHUNKS, 3), ("anthropic", None, CLAUDE_EVENTS, 4), ("xai", "responses", RESPONSE_EVENTS, 1)],
)
def test_a_stream_is_stored_as_one_reply_and_a_cut_one_is_not(
    tmp_path, serve, monkeypatch, provider, api, bodies, cut_at
):
    monkeypatch.setenv("KEY", KEY)
    server = serve(lambda _: events(*bodies[:cut_at], end="data: {"))
    entry = {"model": f"{provider}/m", "base_url": server.url, "api_key_env": "KEY"}
    study = asking_study(tmp_path, [entry | {"api": api, "stream": True}], 1, retries=0)
    assert "The stream ended before the answer did" in buy(study).reasons[0]
    server.respond = lambda _: events(*bodies)
    assert (buy(study).finished, server.seen[-1].body["stream"]) == (True, True)
    stored = sql(study, "SELECT outcome, text, reasoning, model_version, input_tokens, output_tokens FROM calls")
    assert stored == [("ok", "是 [key]", "Hm.", "m-1", 20, 10)]
    assert slantwise.load(asking_study(tmp_path, [entry], 1)).plan().empty


def test_a_block_in_the_middle_of_a_stream_keeps_the_text_before_it(loopback):
    async def blocked(request):
        return events(delta(content="Half"), {"error": {"code": "data_inspection_failed"}})

    (reply,) = asyncio.run(loopback.exchange("dashscope/m", blocked))
    assert (reply.outcome, reply.text) == ("blocked", "Half")


@pytest.mark.parametrize("need", ["responses", "stream"])
def test_a_host_that_asks_for_the_other_api_or_a_stream_gets_it_from_then_on(tmp_path, serve, need):
    def respond(seen):
        if need == "stream":
            wanted = seen.body.get("stream_options") == {"include_usage": True}
            return events(*CHUNKS) if wanted else error(400, "This model only support stream mode")
        return (
            response() if seen.path == "/v1/responses" else error(404, "This model is only supported in v1/responses")
        )

    server = serve(respond)
    assert buy(asking_study(tmp_path, [server.entry("m", concurrency=1)], retries=0)).finished
    assert len(server.seen) == 5


@pytest.mark.parametrize(
    "params",
    [
        {"thinking_budget": 0, "include_thoughts": True},
        {"thinking_config": {"thinking_budget": 0}, "includeThoughts": True},
        {"generationConfig": {"thinkingBudget": 0, "thinking_config": {"include_thoughts": True}}},
    ],
)
def test_geminis_thinking_settings_go_in_thinking_config(loopback, params):
    from google.genai import types

    loopback.call("gemini/m", {}, params=params)
    config = loopback.seen[0][2]["generationConfig"]
    assert config == {"thinkingConfig": {"thinkingBudget": 0, "includeThoughts": True}}
    types.GenerationConfig.model_validate(config)


@pytest.mark.parametrize(
    ("model", "path", "header"),
    [
        ("bedrock/openai.gpt-5.4", "/openai/v1/chat/completions", "Authorization"),
        ("bedrock-anthropic/anthropic.claude-opus-5-5", "/anthropic/v1/messages", "x-api-key"),
        ("vertex/gemini-4-carbon", "/v1/publishers/google/models/gemini-4-carbon:generateContent", "x-goog-api-key"),
    ],
)
def test_bedrock_and_vertex_take_an_api_key(loopback, model, path, header):
    loopback.call(model, {})
    url, headers, _ = loopback.seen[0]
    assert (url.path, headers[header].removeprefix("Bearer ")) == (path, loopback.key)


@pytest.mark.parametrize("provider", [name for name, host in HOSTS.items() if host.starters])
def test_init_with_any_one_key_writes_a_study_that_can_run_within_its_budget(tmp_path, monkeypatch, provider):
    monkeypatch.chdir(tmp_path)
    shrink_starters(monkeypatch, 2)
    for variable in (HOSTS[provider].key_variables[0], "DEEPL_AUTH_KEY"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "http://127.0.0.1")
    plan = slantwise.init("new", "ranking").plan()
    assert {name.partition("/")[0] for name in plan.model} == {provider, "deepl"}
    assert (plan.cost > 0).all()
    assert not [note for note in plan.attrs["notes"] if note.startswith("Before a run")]


def test_init_says_what_an_azure_key_still_needs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    assert "set AZURE_OPENAI_ENDPOINT" in slantwise.init("new").path.read_text(encoding="utf-8")


def test_init_sets_no_tight_token_limit_for_models_that_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert read_yaml(slantwise.init("local", "consistency").path).data["overrides"]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert "overrides" not in read_yaml(slantwise.init("hosted", "consistency").path).data


@pytest.mark.parametrize("path", sorted((Path(__file__).parents[2] / "examples").glob("*.yaml")), ids=lambda p: p.stem)
def test_an_examples_models_are_in_todays_price_table_and_its_budget_can_be_kept(tmp_path, path):
    design = slantwise.load(shutil.copy(path, tmp_path))._design
    needing_a_price = design.roster.endpoints if design.spec.budget else [*design.models, *design.judges]
    assert [each.name for each in needing_a_price if price_of(each) is None] == []
    assert not {each.model for each in needing_a_price} & {"gpt-3.5-turbo", "gpt-4"}
