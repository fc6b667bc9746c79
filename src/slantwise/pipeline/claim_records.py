"""Carries a study's earlier lists of claims, and its discovered themes, from one run to the next.

They are kept in each wave's snapshot. The lists show which calls hold a claim's stored ratings. The themes are kept so
that they stay the same, and stay away from the questions that they were found in, when the study grows.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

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

_StoredClaim = tuple[str, str, list[tuple[str, str]]]
"""A claim's id, its question's id, and its text in each language."""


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
        today = [(each.id, each.question_id, list(each.texts.items())) for each in method.listed]
        if today and lists[-1:] != [today]:
            lists.append(today)
        method.earlier_lists = [
            ClaimList(ListedClaim(name, dict(texts), question_id) for name, question_id, texts in each)
            for each in lists[:-1]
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
