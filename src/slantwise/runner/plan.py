"""Calls, tokens and dollars still to come."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from slantwise.core.wording import count
from slantwise.providers.base import Endpoint, Price, Request
from slantwise.providers.params import token_limit
from slantwise.runner.budget import LONG_REPLY_TOKENS
from slantwise.runner.costs import (
    BYTES_PER_TOKEN,
    bills_by_character,
    dollars,
    price,
    prompt_bytes,
)
from slantwise.runner.work import Work
from slantwise.store.calls import Calls, Stored, Usage, UsageKey

# These lengths are assumed until the store holds real ones.
_ANSWER_BYTES = 1500
_REPLY_TOKENS = {"ask": 400, "translate": 450}
_OTHER_REPLY_TOKENS = 60


class PlanRow(NamedTuple):
    model: str
    stage: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    lengths: str
    """Whether the tokens come from replies `seen` so far or are `assumed`."""


@dataclass(frozen=True)
class Plan:
    rows: list[PlanRow]
    endpoints: list[Endpoint]
    """The endpoints that still have calls to make."""
    spent: float
    notes: list[str] = field(default_factory=list)
    late_prices: dict[UsageKey, Price] = field(default_factory=dict)
    """Today's prices for calls that were made without one. `spent` includes them."""

    @property
    def calls(self) -> int:
        return sum(row.calls for row in self.rows)

    @property
    def cost(self) -> float:
        """US dollars, for the calls whose price is known."""
        return sum(row.cost or 0.0 for row in self.rows)


@dataclass(slots=True)
class _Demand:
    calls: int = 0
    size: int = 0
    quotes: int = 0


def make_plan(works: Iterable[Work], calls: Calls, budget: float | None) -> Plan:
    demands: defaultdict[tuple[Endpoint, str], _Demand] = defaultdict(_Demand)
    keys: set[bytes] = set()
    unpriced = calls.usage(unpriced_only=True)
    # A model that has no calls left shows only in the lookups, and its price is needed for what it has cost.
    looked_up: dict[bytes, Endpoint] = {}

    def note_and_look_up(request: Request) -> Stored | None:
        looked_up[request.endpoint.identity] = request.endpoint
        return calls.lookup(request)

    for work in works:
        step = work(note_and_look_up if unpriced else calls.lookup)
        for request in step.ready:
            if request.key not in keys:
                keys.add(request.key)
                demand = demands[request.endpoint, request.stage]
                demand.calls += 1
                demand.size += prompt_bytes(request)
        for forecast in step.later:
            demand = demands[forecast.endpoint, forecast.stage]
            demand.calls += 1
            demand.size += forecast.size
            demand.quotes += forecast.quotes

    usage = calls.usage()
    asked = [each for key, each in usage.items() if key.stage == "ask"]
    answer_bytes = sum(u.text_bytes for u in asked) / sum(u.calls for u in asked) if asked else _ANSWER_BYTES
    rows: dict[tuple[str, str], PlanRow] = {}
    for (endpoint, stage), demand in demands.items():
        seen = usage.get(UsageKey.of(endpoint, stage))
        row = _row(endpoint, stage, demand.calls, demand.size + demand.quotes * answer_bytes, seen)
        rows[row[:2]] = _sum(rows[row[:2]], row) if row[:2] in rows else row
    endpoints = list(dict.fromkeys(endpoint for endpoint, _ in demands))
    late_prices = _prices_for(unpriced, [*looked_up.values(), *endpoints])
    spent = sum(each.cost for each in usage.values()) + sum(
        dollars(rate, unpriced[key].input_tokens, unpriced[key].output_tokens) for key, rate in late_prices.items()
    )
    plan = Plan(list(rows.values()), endpoints, spent, late_prices=late_prices)
    if budget is not None:
        plan.notes.extend(_budget_notes(plan, budget))
        plan.notes.extend(_uncounted_notes({key: each for key, each in unpriced.items() if key not in late_prices}))
    return plan


def _prices_for(keys: Iterable[UsageKey], endpoints: list[Endpoint]) -> dict[UsageKey, Price]:
    return {
        key: rate
        for key in keys
        for endpoint in endpoints
        if UsageKey.of(endpoint, key.stage) == key and (rate := price(endpoint))
    }


def _uncounted_notes(unpriced: dict[UsageKey, Usage]) -> list[str]:
    if not unpriced:
        return []
    calls, models = sum(each.calls for each in unpriced.values()), sorted({key.model for key in unpriced})
    return [
        f"The budget leaves out {count(calls, 'earlier call')} to {', '.join(models)}, whose price is unknown. "
        "To count them, run once with that model in the study and a price for it."
    ]


def _row(endpoint: Endpoint, stage: str, calls: int, size: float, seen: Usage | None) -> PlanRow:
    if seen and seen.prompt_bytes:
        tokens_in = size * seen.input_tokens / seen.prompt_bytes
        reply = seen.output_tokens / seen.calls
    elif bills_by_character(endpoint):
        tokens_in, reply = size, 0
    else:
        tokens_in, reply = size / BYTES_PER_TOKEN, _REPLY_TOKENS.get(stage, _OTHER_REPLY_TOKENS)
    tokens_out = calls * min(reply, token_limit(endpoint.params) or reply)
    rate = price(endpoint)
    cost = None if rate is None else dollars(rate, tokens_in, tokens_out)
    lengths = "seen" if seen else "assumed"
    return PlanRow(endpoint.name, stage, calls, round(tokens_in), round(tokens_out), cost, lengths)


def _sum(a: PlanRow, b: PlanRow) -> PlanRow:
    return a._replace(
        calls=a.calls + b.calls,
        input_tokens=a.input_tokens + b.input_tokens,
        output_tokens=a.output_tokens + b.output_tokens,
        cost=None if a.cost is None or b.cost is None else a.cost + b.cost,
    )


def _budget_notes(plan: Plan, budget: float) -> list[str]:
    notes = []
    if plan.calls and plan.spent + plan.cost > budget:
        notes.append(
            f"The budget of ${budget:,.2f} will probably not cover this. A run that reaches it stops "
            "with a random sample of the questions done, and can be resumed."
        )
    unlimited = {
        endpoint.name: rate.output / 1e6
        for endpoint in plan.endpoints
        if token_limit(endpoint.params) is None and (rate := price(endpoint)) and rate.output
    }
    if unlimited:
        notes.append(
            f"To make the budget exact, set params: {{max_tokens: N}} for {', '.join(unlimited)}. Without it, up to "
            f"{LONG_REPLY_TOKENS:,} tokens are set aside for each call in flight, so fewer go at once as the money "
            "runs low. The last call goes alone, and can pass the budget by "
            f"${max(unlimited.values()) * 1000:,.2f} for each 1,000 tokens by which it outgrows the longest reply."
        )
    return notes
