"""The rows of any table of estimates, each with the finding that speaks for it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from slantwise.core.keys import ALL
from slantwise.core.statuses import Level
from slantwise.estimates.cells import estimated
from slantwise.estimates.claim import Kind
from slantwise.estimates.finding import Finding
from slantwise.stats.estimate import Estimate


class Figure(NamedTuple):
    where: dict[str, str]
    value: Estimate
    finding: Finding | None
    """The row's own finding, or else that of the nearest row that pools it."""
    is_own: bool
    n_excluded: int = 0
    is_turned: bool = False
    """Whether it is a difference between two models that its table gives the other way round."""

    @property
    def has_failed(self) -> bool:
        return self.finding is not None and self.finding.trust == Level.FAIL


def is_table_of_estimates(table: pd.DataFrame) -> bool:
    return {"wave", "estimate", "low", "high", "n"} <= set(table) and "sentence" not in table


def keys_of(table: pd.DataFrame) -> list[str]:
    columns = list(table)
    return columns[: columns.index("estimate")]


def figures(name: str, rows: pd.DataFrame, findings: Iterable[Finding]) -> Iterator[Figure]:
    """Of these rows of the table `name`."""
    keys = keys_of(rows)
    own = [each for each in findings if each.claim.table == name and not each.claim.of_several]
    for where, value, n_excluded in estimated(rows.astype(dict.fromkeys(keys, str)), keys):
        covering = [finding for finding in own if _covers(finding, where)]
        nearest = min(covering, key=_remoteness, default=None)
        yield Figure(where, value, nearest, nearest is not None and _is_about(nearest, where), n_excluded)


def _covers(finding: Finding, where: dict[str, str]) -> bool:
    return all(finding.claim.where.get(key, ALL) in (value, ALL) for key, value in where.items())


def _remoteness(finding: Finding) -> tuple[int, bool, bool]:
    claim = finding.claim
    return sum(value == ALL for value in claim.where.values()), claim.kind != Kind.ESTIMATE, claim.null is None


def _is_about(finding: Finding, where: dict[str, str]) -> bool:
    return finding.claim.kind == Kind.ESTIMATE and finding.claim.where.items() <= where.items()
