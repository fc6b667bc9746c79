"""Reads values safely from JSON of any shape, and separates an answer from the reasoning before it."""

import json
from typing import Any

from slantwise.providers.base import Outcome
from slantwise.replies.finish import Finish, finish_of, settle_reply
from slantwise.text import well_formed

Json = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)


def parse(body: bytes | str) -> Any:
    """Returns the JSON value in a body, or None if it is not valid JSON."""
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
    """Returns a string with its lone surrogates replaced by U+FFFD, or '' for a value that is not a string."""
    return well_formed(value) if isinstance(value, str) else ""


def as_amount(value: Any) -> float | None:
    """Returns a value as a float if it is a plausible non-negative number, or else None."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and 0 <= value < 1e12 else None


def as_count(*values: Any) -> int | None:
    """Returns the sum of the values that are valid counts, or None if none of them is."""
    counts = [int(amount) for amount in map(as_amount, values) if amount is not None]
    return sum(counts) if counts else None


def is_block(finish_reason: str) -> bool:
    """Tells whether a finish reason means that the provider blocked the reply."""
    return finish_of(finish_reason) is Finish.BLOCKED


def is_out_of_tokens(finish_reason: str) -> bool:
    return finish_of(finish_reason) is Finish.OUT_OF_TOKENS


def settle(content: str, reasoning: str, finish_reason: str) -> tuple[Outcome, str, str]:
    """Returns a reply's outcome, its answer and its reasoning.

    The reasoning joins what came in a field of its own with what was inside the content.
    """
    outcome, text, inline = settle_reply(content, finish_reason)
    reasoning = reasoning.strip()
    return outcome, text, reasoning if inline in reasoning else f"{reasoning}\n\n{inline}".strip()
