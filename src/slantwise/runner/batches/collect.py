"""Stores the replies of batches that have ended, and finds batches whose id was lost in a crash.

A batch is written to the store before it is sent. After a crash, its requests are sent again only if the provider
still does not list it after a short wait. So a batch can be paid for twice only if the provider takes longer than that
to list it, or if the next run uses another project's key.
"""

import asyncio
import time
from collections import Counter
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from slantwise.providers.base import Endpoint, Failure, Reply
from slantwise.providers.batch.apis import BatchApi, Remote, batch_api
from slantwise.providers.batch.http import BatchError, BatchHttp
from slantwise.providers.batch.lines import DISCOUNT, NOT_RUN, batches_expire, key_of, read_result
from slantwise.providers.reply_limits import advice_on_refusal, usual_host_limit
from slantwise.runner.costs import Bill, bill_for, prompt_bytes
from slantwise.store.batches import Batch, Batches
from slantwise.store.calls import Calls
from slantwise.store.database import transaction

MOST_MISSES = 3
"""The number of failed batches after which a request is not put in another."""
# A provider may still be registering a batch whose sender has crashed, so the search for it waits this long and looks
# again. One more second is allowed for each megabyte.
SETTLE_SECONDS = 5.0
_SETTLED_AFTER_SECONDS = 3600
_RESULTS_KEPT_SECONDS = 31 * 86400
_BYTES_PER_COMMIT = 4_000_000
_QUEUE_GROWTH = 1.25
_FEWEST_BYTES_PER_TOKEN = 3

Queue = tuple[str, str | None, str]


def queue_of(endpoint: Endpoint) -> Queue:
    """Returns an endpoint's address, API key variable and model. Requests that agree in these can share a batch."""
    return endpoint.base_url, endpoint.api_key_env, endpoint.model


def queued_bytes(batches: Batches) -> Counter[Queue]:
    """Returns the prompt bytes that are waiting in outstanding batches, by queue."""
    queued: Counter[Queue] = Counter()
    for batch in batches.outstanding():
        queued[queue_of(batch.endpoint)] += batch.prompt_bytes
    return queued


@dataclass
class _Results:
    """What a batch's result files held besides the replies that were stored."""

    failed: dict[bytes, Bill] = field(default_factory=dict)
    has_gaps: bool = False
    """Whether some results were deleted or unreadable, so that a request without one may have been billed."""


class BatchCollector:
    """Polls the outstanding batches, and stores the replies of those that have ended."""

    def __init__(self, batches: Batches, calls: Calls, http: BatchHttp) -> None:
        self._batches, self._calls, self._http = batches, calls, http
        self._queued = queued_bytes(batches)
        self.stored = 0
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.refused: dict[Queue, str] = {}
        """The error that failed each queue's last batch and would fail the next, such as an exhausted quota."""

    async def collect(self) -> None:
        unreachable: set[Queue] = set()
        for batch in self._batches.outstanding():
            if queue_of(batch.endpoint) in unreachable:
                continue
            try:
                await self._collect(batch, batch_api(self._http, batch.endpoint))
            except BatchError as error:
                if not error.status:
                    unreachable.add(queue_of(batch.endpoint))
                self._after_error(batch, error)
            finally:
                self._calls.commit()

    async def _collect(self, batch: Batch, api: BatchApi) -> None:
        if not batch.remote:
            if not (remote_id := await self._find(batch, api)):
                return
            batch = self._batches.mark_found(batch, remote_id)
        remote = await api.look_up(batch.remote)
        if not remote.ended:
            return
        results = _Results()
        try:
            await self._store_results(batch, api, remote, results)
        except BatchError as error:
            if error.status not in (404, 410):
                raise
            self.notes.append(f"The results of batch {remote.id} were deleted; its missing calls are pending again.")
            results.has_gaps = True
        self._calls.commit()
        # Failures are billed in the transaction that ends the batch, so that a crash cannot count them twice.
        with transaction(self._batches.connection):
            self._count_billed(batch, results)
            self._end(batch, remote, self._errors(batch, results))

    def _count_billed(self, batch: Batch, results: _Results) -> None:
        """Records what the requests that got no reply have cost, or may have cost."""
        for key in self._batches.unanswered(batch):
            if (line := self._batches.line(batch, key)) is None:
                continue
            if bill := results.failed.get(key):
                if bill.charge:
                    self._calls.add_billed_failure(line.request, bill.charge)
                self._calls.add_unconfirmed(line.request.endpoint, bill.unconfirmed(line.reserved))
            elif results.has_gaps:
                self._calls.add_unconfirmed(line.request.endpoint, line.reserved)
        self._calls.commit()

    def _errors(self, batch: Batch, results: _Results) -> dict[bytes, Failure]:
        """Returns the failure of each failed request.

        If the host rejected a limit that the budget added, a better limit is stored for later batches.
        """
        errors, host_limits = {}, self._calls.host_limits()
        for key, bill in results.failed.items():
            if not isinstance(failure := bill.result, Failure) or (line := self._batches.line(batch, key)) is None:
                continue
            endpoint = line.request.endpoint
            known = host_limits.get(endpoint.identity) or usual_host_limit(endpoint)
            if learnt := known.after_refusal(line.limits, failure, prompt_bytes(line.request)):
                host_limits[endpoint.identity] = learnt
                self._calls.set_host_limit(endpoint, learnt)
                errors[key] = replace(failure, kind="transient")
            else:
                errors[key] = replace(failure, message=failure.message + advice_on_refusal(line.limits, failure))
        return errors

    def _after_error(self, batch: Batch, error: BatchError) -> None:
        name = f"{batch.remote or '(id unknown)'} of {batch.endpoint.name}"
        is_too_old = batches_expire(batch.endpoint) and time.time() - batch.sent > _RESULTS_KEPT_SECONDS
        if is_too_old and error.status in (200, 404):
            self._calls.commit()
            with transaction(self._batches.connection):
                self._count_billed(batch, _Results(has_gaps=True))
                self._batches.forget(batch)
            self.notes.append(f"Batch {name} is too old to be collected; its missing calls are pending again.")
        elif error.status == 404:
            self.problems.append(f"Batch {name} is unknown to this API key. Use a key of the project that sent it.")
        else:
            self.problems.append(f"Batch {name} could not be collected: {error}")

    async def _find(self, batch: Batch, api: BatchApi) -> str:
        """Searches the provider's list for a batch whose id was never recorded, and returns that id.

        Returns a blank if the batch cannot be identified yet, or if it never arrived, in which case it is deleted from
        the store.
        """
        is_recent = time.time() - batch.sent < _SETTLED_AFTER_SECONDS
        known = self._batches.remote_ids()
        pauses = [0, SETTLE_SECONDS + batch.prompt_bytes / 1e6] if is_recent else [0]
        for pause in pauses:
            await asyncio.sleep(pause)
            remotes = [each for each in await api.made_since(batch.listed_since) if each.id not in known]
            if found := next((each for each in remotes if each.token == batch.token), None):
                return found.id
            # A batch without metadata is recognised by its results. One that is being validated has no count yet.
            unnamed = [each for each in remotes if not each.token]
            for remote in unnamed:
                if remote.ended and remote.requests == batch.requests and await self._is_ours(batch, api, remote):
                    return remote.id
            if any(not each.ended and each.requests in (0, batch.requests) for each in unnamed):
                return ""
        self._batches.forget(batch)
        return ""

    async def _is_ours(self, batch: Batch, api: BatchApi, remote: Remote) -> bool:
        """Tells whether a provider's batch is this one, because all its results answer this one's requests."""
        matches = 0
        try:
            async with aclosing(api.results(remote)) as lines:
                async for line in lines:
                    if line and not self._batches.line(batch, key_of(line) or b""):
                        return False
                    matches += 1
        except BatchError as error:
            if error.status not in (404, 410):
                raise
            return False
        _require_all_results(matches, remote)
        return matches > 0

    async def _store_results(self, batch: Batch, api: BatchApi, remote: Remote, results: _Results) -> None:
        """Stores a batch's replies. It is safe to repeat after a crash, since stored replies are skipped."""
        seen = uncommitted = 0
        async with aclosing(api.results(remote)) as lines:
            async for data in lines:
                seen += 1
                line = self._batches.line(batch, key_of(data) or b"")
                results.has_gaps |= line is None
                if line is None or self._calls.lookup(request := line.request):
                    continue
                bill = bill_for(request, read_result(request, data), line.limits, discount=DISCOUNT)
                result, charge = bill.result, bill.charge
                if not isinstance(result, Reply) or charge is None:
                    results.failed[request.key] = bill
                    continue
                self._calls.add(request, result, charge)
                self._calls.add_unconfirmed(request.endpoint, bill.unconfirmed(line.reserved))
                self.stored += 1
                uncommitted += len(result.raw.body) + charge.prompt_bytes
                if uncommitted > _BYTES_PER_COMMIT:
                    self._calls.commit()
                    uncommitted = 0
        _require_all_results(seen, remote)

    def _end(self, batch: Batch, remote: Remote, errors: dict[bytes, Failure]) -> None:
        """Closes a collected batch, counts a miss for its failed requests, and adjusts the learnt queue limit."""
        endpoint, missing = batch.endpoint, self._batches.unanswered(batch)
        limit = self._batches.queue_limit(endpoint)
        if remote.queue_is_full and batch.requests > 1:
            half, stated = self._queued[queue_of(endpoint)] // 2, (remote.queue_tokens or 0) * _FEWEST_BYTES_PER_TOKEN
            self._batches.set_queue_limit(endpoint, min(half, stated or half))
            self.notes.append(f"The provider's queue for {endpoint.name} was full, so less will be sent at a time.")
            self._batches.end(batch, ())
            return
        if limit and not missing:
            self._batches.set_queue_limit(endpoint, max(limit, round(batch.prompt_bytes * _QUEUE_GROWTH)))
        misses, made_headway = [], len(missing) < batch.requests
        for key in missing:
            failure = errors.get(key) or remote.failure or NOT_RUN
            if failure.kind in ("account", "model") and not made_headway:
                # The user can mend a bad account or model, so these failures do not count against the request.
                if queue_of(endpoint) not in self.refused:
                    self.refused[queue_of(endpoint)] = self._http.without_key(endpoint, failure).message
                continue
            if failure is NOT_RUN and made_headway:
                continue
            count = MOST_MISSES if failure.kind == "rejected" and key in errors else 1
            misses.append((key, count))
            if self._batches.misses(key) + count >= MOST_MISSES and (line := self._batches.line(batch, key)):
                self._calls.add_failure(line.request, self._http.without_key(endpoint, failure).message)
        self._calls.commit()
        self._batches.end(batch, misses)


def _require_all_results(lines: int, remote: Remote) -> None:
    """Raises BatchError if fewer result lines were downloaded than the provider says there are replies."""
    if lines < remote.replies:
        raise BatchError(Failure("transient", f"Only {lines:,} of its {remote.replies:,} replies came"), 200)
