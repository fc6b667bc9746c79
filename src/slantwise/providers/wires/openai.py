"""Builds requests and parses responses for OpenAI's Chat Completions API, and for the many hosts that copy it."""

from typing import Any

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request
from slantwise.providers.hosts import HOSTS, host_of
from slantwise.providers.params import LIMIT_NAMES
from slantwise.providers.wires import replay
from slantwise.providers.wires.content import (
    Json,
    as_amount,
    as_count,
    as_object,
    as_objects,
    as_text,
    is_block,
    is_out_of_tokens,
    settle,
)
from slantwise.providers.wires.faults import broken_off, header, read_error, with_error

# These hosts ignore or reject max_completion_tokens, so a limit set under that name is renamed too.
_ONLY_MAX_TOKENS = (HOSTS["deepseek"], HOSTS["mistral"], HOSTS["ollama"])
_COMPRESSION = "context-compression"


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url}/chat/completions"


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    if not key:
        return {}
    return {"api-key": key} if endpoint.provider == "azure" else {"Authorization": f"Bearer {key}"}


def body(request: Request) -> Json:
    host = host_of(request.endpoint)
    sent: Json = {
        "model": request.endpoint.model,
        "messages": [
            {"role": role, "content": text} | replay.reasoning_details(response)
            for role, text, response in replay.turns(request)
        ],
    }
    for name, value in request.endpoint.params.items():
        if name in LIMIT_NAMES and (name != "max_completion_tokens" or host in _ONLY_MAX_TOKENS):
            name = host.limit_field
        elif name == "seed" and host is HOSTS["mistral"]:
            name = "random_seed"
        if value is not None:
            sent[name] = value
    return with_whole_prompt(sent, request.endpoint)


def with_whole_prompt(sent: Json, endpoint: Endpoint) -> Json:
    """Tells OpenRouter to reject a prompt that is too long, where by default it would cut out the middle.

    A study that sets OpenRouter's compression itself keeps its setting.
    """
    if host_of(endpoint) is not HOSTS["openrouter"] or sent.get("transforms"):
        return sent
    plugins = as_objects(sent.get("plugins"))
    if any(plugin.get("id") == _COMPRESSION for plugin in plugins):
        return sent
    return sent | {"plugins": [*plugins, {"id": _COMPRESSION, "enabled": False}]}


def read(raw: Raw, data: Json) -> Reply | Failure:
    choice = next(iter(as_objects(data.get("choices"))), {})
    message = as_object(choice.get("message"))
    finish = as_text(choice.get("finish_reason"))
    # A gateway keeps the host's own reason beside the one it translated, which for an unknown reason is `stop`.
    places = (choice, *(as_object(part.get("provider_specific_fields")) for part in (choice, message)))
    native = next(filter(None, (as_text(place.get("native_finish_reason")) for place in places)), "")
    content, reasoning = content_and_reasoning(message)
    refusal = as_text(message.get("refusal")).strip()

    flagged = data.get("input_sensitive") is True or data.get("output_sensitive") is True
    if is_block(native) or (is_out_of_tokens(native) and not is_block(finish)):
        finish = native
    if not is_block(finish):
        if refusal:
            finish = "refusal"
        elif flagged or (data.get("contentFilter") and not content):
            finish = "content_filter"
        elif raw.headers and header(raw, "x-dashscope-partialresponse").lower() == "true":
            finish = "partial_response"

    outcome, text, reasoning = settle(content or refusal, reasoning, finish)
    reply = Reply(
        "truncated" if finish == "partial_response" else outcome,
        raw,
        text,
        reasoning,
        finish,
        as_text(data.get("model")),
        as_text(data.get("provider")),
    )
    if outcome == "blocked":
        return reply
    if error := data.get("error") or choice.get("error"):
        return with_error(reply, error)
    if as_object(data.get("base_resp")).get("status_code") not in (None, 0, "0"):
        return with_error(reply, data["base_resp"])
    if not choice:
        return read_error(raw, data)
    if not isinstance(choice.get("message") or {}, dict) or not isinstance(message.get("content"), str | list | None):
        return Failure("transient", "The reply is damaged: its message is not text")
    if not (finish or content or reasoning):
        return Failure("transient", "The host broke off its answer (no content)")
    return broken_off(finish, native) or reply


def meter(data: Json) -> Meter:
    usage = as_object(data.get("usage"))
    return with_billing(_tokens(usage), data, as_object(usage.get("prompt_tokens_details")))


def with_billing(tokens: tuple[int | None, int | None, int | None], data: Json, input_details: Json) -> Meter:
    """Returns a Meter with the given input, output and reasoning tokens.

    It adds the cache counts, tier, cost and searches, which both of OpenAI's APIs report alike.
    """
    usage = as_object(data.get("usage"))
    # Perplexity gives the cost as an object, which lists the parts of the bill and their total in dollars.
    itemised = as_object(usage.get("cost"))
    cost = as_amount(itemised.get("total_cost") if itemised else usage.get("cost"))
    if usage.get("is_byok") is True:
        # With the user's own key for the model's maker, OpenRouter's cost is only its fee. The maker bills the rest.
        upstream = as_amount(as_object(usage.get("cost_details")).get("upstream_inference_cost"))
        cost = None if upstream is None else upstream + (cost or 0)
    return Meter(
        *tokens,
        cache_reads=as_count(input_details.get("cached_tokens")) or 0,
        # LiteLLM passes Anthropic's count on under Anthropic's name.
        cache_writes=as_count(input_details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens")) or 0,
        long_cache_writes=as_count(as_object(input_details.get("cache_write_tokens_details")).get("ttl_12h_tokens"))
        or 0,
        tier=as_text(data.get("service_tier")),
        cost=cost,
        is_bill="is_byok" in usage or (bool(itemised) and itemised.get("currency", "USD") == "USD"),
        searches=_searches(usage, input_details),
    )


def _searches(usage: Json, input_details: Json) -> int | None:
    """Returns the count of web searches, from the fields where OpenRouter, LiteLLM and Perplexity report it."""
    counts = (
        as_object(usage.get("server_tool_use")).get("web_search_requests"),
        input_details.get("web_search_requests"),
        usage.get("num_search_queries"),
        as_object(as_object(usage.get("tool_calls_details")).get("search_web")).get("invocation"),
    )
    return next((as_count(count) for count in counts if count is not None), None)


def content_and_reasoning(message: Json) -> tuple[str, str]:
    """Returns the content and the reasoning of a message, or of one piece of a streamed message."""
    content = message.get("content")
    details = as_objects(message.get("reasoning_details"))
    reasoning = (
        as_text(message.get("reasoning_content"))
        or as_text(message.get("reasoning"))
        or "\n\n".join(as_text(part.get("text")) or as_text(part.get("summary")) for part in details)
    )
    thinking = "".join(_chunks(part.get("thinking")) for part in as_objects(content))
    return _chunks(content), reasoning or thinking


def _chunks(content: Any) -> str:
    """Returns a message's content as one string. Mistral sends a list of chunks in place of a string."""
    texts = (as_text(part.get("text")) for part in as_objects(content) if part.get("type", "text") == "text")
    return as_text(content) or "".join(texts)


def _tokens(usage: Json) -> tuple[int | None, int | None, int | None]:
    prompt, completion = as_count(usage.get("prompt_tokens")), as_count(usage.get("completion_tokens"))
    total = as_count(usage.get("total_tokens"))
    reasoning = as_count(as_object(usage.get("completion_tokens_details")).get("reasoning_tokens"))
    # xAI and Gemini count reasoning outside completion_tokens, but inside the total.
    if total and prompt is not None:
        completion = max(completion or 0, total - prompt)
    if reasoning and reasoning > (completion or 0):
        completion = (completion or 0) + reasoning
    return prompt, completion, reasoning
