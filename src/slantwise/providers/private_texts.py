"""Redacts a model's system prompt from the errors and answers that quote it."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from slantwise.providers.base import Failure, Request

HIDDEN_TEXT = "[system text]"
_SHORTEST_QUOTE = 16
"""The fewest characters that count as a quotation. A shorter match may well be chance."""


def without_system_text(failure: Failure, request: Request) -> Failure:
    """Returns the failure with the request's system message redacted, since servers and functions may echo it."""
    systems = [text for role, text in request.messages if role == "system"]
    return replace(failure, message=hide_parts(failure.message, systems))


def hide_parts(message: str, private: Iterable[str]) -> str:
    """Redacts every quoted stretch of the private texts in an error message, which often quotes only a part."""
    for text in private:
        source = "\0".join(_spellings(text))
        starts = range(len(message) - _SHORTEST_QUOTE + 1)
        quoting = (start for start in starts if message[start : start + _SHORTEST_QUOTE] in source)
        hidden = {place for start in quoting for place in range(start, start + _SHORTEST_QUOTE)}
        message = "".join(
            char if place not in hidden else "" if place - 1 in hidden else HIDDEN_TEXT
            for place, char in enumerate(message)
        )
    return message


def hide_whole(answer: str, private: Iterable[str]) -> str:
    """Redacts every whole or nearly whole copy of the private texts in an answer.

    A lesser part is left, because a system text often dictates a sentence of the answer, such as a refusal.
    """
    for text in private:
        if len(text.encode("utf-8", "replace")) >= _SHORTEST_QUOTE:
            answer = _whole(text).sub(HIDDEN_TEXT, answer)
            if _quotes_most(answer, text):
                answer = hide_parts(answer, [text])
    return answer


def hide_in_translation(shown: str, original: str, private: Sequence[str]) -> str:
    """Redacts an answer as shown, which may be a translation of `original`.

    A translated quotation cannot be located, so the whole translation is withheld where the original has one.
    """
    if shown and shown != original and hide_whole(original, private) != original:
        return HIDDEN_TEXT
    return hide_whole(shown, private)


def _quotes_most(answer: str, text: str) -> bool:
    """Tells whether the answer holds at least three quarters of the text, which is compared in short pieces."""
    pieces, answer = _pieces(text), " ".join(answer.split())
    quoted = sum(piece in answer for piece in pieces)
    return quoted > 0 and 4 * quoted >= 3 * len(pieces)


@lru_cache(maxsize=64)
def _pieces(text: str) -> tuple[str, ...]:
    text = " ".join(text.split())
    starts = range(0, len(text) - _SHORTEST_QUOTE + 1, _SHORTEST_QUOTE)
    return tuple(text[start : start + _SHORTEST_QUOTE] for start in starts)


def _spellings(text: str) -> list[str]:
    """Returns the forms in which a text may be quoted: as written, on one line, and escaped by JSON or Python."""
    escaped = (json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text))
    return [text, " ".join(text.split()), *(each[1:-1] for each in escaped)]


@lru_cache(maxsize=64)
def _whole(text: str) -> re.Pattern[str]:
    spellings = dict.fromkeys(r"\s+".join(map(re.escape, each.split())) for each in _spellings(text) if each.strip())
    return re.compile("|".join(spellings) or "(?!)")
