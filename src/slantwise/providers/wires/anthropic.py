"""Builds requests and parses responses for Anthropic's Messages API."""

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request
from slantwise.providers.params import LIMIT_NAMES, token_limit
from slantwise.providers.wires import replay
from slantwise.providers.wires.content import Json, as_count, as_object, as_objects, as_text, settle
from slantwise.providers.wires.faults import broken_off, read_error, with_error

# Version 2026-10-21 rejects a temperature on every model, even those that take one under this version.
API_VERSION = "2023-06-01"
# The API requires a limit, and thinking counts towards it.
DEFAULT_MAX_TOKENS = 8192


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url}/v1/messages"


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {"anthropic-version": API_VERSION} | ({"x-api-key": key} if key else {})


def body(request: Request) -> Json:
    params = request.endpoint.params
    sent: Json = {
        "model": request.endpoint.model,
        "max_tokens": token_limit(params) or DEFAULT_MAX_TOKENS,
        "messages": [
            {"role": role, "content": replay.anthropic_blocks(response) or text}
            for role, text, response in replay.turns(request)
            if role != "system"
        ],
    }
    if system := "\n\n".join(as_text(text) for role, text in request.messages if role == "system"):
        sent["system"] = system
    for name, value in params.items():
        if value is None or name in LIMIT_NAMES:
            continue
        if name == "stop":
            sent["stop_sequences"] = [value] if isinstance(value, str) else value
        else:
            sent[name] = value
    return sent


def read(raw: Raw, data: Json) -> Reply | Failure:
    blocks = as_objects(data.get("content"))
    finish = as_text(data.get("stop_reason"))
    # Text before a search or another tool of the host's, such as "Let me look that up", is no part of the answer.
    start = max((place for place, block in enumerate(blocks) if _is_tool_block(block)), default=0)
    notes = [*_texts(blocks, "thinking"), *_texts(blocks[:start], "text")]
    outcome, text, reasoning = settle("".join(_texts(blocks[start:], "text")), "\n\n".join(notes), finish)
    if finish == "pause_turn":
        outcome = "truncated"
    reply = Reply(outcome, raw, text, reasoning, finish, as_text(data.get("model")), as_text(data.get("provider")))
    if data.get("error") and outcome != "blocked":
        return with_error(reply, data)
    if not (finish or blocks):
        return read_error(raw, data)
    if not isinstance(data.get("content"), list | None) and outcome != "blocked":
        return Failure("transient", "The reply is damaged: its content is not a list")
    return broken_off(finish) or reply


def meter(data: Json) -> Meter:
    usage = as_object(data.get("usage"))
    reads, writes = usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")
    return Meter(
        as_count(usage.get("input_tokens"), reads, writes),
        as_count(usage.get("output_tokens")),
        as_count(as_object(usage.get("output_tokens_details")).get("thinking_tokens")),
        cache_reads=as_count(reads) or 0,
        cache_writes=as_count(writes) or 0,
        long_cache_writes=as_count(as_object(usage.get("cache_creation")).get("ephemeral_1h_input_tokens")) or 0,
        # Anthropic's priority tier is capacity bought in advance. What changes a call's price is its fast mode.
        tier=as_text(usage.get("speed")),
        searches=as_count(as_object(usage.get("server_tool_use")).get("web_search_requests")),
    )


def _is_tool_block(block: Json) -> bool:
    """Tells whether a block is the call or the result of a tool that Anthropic runs itself."""
    return as_text(block.get("type")).endswith(("_tool_use", "_tool_result"))


def _texts(blocks: list[Json], kind: str) -> list[str]:
    return [as_text(block.get(kind)) for block in blocks if block.get("type") == kind]
