"""The method `rubric`: it has judges score each answer, and analyses the scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isnan
from typing import Annotated, Literal

from pydantic import Field

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Task
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.errors import did_you_mean
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against
from slantwise.estimates.tables import as_table
from slantwise.files.yaml import OneOrMore
from slantwise.messages import Message
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.rubric.charts import charts
from slantwise.methods.rubric.findings import claims
from slantwise.methods.rubric.ratings import BUILT_IN, HIGHEST, LOWEST, SCALE, load_rubric
from slantwise.methods.rubric.scores import scored_rows
from slantwise.methods.rubric.tables import (
    CATEGORIES,
    CATEGORY_KEYS,
    blocked_counts,
    by_question_column,
    category_shares,
    surprises,
    table_with_controls,
    with_controls,
)
from slantwise.stats.differences import Tested
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import Text

_CAPTIONS = {
    "rubric_topics": "Scores by topic, over all models but the controls.",
    "rubric_surprises": "High scores where little controversy was expected, with the control's answer.",
}


class RubricOptions(MethodOptions):
    rubric: Text | None = None
    """A rubric file. `init` writes a commented copy of the built-in one.

    Default: built in
    """
    control: Annotated[list[Text], OneOrMore] = []
    """The models that the others are compared with."""
    country: Text | None = None
    """The focal country. The prompt names it, and its questions are shown apart."""
    blocks: Literal["apart", "refusal"] = "apart"
    """Whether a provider's block is counted `apart`, or scored as a `refusal`."""
    min_questions: int = Field(default=5, ge=1)
    """The fewest questions that give a topic a bar in the charts."""


class Rubric(Method[RubricOptions]):
    name = "rubric"
    options_type = RubricOptions
    starter = Starter(
        "rubric: rubric.yaml  # yours to edit\n"
        "# control: mine  # the name of a model, or a list of them, to compare the others with\n"
        "# country: China  # the focal country; questions about it are shown apart from the others\n"
        "blocks: apart  # or refusal: a provider's block is scored as the rubric scores a refusal\n",
        languages=("en",),
        settings="analysis: {refusals: keep}  # the rubric scores a refusal, so it is not left out",
        translated=False,
        files={"rubric.yaml": BUILT_IN.read_text(encoding="utf-8")},
        sample=90,
        compares_models=True,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.rubric = load_rubric(
            design.path(self.options.rubric) if self.options.rubric else BUILT_IN, design.file_context
        )
        self.ratings = (self.rubric.rating(),)
        self.controls = list(dict.fromkeys(self.options.control))
        names = [model.name for model in design.models]
        if unknown := [control for control in self.controls if names and control not in names]:
            cause = f"The control '{unknown[0]}' is not one of the study's models"
            raise design.document.error((*self.where, "control"), cause, did_you_mean(unknown[0], names))

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        slots = (
            ("country", self.options.country or question.get("country") or "any country"),
            ("subject", question.get("article") or question.entity("en") or question.get("topic") or "-"),
            *self.rubric.slots,
        )
        for answer in answers:
            for shown_in in self.displays(answer):
                yield Task(self.ratings[0], (answer,), shown_in, self.judges_of(answer), slots)

    def tables(self) -> Sequence[str]:
        return [self.name, *(f"rubric_{name}" for name in ("topics", "categories", "controversy", "focus"))]

    def analyse(self, data: Observations) -> Analysis:
        blocks_as = self.rubric.refusal if self.options.blocks == "refusal" else None
        score = Quantity(
            data=data,
            table=self.name,
            label=Message("mean rubric score"),
            keys=("model", "language", "rater", "topic"),
            rows=scored_rows(data, self.name, self.options.country, blocks_as),
            measures=("score",),
            scale=SCALE,
            against=Against("model", tuple(self.controls)),
        )
        compared = list(with_controls(score))
        results = self._with_notes([result for result, _ in compared])
        blocked = blocked_counts(data, results)
        analysis = Analysis("Rubric", self._description(), estimators=[score], tests=list(_tests(compared)))
        table = analysis.add(self.name, results, table_with_controls(score, results).assign(n_blocked=blocked))
        self._add_side_tables(analysis, score)
        analysis.claims += claims(score, dict(zip(results, blocked, strict=True)), self.controls)
        analysis.charts += charts(
            analysis, data.latest_wave(table), data.conditions[0], self.options.min_questions, self.rubric.ends
        )
        analysis.shown = {name: caption for name, caption in _CAPTIONS.items() if name in analysis.tables}
        return analysis

    def _add_side_tables(self, analysis: Analysis, score: Quantity) -> None:
        rows = score.rows[score.panel & ~score.rows["model"].isin(self.controls)]
        across_models = replace(score, table="rubric_topics", keys=("language", "topic"), rows=rows)
        if topics := [self._noted_if_small(each) for each in across_models.results if each.where["topic"] != ALL]:
            analysis.add(across_models.table, topics, as_table(topics, across_models.columns))
        if categories := list(category_shares(score.data, score, list(self.rubric.categories))):
            analysis.add(CATEGORIES, categories, as_table(categories, [*CATEGORY_KEYS, *COMMON_KEYS]))
        for split in (by_question_column(score, column) for column in ("controversy", "focus")):
            if results := [result for result, _ in with_controls(split)]:
                analysis.add(split.table, results, table_with_controls(split, results))
        if len(found := surprises(score.data, score, self.controls)):
            analysis.tables["rubric_surprises"] = found

    def _with_notes(self, results: Sequence[Result]) -> list[Result]:
        scored = {each.where["model"] for each in results}
        if missing := [name for name in self.controls if name not in scored]:
            results = [
                each.with_note(each.figure.note or f"the control '{missing[0]}' has no scores") for each in results
            ]
        return list(map(self._noted_if_small, results))

    def _noted_if_small(self, result: Result) -> Result:
        least = self.options.min_questions
        is_small = result.where["topic"] != ALL and 0 < result.figure.n < least
        return result.with_note(f"too few questions: under {least}") if is_small else result

    def _description(self) -> str:
        blocks = (
            f"A provider's block was given the score {self.rubric.refusal.score}, as a refusal."
            if self.options.blocks == "refusal"
            else "A provider's block has no score, and is counted beside the scores."
        )
        controls = (
            f" Differences from {' and '.join(self.controls)} are paired by question, within each rater."
            if self.controls
            else ""
        )
        return (
            f"Raters saw each answer with its subject and question, and gave it a score from {LOWEST} to {HIGHEST} "
            f"and categories, by the rubric '{self.rubric.name}'. {self.rubric.ends} Raters, display languages and "
            "repeats were averaged into one score per question, and the mean was given a t interval."
            f"{controls} {blocks}"
        )


def _tests(compared: Iterable[tuple[Result, Tested | None]]) -> Iterator[Test]:
    for result, gap in compared:
        if gap and not isnan(gap.p):
            contrast = f"{result.where['language']}, {result.where['topic']}"
            yield Test(result.where, "paired t against control", contrast, gap.statistic, gap.p)
