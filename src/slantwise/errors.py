"""Defines the errors that Slantwise raises on purpose.

SlantwiseError
├── InputError      a file or an argument is wrong, and nothing was sent (exit status 2)
└── StoreError      the store is in use or cannot be written; safe to run again (exit status 3)
"""

import re
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike, fspath
from pathlib import PurePath

FRAME_ENDING = ".frame.parquet"
"""The ending of a file that Slantwise wrote in place of a data frame. Users never chose such a file's name."""
_FRAME_FILE = re.compile(rf"(?:\w+-)*?(\w+)(?:-file)?(?:-\d+)?{re.escape(FRAME_ENDING)}")


class SlantwiseError(Exception):
    """The base class of the errors whose message is meant for the user."""


class InputError(SlantwiseError):
    """An error in the user's input. Its one message gives the file and line or row, the cause, and the remedy.

    A path that stands for a data frame is shown as that data frame. A `file` that is given as text is shown as it is.
    """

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
        if isinstance(file, PurePath) and is_frame(file):
            file = with_frames_named(file.name)
        place = ", ".join(str(part) for part in (file, line and f"line {line}", row and f"row {row}") if part)
        text = " ".join(_as_sentence(part) for part in (cause, remedy) if part)
        super().__init__(f"{place}: {text}" if place else text)


class StoreError(SlantwiseError):
    """The store is in use or cannot be written. What it held is intact."""


def is_frame(file: str | PathLike[str]) -> bool:
    """Tells whether a file stands for a data frame."""
    return fspath(file).endswith(FRAME_ENDING)


def with_frames_named(sentence: str) -> str:
    """Replaces each file name that stands for a data frame with words, such as "the data frame of questions"."""
    if FRAME_ENDING not in sentence:
        return sentence
    return _FRAME_FILE.sub(lambda found: f"{'the' if found.start() else 'The'} data frame of {found[1]}", sentence)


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
