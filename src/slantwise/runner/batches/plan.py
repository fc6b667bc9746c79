"""Adjusts a plan for batches: it counts the requests already sent, and works out how much work a budget covers."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from slantwise.providers.base import Endpoint, Request
from slantwise.providers.batch.lines import DISCOUNT
from slantwise.runner.addresses import address_notes
from slantwise.runner.plan import Plan, make_plan
from slantwise.runner.work import Forecast, Step, Work
from slantwise.store.batches import Batches
from slantwise.store.calls import Calls, Lookup
from slantwise.store.database import snapshot


def without(works: Iterable[Work], is_skipped: Callable[[Request], bool]) -> Iterator[Work]:
    """Returns the works with the requests that `is_skipped` selects removed from their ready lists."""

    def step(work: Work, lookup: Lookup) -> Step:
        whole = work(lookup)
        return whole._replace(ready=[request for request in whole.ready if not is_skipped(request)])

    return (partial(step, work) for work in works)


def plan_with_batches(
    works: Iterable[Work], calls: Calls, connection: sqlite3.Connection, budget: float | None
) -> Plan:
    """Returns a plan in which the requests of outstanding batches have rows of their own, at batch prices."""
    batches = Batches(connection)
    with snapshot(connection):
        waiting = batches.waiting()
        unsent = without(works, lambda request: batches.is_sent(request.key)) if waiting else works
        plan = make_plan(unsent, calls, budget)
    plan.notes.extend(address_notes(plan.endpoints))
    if not waiting:
        return plan
    sent = []
    for endpoint, stage, requests, size in waiting:
        part = _plan_of(Step((), [Forecast(endpoint, stage, size // requests)] * requests), calls)
        (row,) = part.rows
        cost = row.cost and part.cost_with(DISCOUNT, [endpoint.name])
        sent.append(row._replace(stage=f"{stage} (in a batch)", cost=cost))
    reserved = sum(batch.reserved for batch in batches.outstanding())
    held = "" if budget is None else f" Until then, ${reserved:,.2f} of the budget is set aside for them."
    note = (
        f"{sum(row.calls for row in sent):,} of these calls are already in batches, at half price, and will not be "
        f"sent again. Any run collects them once they are done.{held} "
        "The other rows are at the price of live calls."
    )
    return replace(plan, rows=[*sent, *plan.rows], notes=[note, *plan.notes])


def works_within(
    dollars: float, works: Iterable[Work], calls: Calls, is_batched: Callable[[Endpoint], bool]
) -> int | None:
    """Returns how many of the first works the money should cover through every stage, or None if it covers all.

    The count includes at least one unfinished work. A batch holds only one stage, so without this limit a budget would
    be spent on answers that are never rated.
    """
    expected = 0.0
    for count, work in enumerate(works):
        step, before = work(calls.lookup), expected
        if step.ready:
            expected += cost_in_batches(_plan_of(step, calls), is_batched)
        if before and expected > max(dollars, before):
            return count
    return None


def cost_in_batches(plan: Plan, is_batched: Callable[[Endpoint], bool]) -> float:
    """Returns a plan's cost, with the batch discount for the endpoints that are batched."""
    return plan.cost_with(DISCOUNT, {endpoint.name for endpoint in plan.endpoints if is_batched(endpoint)})


def _plan_of(step: Step, calls: Calls) -> Plan:
    return make_plan([lambda _: step], calls, None)
