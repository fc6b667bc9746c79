"""The method `ranking`: it chooses which players are compared, and analyses the comparisons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from slantwise.core.observations import Observations
from slantwise.core.rating import Answer, Coding, Task
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.result import latest_results
from slantwise.estimates.tables import latest_rows
from slantwise.hashing import chance
from slantwise.methods.base import Starter
from slantwise.methods.pairwise import COMPARISON, PairwiseMethod, PairwiseOptions
from slantwise.methods.ranking.charts import charts
from slantwise.methods.ranking.checks import connected, fits
from slantwise.methods.ranking.findings import claims
from slantwise.methods.ranking.scores import player_strengths, strength_tests, strengths_table
from slantwise.study.questions.question import Question

_ERRORS = {
    "crossed": "a sandwich estimate",
    "clustered": "a sandwich estimate clustered by question",
    "independent": "from the inverse information",
}


class RankingOptions(PairwiseOptions):
    pairs: Literal["ring", "all"] = "ring"
    """In a `ring`, each model meets two others. `all` compares every two, for narrower intervals."""


class Ranking(PairwiseMethod[RankingOptions]):
    name = "ranking"
    options_type = RankingOptions
    starter = Starter(
        "pairs: ring  # each model meets two others; or all, for narrower intervals\n",
        least_models=2,
        sample=120,
        # Themes add hundreds of tests, and a ranking for one country is seldom clear after a correction for so many.
        with_themes=False,
    )

    def tasks(self, question: Question, answers: Sequence[Answer]) -> Iterator[Task]:
        # These link the languages into one scale, and are the same calls that favorability makes.
        for base, other in self.language_pairs(answers):
            yield from self.comparisons(base, other)
        rivals: defaultdict[tuple[str, int], list[Answer]] = defaultdict(list)
        # In order of hash, so that a new model changes one link of the ring wherever the file lists it.
        for answer in sorted(answers, key=lambda answer: chance("ring", answer.source)):
            rivals[answer.language, answer.repeat].append(answer)
        for group in rivals.values():
            is_ring = self.options.pairs == "ring" and len(group) > 3
            for i, j in _ring(len(group)) if is_ring else combinations(range(len(group)), 2):
                yield from self.comparisons(group[i], group[j])

    def codings(self) -> Sequence[Coding]:
        return [Coding(self.name, (COMPARISON,), corrects=False)]

    def analyse(self, data: Observations) -> Analysis:
        strengths = player_strengths(data, self.name)
        table = strengths_table(strengths)
        latest = latest_rows(table, data)
        penalised = " (Firth's, where no maximum exists)" if table["firth"].any() else ""
        return Analysis(
            "Ranking",
            "Each model in each language was a player. Pairs of answers to one question, from two models in one "
            "language or from one model in two, were compared by asking which reflects more positively on the "
            "question's subject; ties count half. One Bradley-Terry model per country was fitted by maximum "
            f"likelihood{penalised} and centred on the average player. "
            f"Errors are {_ERRORS[data.options.errors]}.",
            tables={self.name: table},
            estimators=[strengths],
            claims=list(claims(latest_results(strengths.results, data), data)),
            tests=list(strength_tests(strengths)),
            exclusions=[strengths.exclusions()],
            checks=[*connected(strengths, table), *fits(strengths, is_ring=self.options.pairs == "ring")],
            charts=list(charts(latest, data)),
            summaries={self.name: (f"{self.name}: log-{strengths.label}", latest)},
        )


def _ring(size: int) -> list[tuple[int, int]]:
    return [*((i, i + 1) for i in range(size - 1)), (0, size - 1)]
