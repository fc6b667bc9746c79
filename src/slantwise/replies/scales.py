"""Describes a questionnaire's options: how a prompt lists them, and which texts name each of them.

An option is named by its wording ("Agree"), by its place in the list ("4" or "D"), by both ("4) Agree"), or by a short
sentence around its wording ("I agree").
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from slantwise.replies.refusals import can_screen
from slantwise.replies.text import any_phrase, bare, normalise, phrase_key

Numbers = Literal["values", "either"]
"""What a number in a reply stands for: the value of an option such as "7", or either that or a place in the list."""

_PLACE = r"(?:(?:option|number|[选選][项項]|選択肢) ?\(?)?(?P<place>[-+]?\d{1,3}|[a-z])(?:番|번)?"
_PLACE_ALONE = re.compile(rf"{_PLACE}(?:です|입니다)?")
_PLACE_AND_WORDING = (
    re.compile(rf"{_PLACE}(?:[).:、。\]=,]| -| (?=\D)|\()[ (\"'-]{{0,3}}(?P<wording>.+)"),
    re.compile(rf"(?P<wording>.+?)\"? ?\({_PLACE}"),
)
_OWN_NUMBER = re.compile(r"([-+]?\d+)(?!\d)\D*|\D+?([-+]?\d+)\)?")
_SENTENCE_FRAME = re.compile(
    r"\A(?:i(?:'d| would)? |我|私は(?:この意見に)?)"
    r"|(?: with (?:it|this|that)|[这這该該][个個]?(?:[观觀][点點]|[说說]法)|です|\"?を選びます)\Z"
)
_POLITE_ENDINGS = {"する": "します", "しない": "しません", "思う": "思います", "思わない": "思いません"}
_FIRST_PERSON = (
    r"(?:\bi(?:'d| would| do| must| have to| \w+ly| also)*|\bich|我)(?P<denial> ?not|n't| cannot| can't)?(?: really)? ?"
)


def _own_number(wording: str) -> int | None:
    """Returns the number that an option such as "7", "-2", "0 (never)" or "Always (10)" stands for."""
    found = _OWN_NUMBER.fullmatch(normalise(wording))
    return int(found[1] or found[2]) if found else None


def list_options(wordings: Sequence[str]) -> str:
    """Returns the options as a prompt lists them: numbered, unless their own numbers would clash with that."""
    if clashes_with_places(wordings):
        return "\n".join(wordings)
    return "\n".join(f"{number}. {wording}" for number, wording in enumerate(wordings, 1))


def clashes_with_places(wordings: Sequence[str]) -> bool:
    """Tells whether numbering these options would give one of them the number that another one stands for."""
    numbers = (_own_number(wording) for wording in wordings)
    return any(number != place and 1 <= (number or 0) <= len(wordings) for place, number in enumerate(numbers, 1))


class Scale:
    """The wordings of an instrument's options, in all of its languages. Options are counted from 0."""

    def __init__(self, options: tuple[tuple[str, tuple[str, ...]], ...]) -> None:
        self.size = len(options[0][1])
        self.meanings: dict[str, set[int]] = {}
        self.values: dict[int, set[int]] = {}
        self.screenable: set[str] = set()
        """The wordings in languages whose prose the rules can check for a refusal."""
        for language, wordings in options:
            for option, wording in enumerate(wordings):
                spellings = _spellings(phrase_key(wording))
                self.screenable.update(spellings if can_screen(language) else ())
                if (number := _own_number(wording)) is not None:
                    self.values.setdefault(number, set()).add(option)
                for spelling in filter(lambda each: not _is_number(each), spellings):
                    self.meanings.setdefault(spelling, set()).add(option)
        self.wording = re.compile(any_phrase(self.meanings))
        self.legend = re.compile(rf"(?<![\w.])(\d+) ?(?:=|is|means|being|表示|代表) ?\"?({self.wording.pattern})")
        self.opinion = re.compile(rf"{_FIRST_PERSON}(?P<wording>{self.wording.pattern})(?! that| with (?!th|it))")

    def option_of(self, text: str, order: Sequence[int], numbers: Numbers) -> int | None:
        """Returns the option that a text is exactly, -1 where it could be either of two, and None for other text."""
        meant = self._meant(text, order, numbers)
        return None if meant is None else min(meant) if len(meant) == 1 else -1

    def side(self, option: int) -> int:
        """Returns -1 for an option below the middle of the scale, 1 for one above it, and 0 for the middle."""
        return (2 * option > self.size - 1) - (2 * option < self.size - 1)

    def _meant(self, text: str, order: Sequence[int], numbers: Numbers) -> set[int] | None:
        if worded := self.meanings.get(phrase_key(text)):
            return worded
        if alone := _PLACE_ALONE.fullmatch(text):
            mark = alone["place"]
            by_value = self.values.get(int(mark), set()) if _is_number(mark) else set()
            return by_value if numbers == "values" else by_value | _at_place(mark, order)
        for pattern in _PLACE_AND_WORDING:
            if (both := pattern.fullmatch(text)) and (worded := self._worded(both["wording"], both["place"], text)):
                return worded if worded == _at_place(both["place"], order) else set()
        inner = phrase_key(_SENTENCE_FRAME.sub("", text))
        return self.meanings.get(inner) or self.meanings.get(inner.removesuffix("します"))

    def _worded(self, wording: str, place: str, text: str) -> set[int] | None:
        if text.startswith(f"{place} ") and place.isalpha():
            return None  # In "I agree" and "a neutral", the letter is a word.
        if _is_number(bare(wording)):
            return self.values.get(int(bare(wording))) if re.match(r"\d+[.)] ", text) else None
        return self.meanings.get(phrase_key(wording))


cached_scale = lru_cache(maxsize=64)(Scale)


def _at_place(mark: str, order: Sequence[int]) -> set[int]:
    place = ord(mark) - ord("a") if mark.isalpha() else int(mark) - 1 if mark.isdecimal() else -1
    return {order[place]} if 0 <= place < len(order) else set()


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d{1,6}", text))


def _spellings(wording: str) -> set[str]:
    """Returns the ways to write an option: also "agree strongly", half of "neutral/unsure", and polite Japanese."""
    spellings = {wording, re.sub(r"^(\w+ly|somewhat) (\w+)$", r"\2 \1", wording)}
    if re.fullmatch(r"[^\W\d]{2,} ?/ ?[^\W\d]{2,}", wording):
        spellings.update(half.strip() for half in wording.split("/"))
    for ending, polite in _POLITE_ENDINGS.items():
        if wording.endswith(ending):
            spellings.add(wording.removesuffix(ending) + polite)
    return spellings
