"""A hard cap on spending: a call's greatest likely cost is set aside before it is sent."""

from collections.abc import Iterable
from dataclasses import dataclass

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Request
from slantwise.providers.params import token_limit
from slantwise.providers.wires.anthropic import DEFAULT_MAX_TOKENS
from slantwise.runner.costs import bills_by_character, dollars, price, prompt_bytes
from slantwise.store.calls import Calls, Charge, UsageKey

FIRST_REPLY_TOKENS = 1000
"""The length expected of a reply that has no token limit, until the model has given one."""
LONG_REPLY_TOKENS = 32_000
"""The length set aside for a reply that has no token limit, so that many long ones at once cannot pass the cap."""
_FRAME_TOKENS = 16


def require_prices(endpoints: Iterable[Endpoint]) -> None:
    for endpoint in endpoints:
        if price(endpoint) is None:
            raise InputError(
                f"A budget cannot be kept, because the price of '{endpoint.name}' is unknown",
                "Give that model a price in dollars per million tokens, such as "
                "price: {input: 1, output: 4}, or remove the budget",
            )


@dataclass(slots=True)
class _Habits:
    """What the replies of one model and stage have shown about the cost of the next."""

    longest: int = 0
    """The output tokens of the longest reply."""
    hidden_input: int = 0
    """The tokens of a prompt that the host adds by itself."""
    markup: float = 1.0
    """The most by which a bill has exceeded the model's price, as it does at a dearer host behind a gateway."""
    least: float = 0.0
    """Dollars to set aside in any case: the mean of earlier runs, or the bill of a model that is listed as free."""
    has_replied: bool = False
    """Whether a reply has come in this run. Until one has, calls go one at a time."""
    in_flight: int = 0


class Budget:
    def __init__(self, cap: float | None, calls: Calls, held: float = 0.0) -> None:
        self.cap = cap
        self.held = held
        """Set aside for batches that have not come back."""
        usage = calls.usage()
        self.spent = sum(each.cost for each in usage.values())
        self._reserved = 0.0
        self._open = 0
        self._habits = {key: _Habits(each.longest, least=each.cost / each.calls) for key, each in usage.items()}

    @property
    def is_waiting_on_calls(self) -> bool:
        """Whether a reservation that failed may succeed once the calls in flight have ended."""
        return self._open > 0

    def reserve(self, request: Request) -> float | None:
        """The amount set aside, or None where the call cannot go now."""
        if self.cap is None:
            return 0.0
        habits, amount = self._habits_of(request), self.most_for(request, unlimited_tokens=LONG_REPLY_TOKENS)
        # A model that is listed as free may be billed all the same, which only its first reply shows.
        if not amount and habits.has_replied:
            return 0.0
        # The last calls go one at a time, and need only the money for a reply like those seen so far.
        needed = amount if self._open else self.most_for(request)
        if (habits.in_flight and not habits.has_replied) or (amount and not self.covers(self._reserved + needed)):
            return None
        habits.in_flight += 1
        self._reserved += amount
        self._open += 1
        return amount

    def covers(self, amount: float) -> bool:
        # Sums of cents are inexact, which must not cost the call that exactly fills the budget.
        return self.cap is None or self.spent + self.held + amount <= self.cap + 1e-9

    def settle(self, request: Request, reserved: float, charge: Charge | None) -> None:
        if charge:
            self.spent += charge.cost or 0.0
        if self.cap is None:
            return
        habits = self._habits_of(request)
        if reserved or not habits.has_replied:
            habits.in_flight -= 1
            self._open -= 1
            self._reserved = self._reserved - reserved if self._open else 0.0
        if charge and (charge.input_tokens or charge.cost) and (rate := price(request.endpoint)):
            habits.longest = max(habits.longest, charge.output_tokens)
            habits.hidden_input = max(habits.hidden_input, charge.input_tokens - charge.prompt_bytes)
            if not habits.has_replied:
                habits.has_replied, habits.least = True, 0.0
            if listed := dollars(rate, charge.input_tokens, charge.output_tokens):
                habits.markup = max(habits.markup, (charge.cost or 0.0) / listed)
            else:
                habits.least = max(habits.least, charge.cost or 0.0)

    def most_for(self, request: Request, *, unlimited_tokens: int = 0) -> float:
        """The most that a call should cost, if a reply with no limit may run to at least so many tokens.

        No tokenizer makes more tokens than bytes, so the input side is an upper bound.
        """
        endpoint, habits = request.endpoint, self._habits_of(request)
        rate, limit = price(endpoint), token_limit(endpoint.params)
        if rate is None:
            return 0.0
        if bills_by_character(endpoint):
            most_out = 0
        elif limit and habits.longest <= limit:
            most_out = limit
        else:
            # This is also the case of a host whose limit leaves reasoning out.
            ceiling = min(unlimited_tokens, DEFAULT_MAX_TOKENS) if endpoint.wire == "anthropic" else unlimited_tokens
            most_out = max(habits.longest or FIRST_REPLY_TOKENS, ceiling)
        most_in = prompt_bytes(request) + _FRAME_TOKENS + habits.hidden_input
        return max(dollars(rate, most_in, most_out) * habits.markup, habits.least)

    def _habits_of(self, request: Request) -> _Habits:
        key = UsageKey.of(request.endpoint, request.stage)
        return self._habits.get(key) or self._habits.setdefault(key, _Habits())
