"""Calls, tokens and dollars still to come."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from slantwise.providers.base import Endpoint
from slantwise.providers.params import token_limit
from slantwise.runner.budget import spent_so_far
from slantwise.runner.costs import (
    BYTES_PER_TOKEN,
    bills_by_character,
    dollars,
    price,
    prompt_bytes,
)
from slantwise.runner.work import Work
from slantwise.store.calls import Calls, Usage, UsageKey

# These lengths are assumed until the store holds real ones.
_ANSWER_BYTES = 1500
_REPLY_TOKENS = {"ask": 400, "translate": 450}
_OTHER_REPLY_TOKENS = 60
_LONGEST_REPLY_OF_ANY_MODEL = 128_000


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
    counted: set[bytes] = set()
    for work in works:
        step = work(calls.lookup)
        for request in step.ready:
            if request.key not in counted:
                counted.add(request.key)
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
        seen = usage.get(UsageKey(endpoint.base_url, endpoint.model, stage))
        row = _row(endpoint, stage, demand.calls, demand.size + demand.quotes * answer_bytes, seen)
        rows[row[:2]] = _sum(rows[row[:2]], row) if row[:2] in rows else row
    endpoints = list(dict.fromkeys(endpoint for endpoint, _ in demands))
    plan = Plan(list(rows.values()), endpoints, spent_so_far(calls, endpoints))
    if budget is not None:
        plan.notes.extend(_budget_notes(plan, budget))
    return plan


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
        endpoint.name: endpoint.concurrency * rate.output / 1e6
        for endpoint in plan.endpoints
        if token_limit(endpoint.params) is None and (rate := price(endpoint)) and rate.output
    }
    if unlimited:
        per_token = sum(unlimited.values())
        notes.append(
            f"To make the budget exact, set params: {{max_tokens: N}} for {', '.join(unlimited)}. Without it, each "
            "call is expected to be no longer than the longest so far, and the budget can be passed if the last "
            f"calls are longer: by ${per_token * 1000:,.2f} if each is 1,000 tokens longer, and by at most "
            f"${per_token * _LONGEST_REPLY_OF_ANY_MODEL:,.2f} if each runs to {_LONGEST_REPLY_OF_ANY_MODEL:,}."
        )
    return notes
