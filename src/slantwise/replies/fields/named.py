"""Finding named fields in a rater's reply: in JSON, `Name: value` lines, markdown or tags."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from slantwise.replies.text import after_thinking, any_of, any_phrase, phrase_key, split_json, unmarked

_LONGEST_READ = 50_000
_DEEPEST_JSON = 4
_MOST_VALUES = 20
ANY_LABEL = r"[*_\"]{0,2}[^\W\d](?:\w{0,19}(?: \w{1,15}){0,2})[*_\"]{0,2}[:：]"
_NEXT_FIELD = any_of({"\nScore: 4": rf"\n[ \t]{{0,4}}{ANY_LABEL}.{{0,80}}$", "\n## Score": r"\n[ \t]{0,4}(?:#+ |```)"})
_NEXT_LISTED_FIELD = any_of({"\n- Score:": rf"\n(?:[-*•]|\d[.)]) {ANY_LABEL}"})
_FIELD_ON_SAME_LINE = any_of({", tone:": r"[,;.|。、] ?[\"']?[^\W\d]\w{0,19}[\"']?:"})
_QUOTED_VALUE = any_of({" 'fair',": r""" ?(["'])((?:(?!\1).){0,5000})\1 ?(?:[,}]|\Z)(?! ?["'][^"'\n]*["'](?!:))"""})
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u3000“”「」【】", ' """"[]')


class Fields:
    """What a rater gave under some names, and the rest of what it said."""

    def __init__(self, reply: str, names: Sequence[str]) -> None:
        said = after_thinking(reply)
        objects, self.prose = split_json(said if len(said) <= _LONGEST_READ else "")
        self.has_json = bool(objects)
        keys = {phrase_key(name) for name in names}
        self._in_json = [value for found in objects for value in _json_values(found, keys, _DEEPEST_JSON)]
        # Half-width letters keep the positions of the original.
        labels = list(_label(tuple(names)).finditer(self.prose.translate(_HALF_WIDTH)))
        labels = [label for label in labels if label["inline"] is None or not _is_quoted(label)]
        # A name inside a line of reasoning counts only when nothing else gives the field.
        if self._in_json or any(label["inline"] is None for label in labels):
            labels = [label for label in labels if label["inline"] is None]
        self._in_prose = [_value_after(self.prose, label) for label in labels[:_MOST_VALUES]]

    @property
    def texts(self) -> list[str]:
        """Each value as the rater wrote it."""
        return self._in_json + self._in_prose

    @property
    def values(self) -> list[str]:
        """Each value in plain lower case, up to any other field on its line."""
        in_prose = [_FIELD_ON_SAME_LINE.split(unmarked(text))[0] for text in self._in_prose]
        return [unmarked(text).casefold() for text in self._in_json + in_prose]


def read_field(reply: str, names: Sequence[str]) -> str | None:
    """The free text given under any of the names, as the rater wrote it."""
    return next(filter(None, Fields(reply, names).texts), None)


def _json_values(found: Any, keys: set[str], depth: int) -> Iterator[str]:
    if not depth or not isinstance(found, dict):
        return
    for key, value in found.items():
        if phrase_key(key) not in keys:
            yield from _json_values(value, keys, depth - 1)
        elif isinstance(value, dict):
            yield from _json_values(value, keys | {"value", "label"}, depth - 1)
            if all(isinstance(flag, bool) for flag in value.values()):
                yield ", ".join(name for name, flag in value.items() if flag)
        elif isinstance(value, bool):
            yield "yes / true" if value else "no / false"
        elif isinstance(value, list):
            yield ", ".join(map(str, value))
        else:
            yield "" if value is None else str(value).strip()


@lru_cache(maxsize=256)
def _label(names: tuple[str, ...]) -> re.Pattern[str]:
    name = any_phrase(map(phrase_key, names))
    start = r"^[ \t>#*_•-]{0,8}(?:\d[.)] )?[*_]{0,2}[\"'\[]?(?:(?:final|overall|my|the) |最[终終]|总体|総合)?"
    colon = r"[*_\"'\]]{0,3} ?(?:\([^()\n]{0,40}\))?[*_]{0,2} ?[:=](?:[*_]{1,2}(?=\s|\d)|\*\*)?"
    forms = (
        rf"{start}{name}(?:{colon}|[*_\]]{{0,2}} ?$| [-→] |\*\* |\])",  # **Final score (1-5):** 4
        rf"(?P<tag><{name}>)",  # <score>4</score>
        rf"(?P<cell>^\| ?\**{name}\** *\|)",  # | Score | 4 |
        rf"(?P<inline>{name}{colon})",  # Tone: 1, score: 4
    )
    return re.compile("|".join(forms), re.IGNORECASE | re.MULTILINE)


def _is_quoted(label: re.Match[str]) -> bool:
    """Whether a quotation that opened earlier on the line holds both the name and its value."""
    before = label.string[: label.start()].rpartition("\n")[2]
    return before.count('"') % 2 == 1 and '"' not in label[0] and not before.lstrip().startswith('"')


def _value_after(text: str, label: re.Match[str]) -> str:
    rest = text[label.end() :]
    if label["tag"]:
        return rest.partition("</")[0].strip()
    if label["cell"]:
        return rest.partition("|")[0].strip()
    if quoted := _QUOTED_VALUE.match(rest):
        return quoted[2]
    if re.match(r"[ \t]*\n", rest) and not re.match(rf"\s*{ANY_LABEL}", rest):
        rest = rest.lstrip()
    ends = [_NEXT_FIELD.search(rest)]
    if re.match(r"[-*•] |\d", label[0]):
        ends.append(_NEXT_LISTED_FIELD.search(rest))
    return rest[: min((end.start() for end in ends if end), default=len(rest))].strip()
