"""Holds all that one method, or one step across methods, adds to a report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from slantwise.core.charts import Chart
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim
from slantwise.estimates.estimator import Estimator, count_exclusions
from slantwise.estimates.result import Result
from slantwise.estimates.tables import as_table, keys_of, results_in


class Test(NamedTuple):
    """A row of tests.csv. `where` holds its model, its rater and the keys that every table has."""

    where: Keys
    test: str
    contrast: str
    statistic: float
    p: float


class ScorecardCell(NamedTuple):
    """A cell that the side-by-side table shows in words. Its result gives its row, and its trust."""

    heading: str
    result: Result
    text: str


@dataclass
class Analysis:
    """What a method's `analyse` returns. Each estimator that is given here gets its table, unless `add` replaces it.

    Attributes:
        title: The heading of its section of the report.
        description: What was done, for the methods section of a paper.
        estimators: The estimators of its main tables. They get differences, drift, robustness and correction by people.
        views: Estimators that sum up the same rows in another way. Models and countries are compared on these instead.
        tables: Its tables, by name.
        results: The rows of its tables of estimates, by table.
        claims: What it would like the report to say.
        tests: Its rows of tests.csv.
        checks: The checks that only this method can make.
        checks_of_claim: Makes further such checks for one claim. It is given every claim of the report.
        charts: Its charts, which are described here and drawn by the report.
        shown: The tables that the report shows in full, each with a caption.
        summaries: By table, the title and rows that the terminal shows in place of its name and its pooled rows.
        exclusions: Its rows of exclusions.csv. By default these are counted from the rows of its estimators.
        in_scorecard: Whether the scorecard shows its main figure.
        scorecard_cells: Further cells for the scorecard that readers see, for results that are more than a number.
    """

    title: str
    description: str
    estimators: list[Estimator] = field(default_factory=list)
    views: list[Estimator] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    results: dict[str, Sequence[Result]] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    summaries: dict[str, tuple[str, pd.DataFrame]] = field(default_factory=dict)
    exclusions: list[pd.DataFrame] | None = None
    in_scorecard: bool = True
    scorecard_cells: list[ScorecardCell] = field(default_factory=list)
    checks_of_claim: Callable[[Claim], Iterable[Check]] = lambda claim: ()

    def __post_init__(self) -> None:
        estimators = [*self.estimators, *self.views]
        for name in dict.fromkeys(each.table for each in estimators):
            own = [each for each in estimators if each.table == name]
            results = self.results.setdefault(name, [result for each in own for result in each.results])
            if name not in self.tables:
                self.tables[name] = as_table(results, own[0].columns)

    def add(self, name: str, results: Sequence[Result], table: pd.DataFrame) -> pd.DataFrame:
        """Adds a table of estimates together with the results that it shows, and returns the table."""
        self.results[name], self.tables[name] = results, table
        return table

    def results_of(self, name: str) -> Sequence[Result]:
        """Returns the rows of one of its tables of estimates. Those of a table with no results have no source."""
        table = self.tables[name]
        return self.results[name] if name in self.results else list(results_in(table, keys_of(table), name))

    def counted_exclusions(self) -> list[pd.DataFrame]:
        if self.exclusions is not None:
            return self.exclusions
        return [
            count_exclusions(each.table, each.rows, [key for key in each.keys if key in ("model", "language")])
            for each in self.estimators
        ]
