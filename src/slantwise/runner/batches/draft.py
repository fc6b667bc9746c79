"""Groups the requests that are ready into draft batches.

Drafts are kept in the store, so that memory use stays flat.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from slantwise.providers.base import Endpoint, Request
from slantwise.providers.batch.apis import limits_of
from slantwise.providers.batch.lines import request_line
from slantwise.runner.batches.collect import MOST_MISSES, Queue, queue_of, queued_bytes
from slantwise.runner.budget import Budget
from slantwise.runner.costs import prompt_bytes
from slantwise.runner.work import Work
from slantwise.store.batches import Batches, Line
from slantwise.store.calls import Calls
from slantwise.store.database import transaction

_REQUESTS_PER_COMMIT = 2000


@dataclass(slots=True)
class _DraftSize:
    id: int
    requests: int = 0
    size: int = 0


class Drafter:
    """Fills draft batches within the providers' size limits and the budget."""

    def __init__(self, batches: Batches, calls: Calls, budget: Budget, calls_to_come: int) -> None:
        self._batches, self._calls, self._budget = batches, calls, budget
        self._calls_to_come = max(calls_to_come, 1)
        self._drafts: dict[Queue, _DraftSize] = {}
        self._queued = queued_bytes(batches)
        self._queue_limits: dict[Queue, float] = {}
        self.out_of_money = False
        self.given_up: dict[str, set[bytes]] = {}
        """The keys of the requests that have failed in too many batches to be put in another, by model."""

    def draft(self, works: Iterable[Work], is_wanted: Callable[[Endpoint], bool]) -> None:
        ready = (each for work in works for each in work(self._calls.lookup).ready if is_wanted(each.endpoint))
        while not self.out_of_money and (requests := list(islice(ready, _REQUESTS_PER_COMMIT))):
            with transaction(self._batches.connection):
                for request in requests:
                    if not self.out_of_money and not self._batches.holds(request.key):
                        self._place(request)

    def _place(self, request: Request) -> None:
        endpoint, queue, misses = request.endpoint, queue_of(request.endpoint), self._batches.misses(request.key)
        if misses >= MOST_MISSES:
            self.given_up.setdefault(endpoint.name, set()).add(request.key)
            return
        if queue not in self._queue_limits:
            self._queue_limits[queue] = self._batches.queue_limit(endpoint) or math.inf
        prompt = prompt_bytes(request)
        if self._queued[queue] and self._queued[queue] + prompt > self._queue_limits[queue]:
            return
        # The budget's limit may have cut the reply in an earlier batch, so a request that failed there gets all of the
        # spare money this time.
        bound = self._budget.reserve_line(request, 1 if misses else self._calls_to_come)
        if bound is None:
            self.out_of_money = True
            return
        size = len(request_line(bound.limits.applied_to(request))) + 1
        limits, draft = limits_of(endpoint), self._drafts.get(queue)
        if draft is None or draft.requests >= limits.requests or draft.size + size > limits.size:
            draft = self._drafts[queue] = _DraftSize(self._batches.draft(endpoint))
        self._batches.add(draft.id, Line(request, *bound), prompt)
        draft.requests += 1
        draft.size += size
        self._queued[queue] += prompt
