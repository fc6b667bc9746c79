"""Sends live requests and stores their replies, handling concurrency, retries, the budget and grouped commits."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from slantwise.core.wording import count
from slantwise.providers.base import Backend, Endpoint, Failure, Reply, Request
from slantwise.runner.bounds import Bound
from slantwise.runner.budget import Budget, advice_on_budget
from slantwise.runner.call_queue import Call, CallQueue
from slantwise.runner.work import Work
from slantwise.store.calls import Calls

COMMIT_SECONDS = 0.02
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60
LONGEST_RETRY_AFTER_SECONDS = 300
# Pauses after a 429 grow faster, so that the default six retries outlast a limit that is counted by the minute.
_GROWTH, _THROTTLED_GROWTH = 2, 3
_MOST_LIMIT_FAILURES = 5


@dataclass
class Outcome:
    """The result of a run."""

    calls: int = 0
    """The number of replies that this run stored."""
    spent: float = 0.0
    """The US dollars spent by all runs on this store."""
    reasons: list[str] = field(default_factory=list)
    """Sentences that say why some work is unfinished."""

    @property
    def finished(self) -> bool:
        return not self.reasons


@dataclass(slots=True)
class _OpenWork:
    """A unit of work with `waiting` calls still unfinished. With `has_later`, it is called again once they end."""

    work: Work
    waiting: int
    has_later: bool
    goes_first: bool


class Engine:
    """Runs units of work to completion, through one request queue for each model."""

    def __init__(
        self,
        calls: Calls,
        backend: Backend,
        budget: Budget,
        *,
        retries: int,
        on_reply: Callable[[Request, float], None],
    ) -> None:
        self._calls, self._backend, self._budget = calls, backend, budget
        self._retries, self._on_reply = retries, on_reply
        self._outcome = Outcome()
        self._queues: dict[tuple[str, str | None, str], CallQueue] = {}
        self._concurrency = 0
        self._dead_accounts: set[tuple[str, str | None]] = set()
        self._live: dict[bytes, Call] = {}
        self._works: dict[int, _OpenWork] = {}
        self._given_up: set[bytes] = set()
        self._last_errors: dict[str, str] = {}
        self._failed: Counter[str] = Counter()
        self._out_of_money = False
        self._changed = asyncio.Event()
        self._tasks = asyncio.TaskGroup()
        self._commit_is_due = False

    async def run(self, works: Iterable[Work]) -> Outcome:
        """Sends every request that the works need, until all have ended or the budget runs out."""
        try:
            async with self._tasks:
                for position, work in enumerate(works):
                    self._advance(position, work)
                    await asyncio.sleep(0)
                    # Only enough work is begun to keep every queue busy, so that a stopped run leaves whole questions.
                    while len(self._live) > 2 * self._concurrency or self._holds_back_others(position):
                        self._changed.clear()
                        await self._changed.wait()
                    if self._out_of_money:
                        break
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        finally:
            self._calls.commit()
        self._outcome.spent = self._budget.spent
        self._outcome.reasons += [
            f"{count(calls, 'call')} to {name} failed. The last error: {self._last_errors[name]}"
            for name, calls in self._failed.items()
        ]
        return self._outcome

    def _holds_back_others(self, position: int) -> bool:
        return position in self._works and self._works[position].goes_first

    def _advance(self, position: int, work: Work) -> None:
        """Asks a unit of work for its ready requests, and queues them.

        Works that need the same request share a call.
        """
        step = work(self._calls.lookup)
        waiting, touched = 0, set()
        for request in step.ready:
            queue = self._queue_for(request.endpoint)
            if queue.is_stopped or request.key in self._given_up:
                continue
            if (call := self._live.get(request.key)) is None:
                call = self._live[request.key] = Call(request, position)
                queue.push(call)
                touched.add(queue)
            call.waiters.append(position)
            waiting += 1
        if waiting:
            self._works[position] = _OpenWork(work, waiting, bool(step.later) or step.may_grow, step.goes_first)
        for queue in touched:
            self._dispatch(queue)

    def _queue_for(self, endpoint: Endpoint) -> CallQueue:
        account = (endpoint.base_url, endpoint.api_key_env)
        if (queue := self._queues.get((*account, endpoint.model))) is None:
            queue = self._queues[*account, endpoint.model] = CallQueue(endpoint)
            self._concurrency += endpoint.concurrency
            queue.is_stopped = self._out_of_money or account in self._dead_accounts
        return queue

    def _dispatch(self, queue: CallQueue) -> None:
        """Starts as many of a queue's calls as its concurrency, its rate limit and the budget allow."""
        now = asyncio.get_running_loop().time()
        while call := queue.next_call():
            if now < queue.not_before:
                if not queue.is_wake_scheduled:
                    queue.is_wake_scheduled = True
                    self._tasks.create_task(self._wake(queue, queue.not_before - now))
                return
            # A call whose reply hit the budget's limit gets all of the spare money, and so a higher limit this time.
            bound = self._budget.reserve(call.request, 1 if call.limit_failures else self._concurrency)
            if bound is None:
                if not self._budget.is_waiting_on_calls:
                    self._stop_for_budget(call.request.endpoint)
                return
            queue.start(now)
            self._tasks.create_task(self._attempt(queue, call, bound))

    async def _wake(self, queue: CallQueue, seconds: float) -> None:
        await asyncio.sleep(seconds)
        queue.is_wake_scheduled = False
        self._dispatch(queue)

    async def _attempt(self, queue: CallQueue, call: Call, bound: Bound) -> None:
        """Sends a call once, records the result, and queues the call again after a pause if it is to be retried."""
        request = call.request
        # The reservation must be on record before the request is sent. Attempts that were reserved together share this
        # commit.
        self._calls.commit_unconfirmed()
        if request.earlier_keys:
            # If an earlier turn were lost in a kill, the turns that quote it would have been paid for in vain.
            self._calls.commit()
        sent = await self._backend.send(bound.limits.applied_to(request))
        queue.in_flight -= 1
        pause = None
        result, charge, _, needs_other_limits = self._budget.settle(request, bound, sent)
        self._commit_soon()
        if isinstance(result, Reply):
            assert charge is not None
            self._calls.add(request, result, charge)
            queue.note_reply()
            self._outcome.calls += 1
            self._on_reply(request, self._budget.spent)
            if result.outcome == "empty":
                # The work may ask once more, under another key.
                for position in call.waiters:
                    self._works[position].has_later = True
            self._end(call)
        else:
            if charge:
                self._calls.add_billed_failure(request, charge)
            pause = (self._after_limit_failure if needs_other_limits else self._after_failure)(queue, call, result)
        if queue.seems_dead and not queue.in_flight:
            self._stop_model(queue, "every call to it fails.", whole_account=False)
        # Settling may have freed reserved money, which can unblock any queue.
        woken = [queue] if self._budget.cap is None else self._queues_in_order()
        for each in woken:
            self._dispatch(each)
        if pause is not None:
            await asyncio.sleep(pause)
            if queue.is_stopped:
                self._end(call)
            else:
                queue.push(call)
                self._dispatch(queue)

    def _queues_in_order(self) -> list[CallQueue]:
        """Returns the queues that have a call ready, earliest work first. Freed money goes to them in this order."""
        due = [(call.position, queue) for queue in self._queues.values() if (call := queue.next_call())]
        return [queue for _, queue in sorted(due, key=lambda entry: entry[0])]

    def _after_limit_failure(self, queue: CallQueue, call: Call, failure: Failure) -> float | None:
        """Handles a failure that the budget's own limits caused.

        Returns 0 to retry at once, since the budget has now learnt better limits, or None after too many such failures.
        """
        call.limit_failures += 1
        if call.limit_failures < _MOST_LIMIT_FAILURES:
            return 0.0
        self._give_up(queue, call, failure)
        return None

    def _after_failure(self, queue: CallQueue, call: Call, failure: Failure) -> float | None:
        """Handles a failed attempt. Returns the seconds until the next one, or None if the call is not retried."""
        asked_to_wait = failure.retry_after or 0.0
        is_final = failure.kind in ("account", "model") and not failure.may_be_the_prompt
        if is_final or asked_to_wait > LONGEST_RETRY_AFTER_SECONDS:
            wait = f" It asks to wait {asked_to_wait / 60:,.0f} minutes." if asked_to_wait > 60 else ""
            self._stop_model(queue, failure.message + wait, whole_account=failure.kind == "account")
            self._end(call)
            return None
        if failure.kind == "throttled" and queue.replies > call.replies_at_last_failure and call.failures:
            # A 429 while other calls pass says only that calls are sent too fast, and uses up no retry.
            call.failures = 0
        call.replies_at_last_failure = queue.replies
        call.failures += 1
        if failure.kind not in ("transient", "throttled") or call.failures > self._retries:
            self._give_up(queue, call, failure)
            return None
        growth = _THROTTLED_GROWTH if failure.kind == "throttled" else _GROWTH
        backoff = min(FIRST_PAUSE_SECONDS * growth ** min(call.failures - 1, 16), LONGEST_PAUSE_SECONDS)
        pause = max(asked_to_wait, backoff * random.uniform(0.75, 1.25))
        if failure.kind == "throttled":
            queue.note_throttle(asyncio.get_running_loop().time() + (asked_to_wait or FIRST_PAUSE_SECONDS))
        return pause

    def _give_up(self, queue: CallQueue, call: Call, failure: Failure) -> None:
        name = call.request.endpoint.name
        queue.note_given_up(call, failure, failed_in_earlier_run=call.request.key in self._calls.failures)
        self._given_up.add(call.request.key)
        self._calls.add_failure(call.request, failure.message)
        self._commit_soon()
        self._failed[name] += 1
        self._last_errors[name] = failure.message
        self._end(call)

    def _stop_model(self, queue: CallQueue, why: str, *, whole_account: bool) -> None:
        """Stops calling a model for the rest of the run.

        With `whole_account`, every model with its address and API key is stopped.
        """
        if queue.is_stopped:
            return
        endpoint = queue.endpoint
        self._outcome.reasons.append(f"Stopped calling {endpoint.name}: {why}")
        if whole_account:
            self._dead_accounts.add((endpoint.base_url, endpoint.api_key_env))
        self._drain([each for key, each in self._queues.items() if each is queue or key[:2] in self._dead_accounts])

    def _stop_for_budget(self, endpoint: Endpoint) -> None:
        self._out_of_money = True
        self._outcome.reasons.append(
            f"The budget of ${self._budget.cap:,.2f} is reached: {self._budget.spend}. "
            f"The next call could pass it. {advice_on_budget([endpoint])}"
        )
        self._drain(list(self._queues.values()))

    def _drain(self, queues: list[CallQueue]) -> None:
        for call in [call for queue in queues for call in queue.stop()]:
            self._end(call)

    def _end(self, call: Call) -> None:
        """Removes a call that has succeeded or been abandoned, and advances the works that were waiting only for it."""
        del self._live[call.request.key]
        self._changed.set()
        for position in call.waiters:
            entry = self._works[position]
            entry.waiting -= 1
            if not entry.waiting:
                del self._works[position]
                if entry.has_later and not self._out_of_money:
                    self._advance(position, entry.work)

    def _commit_soon(self) -> None:
        if not self._commit_is_due:
            self._commit_is_due = True
            self._tasks.create_task(self._commit())

    async def _commit(self) -> None:
        await asyncio.sleep(COMMIT_SECONDS)
        self._commit_is_due = False
        self._calls.commit()
