"""One model's queue, and how fast it may be emptied."""

import heapq
from dataclasses import dataclass, field
from itertools import count

from slantwise.providers.base import Endpoint, Request

# Each 429 lowers a lane's concurrency by one, and eight replies raise it by one again.
_GAIN_PER_REPLY = 0.125


@dataclass(slots=True, eq=False)
class Call:
    request: Request
    position: int
    """The place of the first work that wanted this call. Earlier work goes first, so questions finish in order."""
    waiters: list[int] = field(default_factory=list)
    failures: int = 0
    replies_at_last_failure: int = 0


class Lane:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.limit = float(endpoint.concurrency)
        self.in_flight = 0
        self.replies = 0
        self.given_up_in_a_row = 0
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
        return self._queue[0][2] if self._queue and self.in_flight < int(self.limit) else None

    def start(self, now: float) -> None:
        heapq.heappop(self._queue)
        self.in_flight += 1
        if self.endpoint.rpm:
            self.not_before = now + 60 / self.endpoint.rpm

    def note_reply(self) -> None:
        self.replies += 1
        self.given_up_in_a_row = 0
        self._throttled_last = False
        self.limit = min(self.limit + _GAIN_PER_REPLY, self.endpoint.concurrency)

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
