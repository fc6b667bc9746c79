"""Matches any result with the finding that covers it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from slantwise.core.statuses import Level
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Keys
from slantwise.estimates.claim import Kind
from slantwise.estimates.finding import Finding
from slantwise.estimates.result import Result


class Assessed(NamedTuple):
    """A result with its own finding, or else with the finding of the nearest row that pools it."""

    result: Result
    finding: Finding | None = None
    is_own: bool = False

    @property
    def has_failed(self) -> bool:
        return self.finding is not None and self.finding.trust == Level.FAIL


def with_findings(results: Iterable[Result], findings: Iterable[Finding]) -> Iterator[Assessed]:
    by_table: dict[str, list[Finding]] = {}
    for finding in findings:
        if not finding.claim.of_several:
            by_table.setdefault(finding.claim.table, []).append(finding)
    for result in results:
        covering = [finding for finding in by_table.get(result.table, ()) if _covers(finding, result.where)]
        nearest = min(covering, key=_remoteness, default=None)
        yield Assessed(result, nearest, nearest is not None and _is_about(nearest, result.where))


def _covers(finding: Finding, where: Keys) -> bool:
    return all(finding.claim.where.get(key, ALL) in (value, ALL) for key, value in where.items())


def _remoteness(finding: Finding) -> tuple[int, bool, bool]:
    claim = finding.claim
    return sum(value == ALL for value in claim.where.values()), claim.kind != Kind.ESTIMATE, claim.null is None


def _is_about(finding: Finding, where: Keys) -> bool:
    return finding.claim.kind == Kind.ESTIMATE and finding.claim.where.items() <= where.items()
