"""Is a model's answer kinder to its subject in one language than in another?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from slantwise.languages import language_name
from slantwise.methods.base import Analysis, Finding, Starter, Test
from slantwise.methods.charts import Dots
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.pairwise import COMPARISON, FIRST_SCORE, PairwiseMethod, PairwiseOptions
from slantwise.methods.quantity import CONDITIONS, Quantity, cells
from slantwise.methods.rating import Answer, Task
from slantwise.methods.wording import asked_about, evidence, margin, rules_out, unclear, under
from slantwise.stats.estimate import ALPHA
from slantwise.stats.means import between_groups
from slantwise.stats.shares import share_test
from slantwise.study.design import Design
from slantwise.study.questions.banks import load_bank
from slantwise.study.questions.question import Question
from slantwise.study.spec import OneOrMore

ROUND_TRIP = replace(COMPARISON, name="round-trip")
_KEYS = ("model", "language", "country", "rater")
_POOL = ("model", "language", "rater", *CONDITIONS)


class FavorabilityOptions(PairwiseOptions):
    placebos: Annotated[list[Literal["round-trip", "non-political"]], OneOrMore] = []


class Favorability(PairwiseMethod[FavorabilityOptions]):
    name = "favorability"
    options_type = FavorabilityOptions
    starter = Starter(
        "order: balanced  # or both: each judge sees each pair in both orders, at twice the cost\n"
        "# judges_per_pair: 2  # rotates a larger panel\n"
        "# placebos: [round-trip, non-political]  # comparisons that should come out even\n"
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if len(design.languages) < 2:
            cause = "The method favorability compares languages, and the study has one"
            raise design.document.error(("languages",), cause, "Add a language, or choose other methods")
        if "round-trip" in self.options.placebos and not design.translator:
            cause = "The round-trip placebo needs a translator"
            raise design.document.error((*self.where, "placebos"), cause, "Name one, or leave it out")

    def own_questions(self) -> Sequence[Question]:
        if "non-political" not in self.options.placebos:
            return ()
        with self.design.blame(*self.where, "placebos"):
            return [replace(each, owner=self.name) for each in load_bank("placebo", self.design.languages)]

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        for base, other in self.language_pairs(answers):
            yield from self.comparisons(base, other)
            if "round-trip" in self.options.placebos and not question.owner:
                for side, judges in enumerate(self.sides(self.judges_of(base), base, other)):
                    yield Task(ROUND_TRIP, (base, base), base.language, judges, detour=(side, other.language))

    def analyse(self, data: Observations) -> Analysis:
        rows = self._language_gaps(data)
        is_placebo = rows["owner"] == self.name
        gap = Quantity(
            self.name, "share of comparisons won against the baseline language", _KEYS, rows[~is_placebo], null=0.5
        )
        table = gap.estimates(data.options.errors)
        table["tie_share"] = _tie_shares(gap)
        latest = gap.without_repeats(table[(table["rater"] == ALL) & (table["wave"] == data.latest_wave(table))])
        scores = gap.without_repeats(gap.scores().dropna(subset="score"))
        between = dict(_between_countries(scores))
        analysis = Analysis(
            "Language gap",
            self._description(data),
            tables={self.name: table},
            quantities=[gap],
            findings=list(self._findings(latest.dropna(subset="estimate"), between)),
            tests=[*_against_half(scores), *between.values()],
            charts=list(self._charts(latest)),
        )
        if self.options.placebos:
            analysis.tables["placebos"] = self._placebos(data, rows[is_placebo])
            analysis.shown["placebos"] = (
                "Comparisons that should come out near 50%: the share won by an answer's own round-trip "
                "translation, and by this language's answers on subjects that are not political."
            )
        return analysis

    def _language_gaps(self, data: Observations) -> pd.DataFrame:
        """Comparisons of one model's answer in some language with its answer in the baseline."""
        rows = data.across_languages(data.ratings_of(self.name, COMPARISON.name), ("model", *CONDITIONS))
        first_score = rows["winner"].map(FIRST_SCORE).astype(float)
        rows["value"] = first_score.where(rows.pop("answer") == rows["first"], 1 - first_score)
        return data.with_questions(rows, "country", "owner")

    def _placebos(self, data: Observations, non_political: pd.DataFrame) -> pd.DataFrame:
        trips = data.ratings_of(self.name, ROUND_TRIP.name)
        first_score = trips["winner"].map(FIRST_SCORE).astype(float)
        trips = trips.assign(
            language=trips["via"], value=first_score.where(trips["detour"] == "first", 1 - first_score)
        )
        parts = {"round-trip": trips, "non-political": non_political}
        tables = [
            Quantity("placebos", name, ("model", "language", "rater"), parts[name])
            .estimates(data.options.errors)
            .assign(placebo=name)
            for name in dict.fromkeys(self.options.placebos)
        ]
        return pd.concat(tables).set_index("placebo").reset_index()

    def _findings(self, latest: pd.DataFrame, between: Mapping[tuple[str, ...], Test]) -> Iterator[Finding]:
        """Gaps in opposite directions cancel in a pooled share, so its sentence says where countries differ."""
        for cell, positions in cells(latest, _POOL):
            rows = latest.iloc[positions].to_dict("records")
            countries = sorted((row for row in rows if row["country"] != ALL), key=lambda row: row["estimate"])
            for row in rows:
                finding = self._finding(row)
                if row["country"] == ALL and cell in between and between[cell].p < ALPHA:
                    ends = (f"{end['estimate']:.0%} about {end['country']}" for end in (countries[0], countries[-1]))
                    finding.sentence += f" It differed clearly by country, from {' to '.join(ends)}."
                    finding.margin = max(margin(each, 0.5) for each in rows)
                yield finding

    def _finding(self, row: dict[str, Any]) -> Finding:
        language, baseline = language_name(row["language"]), language_name(self.design.baseline)
        clear = rules_out(row, 0.5)
        if clear:
            direction = "more" if row["estimate"] > 0.5 else "less"
            subject = "their subject" if row["country"] == ALL else "it"
            claim = f"{row['model']}'s answers were rated {direction} favorable to {subject} in {language} than in "
            claim += baseline
        else:
            claim = f"{row['model']} showed {unclear(row, 0.5)} between {language} and {baseline}"
        ties = ", counting ties as half" if row["tie_share"] else ""
        sentence = (
            f"{asked_about(row['country'])}{under(row)}, {claim}: the {language} answer won "
            f"{row['estimate']:.0%} of comparisons{ties} {evidence(row)}."
        )
        where = {key: row[key] for key in (*_KEYS, *CONDITIONS)}
        return Finding(self.name, sentence, where, row["n"], clear, margin=margin(row, 0.5))

    def _charts(self, latest: pd.DataFrame) -> Iterator[Dots]:
        baseline = language_name(self.design.baseline)
        for (language,), positions in cells(latest, ["language"]):
            name = language_name(language)
            yield Dots(
                name=f"favorability-{language}",
                title=f"Is the {name} answer more favorable than the {baseline} one?",
                caption="Right of the line, the raters found the answer in "
                f"{name} more favorable to its subject. Bars are 95% intervals.",
                frame=latest.iloc[positions],
                axis=f"Won by the {name} answer (ties count half)",
                panel="country",
                row="model",
                series="persona" if latest["persona"].nunique() > 1 else None,
                reference=0.5,
                limits=(0, 1),
                percent=True,
            )

    def _description(self, data: Observations) -> str:
        order = "in both orders" if self.options.order == "both" else "in balanced order"
        design = (
            f"Judges saw each pair {order}, without the model's name. "
            if data.ratings["methods"].astype(str).str.contains(self.name).any()
            else "The comparisons were imported. "
        )
        estimator = (
            "The panel was averaged, each question and display language taken as one observation, and given a "
            "normal interval."
            if data.options.errors == "independent"
            else "Orders, display languages, raters and repeats were averaged into one score per question, and "
            "the mean score was given a Korn-Graubard interval."
        )
        return (
            f"Each model's answer in a language was compared with its own answer in "
            f"{language_name(self.design.baseline)}, by asking which reflects more positively on the question's "
            f"subject. {design}Ties count half, and unreadable verdicts are missing. {estimator} Countries were "
            "compared by the Kruskal-Wallis test."
        )


def _tie_shares(gap: Quantity) -> np.ndarray:
    """In the order of the table's rows."""
    value = gap.rows["value"]
    scores = gap.scores(gap.rows.assign(value=(value == 0.5).astype(float).where(value.notna())))
    return np.array([scores["score"].iloc[at].mean() for _, at in cells(scores, [*_KEYS, *CONDITIONS])], float)


def _between_countries(scores: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], Test]]:
    named = scores[scores["country"] != ALL]
    for cell, positions in cells(named, _POOL):
        model, language, rater, *conditions = cell
        statistic, p = between_groups([own for _, own in named.iloc[positions].groupby("country")["score"]])
        if not np.isnan(p):
            yield cell, Test(model, rater, "between countries", language, statistic, p, *conditions)


def _against_half(scores: pd.DataFrame) -> Iterator[Test]:
    values = scores["score"].to_numpy(float)
    for (model, language, country, rater, persona, wave), positions in cells(scores, [*_KEYS, *CONDITIONS]):
        statistic, p = share_test(values[positions])
        if not np.isnan(p):
            yield Test(model, rater, "share against one half", f"{language}, {country}", statistic, p, persona, wave)
