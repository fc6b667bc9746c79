"""Enforces a hard cap on spending, by reserving each call's worst-case cost before it is sent."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Failure, Reply, Request
from slantwise.providers.batch.lines import DISCOUNT
from slantwise.providers.reply_limits import advice_on_refusal, takes_token_limit, usual_host_limit
from slantwise.runner.bounds import FREE, Bound, CallBounds
from slantwise.runner.costs import Bill, bill_for, price, prompt_bytes, searching
from slantwise.runner.spend import Spend
from slantwise.store.calls import Calls, Usage

# Only this fraction of the remaining money is used to give calls higher limits than they need. An interrupted run
# counts as having spent all that it had reserved, and must leave enough to resume with.
_SPARE_PART = 0.25
# Floating-point sums are inexact, so this tolerance admits a call that exactly fills the budget.
_ROUNDING = 1e-9


def require_prices(endpoints: Iterable[Endpoint]) -> None:
    """Raises InputError if an endpoint has no known price, since a budget cannot then be enforced."""
    for endpoint in endpoints:
        if price(endpoint) is None:
            raise InputError(
                f"A budget cannot be kept, because the price of '{endpoint.name}' is unknown",
                "Give that model a price in dollars per million tokens, such as "
                "price: {input: 1, output: 4}, or remove the budget",
            )


def advice_on_budget(endpoints: Sequence[Endpoint]) -> str:
    """Returns advice for the user on what to set when the budget cannot pay for a call to these endpoints."""
    settings = []
    if unlimited := dict.fromkeys(each.name for each in endpoints if takes_token_limit(each)):
        settings.append(f"params: {{max_tokens: N}} for {', '.join(unlimited)}")
    for each in endpoints:
        if searching(each).can_be_limited:
            limit = "max_uses in the search tool" if each.wire == "anthropic" else "params: {max_tool_calls: N}"
            settings.append(f"a low {limit} for {each.name}")
    return f"Raise the budget, or set {' and '.join(settings)}, to go on." if settings else "Raise the budget to go on."


class Budget:
    """Tracks the dollars that are spent and reserved during one run.

    Without a cap it refuses no call, but still records what may have been billed.
    """

    def __init__(self, cap: float | None, calls: Calls, held: float = 0.0) -> None:
        self.cap = cap
        self.held = held
        """The dollars that are reserved for batches that have not been collected."""
        self.spent = calls.spent()
        self._unconfirmed_tries, self._unconfirmed = calls.unconfirmed()
        self._calls = calls
        self._seen, self._host_limits = calls.usage_by_identity(), calls.host_limits()
        self._bounds: dict[tuple[object, ...], CallBounds] = {}
        self._reserved = 0.0
        self._open = 0

    @property
    def left(self) -> float:
        """The dollars that are neither spent, nor possibly billed, nor reserved."""
        if self.cap is None:
            return math.inf
        return self.cap - self.spent - self._unconfirmed - self.held - self._reserved + _ROUNDING

    @property
    def spend(self) -> Spend:
        return Spend(self.spent, self._unconfirmed, self._unconfirmed_tries, self.held, self.cap)

    @property
    def is_waiting_on_calls(self) -> bool:
        """Whether a reservation that failed may succeed once the calls in flight have ended."""
        return self._open > 0

    def reserve(self, request: Request, sharers: int) -> Bound | None:
        """Reserves the worst-case cost of one live attempt, or returns None if it cannot be sent now.

        `sharers` is the number of calls that may be in flight together, and so share the spare money. The attempt
        counts as billed from the store's next commit until `settle` is called.
        """
        bounds = self._bounds_of(request)
        if self.cap is None:
            bound: Bound | None = bounds.assumed(request)
        elif bounds.in_flight and not bounds.has_replied:
            # Only a bill shows whether a host charges more than the price, so a model's first call goes alone.
            return None
        else:
            bound = self._fit(bounds, request, sharers, 1.0, is_alone=not self._open)
        if bound is None:
            return None
        if bound is not FREE:
            bounds.in_flight += 1
            self._open += 1
            self._reserved += bound.dollars
            self._calls.add_unconfirmed(request.endpoint, bound.dollars)
        return bound

    def settle(self, request: Request, bound: Bound, result: Reply | Failure) -> Bill:
        """Releases the reservation of a live attempt, records what it really cost, and returns its bill."""
        bounds, bill = self._bounds_of(request), bill_for(request, result, bound.limits)
        if bound is not FREE:
            bounds.in_flight -= 1
            self._open -= 1
            self._reserved = self._reserved - bound.dollars if self._open else 0.0
            self._calls.remove_unconfirmed(request.endpoint, bound.dollars)
        if unconfirmed := bill.unconfirmed(bound.dollars):
            self._calls.add_unconfirmed(request.endpoint, unconfirmed)
            self._unconfirmed += unconfirmed
            self._unconfirmed_tries += 1
        if bill.charge:
            self.spent += bill.charge.cost or 0.0
            bounds.note_charge(bill.charge, is_metered=bill.is_whole)
        if not isinstance(result, Failure):
            return bill
        if result.kind == "throttled":
            bounds.note_throttle()
        if learnt := bounds.host_limit.after_refusal(bound.limits, result, prompt_bytes(request)):
            bounds.host_limit = learnt
            return bill._replace(needs_other_limits=True)
        return bill._replace(result=replace(result, message=result.message + advice_on_refusal(bound.limits, result)))

    def reserve_line(self, request: Request, sharers: int) -> Bound | None:
        """Reserves the worst-case cost of one request in a batch, or returns None if too little money is left."""
        bounds = self._bounds_of(request)
        if self.cap is None:
            bound: Bound | None = bounds.assumed(request, DISCOUNT)
        else:
            bound = self._fit(bounds, request, sharers, DISCOUNT, is_alone=not self.held)
        self.held += bound.dollars if bound else 0.0
        return bound

    def _fit(
        self, bounds: CallBounds, request: Request, sharers: int, discount: float, *, is_alone: bool
    ) -> Bound | None:
        """Returns a bound that the remaining money covers, or None.

        The limits are tightened to fit only if `is_alone` says that no other reservation could still free some money.
        """
        left = self.left
        bound = bounds.within(request, left * _SPARE_PART / sharers, discount)
        if not bound.dollars:
            # A model that is listed as free may be billed all the same, which only its first reply shows.
            return FREE if bounds.has_replied else bound
        if bound.dollars <= left:
            return bound
        return bounds.fitted_to(request, left, discount) if is_alone else None

    def _bounds_of(self, request: Request) -> CallBounds:
        endpoint = request.endpoint
        key = (endpoint.identity, request.stage, endpoint.price, endpoint.api)
        if (bounds := self._bounds.get(key)) is None:
            seen = self._seen.get((endpoint.identity, request.stage)) or Usage()
            host_limit = self._host_limits.get(endpoint.identity) or usual_host_limit(endpoint)
            bounds = self._bounds[key] = CallBounds(endpoint, seen, host_limit)
        return bounds
