"""Shows progress bars with the money spent and the time left. Outside a terminal, it prints an occasional line."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from babel.dates import format_timedelta
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from slantwise.providers.base import Request
from slantwise.runner.plan import Plan

_BAR_SECONDS = 0.25
_LOG_SECONDS = 30
_TELLING_SHARE, _TELLING_CALLS, _TELLING_SECONDS = 0.2, 200, 10
"""The time left is estimated once this share or this number of the calls is done, and replies have come for this long.

A run's first calls are not typical: they wait for models to load, and a local model answers many at the same moment.
"""


def _place(stage: tuple[str, int]) -> int:
    return {"prepare": -2, "ask": -1, "rate": 1, "claims": 1}.get(stage[0], 0)


def _time_left(done: int, total: int, seconds: float) -> str:
    """Returns the words that say how long the run will take, or nothing. `seconds` counts from the first reply."""
    if done < max(2, min(_TELLING_SHARE * total, _TELLING_CALLS)) or seconds < _TELLING_SECONDS or done == total:
        return ""
    return f", about {format_timedelta(round(seconds / (done - 1) * (total - done)), threshold=2, locale='en')} left"


@contextmanager
def show_progress(plan: Plan) -> Iterator[Callable[[Request, float], None]]:
    """Shows progress during the block. Yields a function to call with each answered request and the total spent."""
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    totals: Counter[str] = Counter()
    for row in plan.rows:
        totals[row.stage] += row.calls
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}"),
    )
    bars = Progress(*columns, console=console, disable=not live, refresh_per_second=4, transient=True)
    stages = {stage: bars.add_task(stage, total=total, note="") for stage, total in sorted(totals.items(), key=_place)}
    whole = bars.add_task("all", total=plan.calls, note="")
    done: Counter[str] = Counter()
    first_reply = shown = time.monotonic()

    def on_reply(request: Request, spent: float) -> None:
        nonlocal first_reply, shown
        done[request.stage] += 1
        now = time.monotonic()
        if done.total() == 1:
            first_reply = now
        if now - shown < (_BAR_SECONDS if live else _LOG_SECONDS):
            return
        shown, count = now, done.total()
        total = max(plan.calls, count)  # A plan cannot foresee every call.
        note = f"${spent:,.2f} spent{_time_left(count, total, now - first_reply)}"
        for stage, bar in stages.items():
            bars.update(bar, completed=done[stage], total=max(totals[stage], done[stage]))
        bars.update(whole, completed=count, total=total, note=note)
        if not live:
            console.print(f"{count:,} of {total:,} calls, {note}", highlight=False)

    with bars:
        yield on_reply
