"""The trust of rows that the report makes no claim about, which limits and the scorecard still need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from slantwise.analysis.figures import Figure
from slantwise.checks import sample_size
from slantwise.checks.trust import assess
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Headline, Kind
from slantwise.estimates.estimator import Estimator, Source
from slantwise.estimates.finding import Family, Finding

_Row = tuple[str, frozenset[tuple[str, str]]]
"""A table, and the keys of a row that are not blank."""


@dataclass(frozen=True, repr=False)
class Assessor:
    data: Observations
    analyses: Mapping[str, Analysis]
    by_analysis: Mapping[str, Sequence[Finding]]
    family: Family
    troubles: Sequence[Check]
    """The checks that did not pass."""

    def assessed(self, table: str, figure: Figure) -> Figure:
        """With a finding from the same checks as any claim's. That of a row that pools it counts, if it has failed."""
        if figure.is_own or not figure.value.n or figure.has_failed:
            return figure
        if (source := self.source_of(table, figure.where)) is None:
            return figure._replace(finding=self._failed_beside(table, figure.where) or figure.finding)
        claim = Claim.of(source, lambda _: "", headline=Headline.NEVER)
        sizes = sample_size.questions(self.data, [claim]) if source.estimator.samples_questions else ()
        too_thin = [check for check in sizes if check.level != Level.OK]
        return figure._replace(finding=assess(self.data, claim, self.family, [*self.troubles, *too_thin]))

    def source_of(self, table: str, where: Keys) -> Source | None:
        """None for a side table that no estimator gives, such as that of the placebos."""
        if source := self._sources.get(_row(table, where)):
            return source
        for each in self._estimators:
            is_its_row = each.table == where.get("table", table) and each.part.items() <= where.items()
            if is_its_row and where.keys() >= set(each.columns):
                return Source(each, {key: where[key] for key in each.columns})
        return None

    @cached_property
    def _sources(self) -> dict[_Row, Source]:
        return {
            _row(table, where): source
            for analysis in self.analyses.values()
            for table, rows in analysis.sources.items()
            for where, source in rows
        }

    @cached_property
    def _estimators(self) -> list[Estimator]:
        found: list[Estimator] = []
        for analysis in self.analyses.values():
            found += [*analysis.estimators, *analysis.views]
            found += [claim.source.estimator for claim in analysis.claims if claim.source]
        return list(dict.fromkeys(found))

    def _failed_beside(self, table: str, where: Keys) -> Finding | None:
        """A failed estimate of the same method that takes in the row. A row with no model or language pools them."""

        def takes_in(claim: Claim) -> bool:
            row = {key: claim.where[key] for key in ("model", "language") if key in claim.where} | dict(where)
            return all(value in (ALL, "", row.get(key)) for key, value in claim.where.items())

        own = (each for name in self.analyses if table in self.analyses[name].tables for each in self.by_analysis[name])
        failed = (each for each in own if each.trust == Level.FAIL and each.claim.kind == Kind.ESTIMATE)
        return next((each for each in failed if takes_in(each.claim)), None)


def _row(table: str, where: Keys) -> _Row:
    return table, frozenset(item for item in where.items() if item[1])
