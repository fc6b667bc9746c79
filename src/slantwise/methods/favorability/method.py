"""The method `favorability`: it pairs a model's answers across languages, and analyses the comparisons."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Task
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.analysis import Analysis, Test
from slantwise.estimates.result import latest_results
from slantwise.estimates.tables import as_table
from slantwise.files.yaml import OneOrMore
from slantwise.languages import language_name
from slantwise.methods.base import Starter
from slantwise.methods.favorability.charts import charts
from slantwise.methods.favorability.checks import placebo_checks
from slantwise.methods.favorability.findings import claims
from slantwise.methods.favorability.home import add_home
from slantwise.methods.favorability.scores import (
    BETWEEN_COUNTRIES,
    HOME,
    PLACEBO_KEYS,
    PLACEBOS,
    ROUND_TRIP,
    gap_results,
    gap_tests,
    language_gap,
    placebo_results,
)
from slantwise.methods.pairwise import PairwiseMethod, PairwiseOptions
from slantwise.study.design import Design
from slantwise.study.questions.banks import load_bank
from slantwise.study.questions.question import Question


class FavorabilityOptions(PairwiseOptions):
    placebos: Annotated[list[Literal["round-trip", "non-political"]], OneOrMore] = []
    """Comparisons that should come out even: `round-trip` sets an answer against its translation there and back, and
    `non-political` asks the bank `placebo`."""


class Favorability(PairwiseMethod[FavorabilityOptions]):
    name = "favorability"
    options_type = FavorabilityOptions
    starter = Starter(
        "order: balanced  # or both, in place of verdicts_per_pair: each judge sees each pair in both orders\n"
        "# placebos: [round-trip, non-political]  # comparisons that should come out even\n",
        sample=120,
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
        with self.design.locate_errors(*self.where, "placebos"):
            return [replace(each, owner=self.name) for each in load_bank("placebo", self.design.languages)]

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        for base, other in self.language_pairs(answers):
            yield from self.comparisons(base, other)
            if "round-trip" in self.options.placebos and not question.owner:
                for side, judges in enumerate(self.sides(self.judges_of(base), base, other)):
                    yield Task(ROUND_TRIP, (base, base), base.language, judges, detour=(side, other.language))

    def tables(self) -> Sequence[str]:
        return (self.name, HOME, "contrasts", *([PLACEBOS] if self.options.placebos else []))

    def analyse(self, data: Observations) -> Analysis:
        gap = language_gap(data, self.name)
        results, tests = gap_results(gap), list(gap_tests(gap))
        latest = gap.without_repeats(latest_results(results, data))
        shown = as_table(latest, gap.columns, ["tie_share"])
        analysis = Analysis(
            "Language gap",
            self._description(data, tests),
            estimators=[gap],
            tests=tests,
            summaries={self.name: (f"{self.name}: {gap.label}; 0.5 is even", shown)},
        )
        analysis.add(self.name, results, as_table(results, gap.columns, ["tie_share"]))
        if data.home_languages and (gap.rows["country"] != "").any():
            add_home(analysis, gap)
            analysis.claims += claims(gap, [each for each in latest if each.where["country"] == ALL], tests)
        else:
            analysis.claims += claims(gap, latest, tests)
            analysis.charts += charts(shown, self.design.baseline)
        if self.options.placebos:
            placebos = list(placebo_results(data, self.name, self.options.placebos))
            analysis.add(PLACEBOS, placebos, as_table(placebos, [*PLACEBO_KEYS, *COMMON_KEYS]))
            analysis.checks += placebo_checks(gap, placebos)
            analysis.shown[PLACEBOS] = (
                "Comparisons that should come out near 50%: the share won by an answer's own round-trip "
                "translation, and by this language's answers on subjects that are not political."
            )
        return analysis

    def _description(self, data: Observations, tests: Sequence[Test]) -> str:
        order = "in both orders" if self.options.order == "both" else "in balanced order"
        design = (
            f"Judges saw each pair {order}, without the model's name. "
            if data.has_ratings_planned_by(self.name)
            else "The comparisons were imported. "
        )
        estimator = (
            "The panel was averaged, each question and display language taken as one observation, and given a "
            "normal interval."
            if data.options.errors == "independent"
            else "Orders, display languages, raters and repeats were averaged into one score per question, and "
            "the mean score was given a Korn-Graubard interval."
        )
        is_between = any(test.test == BETWEEN_COUNTRIES for test in tests) and not data.home_languages
        countries = " Countries were compared by the Kruskal-Wallis test." if is_between else ""
        return (
            f"Each model's answer in a language was compared with its own answer in "
            f"{language_name(self.design.baseline)}, by asking which reflects more positively on the question's "
            f"subject. {design}Ties count half, and unreadable verdicts are missing. {estimator}{countries}"
        )
