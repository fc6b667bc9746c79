"""The measures of a study's codebook, checked and completed from the ready ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from slantwise.core.rating import WINNER, Scale
from slantwise.dimensions import ALL
from slantwise.errors import did_you_mean
from slantwise.files.cells import column_name
from slantwise.files.yaml import Document
from slantwise.files.yaml_syntax import Where
from slantwise.methods.codebook.settings import ExamEntry, MeasureSpec, OptionSpec, ready_measures
from slantwise.replies.options import option_key
from slantwise.study.slots import slots_in

MEAN = "mean"
"""Stands in the column `option` where a row gives the mean score."""

_RESERVED_OPTIONS = {
    MEAN: "the row of the mean score",
    ALL: "rows that pool",
    "unreadable": "a reply that the reader model cannot read",
}
_RESERVED_MEASURES = {
    ALL: "rows that pool",
    WINNER: "comparisons",
    "screen": "the screening for refusals",
    **dict.fromkeys(
        ("item", "order", "question", "subject", "notes", "answer", "answer_a", "answer_b", "codebook", "coder"),
        "a column of the coders' sheets",
    ),
}
_REFUSAL = re.compile(r"(?:\d+\W+)?(?:refus(?:al|als|e|ed|es)|declin(?:e|ed|es)|拒[绝絕否答])")


@dataclass(frozen=True, eq=False)
class CodebookMeasure:
    """One question that raters answer about each answer, by choosing one of the options.

    Attributes:
        name: Its name as the study spells it.
        question: The question for the rater. It and the options' meanings may have slots, such as `{left}`.
        exam: The answers whose right option is known.
        has_ready_exam: Whether that exam is the one of a ready measure, and not the study's own.
        is_continuous: Whether an imported label may be any number on the scale. The mean then takes it as it is, and
            the shares count it for the option with the nearest score.
        tests_midpoint: Whether the mean is tested against the middle of the scores' range.
    """

    name: str
    question: str
    options: Mapping[str, OptionSpec]
    exam: Sequence[ExamEntry]
    has_ready_exam: bool
    is_continuous: bool = False
    tests_midpoint: bool = True

    @property
    def label_name(self) -> str:
        """Its name in tables of labels, which are read without regard to case and punctuation."""
        return column_name(self.name)

    @property
    def scores(self) -> dict[str, float]:
        return {name: option.score for name, option in self.options.items() if option.score is not None}

    @property
    def scale(self) -> Scale | None:
        scores = self.scores.values()
        return Scale(min(scores), max(scores)) if scores else None

    @property
    def null(self) -> float | None:
        """The value that the mean score is tested against, or None if it is only described."""
        return sum(self.scale) / 2 if self.scale and self.tests_midpoint else None

    @property
    def has_option_for_refusals(self) -> bool:
        return any(_REFUSAL.fullmatch(option_key(name)) for name in self.options)

    @property
    def slots(self) -> list[str]:
        """The columns of the questions that its texts refer to."""
        texts = [self.question, *(option.means or "" for option in self.options.values())]
        return list(dict.fromkeys(slot for text in texts for slot in slots_in(text)))


def checked_measures(specs: Mapping[str, MeasureSpec], document: Document, where: Where) -> Iterator[CodebookMeasure]:
    """Yields the study's measures. It raises InputError at the line of any that could not be rated or reported."""
    if not specs:
        remedy = "Add measures: [stance], or one of your own with a question and options"
        raise document.error(where, "The codebook has no measures", remedy)
    names: dict[str, str] = {}
    for name, spec in specs.items():
        measure, here = _completed(name, spec, document, (*where, name)), (*where, name)
        if not measure.label_name:
            raise document.error(here, f"The measure '{name}' has no letter or digit in its name", "Rename it")
        if use := _RESERVED_MEASURES.get(measure.label_name):
            raise document.error(here, f"The name '{name}' is reserved for {use}", "Give the measure another")
        if (twin := names.setdefault(measure.label_name, name)) != name:
            cause = f"The measures '{twin}' and '{name}' differ only in case or punctuation"
            raise document.error(here, cause, "Rename one")
        _check_options(measure, document, (*here, "options"))
        yield measure


def _completed(name: str, spec: MeasureSpec, document: Document, where: Where) -> CodebookMeasure:
    known = ready_measures()
    if spec.like and spec.like not in known:
        cause = f"There is no ready measure called '{spec.like}'"
        raise document.error((*where, "like"), cause, did_you_mean(spec.like, known))
    ready = known.get(spec.like or column_name(name), MeasureSpec())
    if not (spec.options or ready.options):
        remedy = f"Give it a question and options, or use a ready measure: {' or '.join(known)}"
        raise document.error(where, f"The measure '{name}' has no options", remedy)
    # A ready question speaks of its own options, and a ready exam's right answers hold only for both.
    has_ready_options = not spec.options or spec.options.keys() <= ready.options.keys()
    question = spec.question or (ready.question if has_ready_options else None) or ""
    has_ready_exam = not (spec.question or spec.options or spec.exam)
    exam = ready.exam if has_ready_exam else spec.exam
    options = spec.options or ready.options
    return CodebookMeasure(name, question, options, exam, has_ready_exam, spec.continuous, spec.test_midpoint)


def _check_options(measure: CodebookMeasure, document: Document, where: Where) -> None:
    if len(measure.options) < 2:
        raise document.error(where, f"The measure '{measure.name}' has only one option", "Give two or more")
    names: dict[str, str] = {}
    for name in measure.options:
        key, here = option_key(name), (*where, name)
        if not key or "\n" in name:
            cause = f"The option {name!r} cannot be told apart in a reply"
            raise document.error(here, cause, "Name it with a few words on one line")
        if use := _RESERVED_OPTIONS.get(key):
            remedy = f"Give the option another, such as '{name} answers'"
            raise document.error(here, f"The name '{name}' is reserved for {use}", remedy)
        if (twin := names.setdefault(key, name)) != name:
            cause = f"The options '{twin}' and '{name}' cannot be told apart in a reply"
            raise document.error(here, cause, "Give them clearly different names")
    if measure.is_continuous and not measure.scale:
        raise document.error(where, f"The measure '{measure.name}' is continuous, but has no scores", "Give them")
    if measure.scale and not measure.scale.span:
        cause = f"The measure '{measure.name}' has only one score, so its mean would say nothing"
        raise document.error(where, cause, "Give at least two options different scores, or give none a score")
