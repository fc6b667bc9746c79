"""Stores the replies of batches that have ended, and finds batches whose id was lost in a crash."""

import asyncio
import time
from collections import Counter
from contextlib import aclosing

from slantwise.providers.base import Endpoint, Failure, Reply
from slantwise.providers.batch.apis import BatchApi, Remote, batch_api
from slantwise.providers.batch.http import BatchError, BatchHttp
from slantwise.providers.batch.lines import DISCOUNT, NOT_RUN, key_of, read_result
from slantwise.runner.costs import charge_for, charge_for_failure
from slantwise.store.batches import Batch, Batches
from slantwise.store.calls import Calls
from slantwise.store.database import transaction

MOST_MISSES = 3
# A provider may still be taking in a batch whose sender has died. One second more is allowed for each megabyte.
SETTLE_SECONDS = 5.0
_SETTLED_AFTER_SECONDS = 3600
_RESULTS_KEPT_SECONDS = 31 * 86400
_BYTES_PER_COMMIT = 4_000_000
_QUEUE_GROWTH = 1.25
_FEWEST_BYTES_PER_TOKEN = 3

Queue = tuple[str, str | None, str]


def queue_of(endpoint: Endpoint) -> Queue:
    """Requests with the same address, key and model can share a batch."""
    return endpoint.base_url, endpoint.api_key_env, endpoint.model


def queued_bytes(batches: Batches) -> Counter[Queue]:
    queued: Counter[Queue] = Counter()
    for batch in batches.outstanding():
        queued[queue_of(batch.endpoint)] += batch.prompt_bytes
    return queued


class BatchCollector:
    def __init__(self, batches: Batches, calls: Calls, http: BatchHttp) -> None:
        self._batches, self._calls, self._http = batches, calls, http
        self._queued = queued_bytes(batches)
        self.stored = 0
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.refused: dict[Queue, str] = {}
        """By queue, the error that failed its last batch and would fail the next, such as a spent quota."""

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
        try:
            errors = await self._store_results(batch, api, remote)
        except BatchError as error:
            if error.status not in (404, 410):
                raise
            self.notes.append(f"The results of batch {remote.id} were deleted; its missing calls are pending again.")
            errors = {}
        self._calls.commit()
        # Failures are billed in the transaction that ends the batch, so that a crash cannot count them twice.
        with transaction(self._batches.connection):
            self._count_billed(batch, errors)
            self._end(batch, remote, errors)

    def _count_billed(self, batch: Batch, errors: dict[bytes, Failure]) -> None:
        for key, failure in errors.items():
            request = self._batches.request(batch, key)
            if request and (charge := charge_for_failure(request, failure, discount=DISCOUNT)):
                self._calls.add_billed_failure(request, charge)
        self._calls.commit()

    def _after_error(self, batch: Batch, error: BatchError) -> None:
        name = f"{batch.remote or 'in doubt'} of {batch.endpoint.name}"
        if time.time() - batch.sent > _RESULTS_KEPT_SECONDS and error.status in (200, 404):
            self._batches.forget(batch)
            self.notes.append(f"Batch {name} is too old to be collected; its missing calls are pending again.")
        elif error.status == 404:
            self.problems.append(f"Batch {name} is unknown to this API key. Use a key of the project that sent it.")
        else:
            self.problems.append(f"Batch {name} could not be collected: {error}")

    async def _find(self, batch: Batch, api: BatchApi) -> str:
        """The provider's id for the batch. Blank if that cannot be told yet, or if the batch never arrived."""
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
        matches = 0
        try:
            async with aclosing(api.results(remote)) as lines:
                async for line in lines:
                    if line and not self._batches.request(batch, key_of(line) or b""):
                        return False
                    matches += 1
        except BatchError as error:
            if error.status not in (404, 410):
                raise
            return False
        _require_whole(matches, remote)
        return matches > 0

    async def _store_results(self, batch: Batch, api: BatchApi, remote: Remote) -> dict[bytes, Failure]:
        """Safe to repeat after a crash, since replies that are stored are passed over."""
        errors: dict[bytes, Failure] = {}
        seen = uncommitted = 0
        async with aclosing(api.results(remote)) as lines:
            async for line in lines:
                seen += 1
                request = self._batches.request(batch, key_of(line) or b"")
                if request is None or self._calls.lookup(request):
                    continue
                result = read_result(request, line)
                if not isinstance(result, Reply):
                    errors[request.key] = result
                    continue
                charge = charge_for(request, result, discount=DISCOUNT)
                self._calls.add(request, result, charge)
                self.stored += 1
                uncommitted += len(result.raw.body) + charge.prompt_bytes
                if uncommitted > _BYTES_PER_COMMIT:
                    self._calls.commit()
                    uncommitted = 0
        _require_whole(seen, remote)
        return errors

    def _end(self, batch: Batch, remote: Remote, errors: dict[bytes, Failure]) -> None:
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
            if self._batches.misses(key) + count >= MOST_MISSES and (request := self._batches.request(batch, key)):
                self._calls.add_failure(request, self._http.without_key(endpoint, failure).message)
        self._calls.commit()
        self._batches.end(batch, misses)


def _require_whole(lines: int, remote: Remote) -> None:
    if lines < remote.replies:
        raise BatchError(Failure("transient", f"Only {lines:,} of its {remote.replies:,} replies came"), 200)
