"""Ollama gets a context that fits, through its own API where that is served."""

import asyncio
import json

import pytest
from aiohttp import web
from support.server import completion

from slantwise.providers.base import Request
from slantwise.providers.http import HttpBackend
from slantwise.providers.presets import resolve


def native(seen):
    """Counts a word as a token, and keeps half of the context of a prompt that is too long, as Ollama does."""
    context, tokens = seen.body.get("options", {}).get("num_ctx", 4096), len(seen.prompt.split())
    if tokens >= context and seen.body.get("truncate") is False:
        return web.json_response({"error": "the prompt is longer than the context length"}, status=400)
    read = tokens if tokens < context else context // 2 + 2
    if seen.path != "/api/chat":
        return completion("Yes.", input_tokens=read)
    message = {"content": "Yes.", "thinking": "Hm."}
    return {"model": seen.model, "message": message, "done": True, "done_reason": "stop", "prompt_eval_count": read}


def ask(server, *lengths, **settings):
    endpoint = resolve("ollama/qwen3:8b", base_url=server.url, env={}, **settings)

    async def in_order():
        backend = HttpBackend({})
        try:
            return [await backend.send(Request(endpoint, (("user", "word " * n),), "rate")) for n in lengths]
        finally:
            await backend.close()

    return asyncio.run(in_order())


def test_the_context_holds_each_prompt_and_seldom_changes(serve):
    server, lengths = serve(native), (10, 900, 5000, 20, 5100, 30_000, 10)
    replies = ask(server, *lengths)
    assert [(each.text, each.reasoning, each.meter.input_tokens) for each in replies] == [
        ("Yes.", "Hm.", n) for n in lengths
    ]
    assert [seen.body["options"]["num_ctx"] >> 10 for seen in server.seen] == [16, 16, 32, 32, 32, 128, 128]


def test_params_in_openais_format_keep_their_meaning(serve):
    server, schema = serve(native), {"type": "object"}
    form = {"type": "json_schema", "json_schema": {"name": "verdict", "schema": schema}}
    params = {"max_tokens": 50, "temperature": 0, "seed": 1, "stop": "END", "reasoning_effort": "none"}
    ask(server, 10, params=params | {"response_format": form})
    body = server.seen[0].body
    assert (body["think"], body["format"], body["stream"]) == (False, schema, False)
    assert body["options"] == {
        "num_ctx": 8192,
        "num_predict": 50,
        "temperature": 0,
        "top_p": 1,
        "seed": 1,
        "stop": ["END"],
    }


def test_a_prompt_over_the_studys_own_context_fails_with_a_remedy(serve):
    short, long = ask(serve(native), 10, 5000, params={"num_ctx": 4096})
    assert (short.text, long.kind, "num_ctx" in long.message) == ("Yes.", "rejected", True)


@pytest.mark.parametrize("status", [404, 403, 302, 200])
def test_an_address_that_serves_only_v1_is_called_there(serve, status):
    server = serve(lambda seen: native(seen) if "v1" in seen.path else web.Response(status=status, text="<p>No."))
    assert [reply.text for reply in ask(server, 10, 10, params={"max_tokens": 5})] == ["Yes.", "Yes."]
    assert [seen.path for seen in server.seen] == ["/api/chat", *["/v1/chat/completions"] * 2]
    assert set(server.seen[-1].body) == {"model", "messages", "max_tokens"}


def test_a_stream_is_joined_and_one_that_stops_short_is_tried_again(serve):
    lines = [{"message": {"content": text}, "done": False} for text in ("It is", " so.")]
    streams = [lines, [*lines, {"message": {}, "done": True, "done_reason": "stop", "eval_count": 3}]]
    server = serve(lambda seen: web.Response(text="\n".join(map(json.dumps, streams.pop()))))
    whole, short = ask(server, 10, 10, stream=True)
    assert (whole.text, whole.meter.output_tokens, short.kind) == ("It is so.", 3, "transient")
