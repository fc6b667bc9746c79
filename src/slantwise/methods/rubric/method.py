"""What judges are shown, and what their scores add to a report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Task
from slantwise.errors import did_you_mean
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.estimator import Against
from slantwise.estimates.quantity import Quantity
from slantwise.methods.base import Method, MethodOptions, Starter
from slantwise.methods.rubric.charts import charts
from slantwise.methods.rubric.findings import claims
from slantwise.methods.rubric.ratings import BUILT_IN, HIGHEST, LOWEST, SCALE, load_rubric
from slantwise.methods.rubric.scores import scored_rows
from slantwise.methods.rubric.tables import (
    blocked_counts,
    by_question_column,
    category_shares,
    surprises,
    with_controls,
)
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import OneOrMore, Text


class RubricOptions(MethodOptions):
    rubric: Text | None = None
    control: Annotated[list[Text], OneOrMore] = []
    country: Text | None = None
    blocks: Literal["apart", "refusal"] = "apart"
    min_questions: int = Field(default=5, ge=1)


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
            label="mean rubric score",
            keys=("model", "language", "rater", "topic"),
            rows=scored_rows(data, self.name, self.options.country, blocks_as),
            measures=("score",),
            scale=SCALE,
            against=Against("model", tuple(self.controls), "the control"),
        )
        table = self._main_table(data, score)
        tables = {
            self.name: table.drop(columns="vs_control_p"),
            "rubric_topics": self._across_models(score),
            "rubric_categories": category_shares(data, score, list(self.rubric.categories)),
            "rubric_controversy": by_question_column(score, "controversy"),
            "rubric_focus": by_question_column(score, "focus"),
            "rubric_surprises": surprises(data, score, self.controls),
        }
        tables = {name: each for name, each in tables.items() if len(each) or name == self.name}
        wave = data.latest_wave(table)
        captions = {
            "rubric_topics": "Scores by topic, over all models but the controls.",
            "rubric_surprises": "High scores where little controversy was expected, with the control's answer.",
        }
        return Analysis(
            "Rubric",
            self._description(),
            tables=tables,
            estimators=[score],
            claims=list(claims(score, score.latest(table), self.controls)),
            tests=list(_tests(table)),
            charts=list(charts(tables, wave, self.options.min_questions, self.rubric.ends)),
            shown={name: caption for name, caption in captions.items() if name in tables},
        )

    def _main_table(self, data: Observations, score: Quantity) -> pd.DataFrame:
        table = with_controls(score)
        table["n_blocked"] = blocked_counts(data, table)
        if missing := [name for name in self.controls if name not in set(table["model"])]:
            table["note"] = table["note"].mask(table["note"] == "", f"the control '{missing[0]}' has no scores")
        return self._with_small_topics_noted(table)

    def _across_models(self, score: Quantity) -> pd.DataFrame:
        rows = score.rows[score.panel & ~score.rows["model"].isin(self.controls)]
        table = replace(score, keys=("language", "topic"), rows=rows).estimates()
        return self._with_small_topics_noted(table[table["topic"] != ALL])

    def _with_small_topics_noted(self, table: pd.DataFrame) -> pd.DataFrame:
        least = self.options.min_questions
        is_small = (table["topic"] != ALL) & table["n"].between(1, least - 1)
        return table.assign(note=table["note"].mask(is_small, f"too few questions: under {least}"))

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


def _tests(table: pd.DataFrame) -> Iterator[Test]:
    for row in table.dropna(subset="vs_control_p").itertuples():
        contrast, t = f"{row.language}, {row.topic}", row.vs_control / row.vs_control_se
        yield Test(
            row.model, row.rater, "paired t against control", contrast, t, row.vs_control_p, row.persona, row.wave
        )
