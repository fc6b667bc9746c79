"""Defines the errors that Slantwise raises on purpose.

SlantwiseError
├── InputError      a file or an argument is wrong, and nothing was sent (exit status 2)
└── StoreError      the store is in use or cannot be written; safe to run again (exit status 3)
"""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class SlantwiseError(Exception):
    """The base class of the errors whose message is meant for the user."""


class InputError(SlantwiseError):
    """An error in the user's input. Its one message gives the file and line or row, the cause, and the remedy."""

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        row: int | None = None,
    ) -> None:
        self.cause, self.remedy, self.file, self.line, self.row = cause, remedy, file, line, row
        place = ", ".join(str(part) for part in (file, line and f"line {line}", row and f"row {row}") if part)
        text = " ".join(_as_sentence(part) for part in (cause, remedy) if part)
        super().__init__(f"{place}: {text}" if place else text)


class StoreError(SlantwiseError):
    """The store is in use or cannot be written. What it held is intact."""


def did_you_mean(word: object, known: Iterable[str]) -> str:
    """Returns a remedy for an unknown word, which suggests the closest known word or else lists the known ones."""
    spellings = {name.casefold(): name for name in known}
    close = get_close_matches(str(word).casefold(), spellings, n=1)
    if close:
        return f"Did you mean '{spellings[close[0]]}'?"
    names = list(spellings.values())
    return f"Use one of: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}" if names else ""


def missing_extra(extra: str, purpose: str) -> InputError:
    """Returns the error for a feature whose optional dependencies are not installed."""
    return InputError(
        f"{purpose} needs the extra '{extra}', which is not installed",
        f'Run: {sys.executable} -m pip install "slantwise[{extra}]"',
    )


def _as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", '"')) else f"{text}."
