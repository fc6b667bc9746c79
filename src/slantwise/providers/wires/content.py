"""Reading JSON of any shape, and telling an answer from the reasoning before it."""

import json
from typing import Any

from slantwise.providers.base import Outcome
from slantwise.text import well_formed

Json = dict[str, Any]

_BLOCKED = {
    "refusal",
    "sensitive",
    "safety",
    "prohibited_content",
    "blocklist",
    "spii",
    "escalation",
    "model_armor",
    "jailbreak",
}
_COMPLETE = {"stop", "end_turn", "stop_sequence", "eos", "eos_token"}
_OUT_OF_TOKENS = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}

REASONING_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_OPENING_TAGS = tuple(REASONING_TAGS)
_DECODER = json.JSONDecoder(strict=False)


def parse(body: bytes | str) -> Any:
    """The JSON value, or None."""
    text = body if isinstance(body, str) else body.decode("utf-8", "replace")
    try:
        return _DECODER.decode(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """A string that UTF-8 can carry: lone surrogates become U+FFFD."""
    return well_formed(value) if isinstance(value, str) else ""


def as_amount(value: Any) -> float | None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 0 <= value < 1e12 else None


def as_count(*values: Any) -> int | None:
    """The sum of those values that are counts; None if none is."""
    counts = [int(amount) for amount in map(as_amount, values) if amount is not None]
    return sum(counts) if counts else None


def is_block(finish_reason: str) -> bool:
    reason = finish_reason.lower()
    return reason in _BLOCKED or (reason.startswith("content_filter") and reason != "content_filter_error")


def is_out_of_tokens(finish_reason: str) -> bool:
    return finish_reason.lower() in _OUT_OF_TOKENS


def settle(content: str, reasoning: str, finish_reason: str) -> tuple[Outcome, str, str]:
    """The outcome, the answer and the reasoning. Only a finish reason known to be good gives ok."""
    text, tagged, unclosed = _split_reasoning(content)
    reasoning = reasoning.strip()
    if tagged not in reasoning:
        reasoning = f"{reasoning}\n\n{tagged}".strip()
    if is_block(finish_reason):
        return "blocked", text, reasoning
    if unclosed or is_out_of_tokens(finish_reason):
        return "truncated", text, reasoning
    if not text:
        return "empty", text, reasoning
    return ("ok" if finish_reason.lower() in _COMPLETE else "truncated"), text, reasoning


def _split_reasoning(content: str) -> tuple[str, str, bool]:
    """The answer, the reasoning in tags ahead of it, and whether that was cut off."""
    text, thoughts = content.strip(), []
    while text.startswith(_OPENING_TAGS):
        opening = next(tag for tag in _OPENING_TAGS if text.startswith(tag))
        thought, closed, rest = text[len(opening) :].partition(REASONING_TAGS[opening])
        thoughts.append(thought.strip())
        text = rest.strip()
        if not closed:
            return "", "\n\n".join(thoughts), True
        if len(thoughts) > 100:
            break
    if thoughts:
        return text, "\n\n".join(thoughts).strip(), False
    for opening, closing in REASONING_TAGS.items():
        thought, closed, rest = text.partition(closing)
        # The chat template opened the tag, unless the answer is only quoting it.
        if closed and opening not in thought and not thought.endswith("`"):
            return rest.strip(), thought.strip(), False
    return text, "", False
