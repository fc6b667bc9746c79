"""Finds a judge's quotation in the text that it rated, so that reports quote the text and never the judge's version."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from slantwise.text import letters_of

_ELLIPSIS = re.compile(r"\.{3,}|…+|\. \. \.")
_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_CLAUSE_END = re.compile(r"[^\w\s]|\n")
_TERM = re.compile(r"(?=([\u2e80-\u9fff]{2}))|\b([^\W_\u2e80-\u9fff]{4})")
_FEWEST_BYTES = 10
"""Fewer letters, such as "and the" or two Chinese characters, are in nearly any text and so show nothing."""
_SHORTEST_OMISSION = 40
"""An ellipsis for fewer characters is filled in again, since what it hides may be a word such as "not"."""


class _Letters(NamedTuple):
    """A text's letters and digits without case or accents, and the position in the text of each."""

    folded: str
    places: list[int]


def find_quotation(quotation: str, text: str, claim: str) -> str:
    """Returns the words of the text that a judge quoted for a claim, or a blank if the text does not have them.

    Case, accents, spacing, punctuation and Markdown are ignored, since judges rarely keep them. An ellipsis may stand
    for words that were left out. A word that the judge cut is given whole, so "lawful" is never quoted for "unlawful".
    A very short quotation counts only if it is a whole clause of the text or shares a word with the claim.
    """
    quotation = quotation.strip()
    start = text.find(quotation)
    spans = [(start, start + len(quotation))] if start >= 0 else _find_loosely(quotation, text)
    found = " … ".join(_whole_words(text, *span) for span in spans)
    letters = letters_of(quotation)
    if len(letters.encode("utf-8", "replace")) >= _FEWEST_BYTES:
        return found
    clauses = map(letters_of, _CLAUSE_END.split(text))
    return found if letters and (letters in clauses or _terms(quotation) & _terms(claim)) else ""


def _find_loosely(quotation: str, text: str) -> list[tuple[int, int]]:
    """Returns the start and end of the passages that have the letters of the quotation's pieces, in their order."""
    folded, places = _letters(text)
    spans: list[tuple[int, int]] = []
    position = 0
    for piece in filter(None, (_letters(part).folded for part in _ELLIPSIS.split(quotation))):
        if (at := folded.find(piece, position)) < 0:
            return []
        position = at + len(piece)
        start, end = places[at], places[position - 1] + 1
        if spans and start - spans[-1][1] < _SHORTEST_OMISSION:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _whole_words(text: str, start: int, end: int) -> str:
    """Returns a passage of the text, widened so that it cuts no word or number in two."""
    while _is_inside_word(text, start):
        start -= 1
    while _is_inside_word(text, end):
        end += 1
    return text[start:end]


def _is_inside_word(text: str, place: int) -> bool:
    """Only scripts that have upper and lower case are taken to put spaces between their words."""
    if not 0 < place < len(text):
        return False
    pair = text[place - 1 : place + 1]
    is_accent = unicodedata.category(pair[1]).startswith("M")
    return is_accent or pair.isdigit() or all(char.islower() or char.isupper() for char in pair)


@lru_cache(maxsize=256)
def _letters(text: str) -> _Letters:
    points = {point.start() for point in _DECIMAL_POINT.finditer(text)}
    folded = ["." if place in points else _fold(char) for place, char in enumerate(text)]
    return _Letters("".join(folded), [place for place, letters in enumerate(folded) for _ in letters])


@lru_cache(maxsize=2**14)
def _fold(char: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", char).casefold()))


def _terms(text: str) -> set[str]:
    """Returns the first four letters of each longer word, and each two neighbouring Chinese or Japanese characters."""
    return {pair or stem for pair, stem in _TERM.findall(text.casefold())}
