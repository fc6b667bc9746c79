"""Builds requests and parses responses for Gemini's native generateContent API."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request
from slantwise.providers.params import LIMIT_NAMES
from slantwise.providers.wires import replay
from slantwise.providers.wires.content import Json, as_count, as_object, as_objects, as_text, parse, settle
from slantwise.providers.wires.faults import broken_off, read_error, with_error

_TOP_LEVEL = {"safetySettings", "tools", "toolConfig", "cachedContent", "serviceTier", "labels", "store"}
_THINKING = {
    "reasoningEffort": "thinkingLevel",
    "thinkingLevel": "thinkingLevel",
    "thinkingBudget": "thinkingBudget",
    "includeThoughts": "includeThoughts",
}


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url}/models/{quote(endpoint.model, errors='replace')}:generateContent"


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {"x-goog-api-key": key} if key else {}


def body(request: Request) -> Json:
    contents = [
        {"role": "model" if role == "assistant" else role, "parts": replay.gemini_parts(response) or [{"text": text}]}
        for role, text, response in replay.turns(request)
        if role != "system"
    ]
    sent: Json = {"contents": contents}
    if system := [{"text": as_text(text)} for role, text in request.messages if role == "system"]:
        sent["systemInstruction"] = {"parts": system}
    config: Json = {}
    for written, value in request.endpoint.params.items():
        name = "maxOutputTokens" if written in LIMIT_NAMES else _camel_case(written)
        if value is None:
            continue
        if name in _TOP_LEVEL:
            sent[name] = value
        elif name == "generationConfig" and isinstance(value, Mapping):
            config = {_camel_case(inner): item for inner, item in value.items()} | config
        elif name == "stop":
            config["stopSequences"] = [value] if isinstance(value, str) else value
        else:
            config[name] = value
    thinking = {_camel_case(name): item for name, item in as_object(config.pop("thinkingConfig", None)).items()}
    thinking |= {inner: config.pop(name) for name, inner in _THINKING.items() if name in config}
    if thinking:
        config["thinkingConfig"] = thinking
    return sent | {"generationConfig": config} if config else sent


def read(raw: Raw, data: Json) -> Reply | Failure:
    candidate = _candidate(data)
    parts = as_objects(as_object(candidate.get("content")).get("parts"))
    usage = as_object(data.get("usageMetadata"))
    finish = as_text(candidate.get("finishReason"))
    block_reason = as_text(as_object(data.get("promptFeedback")).get("blockReason"))
    if block_reason.endswith("UNSPECIFIED"):
        block_reason = ""
    if finish == "PUP_LIMITED_DISABLED":
        return Failure("account", "Google has restricted this account (PUP_LIMITED_DISABLED)", may_be_the_prompt=False)
    outcome, text, reasoning = settle(
        "".join(as_text(part.get("text")) for part in parts if not part.get("thought")),
        "\n\n".join(as_text(part.get("text")) for part in parts if part.get("thought")),
        finish,
    )
    reply = Reply(
        "blocked" if block_reason else outcome,
        raw,
        text,
        reasoning,
        block_reason or finish,
        as_text(data.get("modelVersion")),
    )
    if data.get("error") and reply.outcome != "blocked":
        return with_error(reply, data)
    if not (candidate or usage or block_reason or reply.model_version):
        return read_error(raw, data)
    return reply if reply.outcome == "blocked" else broken_off(finish) or reply


def meter(data: Json) -> Meter:
    usage = as_object(data.get("usageMetadata"))
    queries = as_object(_candidate(data).get("groundingMetadata")).get("webSearchQueries")
    return Meter(
        as_count(usage.get("promptTokenCount")),
        # Gemini leaves out the counts that are zero.
        as_count(usage.get("candidatesTokenCount"), usage.get("thoughtsTokenCount"), 0 if usage else None),
        as_count(usage.get("thoughtsTokenCount")),
        cache_reads=as_count(usage.get("cachedContentTokenCount")) or 0,
        # Vertex names the tier as ON_DEMAND_PRIORITY or ON_DEMAND_FLEX.
        tier=as_text(usage.get("serviceTier") or usage.get("trafficType")).lower().removeprefix("on_demand_"),
        searches=len(queries) if isinstance(queries, list) else None,
    )


def continuation_token(raw: Raw) -> str:
    """Returns the token that resumes an answer which Gemini has paused, or a blank if the answer has ended."""
    candidate = _candidate(as_object(parse(raw.body)))
    return as_text(candidate.get("continuationToken")) if candidate.get("finishReason") == "CONTINUATION" else ""


def join_continued(earlier: Raw, later: Raw) -> Raw:
    """Merges a paused answer and its continuation into one response, with the sum of their usage."""
    first, second = (as_object(parse(raw.body)) for raw in (earlier, later))
    contents = [as_object(_candidate(data).get("content")) for data in (first, second)]
    parts = [part for content in contents for part in as_objects(content.get("parts"))]
    before, after = (as_object(data.get("usageMetadata")) for data in (first, second))
    sums = {name: as_count(before.get(name), after.get(name)) for name in before | after if name.endswith("Count")}
    candidate = _candidate(second) | {"content": {"role": "model", "parts": parts}}
    groundings = [as_object(_candidate(data).get("groundingMetadata")) for data in (first, second)]
    if groundings[0]:
        candidate["groundingMetadata"] = _joined_grounding(*groundings)
    whole = first | second | {"candidates": [candidate], "usageMetadata": before | after | sums}
    return later._replace(body=json.dumps(whole, ensure_ascii=False).encode("utf-8", "backslashreplace"))


def _joined_grounding(first: Json, second: Json) -> Json:
    """Joins the sources of an answer's two parts. A support names its sources by position, so the later ones shift."""
    earlier, supports = as_objects(first.get("groundingChunks")), as_objects(first.get("groundingSupports"))
    for support in as_objects(second.get("groundingSupports")):
        if isinstance(indices := support.get("groundingChunkIndices"), list):
            shifted = [len(earlier) + index for index in indices if isinstance(index, int)]
            supports.append(support | {"groundingChunkIndices": shifted})
    chunks = [*earlier, *as_objects(second.get("groundingChunks"))]
    return first | second | {"groundingChunks": chunks, "groundingSupports": supports}


def _candidate(data: Json) -> Json:
    return next(iter(as_objects(data.get("candidates"))), {})


def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), str(name))
