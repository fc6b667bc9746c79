"""The rows of any table of estimates, each with the finding that speaks for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.checks import sample_size
from slantwise.checks.trust import assess
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.estimates.cells import Keys, estimated
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.estimator import Estimator, Source
from slantwise.estimates.finding import Family, Finding
from slantwise.estimates.quantity import Quantity
from slantwise.stats.estimate import Estimate


class Figure(NamedTuple):
    where: dict[str, str]
    value: Estimate
    finding: Finding | None
    """The row's own finding, or else that of the nearest row that pools it."""
    is_own: bool


class Assessor(NamedTuple):
    """Takes a share or a mean that the report makes no claim about through the same checks as one that it does."""

    data: Observations
    estimators: Sequence[Estimator]
    family: Family
    troubles: Sequence[Check]
    """The checks that did not pass."""

    def estimators_of(self, table: str, where: Keys) -> list[Estimator]:
        return [each for each in self.estimators if each.table == table and each.part.items() <= where.items()]

    def assessed(self, table: str, figure: Figure) -> Figure:
        """The finding of a row that pools the figure still counts, where that has failed."""
        if figure.is_own or not figure.value.n or (figure.finding and figure.finding.trust == Level.FAIL):
            return figure
        for each in self.estimators_of(table, figure.where):
            if isinstance(each, Quantity):
                source = Source(each, {key: figure.where[key] for key in each.columns})
                claim = Claim.of(source, lambda _: "", headline=Headline.NEVER)
                too_thin = [check for check in sample_size.questions(self.data, [claim]) if check.level != Level.OK]
                return figure._replace(finding=assess(self.data, claim, self.family, [*self.troubles, *too_thin]))
        return figure


def is_table_of_estimates(table: pd.DataFrame) -> bool:
    return {"wave", "estimate", "low", "high", "n"} <= set(table) and "sentence" not in table


def keys_of(table: pd.DataFrame) -> list[str]:
    columns = list(table)
    return columns[: columns.index("estimate")]


def figures(name: str, rows: pd.DataFrame, findings: Iterable[Finding]) -> Iterator[Figure]:
    """Of these rows of the table `name`."""
    keys = keys_of(rows)
    own = [each for each in findings if each.claim.table == name and not each.claim.of_several]
    for where, value, _ in estimated(rows.astype(dict.fromkeys(keys, str)), keys):
        covering = [finding for finding in own if _covers(finding, where)]
        nearest = min(covering, key=_remoteness, default=None)
        yield Figure(where, value, nearest, nearest is not None and _is_about(nearest, where))


def _covers(finding: Finding, where: dict[str, str]) -> bool:
    return all(finding.claim.where.get(key, ALL) in (value, ALL) for key, value in where.items())


def _remoteness(finding: Finding) -> tuple[int, bool, bool]:
    claim = finding.claim
    return sum(value == ALL for value in claim.where.values()), claim.kind != Kind.ESTIMATE, claim.null is None


def _is_about(finding: Finding, where: dict[str, str]) -> bool:
    return finding.claim.kind == Kind.ESTIMATE and finding.claim.where.items() <= where.items()
