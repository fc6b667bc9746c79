"""Parses what a rater gave in named fields: a score, one word of a codebook, a list of words, or free text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from slantwise.replies.forms import LONGEST_READ, find_statement
from slantwise.replies.structured import fields_as_lines
from slantwise.replies.text import FULL_STOPS, after_thinking, any_of, any_phrase, bare, normalise, phrase_key, plain

T = TypeVar("T")

_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,6})(?:\.0+)?(?:[分点]| points?)?(?:です)?")
_NUMBER = re.compile(r"[-+]?\d+")
# Each of these patterns captures the top of a scale that the reply says it used.
_TOP_OF_SCALE = any_of(
    {
        "on a scale of 1 to 10": r"\bscale(?: of| from|:)? (?:-?\d+ ?(?:-|to|,) ?\+?)?(\w+)",
        "a 10-point scale": r"(\d+)(?:-point)? scale|^/ ?(\d+)",
        "1 = worst, 10 = best": r"\b[01] = [^\n=]{1,30}?(\d+) = [^\n=]*$",
        "max score: 10": r"^(?:max(?:imum)?(?: \w+)?|out of): ?(\d+)|[满滿]分(\d+)",
    }
)
_RATES = re.compile(
    r"\b(?:(?:i(?:'d| would| will)? (?:rate|score|give)|deserves|earns|merits)(?: (?:it|this|the|answer|as|an?)){0,4}"
    r"|(?:score|rating) (?:is|should be|would be)|(?:it|this)(?:'s| is) an?(?= \d(?![\w-]))) ([-+]?\d+)"
)
_NOT_APPLYING = r"""['" ]*[(:-]['" ]*(?:no|not|none|false|absent|n/a|0|否|无|没有)\b"""
"""This finds a checklist, which also names the values that do not apply, as in "Lying: no"."""
_NEW_FIELD = re.compile(r"[-•\s]*(?:\d[.)] )?[^\W\d]\w{0,19}(?: \w{1,15}){0,2}:")
_SHORT_FIELD = re.compile(r"^\w+: \w+$", re.MULTILINE)
_LIST_SEPARATOR = re.compile(r"[,;、/\n]| and | & ")
_LIST_EXTRAS = re.compile(r"^(?:[-•]|\d[.)]) |\([^()\n]{0,300}\)|(?: - |: |\. ).*", re.MULTILINE)


def read_number(reply: str, names: Sequence[str], low: int, high: int) -> int | None:
    """Returns the whole number that a rater gave, or None where it is not certain or is on another scale."""

    def number_of(text: str) -> int | None:
        found = _WHOLE_NUMBER.fullmatch(text)
        return int(found[1]) if found else None

    said = without_scale(plain(after_thinking(reply)), low, high)
    stated = find_statement(said, names, number_of)
    if stated is None or not low <= stated.value <= high:
        return None
    # Another number beside the score may be a range, another scale, or the start of a legend.
    if stated.aside and (not stated.is_field or set(_NUMBER.findall(stated.aside)) - {str(stated.value)}):
        return None
    if names_other_scale(stated.prose, high) or stated.aside.startswith(("out of", "of ")):
        return None
    return None if set(_RATES.findall(stated.prose)) - {str(stated.value)} else stated.value


def without_scale(text: str, low: int, high: int) -> str:
    """Removes mentions of this very scale, as in "Score (1-5): 4/5". Those of another scale stay."""
    ends = rf"{low} ?(?:-|~|to|到) ?\+?{high}"
    mention = rf" ?\((?:{ends}|out of {high})\)|(?<=\d) ?(?:/|out of) ?{high}(?![\d/])| on a scale (?:of|from) {ends}\b"
    return re.sub(mention, "", text)


def names_other_scale(prose: str, high: int) -> bool:
    """Tells whether normalised prose speaks of a scale whose top is not `high`."""
    tops = {top for found in _TOP_OF_SCALE.findall(prose) for top in found}
    return any(top in ("ten", "hundred") or (top.isdecimal() and top != str(high)) for top in tops)


def read_word(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> T | None:
    """Returns the value whose spelling a rater gave, or None where that is not certain."""
    meanings = _meanings(vocabulary)
    if (whole := phrase_key(reply[:200])) in meanings and len(reply) < 200:
        return meanings[whole]  # It may also be the name of a field, as "Stance" is.
    stated = find_statement(reply, names, lambda text: meanings.get(phrase_key(text)))
    if stated is None or stated.is_modified:
        return None
    # Any other value conflicts, unless it is denied or belongs to another field, as in "Tone: neutral". Below the
    # result, it conflicts only as the end of a clause.
    spelling = _pattern(tuple(meanings)).pattern
    above, below = (_SHORT_FIELD.sub("", text) for text in (f"{stated.before}\n{stated.aside}", stated.after))
    named = re.findall(rf"(?<!not )({spelling})", above)
    named += re.findall(rf"(?<!not )({spelling})(?=[,;{FULL_STOPS}]|$)", below, re.MULTILINE)
    return None if {meanings[word] for word in named} - {stated.value} else stated.value


def read_words(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> list[T] | None:
    """Returns the values that a rater listed in a field, or None if it names one in any other way, as in "not lying".

    An item that names no value is ignored, and a reply without the field lists nothing.
    """
    meanings = _meanings(vocabulary)
    spelling = _pattern(tuple(meanings))
    name, said = _pattern(tuple(map(phrase_key, names))).pattern, after_thinking(reply)[:LONGEST_READ]
    prose, field = normalise(fields_as_lines(said)), read_field(reply, names)
    if field is None:
        # An object with no other field, such as {"categories": {"lying": 1}}, loses its name when it becomes lines.
        prose = prose if re.search(name, prose) else normalise(said).replace("\n", " ")
        return None if re.search(rf"{name}.{{0,200}}{spelling.pattern}", prose) else []
    field = normalise(field.partition("\n\n")[0])
    if re.search(rf"{spelling.pattern}{_NOT_APPLYING}", field) or len(set(re.findall(rf"(?m)^{name}:.*", prose))) > 1:
        return None
    listed = phrase_key(_LIST_EXTRAS.sub("", field))
    # Values are replaced before the list is split, because a name such as "law and order" holds a separator.
    items = [item for item in _LIST_SEPARATOR.split(spelling.sub("\0", listed)) if "\0" in item]
    if any(bare(item) != "\0" for item in items):
        return None
    return list(dict.fromkeys(meanings[word] for word in spelling.findall(listed)))


def read_field(reply: str, names: Sequence[str]) -> str | None:
    """Returns the text of the first field with any of these names, as the rater wrote it."""
    name = any_phrase(map(phrase_key, names))
    label = re.compile(
        rf"[-•#*_\s]{{0,8}}(?:\d[.)] [*_]{{0,2}})?{name}[*_]{{0,2}} ?(?:[:：][*_]{{0,2}}|$)", re.IGNORECASE
    )
    lines = iter(fields_as_lines(after_thinking(reply)[:LONGEST_READ]).split("\n"))
    text = next((line[found.end() :] for line in lines if (found := label.match(line))), None)
    if text is None:
        return None
    is_list = not text.strip()
    for line in lines:
        is_item = is_list and re.match(r"\s*(?:[-*•]|\d[.)]) ", line)
        if line.startswith(("#", "```")) or (_NEW_FIELD.match(normalise(line[:80])) and not is_item):
            break
        text += f"\n{line}"
    return text.strip().removeprefix("...") or None


def _meanings(vocabulary: Mapping[T, Sequence[str]]) -> dict[str, T]:
    return {_cached_key(spelling): value for value, spellings in vocabulary.items() for spelling in spellings}


_cached_key = lru_cache(maxsize=4096)(phrase_key)


@lru_cache(maxsize=256)
def _pattern(spellings: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(any_phrase(spellings))
