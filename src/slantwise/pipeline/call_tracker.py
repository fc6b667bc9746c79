"""Looks up stored replies for a group of questions, and collects the requests that still have to be sent."""

from collections.abc import Mapping

from slantwise.core.statuses import Status
from slantwise.providers.base import Request
from slantwise.replies.finish import settle_reply
from slantwise.runner.work import Forecast
from slantwise.store.calls import Lookup, Stored


def with_current_rules(stored: Stored) -> Stored:
    """Returns a stored reply with its text and outcome derived again by the current rules.

    The rules for reasoning text and finish reasons may have changed since the reply was stored.
    """
    if not stored.text or stored.outcome == Status.BLOCKED:
        return stored
    # Translation services give no finish reason.
    outcome, text, _ = settle_reply(
        stored.text, stored.finish_reason or ("stop" if stored.outcome == Status.OK else "")
    )
    return stored._replace(outcome=outcome, text=text)


class CallTracker:
    """Looks up stored replies, and collects the requests that have none.

    Attributes:
        ready: The requests that can be sent now.
        later: Forecasts of the requests that cannot be written until other replies are in.
    """

    def __init__(self, lookup: Lookup, failures: Mapping[bytes, str]) -> None:
        self._stored_reply = lookup
        self.ready: list[Request] = []
        self.later: list[Forecast] = []
        self._failures = failures
        self._second_tries: dict[bytes, Request] = {}

    def lookup(self, request: Request) -> Stored | None:
        """Returns the stored reply to a request, or None if a call is still needed.

        A request whose reply was empty is tried once more, and the second reply then counts even if it is empty too.
        """
        stored = self._stored_reply(request)
        if stored is None or stored.outcome != Status.EMPTY:
            return stored
        # No first try has a repeat below 1, so the second gets a key of its own.
        repeat, wave = request.sample or (0, "")
        again = Request(
            request.endpoint,
            request.messages,
            request.stage,
            sample=(-repeat, wave),
            choices=request.choices,
            earlier_keys=request.earlier_keys,
        )
        if second := self._stored_reply(again):
            return second
        self._second_tries[request.key] = again
        return None

    def queue(self, request: Request) -> str:
        """Adds a request that has no reply to `ready`. Returns the error of its last attempt, or "" if none failed."""
        request = self._second_tries.get(request.key, request)
        self.ready.append(request)
        return self._failures.get(request.key, "")

    def fetch(self, request: Request) -> tuple[Status, Stored | None]:
        """Returns OK and the stored reply. If there is none, it queues the request and returns PENDING or FAILED."""
        if stored := self.lookup(request):
            return Status.OK, stored
        return Status.FAILED if self.queue(request) else Status.PENDING, None
