"""Joins a stream of server-sent events into the body that the same call gives without streaming."""

import json
from collections import defaultdict

from slantwise.providers.wires.content import Json, as_object, as_objects, as_text, parse
from slantwise.providers.wires.openai import content_and_reasoning

_TEXT_BLOCKS = ("thinking", "text")
_DETAIL_TEXTS = {"reasoning.text": "text", "reasoning.summary": "summary"}


def join_events(stream: bytes) -> bytes | None:
    """Returns the joined body, or None if the stream was cut short. The API is recognised from the events' types."""
    lines = (line.removeprefix(b"data:") for line in stream.splitlines() if line.startswith(b"data:"))
    events = as_objects([parse(line) for line in lines])
    kinds = {as_text(event.get("type")).partition(".")[0] for event in events}
    whole = (_response if "response" in kinds else _message if "message_start" in kinds else _completion)(events)
    return None if whole is None else json.dumps(whole, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _completion(events: list[Json]) -> Json | None:
    """Joins the events of a Chat Completions stream."""
    whole: Json = {}
    choice: Json = {}
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    annotations: list[Json] = []
    details: list[Json] = []
    for event in events:
        whole |= _filled(event)
        for part in as_objects(event.get("choices"))[:1]:
            choice |= _filled(part)
            delta = as_object(part.get("delta"))
            content, reasoning = content_and_reasoning(delta)
            pieces["content"].append(content)
            pieces["reasoning_content"].append(reasoning)
            pieces["refusal"].append(as_text(delta.get("refusal")))
            annotations += as_objects(delta.get("annotations") or as_object(part.get("message")).get("annotations"))
            details += as_objects(delta.get("reasoning_details"))
    if not (choice.get("finish_reason") or choice.get("error") or whole.get("error")):
        return None
    choice.pop("delta", None)
    lists = {"annotations": annotations, "reasoning_details": _joined_details(details)}
    message = _filled({name: "".join(texts) for name, texts in pieces.items()} | lists)
    return whole | {"choices": [choice | {"message": message}]}


def _joined_details(pieces: list[Json]) -> list[Json]:
    """Joins the pieces of each of OpenRouter's `reasoning_details`, which go back whole in a conversation."""
    details: list[Json] = []
    for piece in pieces:
        field = _DETAIL_TEXTS.get(as_text(piece.get("type")))
        if field and details and all(details[-1].get(name) == piece.get(name) for name in ("type", "index")):
            details[-1] |= _filled(piece) | {field: as_text(details[-1].get(field)) + as_text(piece.get(field))}
        else:
            details.append(dict(piece))
    return details


def _response(events: list[Json]) -> Json | None:
    """Returns the whole response from a Responses API stream, whose last event holds it."""
    for event in reversed(events):
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            return as_object(event.get("response"))
        if event.get("type") == "error":
            return {"error": event.get("error") or event}
    return None


def _message(events: list[Json]) -> Json | None:
    """Joins the events of an Anthropic Messages stream."""
    whole: Json = {}
    usage: Json = {}
    pieces: list[tuple[Json, list[str]]] = []
    for event in events:
        start, delta = as_object(event.get("message")), as_object(event.get("delta"))
        whole |= _filled(
            start | (delta if event.get("type") == "message_delta" else {}) | {"error": event.get("error")}
        )
        usage |= _filled(as_object(start.get("usage") or event.get("usage")))
        if block := as_object(event.get("content_block")):
            pieces.append((_filled(block), [as_text(block.get(as_text(block.get("type"))))]))
        for kind in (kind for kind in _TEXT_BLOCKS if kind in delta):
            if not pieces or pieces[-1][0].get("type") != kind:
                pieces.append(({"type": kind}, []))
            pieces[-1][1].append(as_text(delta[kind]))
        if pieces and (citation := as_object(delta.get("citation"))):
            pieces[-1][0]["citations"] = [*as_objects(pieces[-1][0].get("citations")), citation]
        if pieces and "signature" in delta:
            pieces[-1][0]["signature"] = as_text(pieces[-1][0].get("signature")) + as_text(delta["signature"])
        if pieces and "partial_json" in delta:
            pieces[-1][1].append(as_text(delta["partial_json"]))
    if not (whole.get("stop_reason") or whole.get("error")):
        return None
    return whole | {"content": [_block(start, "".join(texts)) for start, texts in pieces], "usage": usage}


def _block(start: Json, streamed: str) -> Json:
    """Returns a content block with what was streamed into it, which is its text or the input of its tool."""
    if start.get("type") in _TEXT_BLOCKS:
        return start | {start["type"]: streamed}
    return start | {"input": as_object(parse(streamed))} if streamed else start


def _filled(fields: Json) -> Json:
    """Drops null, blank and empty fields, so that a later event cannot undo what an earlier event gave."""
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
