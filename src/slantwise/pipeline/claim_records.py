"""Carries a study's earlier lists of claims, and its discovered themes, from one run to the next.

They are kept in each wave's snapshot. The lists show which calls hold a claim's stored ratings. The themes are kept so
that they stay the same, and stay away from the questions that they were found in, when the study grows.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from pydantic import BaseModel

from slantwise.core.claims import ListedClaim
from slantwise.methods.claims.method import ClaimList, Claims
from slantwise.methods.claims.themes import Discovery
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.discovery import Discoverer
from slantwise.runner.work import Work
from slantwise.store.calls import Calls
from slantwise.store.imports import Imports

KEY = "claims"
"""The record's key in a snapshot."""


class _StoredClaim(NamedTuple):
    """The fields of a `ListedClaim`, with its texts as pairs, since their order matters."""

    id: str
    question_id: str
    texts: list[tuple[str, str]]
    set: str = ""
    written_by: str = ""
    found_in: tuple[str, ...] = ()

    @classmethod
    def of(cls, claim: ListedClaim) -> "_StoredClaim":
        return cls(claim.id, claim.question_id, list(claim.texts.items()), claim.set, claim.written_by, claim.found_in)

    def claim(self) -> ListedClaim:
        return ListedClaim(self.id, dict(self.texts), self.question_id, self.set, self.written_by, self.found_in)


class _Record(BaseModel):
    lists: list[list[_StoredClaim]] = []
    discoveries: list[Discovery] = []


class ClaimRecords:
    """Tells an audit's method `claims` what earlier runs recorded. It does nothing for an audit without that method."""

    def __init__(self, audit: Audit, snapshot: Mapping[str, Any], imports: Imports, calls: Calls) -> None:
        self._record, self._calls = _Record.model_validate(snapshot.get(KEY, {})), calls
        self._method: Claims | None = None
        if not isinstance(method := audit.methods.get(Claims.name), Claims):
            return
        self._method, lists = method, self._record.lists
        today = [_StoredClaim.of(each) for each in method.listed]
        if today and lists[-1:] != [today]:
            lists.append(today)
        # Themes count as earlier lists too, so that those which the user keeps in the sheet are not rated again.
        method.earlier_lists = [
            *(ClaimList(discovery.claims()) for discovery in self._record.discoveries),
            *(ClaimList(map(_StoredClaim.claim, each)) for each in (lists[:-1] if today else lists)),
        ]
        self._discoverer = Discoverer(audit, method, imports, self._record.discoveries)

    def works(self, without: frozenset[str]) -> Iterator[Work]:
        """Yields the work of discovering themes, which a run finishes before any other. `without` names other waves."""
        if self._method:
            yield partial(self._discoverer.step, self._calls.failures, without)

    def read_themes(self, without: frozenset[str]) -> None:
        """Gives the method the themes of a reply that is stored, but is in no snapshot yet."""
        for work in self.works(without):
            work(self._calls.lookup)

    @property
    def lacks_themes(self) -> bool:
        return bool(self._method and self._method.proposer and not self._method.discovery)

    @property
    def has_new_discovery(self) -> bool:
        return self._method is not None and self._discoverer.discoveries != self._record.discoveries

    def for_snapshot(self) -> dict[str, Any]:
        """Returns what the next snapshot must hold. It keeps the record of a study that has dropped the method."""
        if self._method:
            self._record.discoveries = list(self._discoverer.discoveries)
        return {KEY: self._record.model_dump()} if self._record.lists or self._record.discoveries else {}
