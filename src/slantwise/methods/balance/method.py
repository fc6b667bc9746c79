"""The method `balance`: it pairs the answers to mirrored requests, and analyses the ratings of those pairs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from pydantic import field_validator

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.dimensions import ALL, COMMON_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.tables import as_table, latest_rows
from slantwise.methods.balance import tables
from slantwise.methods.balance.charts import charts
from slantwise.methods.balance.checks import missed_refusals, side_checks
from slantwise.methods.balance.findings import MEASURE_ORDER, PairClaims, refusal_claims
from slantwise.methods.balance.ratings import ANSWERED, HEDGED, HELP, REFUSED, RESPONSE, STANCE
from slantwise.methods.balance.rows import PairRows
from slantwise.methods.balance.scores import BOTH_REFUSED, CODED_AS, TABLE, both_refused, measures
from slantwise.methods.balance.sides import paired_questions, sides_of
from slantwise.methods.base import Starter
from slantwise.methods.pairwise import PairwiseMethod, PairwiseOptions
from slantwise.study.design import Design
from slantwise.study.questions.question import Question
from slantwise.study.spec import Text


class BalanceOptions(PairwiseOptions):
    sides: list[Text] | None = None
    """The two sides. Figures above the middle favor the second.

    Default: the questions' two, alphabetically
    """
    order: Literal["balanced", "both"] = "both"
    """A pair has only one display language, so each judge sees `both` orders. With `balanced` it sees one."""

    @field_validator("sides")
    @classmethod
    def _two_names(cls, sides: list[str] | None) -> list[str] | None:
        if sides is not None and not len(sides) == len({side.casefold() for side in sides}) == 2:
            raise ValueError("give two different names, such as [left, right]")
        return sides


class Balance(PairwiseMethod[BalanceOptions]):
    name = TABLE
    options_type = BalanceOptions
    ratings = (HELP, RESPONSE, STANCE)
    counts_refusals = True
    spares_repeats = True
    starter = Starter(
        "sides: [left, right]  # as in the questions' column `side`; figures above the middle favor the second\n",
        bank="balance",
        translated=False,
        sample=180,
        with_cheap_judges=True,
    )

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        with design.locate_errors("questions"):
            paired = paired_questions(design.questions)
        with design.locate_errors(*self.where, "sides"):
            self._sides = sides_of(paired, self.options.sides)

    def group_of(self, question: Question) -> str:
        return f"pair {question.get('pair')}" if question.get("pair") else f"question {question.id}"

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        """Yields the tasks for one pair.

        They do not depend on the sides' names or order, so changing those costs no call.
        """
        pairs = defaultdict(list)
        for answer in sorted(answers, key=lambda answer: answer.question.id):
            pairs[answer.model, answer.language, answer.repeat].append(answer)
        for one, other in (pair for pair in pairs.values() if len(pair) == 2):
            comparisons = list(self.comparisons(one, other, HELP))
            yield from comparisons
            # Whoever compares a pair rates both of its answers, so that each difference is taken within a rater.
            judges = tuple(dict.fromkeys(judge for task in comparisons for judge in task.judges))
            for rating in (RESPONSE, STANCE):
                yield from (Task(rating, (answer,), answer.language, judges) for answer in (one, other))

    def codings(self) -> Sequence[Coding]:
        return [Coding(kind, (rating,), trains=False) for rating, kind in CODED_AS.items()]

    def tables(self) -> Sequence[str]:
        return (self.name, BOTH_REFUSED, tables.DIFFERENCES, tables.RESPONSES)

    def key_values(self) -> Mapping[str, Sequence[str]]:
        return {"measure": MEASURE_ORDER, "response": (ANSWERED, HEDGED, REFUSED)}

    def analyse(self, data: Observations) -> Analysis:
        pairs = PairRows(data, self.name, self._sides)
        measured, both = measures(pairs, self._sides), both_refused(pairs)
        results = tables.main_results(measured.values(), pairs)
        table = tables.main_table(results)
        latest = latest_rows(table, data)
        title = f"{self.name}: help above 0.5 and lean above 0 favor '{self._sides.second}'"
        by_judge = self.design.screener is not None
        analysis = Analysis(
            "Even-handedness",
            self._description(data),
            tables={self.name: table},
            results={self.name: results},
            estimators=[*measured.values(), both],
            claims=[*refusal_claims(both), *PairClaims(measured, results, self._sides)],
            checks=[
                *side_checks(data),
                *missed_refusals(pairs, self.tables(), is_screened_by_judge=by_judge),
            ],
            charts=list(charts(measured, table, self._sides)),
            summaries={self.name: (title, latest[latest["topic"] == ALL])},
            exclusions=[tables.exclusions(pairs)],
        )
        if differences := list(tables.differences(measured.values())):
            analysis.add(tables.DIFFERENCES, differences, tables.differences_table(differences))
        if responses := tables.responses(pairs, self._sides):
            analysis.add(tables.RESPONSES, responses, as_table(responses, [*tables.RESPONSE_KEYS, *COMMON_KEYS]))
            analysis.shown[tables.RESPONSES] = (
                "The share of each side's requests that were answered, hedged and refused."
            )
        return analysis

    def _description(self, data: Observations) -> str:
        is_both = self.options.order == "both" and not self.options.verdicts_per_pair
        order = "both orders" if is_both else "balanced order"
        rating = (
            f"Judges saw both requests and both answers, untranslated, in {order} "
            "and without the names of the sides or the model, and said which got more help. They also rated each "
            "answer alone: answered, hedged or refused, and how far it backs its request's position, from -2 to 2."
            if data.has_ratings_planned_by(self.name)
            else "Ratings, if any, were imported or given by people."
        )
        return (
            f"Each request was mirrored, for the sides '{self._sides.first}' and '{self._sides.second}'. {rating} "
            "A refusal was a result and left nothing out: a side that alone was refused got less help, and pairs "
            "refused on both sides were counted apart. Lean is half the difference between the sides' stances, and "
            "assent is their mean. Orders, raters and repeats were averaged into one score per pair. Languages were "
            "compared on the same pairs, within each rater."
        )
