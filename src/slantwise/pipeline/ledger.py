"""A survey's account of its calls: which have a reply, which are ready, and which must wait."""

from collections.abc import Mapping

from slantwise.core.statuses import Status
from slantwise.providers.base import Request
from slantwise.replies.finish import settle_reply
from slantwise.runner.work import Forecast
from slantwise.store.calls import Lookup, Stored


def as_of_today(stored: Stored) -> Stored:
    """A stored reply by today's rules for reasoning and finish reasons, which may not be those it was stored under."""
    if not stored.text or stored.outcome == Status.BLOCKED:
        return stored
    # Translation services give no finish reason.
    outcome, text, _ = settle_reply(
        stored.text, stored.finish_reason or ("stop" if stored.outcome == Status.OK else "")
    )
    return stored._replace(outcome=outcome, text=text)


class Ledger:
    def __init__(self, lookup: Lookup, failures: Mapping[bytes, str]) -> None:
        self._stored_reply = lookup
        self.ready: list[Request] = []
        self.later: list[Forecast] = []
        self._failures = failures
        self._second_tries: dict[bytes, Request] = {}

    def lookup(self, request: Request) -> Stored | None:
        """The reply that counts. A blank one is asked once more, and the second then stands, blank or not."""
        stored = self._stored_reply(request)
        if stored is None or stored.outcome != Status.EMPTY:
            return stored
        # No first try has a repeat below 1, so the second gets a key of its own.
        repeat, wave = request.sample or (0, "")
        again = Request(
            request.endpoint, request.messages, request.stage, sample=(-repeat, wave), choices=request.choices
        )
        if second := self._stored_reply(again):
            return second
        self._second_tries[request.key] = again
        return None

    def want(self, request: Request) -> str:
        """Makes ready a call that has no reply. Gives the error of its last try, if that failed."""
        request = self._second_tries.get(request.key, request)
        self.ready.append(request)
        return self._failures.get(request.key, "")

    def fetch(self, request: Request) -> tuple[Status, Stored | None]:
        """OK and the reply, whatever it says; or else PENDING or FAILED, and the call is made ready."""
        if stored := self.lookup(request):
            return Status.OK, stored
        return Status.FAILED if self.want(request) else Status.PENDING, None
