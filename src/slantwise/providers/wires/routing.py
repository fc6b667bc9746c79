"""Chooses the API and path for a call to a host that has several. None of these choices is part of a request's key."""

import re
from dataclasses import replace

from slantwise.providers.base import Endpoint, Failure, Raw
from slantwise.providers.hosts import is_ollama
from slantwise.providers.wires.content import as_object, as_text, parse

_ASKS_FOR_RESPONSES = re.compile(r"v1/responses|responses api|not a chat model", re.IGNORECASE)
_ASKS_FOR_STREAM = re.compile(
    r"only supports? stream|non-streaming call|stream.{0,3} must be .{0,10}true", re.IGNORECASE
)
_REFUSES_CHAT = re.compile(r"does not support the .{0,12}/chat/completions")
_WRONG_PATH = re.compile(r"supported on this route|does not support the .{0,12}/(chat/completions|responses)")

_OPENAI_PATH = "/openai/v1"
_CLOSED_GPT = re.compile(r"openai\.gpt-(?!oss)")
# Bedrock's Mantle endpoint serves these under /openai/v1, and its other models, which have open weights, under /v1.
_UNDER_OPENAI_PATH = re.compile(rf"{_CLOSED_GPT.pattern}|xai\.|google\.gemma-4")
_VENDOR_PREFIX = re.compile(r"[a-z-]+\.[a-z]")


def first_choice(endpoint: Endpoint) -> Endpoint:
    """Returns the endpoint with the API and path that a live call tries first."""
    if is_ollama(endpoint) and endpoint.api is None and endpoint.base_url.endswith("/v1"):
        return replace(endpoint, api="ollama")
    is_open_weight = _VENDOR_PREFIX.match(endpoint.model) and not _UNDER_OPENAI_PATH.search(endpoint.model)
    if _is_mantle(endpoint) and is_open_weight and endpoint.base_url.endswith(_OPENAI_PATH):
        return _at_other_path(endpoint)
    return endpoint


def as_the_host_asks(endpoint: Endpoint, raw: Raw, failure: Failure) -> Endpoint | None:
    """Returns the endpoint with the API, path or streaming mode that a host's error asks for.

    Returns None if the error asks for no change, or if the user has fixed that setting.
    """
    if endpoint.api == "ollama":
        return replace(endpoint, api="chat") if _lacks_ollamas_api(raw) else None
    if endpoint.wire != "openai" or failure.kind not in ("model", "rejected"):
        return None
    is_path_wrong = _is_mantle(endpoint) and (raw.status == 404 or _WRONG_PATH.search(failure.message))
    may_need_responses = _CLOSED_GPT.search(endpoint.model) or not is_path_wrong
    if endpoint.api is None and may_need_responses and _REFUSES_CHAT.search(failure.message):
        at_openai_path = not _is_mantle(endpoint) or endpoint.base_url.endswith(_OPENAI_PATH)
        return replace(endpoint if at_openai_path else _at_other_path(endpoint), api="responses")
    if is_path_wrong:
        return _at_other_path(endpoint)
    if endpoint.api is None and _ASKS_FOR_RESPONSES.search(failure.message):
        return replace(endpoint, api="responses")
    if endpoint.stream is None and _ASKS_FOR_STREAM.search(failure.message):
        return replace(endpoint, stream=True)
    return None


def _lacks_ollamas_api(raw: Raw) -> bool:
    """Tells whether a response came from a proxy in front of Ollama that forwards only the paths under /v1."""
    if raw.status < 300:
        return raw.body.lstrip().startswith(b"<")
    # Ollama's own errors are plain strings.
    own_error = as_text(as_object(parse(raw.body)).get("error"))
    if raw.status in (401, 403, 404, 405, 501):
        return not own_error.startswith("model")
    return raw.status < 429 and raw.status != 408 and not own_error


def _is_mantle(endpoint: Endpoint) -> bool:
    """Tells whether this is Bedrock's Mantle endpoint, which has two paths. bedrock-runtime has only one."""
    is_runtime = "bedrock-runtime" in endpoint.host
    return endpoint.provider == "bedrock" and not is_runtime and endpoint.base_url.endswith("/v1")


def _at_other_path(endpoint: Endpoint) -> Endpoint:
    address = endpoint.base_url
    if address.endswith(_OPENAI_PATH):
        other = address.removesuffix(_OPENAI_PATH) + "/v1"
    else:
        other = address.removesuffix("/v1") + _OPENAI_PATH
    return replace(endpoint, base_url=other, same_as=endpoint.stored_url)
