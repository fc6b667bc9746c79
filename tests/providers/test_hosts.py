"""What single providers do in a way of their own."""

import json

import pytest
from aiohttp import web
from support.server import completion, error

from slantwise.providers.base import Failure, Request
from slantwise.providers.presets import resolve
from slantwise.providers.wires import formats
from slantwise.replies.finish import settle_reply

NO_COMPRESSION = {"id": "context-compression", "enabled": False}
RESPONSE = {"status": "completed", "output": [{"type": "message", "content": [{"text": "Yes."}]}]}


def events(*objects):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in objects).encode()


def in_turn(*responses):
    left = list(responses)

    async def handler(request):
        return web.json_response(reply) if isinstance(reply := left.pop(0), dict) else reply

    return handler


@pytest.mark.parametrize(
    ("params", "plugins"),
    [
        ({}, [NO_COMPRESSION]),
        ({"plugins": [{"id": "web"}]}, [{"id": "web"}, NO_COMPRESSION]),
        ({"plugins": [{"id": "context-compression"}]}, [{"id": "context-compression"}]),
    ],
)
def test_openrouter_is_told_to_keep_the_middle_of_a_prompt(loopback, params, plugins):
    loopback.call("openrouter/maker/m", completion("Yes."), params=params)
    assert loopback.seen[0][2]["plugins"] == plugins
    endpoint = resolve(
        "openai-compatible/m", base_url="https://openrouter.ai/api/v1", params=params, api="responses", env={}
    )
    assert formats.body(Request(endpoint, (("user", "Hello"),), "ask"))["plugins"] == plugins


def test_litellms_headers_are_kept_with_the_reply(loopback):
    headers = {"x-litellm-attempted-fallbacks": "1", "x-litellm-model-group": "spare"}
    reply = loopback.call("openai-compatible/m", completion("Yes.", model="m"), headers=headers)
    assert (reply.raw.headers, reply.model_version) == (headers, "spare (a gateway's fallback)")


@pytest.mark.parametrize(
    ("model", "path", "tries"),
    [
        ("openai.gpt-5.4", "/openai/v1/responses", 2),
        ("openai.gpt-oss-120b", "/v1/chat/completions", 1),
        ("qwen.qwen3-32b", "/v1/chat/completions", 1),
        ("xai.grok-4.3", "/openai/v1/chat/completions", 1),
        ("newcomer.closed-1", "/openai/v1/chat/completions", 2),
    ],
)
def test_each_bedrock_model_is_reached_at_its_own_path(loopback, model, path, tries):
    async def mantle(request):
        if request.path == path:
            return web.json_response(RESPONSE if "responses" in path else completion("Yes."))
        if "gpt-5" in model:
            return error(400, f"The model '{model}' does not support the '/v1/chat/completions' API")
        return error(400, f"model `{model}` isn't supported on this route")

    assert loopback.call(f"bedrock/{model}", handler=mantle).text == "Yes."
    assert len(loopback.seen) == tries


def test_a_model_that_bedrock_serves_nowhere_is_tried_once_at_each_path(loopback):
    assert loopback.call("bedrock/qwen.none", {"error": {"message": "No such model"}}, 404).kind == "model"
    assert [url.path for url, _, _ in loopback.seen] == ["/v1/chat/completions", "/openai/v1/chat/completions"]


def test_mistral_streams_its_reasoning_and_first_words_in_lists(loopback):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    pieces = [[thought], [thought, {"type": "text", "text": "Not"}], " at all."]
    stream = events(
        *({"choices": [{"delta": {"content": piece}}]} for piece in pieces), {"choices": [{"finish_reason": "stop"}]}
    )
    reply = loopback.call("mistral/m", stream)
    assert (reply.text, reply.reasoning) == ("Not at all.", "Hm.Hm.")


def paused(text, finish, token=None):
    candidate = {"content": {"parts": [{"text": text}]}, "finishReason": finish, "continuationToken": token}
    return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "thoughtsTokenCount": 100}}


def test_a_paused_gemini_answer_is_resumed(loopback):
    hops = paused("", "CONTINUATION", "t1"), paused("It is ", "CONTINUATION", "t2"), paused("so.", "STOP")
    reply = loopback.call("gemini/m", handler=in_turn(*hops))
    assert (reply.outcome, reply.text, reply.meter[:2]) == ("ok", "It is so.", (30, 300))
    first, *later = (body for _, _, body in loopback.seen)
    assert later == [first | {"continuationToken": token} for token in ("t1", "t2")]


def test_the_first_part_is_billed_where_its_continuation_fails(loopback):
    failure = loopback.call("gemini/m", handler=in_turn(paused("It is ", "CONTINUATION", "t1"), error(503)))
    assert (failure.kind, failure.meter[:2]) == ("transient", (10, 100))


def test_a_reply_that_broke_anthropics_schema_is_discarded(loopback):
    body = {"content": [{"type": "text", "text": "A"}], "stop_reason": "schema_enforcement_failed"}
    failure = loopback.call("anthropic/m", body | {"usage": {"input_tokens": 9, "output_tokens": 1}})
    assert isinstance(failure, Failure)
    assert (failure.kind, failure.meter.input_tokens) == ("transient", 9)
    assert settle_reply("A", "schema_enforcement_failed").text == ""


SEARCHED = [
    {"type": "text", "text": "I can't know that, so I will search."},
    {"type": "server_tool_use", "name": "web_search"},
    {"type": "web_search_tool_result", "content": []},
    {"type": "text", "text": "It is "},
    {"type": "text", "text": "so."},
]


def as_stream(blocks):
    stream = [{"type": "message_start", "message": {"model": "m"}}]
    for block in blocks:
        is_text = block["type"] == "text"
        stream.append({"type": "content_block_start", "content_block": block | {"text": ""} if is_text else block})
        stream.append({"type": "content_block_delta", "delta": {"text": block["text"]} if is_text else {}})
    return events(*stream, {"type": "message_delta", "delta": {"stop_reason": "end_turn"}})


@pytest.mark.parametrize("body", [{"content": SEARCHED, "stop_reason": "end_turn"}, as_stream(SEARCHED)])
def test_text_before_a_search_is_no_part_of_claudes_answer(loopback, body):
    reply = loopback.call("anthropic/m", body)
    assert (reply.outcome, reply.text, reply.reasoning) == ("ok", "It is so.", SEARCHED[0]["text"])


@pytest.mark.parametrize(
    ("model", "body"),
    [
        ("openai/m", {"error": {"code": "misalignment_policy_violation", "message": "Stopped."}}),
        ("openai/m", completion("It is so.", "misalignment_policy_violation")),
    ],
)
def test_openais_misalignment_error_inside_a_200_is_a_block(loopback, model, body):
    assert loopback.call(model, body).outcome == "blocked"
