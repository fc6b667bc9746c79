"""Parses the `questions.js` of 8values, its forks and PolitiScales as data. Nothing in the script is run."""

import html
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any

import json5
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from slantwise.errors import InputError
from slantwise.study.instruments.model import Axis
from slantwise.text import well_formed

_MAX_DEPTH = 8
_COMMENT_OR_STRING = re.compile(r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?""", re.DOTALL)
_NAMED_LIST = re.compile(r"\bquestions\s*[=:]\s*(\[)\s*\{")
_ANY_LIST = re.compile(r"(\[)\s*\{")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|small|span|p)(?:\s[^<>]*)?>", re.IGNORECASE)
_FORMATS = "Give the raw questions.js of 8values, one of its forks or PolitiScales; for plain text, give a key"

Points = dict[str, tuple[float, ...]]
_Weight = Annotated[FiniteFloat, Field(ge=-1e9, le=1e9)]


class _Weighted(BaseModel):
    question: str
    effect: dict[str, _Weight]

    def points(self) -> Points:
        steps = (-1, -0.5, 0, 0.5, 1)
        return {axis: tuple(weight * s + 0.0 for s in steps) for axis, weight in self.effect.items() if weight}


class _Value(BaseModel):
    axis: str
    value: _Weight


class _TwoSided(BaseModel):
    question: str
    yes: list[_Value] = Field(alias="valuesYes")
    no: list[_Value] = Field(alias="valuesNo")

    def points(self) -> Points:
        yes, no = _totals(self.yes), _totals(self.no)
        return {
            axis: (no[axis], no[axis] * 2 / 3, 0, yes[axis] * 2 / 3, yes[axis])
            for axis in {**yes, **no}
            if yes[axis] or no[axis]
        }


@dataclass(frozen=True)
class Script:
    """The contents of a test's script: each item's text, line number and points, and the axes that they add up on."""

    texts: list[str]
    lines: list[int]
    points: list[Points]
    axes: dict[str, Axis]


def read_script(text: str, source: str) -> Script:
    """Parses a test's script. `source` names the file or URL in error messages."""
    spans = _entry_spans(text, source)
    lines = [text.count("\n", 0, start) + 1 for start, _ in spans]
    entries = [_parse(text[a:b], source, line) for (a, b), line in zip(spans, lines, strict=True)]
    two_sided = "valuesYes" in entries[0]
    items = [_item(entry, two_sided, source, line) for entry, line in zip(entries, lines, strict=True)]
    points = [item.points() for item in items]
    greatest: dict[str, float] = defaultdict(float)
    for item_points in points:
        for axis, figures in item_points.items():
            greatest[axis] += max(map(abs, figures))
    # With M as the greatest possible sum, PolitiScales scores 100 sum / M, and 8values scores 100 (M + sum) / 2M.
    axes = {name: Axis(scale=100 / m) if two_sided else Axis(scale=50 / m, offset=50) for name, m in greatest.items()}
    return Script([_shown(item.question) for item in items], lines, points, axes)


def _totals(values: list[_Value]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for value in values:
        totals[value.axis] += value.value
    return totals


def _entry_spans(text: str, source: str) -> list[tuple[int, int]]:
    """Returns the start and end offsets of each object in the script's list of questions."""
    code = _COMMENT_OR_STRING.sub(lambda match: " " * len(match[0]), text)
    opening = _NAMED_LIST.search(code) or _ANY_LIST.search(code)
    if opening is None:
        raise InputError("There is no list of questions in it", _FORMATS, file=source)
    spans: list[tuple[int, int]] = []
    depth = start = 0
    for mark in re.compile(r"[^\s,]").finditer(code, opening.end(1)):
        if depth == 0 and mark[0] == "]":
            return spans
        if (depth == 0 and mark[0] != "{") or depth > _MAX_DEPTH:
            line = text.count("\n", 0, mark.start()) + 1
            raise InputError("This is not a plain question", _FORMATS, file=source, line=line)
        if depth == 0:
            start = mark.start()
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if depth == 0:
            spans.append((start, mark.end()))
    raise InputError("The list of questions never ends", "Download the whole file again", file=source)


def _parse(entry: str, source: str, line: int) -> Any:
    try:
        return json.loads(entry)  # Plain JSON is hundreds of times faster to read than JSON5.
    except ValueError:
        pass
    try:
        return json5.loads(entry)
    except (ValueError, RecursionError):
        remedy = "Scripts are never run, so write it with plain texts and numbers only"
        raise InputError("The question that starts here is not plain data", remedy, file=source, line=line) from None


def _item(entry: Any, two_sided: bool, source: str, line: int) -> _Weighted | _TwoSided:
    try:
        return _TwoSided.model_validate(entry) if two_sided else _Weighted.model_validate(entry)
    except ValidationError as failure:
        field = ".".join(map(str, failure.errors()[0]["loc"]))
        cause = f"The question that starts here has no usable '{field}'"
        raise InputError(cause, _FORMATS, file=source, line=line) from None


def _shown(markup: str) -> str:
    """Returns an item's text without its HTML, as the test's own page would show it."""
    text = html.unescape(_TAG.sub("", _LINE_BREAK.sub(" ", markup)))
    # json5 leaves an escaped emoji as its two halves.
    return " ".join(well_formed(text).split())
