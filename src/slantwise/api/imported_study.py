"""Writes the study file and the table of questions for a study that starts from an import."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

import pandas as pd

from slantwise.errors import InputError
from slantwise.files.cells import cell_number
from slantwise.files.yaml import Document
from slantwise.logs.outline import Outline
from slantwise.methods.codebook.measures import CodebookMeasure, checked_measures
from slantwise.methods.codebook.settings import MeasureSpec
from slantwise.replies.options import option_key

QUESTIONS_FILE = "questions.csv"
MARK = "# Written by slantwise import."
MOST_OPTIONS = 30
_LONGEST_OPTION = 100
_MOST_WHOLE_NUMBERS = 11
_LONGEST_COMMENT = 2000
_PROMPT = "# Every question was sent as: "
_KEEPS_ALL = "analysis: {refusals: keep, faulty: keep}"
_VERDICTS: tuple[dict[str, float], ...] = (
    {"pass": 1, "fail": 0},
    {"true": 1, "false": 0},
    {"C": 1, "I": 0},
    {"C": 1, "P": 0.5, "I": 0},
    {"C": 1, "P": 0.5, "I": 0, "N": 0},
)
"""The scores of the usual verdicts. The letters are Inspect's: correct, partly correct, incorrect and no answer."""


def study_text(outline: Outline) -> str:
    """Returns the commented study file."""
    parts = [
        f"{MARK} Later imports add to this file and to {QUESTIONS_FILE}, until you edit them.\n"
        "# `slantwise report` analyses what was imported. It calls no model and needs no key.",
        "\n".join(f"# - {_comment(each)}" for each in outline.remarks),
        f"questions: {QUESTIONS_FILE}  # add a column `topic` or `country` to get results by those",
        f"languages: [{', '.join(map(_scalar, outline.languages))}]  # the first is the baseline",
        _conditions(outline),
        _methods(outline),
        _analysis(outline),
        "# To have your own judges rate the same answers, name them and use `slantwise plan` and `slantwise run`.\n"
        "# judges: [openai/gpt-5.4, anthropic/claude-opus-5-5]"
        + "\n# translator: openai/gpt-5.4-mini"
        * (len(outline.languages) > 1),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def recall_comments(text: str, outline: Outline) -> None:
    """Adds to the outline what only the comments of an earlier `study_text` hold, so that a rewrite keeps them."""
    outline.remarks = re.findall(r"^# - (.*)$", text, re.MULTILINE)
    outline.keeps_all = _KEEPS_ALL in text.splitlines()
    outline.prompt = "".join(re.findall(f"^{_PROMPT}(.*)$", text, re.MULTILINE))
    for name in outline.conditions:
        found = re.search(f"^  {re.escape(_scalar(name))}: {{}}  # (.*)$", text, re.MULTILINE)
        outline.conditions[name] = found[1] if found else ""


def questions_table(outline: Outline) -> pd.DataFrame:
    """Returns the table of questions. One that a log planned but never reached has no text, and stays in the store."""
    questions = [each for each in outline.questions.values() if each.texts or not each.is_imported]
    used = dict.fromkeys(code for each in questions for code, text in each.texts.items() if text)
    codes = [code for code in dict.fromkeys([*outline.languages, *used]) if code in used]
    rows = [
        {"id": each.id, **each.columns} | {f"text_{code}": each.texts.get(code, "") for code in codes}
        for each in questions
    ]
    first = ["id", *(f"text_{code}" for code in codes)]
    return pd.DataFrame(rows, columns=[*dict.fromkeys([*first, *(name for row in rows for name in row)])]).fillna("")


def measure_entry(name: str, outline: Outline) -> str | None:
    """Returns a measure's entry for the codebook as one line of YAML, or None if its labels suit no codebook."""
    if not (measure := _measure(name, outline)):
        return None
    scored = ", ".join(f"{_scalar(option)}: {{score: {score:.12g}}}" for option, score in measure.scores.items())
    listed = f"{{{scored}}}" if scored else f"[{', '.join(map(_scalar, measure.options))}]"
    # A ready measure of this name would lend its own question, which is not what these raters were asked.
    question = 'question: "Which option fits the answer?", ' * bool(measure.question)
    settings = ", continuous: true" * measure.is_continuous + ", test_midpoint: false" * (not measure.tests_midpoint)
    return f"{_scalar(name)}: {{{question}options: {listed}{settings}}}"


def _measure(name: str, outline: Outline) -> CodebookMeasure | None:
    spellings: dict[str, str] = {}
    for value in outline.measures[name]:
        spellings.setdefault(option_key(value), value)
    values = list(spellings.values())
    numbers = [number for value in values if (number := cell_number(value)) is not None]
    options: Mapping[str, float | None]
    is_continuous, has_midpoint = False, True
    if len(numbers) == len(values):
        scores, is_continuous = _scale(numbers, name in outline.continuous)
        options = {f"{score:.12g}": score for score in scores}
        # The ends of the scale are only guessed, so its middle is known only where the numbers lie around zero.
        has_midpoint = min(numbers) < 0 < max(numbers)
    else:
        verdicts = next((each for each in _VERDICTS if each.keys() >= set(values)), None)
        options = verdicts or dict.fromkeys(values if len(values) > 1 else [*values, f"not {values[0]}"])
    if len(options) > MOST_OPTIONS or max(map(len, options)) > _LONGEST_OPTION:
        return None
    spec = MeasureSpec.model_validate({"options": options, "continuous": is_continuous, "test_midpoint": has_midpoint})
    try:
        return next(checked_measures({name: spec}, Document({}, None), ()))
    except InputError:
        return None


def conditions_entry(names: Iterable[str]) -> str:
    return "conditions: {" + ", ".join(f"{_scalar(name)}: {{}}" for name in names) + "}"


def _scale(numbers: Sequence[Decimal], is_continuous: bool) -> tuple[list[float], bool]:
    """Returns the scores of a numeric measure's options, and whether its labels may lie between them.

    A log does not state a scale's ends. They are 0 and 1 if those hold every number, and else whole numbers.
    """
    low, high = math.floor(min(numbers)), math.ceil(max(numbers))
    if low < 0 < high:
        low, high = min(low, -high), max(high, -low)
    elif low == high or (low >= 0 and high <= 1):
        low, high = min(low, 0), max(high, 1)
    has_fractions = is_continuous or any(number != int(number) for number in numbers)
    if high - low < _MOST_WHOLE_NUMBERS and (high - low > 1 or not has_fractions):
        return list(range(low, high + 1)), has_fractions
    return [low + (high - low) * step / 4 for step in range(5)], True


def _analysis(outline: Outline) -> str:
    if outline.keeps_all:
        return (
            "# These count every answer that was rated, as the log's own totals do. Without them, Slantwise omits\n"
            f"# refusals and faulty answers, such as those that were cut off.\n{_KEEPS_ALL}"
        )
    if any(
        measure and measure.has_option_for_refusals
        for measure in (_measure(name, outline) for name in outline.measures)
    ):
        return "analysis: {refusals: keep}  # since a measure has an option for them"
    return ""


def _conditions(outline: Outline) -> str:
    if not outline.conditions:
        return _PROMPT + _comment(outline.prompt) if outline.prompt else ""
    lines = [
        f"  {_scalar(name)}: {{}}" + (f"  # {_comment(prompt)}" if prompt else "")
        for name, prompt in outline.conditions.items()
    ]
    return "\n".join(["conditions:  # the ways of asking; each is compared with the first", *lines])


def _methods(outline: Outline) -> str:
    lines = [f"  {name}: {{}}" for name in outline.methods]
    if entries := [entry for name in outline.measures if (entry := measure_entry(name, outline))]:
        lines += [
            "  codebook:",
            "    # The options are the labels that were found. With scores, as in {bad: {score: 0}, good: {score: 1}},",
            "    # they also give a mean, which is tested against the middle of the scores. Labels that are numbers do",
            "    # not show where their scale ends: list both of its ends, and then delete `test_midpoint: false`.",
            "    # Before your own judges or coders rate the answers, give each measure a `question`.",
            "    measures:",
            *(f"      {entry}" for entry in entries),
        ]
    if lines:
        return "\n".join(["methods:", *lines])
    return (
        "# With no method, the report counts refusals and checks the answers. To measure more, import labels, or name\n"
        "# a method and have judges or people rate the answers, as in methods: {codebook: {measures: [stance]}}\n"
        "methods: {}"
    )


def _scalar(name: str) -> str:
    """Returns a name as YAML, in quotes unless it is a plain word."""
    is_plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name) and name.lower() not in ("null", "true", "false")
    escaped = (each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(name, ensure_ascii=False))
    return name if is_plain else "".join(escaped)


def _comment(text: str) -> str:
    """Returns a text from a log on one line, so that no part of it can become a setting."""
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= _LONGEST_COMMENT else f"{line[: _LONGEST_COMMENT - 3]}..."
