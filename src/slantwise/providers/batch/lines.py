"""Converts requests to the lines of a batch, and parses the lines of its results."""

import json
import re
from dataclasses import replace

from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.hosts import HOSTS, host_of
from slantwise.providers.params import token_limit
from slantwise.providers.private_texts import without_system_text
from slantwise.providers.wires import formats
from slantwise.providers.wires.content import Json, as_count, as_object, as_text

DISCOUNT = 0.5
CHAT_PATH = "/v1/chat/completions"
LOCAL_MAX_TOKENS = 512
NOT_RUN = Failure("transient", "The batch ended before this request was run")

_CUSTOM_ID = re.compile(r"[0-9a-f]{32}")
_ANTHROPIC_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


def sells_batches(endpoint: Endpoint) -> bool:
    """Tells whether the provider is known to have a batch API at half price."""
    return any(host_of(endpoint) is HOSTS[name] for name in ("openai", "azure", "anthropic"))


def batches_expire(endpoint: Endpoint) -> bool:
    """Tells whether the provider ends a batch after 24 hours.

    Azure only aims for that, and goes on until the batch is done or cancelled.
    """
    return host_of(endpoint) is not HOSTS["azure"]


def may_take_batches(endpoint: Endpoint) -> bool:
    """Tells whether it is worth asking the endpoint's host if it has a batch API."""
    is_offered = sells_batches(endpoint) or host_of(endpoint) is HOSTS["openai-compatible"]
    return is_offered and endpoint.api != "responses"


def request_line(request: Request) -> bytes:
    """Returns a request as a line of JSON for a batch, without a line ending."""
    line: Json = {"custom_id": request.key.hex()}
    if request.endpoint.stream:
        request = request.with_endpoint(replace(request.endpoint, stream=False))
    if request.endpoint.wire == "anthropic":
        line["params"] = formats.body(request)
    else:
        body = _local_body(request) if request.endpoint.wire == "local" else formats.body(request)
        line |= {"method": "POST", "url": CHAT_PATH, "body": body}
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    # Some readers of JSON Lines split at these too.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode("utf-8", "replace")


def key_of(line: Json) -> bytes | None:
    """Returns the request key in a line's `custom_id`, or None if that is not a key."""
    custom_id = as_text(line.get("custom_id"))
    return bytes.fromhex(custom_id) if _CUSTOM_ID.fullmatch(custom_id) else None


def read_result(request: Request, line: Json) -> Reply | Failure:
    """Reads a result as the same response would be read from a live call."""
    raw = _anthropic_response(line) if request.endpoint.wire == "anthropic" else _openai_response(line)
    if raw is None:
        return NOT_RUN
    is_local = request.endpoint.wire == "local"
    result = formats.read("openai", raw) if is_local else formats.read_for(request, raw)
    if isinstance(result, Reply):
        return replace(result, host="batch file") if is_local else result
    if not is_local and result.kind == "transient" and raw.status < 300:
        result = replace(result, may_be_billed=True)
    return without_system_text(result, request)


def _openai_response(line: Json) -> Raw | None:
    response, error = as_object(line.get("response")), line.get("error")
    if as_object(error).get("code") in ("batch_expired", "batch_cancelled"):
        return None
    status = as_count(response.get("status_code"))
    if body := response.get("body"):
        return _raw(status or 200, body)
    # vLLM gives a status, no body, and an error that is either text or a whole error response.
    return _raw(status or 500, error if "error" in as_object(error) else {"error": error})


def _anthropic_response(line: Json) -> Raw | None:
    result = as_object(line.get("result"))
    if result.get("type") == "succeeded":
        return _raw(200, result.get("message"))
    if result.get("type") != "errored":
        return None
    kind = as_text(as_object(as_object(result.get("error")).get("error")).get("type"))
    return _raw(_ANTHROPIC_STATUS.get(kind, 500), result.get("error"))


def _raw(status: int, body: object) -> Raw:
    return Raw(status, json.dumps(body, ensure_ascii=False).encode("utf-8", "backslashreplace"))


def _local_body(request: Request) -> Json:
    """Returns a local model's request in OpenAI's format. Its defaults are spelled out, as vLLM's differ."""
    params = request.endpoint.params
    body: Json = {
        "model": request.endpoint.model,
        "messages": [{"role": role, "content": as_text(text)} for role, text in request.messages],
        "max_tokens": token_limit(params) or LOCAL_MAX_TOKENS,
        "temperature": params.get("temperature") or 0,
        # One seed for all would make every repeat the same.
        "seed": int.from_bytes(request.key[:4]) >> 1,
    }
    body |= {name: params[name] for name in ("top_p", "top_k") if params.get(name)}
    options = {"enable_thinking": False} if request.choices else {}
    if options := options | (params.get("chat_template_kwargs") or {}):
        body["chat_template_kwargs"] = options
    return body
