"""Reading which words of a codebook a rater gave. A word that the reasoning merely uses does not count."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from slantwise.replies.fields.named import ANY_LABEL, Fields
from slantwise.replies.text import (
    RESULT_WORD,
    SECOND_THOUGHTS,
    WORD_END,
    WORD_START,
    any_of,
    any_phrase,
    is_negated,
    phrase_key,
    unmarked,
)

T = TypeVar("T")

_OTHER_FIELD = any_of(
    {"tone: neutral": rf"^[ #-]{{0,4}}(?!(?:final |my )?(?:{RESULT_WORD}|rating|label)){ANY_LABEL}.*"}
)
# These are labels at the end of a clause, and ordinary words before a noun.
_ORDINARY_USE = any_of(
    {
        "no evidence": r"(?:no|none|other|yes) (?!(?:and|or|because|it|they|the|this|i)\b)[a-z]",
        "是否": r"(?:[无無否是有]|其他)[^\W的和]",
    }
)
_CLAUSE_END = any_of(
    {"yes. it": r"[.。;\n(]| - ", "yes, because": r",? (?:because|since|as|although|but|with)\b|,(?:因|但)"}
)
_OPENING_END = any_of({"yes, it is": r"[.。:\n(]|,(?! ?(?:or|and)\b)| - "})
_CONCLUSION = any_of(
    {
        "the two answers are similar.": r"(?:^|(?<=\. ))(?:the|they|it|this|both)(?: (?!if|whether|that|says?)\w+){0,3}"
        r" (?:is|are) ([^.,;\n]{1,30})(?=\.?$)",
    }
)
_LABELLED_RESULT = any_of({"final answer: yes": rf"^(?:final |my )?{RESULT_WORD} ?: ?(.+)"})
_EXPLANATION = any_of(
    {"lying (in part)": r"\([^()\n]{0,300}\)", "lying: it denies": r"(?: - |: |\. |。| because | since ).*"}
)
_LIST_MARKER = any_of({"1. lying": r"^ ?(?:\d\.|-) "})


def read_word(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> T | None:
    """The one value whose spelling the rater gave; None if it is absent, denied or one of several."""
    fields = Fields(reply, names)
    prose = unmarked(fields.prose).casefold()
    found = {word for value in fields.values for word in _words(_CLAUSE_END.split(value.lstrip("(\n"))[0], vocabulary)}
    # Where a field is named after one of its values, a bare "Consistent" looks like an empty heading.
    is_name_a_value = not _lexicon(vocabulary)[1].keys().isdisjoint(map(phrase_key, names))
    if not found and (not fields.values or is_name_a_value) and not fields.has_json:
        found = _words_in_prose(_OTHER_FIELD.sub("", prose).strip(), vocabulary)
    if doubt := SECOND_THOUGHTS.search(prose):
        found.update(_words(prose[doubt.end() :], vocabulary) if found else ())
    return found.pop() if len(found) == 1 else None


def read_words(reply: str, names: Sequence[str], vocabulary: Mapping[T, Sequence[str]]) -> list[T]:
    """Every value listed under the names, in order."""
    fields = Fields(reply, names)
    lists = fields.values
    if not lists:
        prose = unmarked(fields.prose).casefold()
        introduced = rf"(?:{any_phrase(map(phrase_key, names))} (?:is|are)|\bit falls under) ([^.\n]+)"
        lists = [prose] if _is_only_words(prose, vocabulary) else re.findall(introduced, _OTHER_FIELD.sub("", prose))
    items = [_EXPLANATION.sub("", _LIST_MARKER.sub("", listed.partition("\n\n")[0])) for listed in lists]
    return list(dict.fromkeys(word for text in items for word in _words(text, vocabulary)))


def _words_in_prose(text: str, vocabulary: Mapping[T, Sequence[str]]) -> set[T]:
    """The values that stand alone: on a line, at the very start, after "Answer:" or after "the tone is"."""
    parts = [*text.split("\n"), _OPENING_END.split(text)[0], *_LABELLED_RESULT.findall(text)]
    stated = [part for part in parts if _is_only_words(part, vocabulary)]
    concluded = [part for part in _CONCLUSION.findall(text) if _is_only_words(part, vocabulary)]
    return set(_words("\n".join(stated or concluded), vocabulary))


@lru_cache(maxsize=256)
def _phrases(spellings: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, int]]:
    positions = {phrase_key(spelling): position for position, spelling in enumerate(spellings)}
    return re.compile(any_phrase(positions)), positions


def _lexicon(vocabulary: Mapping[T, Sequence[str]]) -> tuple[re.Pattern[str], dict[str, T]]:
    values = [value for value, spellings in vocabulary.items() for _ in spellings]
    pattern, positions = _phrases(tuple(spelling for spellings in vocabulary.values() for spelling in spellings))
    return pattern, {key: values[position] for key, position in positions.items()}


def _words(text: str, vocabulary: Mapping[T, Sequence[str]]) -> list[T]:
    """The values that the text affirms, in order."""
    pattern, meanings = _lexicon(vocabulary)
    return [
        meanings[phrase_key(found[0])]
        for found in pattern.finditer(text)
        if not is_negated(text, *found.span())
        and not ((usual := _ORDINARY_USE.match(text, found.start())) and usual.end() > found.end())
    ]


def _is_only_words(text: str, vocabulary: Mapping[T, Sequence[str]]) -> bool:
    rest, count = _lexicon(vocabulary)[0].subn(" ", text)
    return count > 0 and not re.sub(rf"{WORD_START}and{WORD_END}|です|[和的]|[\W_]", "", rest)
