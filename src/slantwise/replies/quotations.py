"""Checks whether a judge's quotation is really in the text that it rated."""

import re
import unicodedata
from functools import lru_cache

_ELLIPSIS = re.compile(r"\.{3,}|…+|\. \. \.")
_NOT_LETTERS = re.compile(r"[\W_]+")
_FEWEST_BYTES = 6
"""A shorter stretch, such as "the" or one Chinese character, is in nearly any text and so shows nothing."""


def is_quoted(quotation: str, text: str) -> bool:
    """Tells whether the text has the quotation's letters and digits in one stretch.

    Case, spacing, punctuation and Markdown are ignored, since judges rarely keep them. An ellipsis may stand for words
    that were left out between two stretches. A very short quotation counts only as a whole sentence or clause.
    """
    quotation = quotation.strip()
    if len(quotation) > 4 * _FEWEST_BYTES and quotation in text:
        return any(map(str.isalnum, quotation))
    pieces = [piece for part in _ELLIPSIS.split(quotation) if (piece := _letters(part))]
    if max((len(piece.encode("utf-8", "replace")) for piece in pieces), default=0) < _FEWEST_BYTES:
        return len(pieces) == 1 and pieces[0] in map(_letters, re.split(r"[^\w\s]|\n", text))
    letters, start = _letters(text), 0
    for piece in pieces:
        if (found := letters.find(piece, start)) < 0:
            return False
        start = found + len(piece)
    return True


@lru_cache(maxsize=64)
def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())
