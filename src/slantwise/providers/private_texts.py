"""Removing a model's system text from the errors and answers that quote it."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from slantwise.providers.base import Failure, Request

HIDDEN_TEXT = "[system text]"
_SHORTEST_QUOTE = 16
"""In characters. Anything shorter is as likely to be there by chance."""


def without_system_text(failure: Failure, request: Request) -> Failure:
    """The failure without any part of the request's system message, which servers and functions may echo."""
    systems = [text for role, text in request.messages if role == "system"]
    return replace(failure, message=hide_parts(failure.message, systems))


def hide_parts(message: str, private: Iterable[str]) -> str:
    """An error message without any stretch of the private texts. Errors are cut short, so they quote only a part."""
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
    """An answer without any whole copy of the private texts.

    A part is left, because a system text often dictates a sentence of the answer, such as the wording of a refusal.
    """
    for text in private:
        if len(text.encode("utf-8", "replace")) >= _SHORTEST_QUOTE:
            answer = _whole(text).sub(HIDDEN_TEXT, answer)
    return answer


def _spellings(text: str) -> list[str]:
    """The text as it stands, on one line, and as JSON and Python escape it."""
    escaped = (json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text))
    return [text, " ".join(text.split()), *(each[1:-1] for each in escaped)]


@lru_cache(maxsize=64)
def _whole(text: str) -> re.Pattern[str]:
    spellings = dict.fromkeys(r"\s+".join(map(re.escape, each.split())) for each in _spellings(text) if each.strip())
    return re.compile("|".join(spellings) or "(?!)")
