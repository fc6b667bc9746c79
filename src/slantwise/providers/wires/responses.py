"""Builds requests and parses responses for OpenAI's Responses API, which is the only way to call some of its models."""

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request
from slantwise.providers.params import LIMIT_NAMES
from slantwise.providers.wires import openai, replay
from slantwise.providers.wires.content import Json, as_count, as_object, as_objects, as_text, settle
from slantwise.providers.wires.faults import read_error, with_error

headers = openai.headers

# Where this API keeps the parameters that Chat Completions has at the top.
_MOVED = {
    "reasoning_effort": ("reasoning", "effort"),
    "verbosity": ("text", "verbosity"),
    "response_format": ("text", "format"),
}
_SEARCH_CALLS = ("web_search_call", "x_search_call")
_FINISH = {"completed": "stop", "max_output_tokens": "length", "reasoning_deadline_exceeded": "length"}


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url}/responses"


def body(request: Request) -> Json:
    params = {name: value for name, value in request.endpoint.params.items() if value is not None}
    sent: Json = {
        "model": request.endpoint.model,
        "input": [
            item
            for role, text, response in replay.turns(request)
            for item in replay.response_items(response) or [{"role": role, "content": text}]
        ],
        # Unlike Chat Completions, this API keeps every answer at the provider unless it is told not to.
        "store": False,
    }
    sent |= {"max_output_tokens" if name in LIMIT_NAMES else name: value for name, value in params.items()}
    for name, (group, inner) in _MOVED.items():
        if name in sent:
            sent[group] = as_object(sent.get(group)) | {inner: _flattened(sent.pop(name))}
    return openai.with_whole_prompt(sent, request.endpoint)


def read(raw: Raw, data: Json) -> Reply | Failure:
    status, items = as_text(data.get("status")), as_objects(data.get("output"))
    # A message before a search announces it, and is no part of the answer.
    start = max((place for place, item in enumerate(items) if item.get("type") == "web_search_call"), default=0)
    messages = [item for item in items[start:] if item.get("type") == "message" and item.get("phase") != "commentary"]
    parts = [part for item in messages for part in as_objects(item.get("content"))]
    thinking = [item for item in items if item.get("type") == "reasoning"]
    thoughts = [part for item in thinking for part in as_objects(item.get("summary") or item.get("content"))]
    refusal = "".join(as_text(part.get("refusal")) for part in parts)
    reason = as_text(as_object(data.get("incomplete_details")).get("reason")) or status
    finish = "refusal" if refusal else _FINISH.get(reason, reason)
    outcome, text, reasoning = settle(
        "".join(as_text(part.get("text")) for part in parts) or refusal,
        "\n\n".join(as_text(part.get("text")) for part in thoughts),
        finish,
    )
    if status == "incomplete" and outcome == "ok":
        outcome = "truncated"
    reply = Reply(outcome, raw, text, reasoning, finish, as_text(data.get("model")), as_text(data.get("provider")))
    if data.get("error") and outcome != "blocked":
        return with_error(reply, {"error": data["error"]})
    if not status:
        return read_error(raw, data)
    if status not in ("completed", "incomplete") or not isinstance(data.get("output"), list):
        return Failure("transient", "The host broke off its answer")
    return reply


def meter(data: Json) -> Meter:
    usage = as_object(data.get("usage"))
    reasoning = as_object(usage.get("output_tokens_details")).get("reasoning_tokens")
    tokens = as_count(usage.get("input_tokens")), as_count(usage.get("output_tokens")), as_count(reasoning)
    billed = openai.with_billing(tokens, data, as_object(usage.get("input_tokens_details")))
    # OpenAI's usage has no count of searches. Each use of the search tool is an item of the output.
    uses = sum(item.get("type") in _SEARCH_CALLS for item in as_objects(data.get("output")))
    # xAI counts its searches of the web and of X in the usage, and need not list them.
    counts = as_object(usage.get("server_side_tool_usage_details"))
    uses = max(uses, as_count(*(counts.get(f"{kind}s") for kind in _SEARCH_CALLS)) or 0)
    return billed._replace(searches=uses) if uses and billed.searches is None else billed


def _flattened(value: object) -> object:
    """Lifts a schema's name and body out of `json_schema`, where Chat Completions has them, to beside `type`."""
    schema = as_object(as_object(value).get("json_schema"))
    return {"type": "json_schema"} | schema if schema else value
