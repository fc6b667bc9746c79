"""One model's queue, and how fast it may be emptied."""

import heapq
from dataclasses import dataclass, field
from itertools import count

from slantwise.providers.base import Endpoint, Failure, Request
from slantwise.runner.streak import Streak

# Each 429 lowers a lane's concurrency by one, and eight replies raise it by one again.
_GAIN_PER_REPLY = 0.125


@dataclass(slots=True, eq=False)
class Call:
    request: Request
    position: int
    """The place of the first work that wanted this call. Earlier work goes first, so questions finish in order."""
    waiters: list[int] = field(default_factory=list)
    failures: int = 0
    limit_failures: int = 0
    """The tries that failed only because of the limits that the budget added. They use up no retry."""
    replies_at_last_failure: int = 0
    first_try: int = 0
    """The number of this call's first try among all that its lane has sent; 0 until then."""


class Lane:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.limit = float(endpoint.concurrency)
        self.in_flight = 0
        self.replies = 0
        self.tries = 0
        self.streak: Streak | None = None
        self.not_before = 0.0
        self.has_alarm = False
        self.parked = False
        self._throttled_last = False
        self._queue: list[tuple[int, int, Call]] = []
        self._arrivals = count()

    def push(self, call: Call) -> None:
        heapq.heappush(self._queue, (call.position, next(self._arrivals), call))

    def next_call(self) -> Call | None:
        """The call that is due, if there is room for it."""
        has_room = self.in_flight < int(self.limit) and not self.seems_dead
        return self._queue[0][2] if self._queue and has_room else None

    @property
    def seems_dead(self) -> bool:
        """No more calls are sent then. A reply to one that is still in flight would show that the model works."""
        return self.streak is not None and self.streak.is_conclusive

    def start(self, now: float) -> None:
        *_, call = heapq.heappop(self._queue)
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
        """Bad prompts linger while good ones pass, so they end up failing together.

        Only calls begun after the first was given up are therefore a fair sample of what the model does.
        """
        self.streak = self.streak or Streak(self.tries)
        is_fair = call.first_try > self.streak.begun_at and not failed_in_earlier_run
        self.streak.note(failure, call.position if is_fair else None, has_ever_replied=self.replies > 0)

    def note_throttle(self, until: float) -> None:
        """A lone 429 delays only its own call; two in a row pause the lane."""
        self.limit = max(self.limit - 1, 1)
        if self._throttled_last:
            self.not_before = max(self.not_before, until)
        self._throttled_last = True

    def park(self) -> list[Call]:
        """Take no more calls in this run, and hand back those that were waiting."""
        self.parked = True
        waiting, self._queue = [call for *_, call in self._queue], []
        return waiting
