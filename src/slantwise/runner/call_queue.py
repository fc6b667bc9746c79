"""Holds the queue of requests for one model, with its adaptive concurrency and its rate limit."""

import heapq
from dataclasses import dataclass, field
from itertools import count

from slantwise.providers.base import Endpoint, Failure, Request
from slantwise.runner.streak import FailureStreak

# Each HTTP 429 lowers a queue's concurrency by one, and eight replies raise it by one again.
_GAIN_PER_REPLY = 0.125


@dataclass(slots=True, eq=False)
class Call:
    """A request that is queued, in flight or waiting for a retry, with its counts of failures."""

    request: Request
    position: int
    """The index of the first work that needed this call. Earlier work goes first, so questions finish in order."""
    waiters: list[int] = field(default_factory=list)
    """The indexes of all the works that are waiting for this call."""
    failures: int = 0
    limit_failures: int = 0
    """The attempts that failed only because of the limits that the budget added. They use up no retry."""
    replies_at_last_failure: int = 0
    first_try: int = 0
    """The number of this call's first attempt among all that its queue has sent, or 0 if it has had none."""


class CallQueue:
    """A priority queue of the calls to one model, which also tracks how many may be in flight and when."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.limit = float(endpoint.concurrency)
        self.in_flight = 0
        self.replies = 0
        self.tries = 0
        self.streak: FailureStreak | None = None
        self.not_before = 0.0
        self.is_wake_scheduled = False
        self.is_stopped = False
        self._throttled_last = False
        self._heap: list[tuple[int, int, Call]] = []
        self._arrivals = count()

    def push(self, call: Call) -> None:
        heapq.heappush(self._heap, (call.position, next(self._arrivals), call))

    def next_call(self) -> Call | None:
        """Returns the first call without removing it, or None if there is none or no more may be in flight."""
        has_room = self.in_flight < int(self.limit) and not self.seems_dead
        return self._heap[0][2] if self._heap and has_room else None

    @property
    def seems_dead(self) -> bool:
        """Whether the model seems to fail every call.

        No more are then started, unless one that is still in flight gets a reply.
        """
        return self.streak is not None and self.streak.is_conclusive

    def start(self, now: float) -> None:
        """Removes the first call from the queue, and counts it as in flight."""
        *_, call = heapq.heappop(self._heap)
        self.tries += 1
        call.first_try = call.first_try or self.tries
        self.in_flight += 1
        if self.endpoint.rpm:
            self.not_before = now + 60 / self.endpoint.rpm

    def note_reply(self) -> None:
        self.replies += 1
        self.streak = None
        self._throttled_last = False
        self.limit = min(self.limit + _GAIN_PER_REPLY, self.endpoint.concurrency)

    def note_given_up(self, call: Call, failure: Failure, *, failed_in_earlier_run: bool) -> None:
        """Records that a call was abandoned, as evidence on whether the model is down.

        Bad prompts are retried while good ones finish, so they end up failing together even if the model works. Only
        calls that began after the first was abandoned, and that no earlier run failed, are therefore a fair sample.
        """
        self.streak = self.streak or FailureStreak(self.tries)
        is_fair = call.first_try > self.streak.begun_at and not failed_in_earlier_run
        self.streak.note(failure, call.position if is_fair else None, has_ever_replied=self.replies > 0)

    def note_throttle(self, until: float) -> None:
        """Lowers the concurrency after an HTTP 429. A second 429 in a row also pauses the whole queue until `until`."""
        self.limit = max(self.limit - 1, 1)
        if self._throttled_last:
            self.not_before = max(self.not_before, until)
        self._throttled_last = True

    def stop(self) -> list[Call]:
        """Stops the queue for the rest of the run, and returns the calls that were waiting in it."""
        self.is_stopped = True
        waiting, self._heap = [call for *_, call in self._heap], []
        return waiting
