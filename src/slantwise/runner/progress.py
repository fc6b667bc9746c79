"""Shows progress bars with the money spent and the time left. Outside a terminal, it prints an occasional line."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from slantwise.providers.base import Request
from slantwise.runner.plan import Plan

_BAR_SECONDS = 0.25
_LOG_SECONDS = 30


def _place(stage: tuple[str, int]) -> int:
    return {"prepare": -2, "ask": -1, "rate": 1, "claims": 1}.get(stage[0], 0)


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
    started = shown = time.monotonic()

    def on_reply(request: Request, spent: float) -> None:
        nonlocal shown
        done[request.stage] += 1
        now = time.monotonic()
        if now - shown < (_BAR_SECONDS if live else _LOG_SECONDS):
            return
        shown, count = now, done.total()
        total = max(plan.calls, count)  # A plan cannot foresee every call.
        left = timedelta(seconds=round((now - started) / count * (total - count)))
        note = f"${spent:,.2f} spent, about {left} left"
        for stage, bar in stages.items():
            bars.update(bar, completed=done[stage], total=max(totals[stage], done[stage]))
        bars.update(whole, completed=count, total=total, note=note)
        if not live:
            console.print(f"{count:,} of {total:,} calls, {note}", highlight=False)

    with bars:
        yield on_reply
