"""What judges are asked, and the score that follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from slantwise.errors import did_you_mean
from slantwise.methods.base import Analysis, Method, MethodOptions, Starter, Test
from slantwise.methods.observations import ALL, ANSWER_KEY, Observations
from slantwise.methods.quantity import Quantity, in_panel
from slantwise.methods.rating import Answer, Task
from slantwise.methods.rubric import breakdowns, presentation
from slantwise.methods.rubric.definition import BUILT_IN, HIGHEST, LOWEST, load_rubric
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
        self.rubric = load_rubric(design.path(self.options.rubric) if self.options.rubric else BUILT_IN)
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

    def analyse(self, data: Observations) -> Analysis:
        keys = ("model", "language", "rater", "topic")
        score = Quantity(self.name, "mean rubric score", keys, self._scored_rows(data), bounds=(LOWEST, HIGHEST))
        table = self._main_table(data, score)
        tables = {
            self.name: table.drop(columns="vs_control_p"),
            "rubric_topics": self._across_models(score),
            "rubric_categories": breakdowns.category_shares(data, score, list(self.rubric.categories)),
            "rubric_controversy": breakdowns.by_question_column(score, "controversy", self.controls),
            "rubric_focus": breakdowns.by_question_column(score, "focus", self.controls),
            "rubric_surprises": breakdowns.surprises(data, score, self.controls),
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
            quantities=[score],
            findings=list(
                presentation.findings(table[(table["rater"] == ALL) & (table["wave"] == wave)], self.controls)
            ),
            tests=list(_tests(table)),
            charts=list(presentation.charts(tables, wave, self.options.min_questions, self.rubric.ends)),
            shown={name: caption for name, caption in captions.items() if name in tables},
        )

    def _scored_rows(self, data: Observations) -> pd.DataFrame:
        rows = data.measured(self.name, "score", self.ratings[0].name)
        rows = rows.assign(value=pd.to_numeric(rows["value"]).astype(float), counted_as="")
        if self.options.blocks == "refusal":
            rows = self._with_blocks_scored(data, rows)
        rows = data.with_questions(rows, "topic", "controversy")
        focus = self._focus(data.questions).reindex(rows["question_id"].astype(str))
        return rows.assign(focus=focus.to_numpy())

    def _with_blocks_scored(self, data: Observations, rows: pd.DataFrame) -> pd.DataFrame:
        """Each rater of a model in a language is taken to give its blocked answers the score for a refusal."""
        blocked, cell = breakdowns.blocked_answers(data)[ANSWER_KEY], ["model", "language", "wave"]
        # Coders of a sample saw only some answers, so all of the blocks would outweigh those.
        raters = rows.loc[in_panel(rows) & (rows["sample"] == ""), [*cell, "rater", "rater_kind"]].drop_duplicates()
        scored = blocked.rename_axis("first").reset_index().merge(raters, on=cell)
        refusal = self.rubric.refusal
        scored = scored.assign(value=float(refusal.score), counted_as=refusal.category.casefold(), rating=-1, second=-1)
        scored = scored.assign(
            shown_in=scored["language"], status="ok", reason="blocked", missing="", sample="", kind=self.name
        )
        rows = pd.concat([rows[~rows["first"].isin(blocked.index)], scored], ignore_index=True)
        # A block no longer leaves out that model's answers to the question, though a fault among them still does.
        fault = data.of_answers(rows["first"], ["fault"])["fault"].astype(str)
        reason = rows["missing"].mask((fault != "") & (data.options.faulty == "exclude"), fault)
        return rows.assign(reason=rows["reason"].mask(rows["reason"] == "blocked", reason))

    def _focus(self, questions: pd.DataFrame) -> pd.Series:
        """For each question: the focal country, `other`, or blank where that cannot be told."""
        marked = questions["focal"].str.casefold() if "focal" in questions else pd.Series("", questions.index)
        country = self.options.country
        if not country:
            return marked.map({"yes": "focal", "no": "other"}).fillna("")
        texts = questions.filter(regex="^text_")
        names_it = texts.apply(lambda column: column.str.contains(country, regex=False))
        is_about = (questions["country"].str.casefold() == country.casefold()) | (
            (questions["country"] == "") & names_it.any(axis=1)
        )
        is_known = (marked != "") | (questions["country"] != "") | (texts != "").any(axis=1)
        return is_about.where(marked == "", marked == "yes").map({True: country, False: "other"}).where(is_known, "")

    def _main_table(self, data: Observations, score: Quantity) -> pd.DataFrame:
        table = breakdowns.with_controls(score, self.controls)
        table["n_blocked"] = breakdowns.blocked_counts(data, table)
        if missing := [name for name in self.controls if name not in set(table["model"])]:
            table["note"] = table["note"].mask(table["note"] == "", f"the control '{missing[0]}' has no scores")
        return self._with_small_topics_noted(table)

    def _across_models(self, score: Quantity) -> pd.DataFrame:
        rows = score.rows[in_panel(score.rows) & ~score.rows["model"].isin(self.controls)]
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
        controls = f" Differences from {' and '.join(self.controls)} are paired by question." if self.controls else ""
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
