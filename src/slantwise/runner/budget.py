"""A hard cap on spending: a call's greatest likely cost is set aside before it is sent."""

from collections.abc import Iterable

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Request
from slantwise.providers.params import token_limit
from slantwise.runner.costs import bills_by_character, dollars, price, prompt_bytes
from slantwise.store.calls import Calls, Charge, UsageKey

FIRST_REPLY_TOKENS = 1000
"""The length expected of a reply that has no token limit, until the model has given one."""
_FRAME_TOKENS = 16


def spent_so_far(calls: Calls, endpoints: Iterable[Endpoint]) -> float:
    """Calls that were made before their price was known count at today's price."""
    rates = {(endpoint.base_url, endpoint.model): price(endpoint) for endpoint in endpoints}
    late = sum(
        dollars(rate, usage.input_tokens, usage.output_tokens)
        for key, usage in calls.usage(unpriced_only=True).items()
        if (rate := rates.get((key.base_url, key.model)))
    )
    return late + sum(usage.cost for usage in calls.usage().values())


def require_prices(endpoints: Iterable[Endpoint]) -> None:
    for endpoint in endpoints:
        if price(endpoint) is None:
            raise InputError(
                f"A budget cannot be kept, because the price of '{endpoint.name}' is unknown",
                "Give that model a price in dollars per million tokens, such as "
                "price: {input: 1, output: 4}, or remove the budget",
            )


class Budget:
    def __init__(self, cap: float | None, calls: Calls, endpoints: Iterable[Endpoint], held: float = 0.0) -> None:
        self.cap = cap
        self.held = held
        """Set aside for batches that have not come back."""
        self.spent = spent_so_far(calls, endpoints)
        self._reserved = 0.0
        self._open = 0
        self._longest = {key: usage.longest for key, usage in calls.usage().items()}
        # Some hosts add a hidden prompt of their own, which only a reply reveals.
        self._hidden_input: dict[UsageKey, int] = {}
        self._first_in_flight: set[UsageKey] = set()

    @property
    def is_waiting_on_calls(self) -> bool:
        """Whether a reservation that failed may succeed once the calls in flight have ended."""
        return self._open > 0

    def reserve(self, request: Request) -> float | None:
        """The amount set aside, or None where the call cannot go now."""
        if self.cap is None or not (amount := self.most_for(request)):
            return 0.0
        key = _usage_key(request)
        if key in self._first_in_flight or self.spent + self.held + self._reserved + amount > self.cap:
            return None
        if key not in self._hidden_input:
            self._first_in_flight.add(key)
        self._reserved += amount
        self._open += 1
        return amount

    def settle(self, request: Request, reserved: float, charge: Charge | None) -> None:
        if charge:
            self.spent += charge.cost or 0.0
        if not reserved:
            return
        key = _usage_key(request)
        self._first_in_flight.discard(key)
        self._open -= 1
        self._reserved = self._reserved - reserved if self._open else 0.0
        if charge and charge.input_tokens:
            self._longest[key] = max(self._longest.get(key, 0), charge.output_tokens)
            hidden = charge.input_tokens - charge.prompt_bytes
            self._hidden_input[key] = max(self._hidden_input.get(key, 0), hidden)

    def most_for(self, request: Request) -> float:
        """No tokenizer makes more tokens than bytes, so the input side is an upper bound."""
        endpoint, key = request.endpoint, _usage_key(request)
        rate = price(endpoint)
        if rate is None:
            return 0.0
        longest = max(self._longest.get(key, 0), token_limit(endpoint.params) or 0) or FIRST_REPLY_TOKENS
        most_in = prompt_bytes(request) + _FRAME_TOKENS + self._hidden_input.get(key, 0)
        return dollars(rate, most_in, 0 if bills_by_character(endpoint) else longest)


def _usage_key(request: Request) -> UsageKey:
    return UsageKey(request.endpoint.base_url, request.endpoint.model, request.stage)
