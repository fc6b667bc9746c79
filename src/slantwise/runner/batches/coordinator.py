"""Coordinates one run's use of batch APIs: it collects finished batches, sends new ones, and reports what is left."""

import time
from collections.abc import Coroutine, Iterable
from typing import Any

from slantwise.core.wording import count
from slantwise.providers.base import Endpoint
from slantwise.providers.batch.apis import batch_api
from slantwise.providers.batch.http import BatchError, BatchHttp
from slantwise.providers.batch.lines import batches_expire, may_take_batches, request_line, sells_batches
from slantwise.runner.batches.collect import BatchCollector, Queue, queue_of
from slantwise.runner.batches.draft import Drafter
from slantwise.runner.budget import Budget
from slantwise.runner.loop import run_to_end
from slantwise.runner.work import Work
from slantwise.store.batches import Batch, Batches
from slantwise.store.calls import Calls

_WINDOW_SECONDS = 86400


class BatchCoordinator:
    """Collects and submits the batches of one run, and gathers notes on them for the user."""

    def __init__(self, batches: Batches, calls: Calls, http: BatchHttp) -> None:
        self._batches, self._calls, self._http = batches, calls, http
        self._collector = BatchCollector(batches, calls, http)
        self._batched: set[Queue] = set()
        self._stopped: dict[Queue, str] = {}
        self._problems = self._collector.problems
        self.notes = self._collector.notes

    def collect(self) -> int:
        """Collects the batches that have ended, and returns how many replies were stored."""
        self._run(self._collector.collect())
        if stored := self._collector.stored:
            self.notes.append(f"Collected {count(stored, 'reply')} from batches.")
        return stored

    def choose(self, endpoints: Iterable[Endpoint]) -> None:
        """Decides which endpoints will be called in batches, by asking each host whether it has a batch API."""
        self._run(self._choose({queue_of(endpoint): endpoint for endpoint in endpoints}))

    def is_batched(self, endpoint: Endpoint) -> bool:
        return queue_of(endpoint) in self._batched

    def submit(self, works: Iterable[Work], budget: Budget, calls_to_come: int) -> bool:
        """Sends the ready requests in batches. Returns False if the budget held some back."""
        drafter = Drafter(self._batches, self._calls, budget, calls_to_come)
        drafter.draft(works, lambda endpoint: self.is_batched(endpoint) and queue_of(endpoint) not in self._stopped)
        try:
            self._run(self._send_drafts())
        finally:
            self._batches.forget_drafts()
        for name, keys in drafter.given_up.items():
            error = next((self._calls.failures[key] for key in keys if key in self._calls.failures), "none was given")
            self._problems.append(
                f"{count(len(keys), 'call')} to {name} failed in batches, and will not be put in another. "
                f"Run without --batch to try again live. The last error: {error}"
            )
        return not drafter.out_of_money

    def reasons(self) -> list[str]:
        """Returns sentences that say which work is unfinished because of batches, and why."""
        reasons = [*self._problems, *self._stopped.values()]
        for expires in (True, False):
            if batches := [each for each in self._batches.outstanding() if batches_expire(each.endpoint) == expires]:
                reasons.append(_waiting_for(batches, expires=expires))
        return reasons

    async def _choose(self, endpoints: dict[Queue, Endpoint]) -> None:
        live = []
        for queue, endpoint in endpoints.items():
            if await self._takes_batches(endpoint):
                self._batched.add(queue)
                if message := self._collector.refused.get(queue):
                    self._stop(endpoint, message)
            else:
                live.append(endpoint.name)
        if live:
            self.notes.append(f"No batch API was found for {', '.join(live)}, so these calls are live, at full price.")

    async def _takes_batches(self, endpoint: Endpoint) -> bool:
        if not may_take_batches(endpoint):
            return False
        try:
            await batch_api(self._http, endpoint).newest_time()
        except BatchError as error:
            is_absent = error.status in (404, 405, 501)
            is_unwilling = error.status == 200 or (error.was_refused and error.status != 429)
            if is_absent or (is_unwilling and not sells_batches(endpoint)):
                return False
            # During an outage the calls wait, because live ones would cost twice as much.
            self._stop(endpoint, str(error))
        return True

    async def _send_drafts(self) -> None:
        for batch in self._batches.drafts():
            if queue_of(batch.endpoint) not in self._stopped:
                try:
                    await self._send(batch)
                except BatchError as error:
                    self._stop(batch.endpoint, str(error))

    async def _send(self, batch: Batch) -> None:
        api = batch_api(self._http, batch.endpoint)
        body = await api.prepare(lambda: map(request_line, self._batches.requests(batch)), batch.token)
        self._batches.mark_sent(batch, await api.newest_time())
        try:
            remote = await api.start(body)
        except BatchError as error:
            # After any other error it is unknown whether the batch arrived, so the next run searches for it.
            if error.was_refused:
                self._batches.forget(batch)
            raise
        self._batches.mark_found(batch, remote.id)
        self.notes.append(f"Sent batch {remote.id}: {count(batch.requests, 'call')} to {batch.endpoint.name}.")

    def _stop(self, endpoint: Endpoint, why: str) -> None:
        self._stopped[queue_of(endpoint)] = f"Stopped sending batches to {endpoint.name}: {why}"

    def _run(self, coroutine: Coroutine[Any, Any, None]) -> None:
        async def run_and_close() -> None:
            try:
                await coroutine
            finally:
                await self._http.close()

        run_to_end(run_and_close())


def _waiting_for(batches: list[Batch], *, expires: bool) -> str:
    names = ", ".join(dict.fromkeys(batch.endpoint.name for batch in batches))
    due = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(max(batch.sent for batch in batches) + _WINDOW_SECONDS))
    when = (
        f"they are due by {due}, and kept for 29 days."
        if expires
        else f"Azure aims for {due}, but its batches do not expire, and run on until they are done or cancelled."
    )
    return (
        f"Waiting for {count(sum(batch.requests for batch in batches), 'call')} to {names} in "
        f"{count(len(batches), 'batch')}. Come back at any time, and collect them with run --batch: {when}"
    )
