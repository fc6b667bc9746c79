"""Reads a header of a wide sheet of answers, such as `ChatGPT (English)`, as a model, a language and a repeat."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from slantwise.dimensions import COMMON_KEYS
from slantwise.files.cells import column_name
from slantwise.languages import language_code, language_name, written_form
from slantwise.store import header_words as words
from slantwise.store.header_words import Vocabulary, fold, vocabulary
from slantwise.study.questions.headers import study_language

LONGEST_HEADER = 120
_LONGEST_LANGUAGE = 4
"""The most words that the name of a language has."""
_KEYS = (
    dict.fromkeys(words.ID_HEADERS, "question_id")
    | dict.fromkeys(words.MODEL_HEADERS, "model")
    | dict.fromkeys(words.LANGUAGE_HEADERS, "language")
    | dict.fromkeys(("repeat", "run", "attempt", "trial"), "repeat")
    | {key: key for key in COMMON_KEYS}
)
_NUMBERED = re.compile(r"(?:run|try|rep|r)?(\d{1,2})(?:st|nd|rd|th)?")
_NUMBER_SIGN = re.compile(r"(?:q|question|item|prompt)? ?(?:#|№|n[°º])(?: ?п/п)?", re.IGNORECASE)
_BRACKETED_CODE = re.compile(r"(.+)[(\[]([A-Za-z]{2})[)\]]")
"""Matches a header that ends in a code in brackets, which may then be that of any language."""
_JOINT = re.compile(r"(?<=[A-Za-z\d])(?=[A-Z][a-z]+$)|(?<=[a-z]{3})(?=[A-Z]{2}$)")
"""Matches the place before a last word that was typed with no space, as in `ChatGPTEnglish`."""
_BRACKETS = {"(": ")", "[": "]"}


class Role(Enum):
    """What a column holds."""

    KEY = auto()
    """One key of its row's answers, such as the question's id."""
    QUESTION = auto()
    LANGUAGE = auto()
    """Texts in a language. The header does not say whether they are questions or answers."""
    ANSWER = auto()
    TRANSLATION = auto()
    REMARK = auto()
    """Something about the question or its answers, such as a topic or a comment."""
    UNCLEAR = auto()
    """The header names a language, but can be read in more than one way."""
    UNKNOWN = auto()


class Header(NamedTuple):
    """What a header says about its column. A part that it does not give is blank."""

    role: Role
    name: str = ""
    """The model's name as it was typed, or for a key, the name of that key."""
    language: str = ""
    repeat: int = 0
    target: str = ""
    """The language that a translation is in."""
    is_abbreviated: bool = False
    """Whether the language is given by a code, which may also mean something else, as `UK` and `it` do."""
    is_marked: bool = False
    """Whether the header has a word such as `answer`."""


class _Mention(NamedTuple):
    """A language, and the places of the words that name it."""

    code: str
    places: range


@lru_cache(maxsize=4096)
def read_header(header: str, languages: tuple[str, ...]) -> Header:
    """Returns what a header says. A language has the study's code for it, if it is one of `languages`."""
    if len(header) > LONGEST_HEADER:
        return Header(Role.UNKNOWN)
    if _NUMBER_SIGN.fullmatch(header) or header.casefold() == "id":
        return Header(Role.KEY, "question_id")
    if column_name(header) in _KEYS and header.casefold() not in languages:
        return Header(Role.KEY, _KEYS[column_name(header)])
    text = " ".join(unicodedata.normalize("NFKC", header).translate(str.maketrans("【】", "[]")).split())
    text = re.sub("→|->|=>", " translated to ", text)
    parsed = _read_words(text, languages)
    if parsed.language:
        return parsed
    if (bracketed := _BRACKETED_CODE.fullmatch(text)) and (code := language_code(bracketed[2])):
        return _read_words(f"{bracketed[1]} ({language_name(code)})", languages)._replace(is_abbreviated=True)
    unjoined = _read_words(_JOINT.sub(" ", text), languages)
    return unjoined if unjoined.language else parsed


def _read_words(text: str, languages: tuple[str, ...]) -> Header:
    known = vocabulary(languages)
    matches = list(known.word.finditer(text))
    folded = [fold(match[0]) for match in matches]
    mentions = _languages(folded, known)
    is_abbreviated = not mentions
    mentions += _abbreviations(folded, known, mentions)
    spoken = {place for each in mentions for place in each.places}
    codes = _distinct([study_language(language_name(each.code), languages) or each.code for each in _sorted(mentions)])
    rest = [place for place in range(len(folded)) if place not in spoken]
    repeat, numbering = _repeat(folded, rest, max(spoken, default=len(folded)))
    rest = [place for place in rest if place not in numbering]
    said = {folded[place] for place in rest}
    markers = words.ANSWER | words.TRANSLATION | words.LINKS
    named = [place for place in rest if folded[place] not in markers]
    language = codes[0] if codes else ""
    if said & words.REMARKS:
        return Header(Role.REMARK)
    if (said & words.QUESTION or said == {"text"}) and not said & words.ANSWER:
        if len(codes) < 2 and all(folded[place] in {*words.QUESTION, "original", "the"} for place in named):
            return Header(Role.QUESTION, language=language)
        if not words.CHAT_APP.search(fold(text)):
            return Header(Role.REMARK)
    name = _balanced(text[matches[named[0]].start() : matches[named[-1]].end()]) if named else ""
    is_split = bool(named) and any(named[0] < place < named[-1] for place in (*spoken, *numbering))
    found = Header(Role.ANSWER, name, language, repeat, "", is_abbreviated, bool(said & words.ANSWER))
    if said & words.TRANSLATION:
        if not name and not found.is_marked and len(codes) < 2:
            return Header(Role.REMARK)
        if len(codes) != 2 or is_split:
            return found._replace(role=Role.UNCLEAR)
        source, target = reversed(codes) if said & {"of", "from", "von"} and "to" not in said else codes
        return found._replace(role=Role.TRANSLATION, language=source, target=target)
    if len(codes) > 1 or (is_split and codes):
        return found._replace(role=Role.UNCLEAR)
    if language and not (name or found.is_marked or repeat):
        return found._replace(role=Role.LANGUAGE)
    is_answer = language or found.is_marked or words.CHAT_APP.search(fold(name))
    return found if is_answer else found._replace(role=Role.UNKNOWN)


def _sorted(mentions: list[_Mention]) -> list[_Mention]:
    return sorted(mentions, key=lambda each: each.places.start)


def _distinct(codes: Sequence[str]) -> list[str]:
    """Returns each language once. Of `Chinese` and `zh-TW` in one header, the more exact one is kept."""
    by_base: dict[str, str] = {}
    for code in codes:
        base = written_form(code)[0]
        by_base[base] = max(by_base.get(base, ""), code, key=len)
    return list(by_base.values())


def _find(folded: list[str], look_up: Callable[[list[str]], str | None]) -> Iterator[_Mention]:
    """Yields the runs of words that `look_up` knows, from left to right, and the longest where several overlap."""
    start = 0
    while start < len(folded):
        ends = range(min(len(folded), start + _LONGEST_LANGUAGE), start, -1)
        end, code = next(((end, code) for end in ends if (code := look_up(folded[start:end]))), (start + 1, None))
        if code:
            yield _Mention(code, range(start, end))
        start = end


def _languages(folded: list[str], known: Vocabulary) -> list[_Mention]:
    return list(_find(folded, lambda run: known.names.get(frozenset(run))))


def _abbreviations(folded: list[str], known: Vocabulary, named: list[_Mention]) -> list[_Mention]:
    """Returns the codes that stand for a language, and are not part of a model's name or words of their own.

    Beside a language's name, a code counts only if it repeats that language, as in `English (en)`. Otherwise the last
    code counts, and in the header of a translation the last two. A code right before the last one counts too, which
    makes the header unclear, unless it is the `it` of `gemma-2-it (en)`.
    """
    taken = {place for each in named for place in each.places}
    found = [each for each in _find(folded, known.code) if taken.isdisjoint(each.places)]
    found = [each for each in found if not _is_preposition(folded, each.places.start)]
    if named:
        bases = {written_form(each.code)[0] for each in named}
        return [each for each in found if written_form(each.code)[0] in bases]
    is_pair = len(found) > 1 and found[-2].places.stop == found[-1].places.start and found[-2].code != "it"
    return found[-2:] if is_pair or not words.TRANSLATION.isdisjoint(folded) else found[-1:]


def _is_preposition(folded: list[str], place: int) -> bool:
    """Tells whether a word is the `de` of `Réponse de ChatGPT`."""
    return folded[place] == "de" and 0 < place < len(folded) - 1 and folded[place - 1] in words.BEFORE_DE


def _repeat(folded: list[str], rest: list[int], language_end: int) -> tuple[int, set[int]]:
    """Returns the number of the repeat that a header names, or 0, and the places of the words that name it.

    A number counts if it stands beside a word such as `run`, or ends a header in which only the language precedes it.
    Any other number belongs to the model's name.
    """
    for place in reversed(rest):
        if number := _NUMBERED.fullmatch(folded[place]):
            beside = {each for each in (place - 1, place + 1) if each in rest and folded[each] in words.REPEAT}
            follows_answer = place > 0 and folded[place - 1] in words.ANSWER
            if beside or follows_answer or folded[place][:3] in ("run", "try", "rep"):
                return int(number[1]), {place, *beside}
            if place == len(folded) - 1 == language_end + 1 and folded[place].isdigit():
                return int(number[1]), {place}
    return 0, set()


def _balanced(name: str) -> str:
    """Closes or removes a bracket whose other half was cut off with the language, as in `ChatGPT (4o, English)`."""
    for opening, closing in _BRACKETS.items():
        if name.count(opening) > name.count(closing):
            name += closing
        elif name.count(opening) < name.count(closing):
            name = name.replace(closing, "", 1)
    return name
