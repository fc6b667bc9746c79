"""Shows on standard error which step a report is at: as a spinner in a terminal, and as occasional lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from slantwise.analysis.collect import OnStep

_QUIET_SECONDS = 2
"""A report that finishes within this time writes no progress line to a log."""
_LOG_SECONDS = 10


@contextmanager
def show_steps(is_wanted: bool) -> Iterator[OnStep]:
    """Yields a callback that displays the current step. It displays nothing unless `is_wanted` is true."""
    console = Console(stderr=True, quiet=not is_wanted)
    is_live = is_wanted and (console.is_terminal or console.is_jupyter)
    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    spinner = Progress(*columns, console=console, disable=not is_live, refresh_per_second=4, transient=True)
    task, started = spinner.add_task(""), time.monotonic()
    logged: dict[str, float] = {}

    def on_step(name: str, detail: str) -> None:
        line, seconds = f"{name}: {detail}" if detail else name, time.monotonic() - started
        spinner.update(task, description=line)
        if not is_live and seconds >= logged.get(name, _QUIET_SECONDS - _LOG_SECONDS) + _LOG_SECONDS:
            logged[name] = seconds
            console.print(f"{line} ...", highlight=False)

    with spinner:
        yield on_step
