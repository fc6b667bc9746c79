"""Builds requests and parses responses for Ollama's native chat API.

It is used because, unlike Ollama's OpenAI-compatible API, it lets a request set the size of the context window.
"""

import json
from typing import Any

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request
from slantwise.providers.params import LIMIT_NAMES, token_limit
from slantwise.providers.wires import openai
from slantwise.providers.wires.content import Json, as_count, as_object, as_objects, as_text, parse, settle
from slantwise.providers.wires.faults import read_error

headers = openai.headers

_SMALLEST_CONTEXT = 8192
_ROOM_FOR_REPLY = 8192
_ROOM_FOR_TEMPLATE = 512
_TOP_LEVEL = ("think", "format", "keep_alive", "tools", "logprobs", "top_logprobs")
# Ollama's /v1 API uses these in place of the model's own defaults. Replies from both APIs are cached under one key, so
# both must sample alike.
_SAMPLING = {"temperature": 1.0, "top_p": 1.0}


class Contexts:
    """Tracks the size of context window that each model of each server is given during one run.

    Ollama loads a model again whenever `num_ctx` changes. So a context only grows, and then at least doubles.
    """

    def __init__(self) -> None:
        self._sizes: dict[tuple[str, str], int] = {}

    def fit(self, request: Request, sent: Json) -> Json:
        """Returns the body with a `num_ctx` large enough for the prompt and the reply, unless the study has set one."""
        model, options = (request.endpoint.base_url, request.endpoint.model), sent["options"]
        needed = _ROOM_FOR_TEMPLATE + (as_count(options.get("num_predict")) or _ROOM_FOR_REPLY)
        needed += sum(most_tokens(text) for _, text in request.messages)
        self._sizes[model] = max(self._sizes.get(model, _SMALLEST_CONTEXT), 1 << (needed - 1).bit_length())
        return sent | {"options": {"num_ctx": self._sizes[model]} | options}


def most_tokens(text: str) -> int:
    """Returns a high estimate of a text's tokens: one for two ASCII characters, and one for each other byte."""
    return len(text.encode("utf-8", "replace")) - len(text.encode("ascii", "ignore")) // 2


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url.removesuffix('/v1')}/api/chat"


def body(request: Request) -> Json:
    """Builds the request's body. Params that are written for OpenAI's format are moved to where this API takes them."""
    params = {name: value for name, value in request.endpoint.params.items() if value is not None}
    sent: Json = {
        "model": request.endpoint.model,
        "messages": [{"role": role, "content": as_text(text)} for role, text in request.messages],
        "stream": False,
        # With these, Ollama rejects a prompt that does not fit, and drops none of it to make room for the reply.
        "truncate": False,
        "shift": False,
    }
    reasoning = as_object(params.pop("reasoning", None))
    if effort := params.pop("reasoning_effort", reasoning.get("effort")):
        sent["think"] = False if effort == "none" else effort
    if form := _format(as_object(params.pop("response_format", None))):
        sent["format"] = form
    sent |= {name: params.pop(name) for name in _TOP_LEVEL if name in params}
    if isinstance(params.get("stop"), str):
        params["stop"] = [params["stop"]]
    if limit := token_limit(params):
        params["num_predict"] = limit
    own_options = as_object(params.pop("options", None))
    options = {name: value for name, value in params.items() if name not in LIMIT_NAMES}
    return sent | {"options": _SAMPLING | options | own_options}


def read(raw: Raw, data: Json) -> Reply | Failure:
    if "choices" in data:
        # A proxy may send every path to the same API in OpenAI's format.
        return openai.read(raw, data)
    if data.get("error") or not isinstance(data.get("message"), dict):
        return read_error(raw, data)
    if data.get("done") is False:
        return Failure("transient", "The host broke off its answer")
    message, finish = data["message"], as_text(data.get("done_reason"))
    outcome, text, reasoning = settle(as_text(message.get("content")), as_text(message.get("thinking")), finish)
    return Reply(outcome, raw, text, reasoning, finish, as_text(data.get("model")))


def meter(data: Json) -> Meter:
    if "choices" in data:
        return openai.meter(data)
    cached = as_count(data.get("prompt_eval_cached_count")) or 0
    return Meter(as_count(data.get("prompt_eval_count")), as_count(data.get("eval_count")), cache_reads=cached)


def join_lines(stream: bytes) -> bytes:
    """Joins a streamed reply, which has one JSON object a line, into the body that the call gives without streaming."""
    events = as_objects([parse(line) for line in stream.splitlines()])
    if len(events) < 2:
        return stream
    pieces = [as_object(event.get("message")) for event in events]
    message = {name: "".join(as_text(piece.get(name)) for piece in pieces) for name in ("content", "thinking")}
    return json.dumps(events[-1] | {"message": message}, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _format(response_format: Json) -> Any:
    if response_format.get("type") == "json_object":
        return "json"
    return as_object(response_format.get("json_schema")).get("schema")
