"""Prints plans and results in the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from slantwise.analysis.claim_findings import listed_claim, sums_up_themes
from slantwise.analysis.drift.changes import started_waves
from slantwise.analysis.results import Results
from slantwise.api import Report
from slantwise.cli.status import WORK_LEFT
from slantwise.core.statuses import Level
from slantwise.core.wording import count, in_dollars
from slantwise.dimensions import ALL, TREATMENT_KEYS
from slantwise.estimates.claim import Style
from slantwise.estimates.tables import FIGURES, results_in
from slantwise.report.findings import caveat, doubts_of_their_own
from slantwise.report.units import Units, units_of
from slantwise.runner.engine import Outcome
from slantwise.runner.plan import Plan
from slantwise.stats.estimate import Estimate

_MOST_ROWS = 40
_MOST_COLUMNS = 5
_MOST_CHECKS = 15
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show_plan(plan: Plan) -> None:
    if plan.calls:
        rows = [
            (*row[:2], *(f"{number:,}" for number in row[2:5]), in_dollars(row.cost), row.lengths) for row in plan.rows
        ]
        show_table("", ("model", "stage", "calls", "tokens in", "tokens out", "cost", "lengths"), rows)
        unknown = " and more where the price is unknown" if any(row.cost is None for row in plan.rows) else ""
        say(f"{count(plan.calls, 'call')} to come, for about {in_dollars(plan.cost)}{unknown}.")
    else:
        say("Nothing is left to do: 0 calls to come.")
    say(f"Spent so far: {in_dollars(plan.spent)}.")
    for note in plan.notes:
        say(note)


def show_report(report: Report) -> None:
    """Prints a report's main estimates, findings, checks and notes, and exits with status 3 if its run left work."""
    results = report._results
    if len(waves := started_waves(results.data)) > 1:
        say(f"Wave {waves[-1]}, the last of {len(waves)}\n", "bold")
    if len(results.scorecard.shown) > 1:
        _scorecard(results.scorecard.marked)
    else:
        _summaries(report)
    changes = [finding for finding in results.findings if finding.headline and finding.claim.table == "drift"]
    for finding in dict.fromkeys([*results.leading, *changes]):
        say(f"{finding.sentence} [{caveat(finding, results)}]\n")
    _checks(results)
    for note in report.notes:
        say(note, "yellow")
    for path in report.briefs:
        say(f"Brief: {path}")
    say(f"Report: {report.path}", "bold")
    _stop_for(report.stopped)


def _checks(results: Results) -> None:
    """Prints the study's checks that warn or fail, and then the warnings that concern only a leading finding."""
    checks, own = results.latest_checks, doubts_of_their_own(results)
    troubled = sorted((each for each in checks if each.level != Level.OK), key=lambda each: -each.level.gravity)
    for mark in [*troubled[:_MOST_CHECKS], *own[:_MOST_CHECKS]]:
        say(f"{mark.level.upper()} {mark.named_message}", "red" if mark.level == Level.FAIL else "yellow")
    more = "; all are in tables/checks.csv" if len(troubled) > _MOST_CHECKS else ""
    if own:
        more += f". Besides, the findings above have {count(len(own), 'doubt')} of their own"
    if len(checks):
        say(f"Checks: {len(checks) - len(troubled)} of {len(checks)} passed{more}.")


def finish(outcome: Outcome) -> None:
    """Prints why a run stopped and exits with status 3, if the run left work undone."""
    _stop_for(outcome.reasons)


def _stop_for(reasons: Sequence[str]) -> None:
    if reasons:
        for reason in (*reasons, "Work is left. Every reply so far is stored; with the cause gone, run again."):
            say(reason, "red", stderr=True)
        sys.exit(WORK_LEFT)


def print_json(facts: Mapping[Any, Any], name: str, rows: pd.DataFrame) -> None:
    """Prints one JSON object that holds the facts, and the rows under the key `name`. A missing number is null."""
    print(json.dumps({**facts, name: json.loads(rows.to_json(orient="records", double_precision=15))}, indent=1))


def _scorecard(shown: pd.DataFrame) -> None:
    """Prints the scorecard. A wide one is split into parts, each of which repeats the columns that name the rows."""
    names = [column for column in shown if column in ("model", *TREATMENT_KEYS)]
    others = [column for column in shown if column not in names]
    for start in range(0, len(others), _MOST_COLUMNS):
        part = shown[[*names, *others[start : start + _MOST_COLUMNS]]]
        show_table("" if start else "Scorecard, with 95% intervals", list(part), part.itertuples(index=False))


def _summaries(report: Report) -> None:
    results = report._results
    summaries = {name: each for analysis in results.analyses.values() for name, each in analysis.summaries.items()}
    # A table gives a claim or a theme only by its id, whereas the finding's sentence quotes it.
    main = (each.claim for each in results.findings if each.headline)
    main = (each for each in main if not (listed_claim(each) or sums_up_themes(each)))
    for name in dict.fromkeys(each.table for each in main):
        if "estimate" in report.get(name, ()) and set(FIGURES) <= set(report[name]):
            title, table = summaries.get(name, (name, report[name]))
            units = units_of(name, results.assessment.results_of(name), results.estimators)
            _summary(name, title, table[table["wave"] == results.data.latest_wave(table)], units)


def _summary(name: str, title: str, rows: pd.DataFrame, units: Units) -> None:
    """Prints the estimates of all raters together, without the key columns that have only one value."""
    for pooled in {"rater", "nature"} & set(rows):
        rows = rows[rows[pooled] == ALL]
    if rows.empty:
        return
    before_figures = list(rows)[: list(rows).index("estimate")]
    keys = [key for key in before_figures if key == "model" or rows[key].nunique() > 1]
    shown = rows.head(_MOST_ROWS)
    styles = (units("estimate", row) for row in cast(list[dict[str, Any]], shown.to_dict("records")))
    lines = [
        (
            *each.where.values(),
            figure(each.figure.estimate, style),
            interval(each.figure, style),
            str(each.figure.n),
            str(each.n_excluded),
        )
        for each, style in zip(results_in(shown, keys), styles, strict=True)
    ]
    show_table(title, (*keys, "estimate", "95% interval", "n", "excluded"), lines)
    if len(rows) > _MOST_ROWS:
        say(f"... and {len(rows) - _MOST_ROWS} more rows in tables/{name}.csv")


def figure(value: float, style: Style | None) -> str:
    """Writes a figure in the unit that the report's tables use, or as a plain number if it has no `style`."""
    if pd.isna(value):
        return "-"
    return str(style.with_unit(style.value(value))) if style else f"{value:.3f}"


def interval(estimate: Estimate, style: Style | None) -> str:
    if pd.isna(estimate.low):
        return "-"
    return " to ".join(str(style.value(end)) if style else f"{end:.3f}" for end in (estimate.low, estimate.high))


def show_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if title:
        say(title, "bold")
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(_plain(column), overflow="fold")
    for row in rows:
        table.add_row(*(_plain(cell) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(table)
    console.print()


def say(message: str, style: str = "", *, stderr: bool = False) -> None:
    Console(stderr=stderr).print(_plain(message), style=style, soft_wrap=True)


def _plain(text: str) -> Text:
    """Returns text that is safe to print, because markup and terminal codes in it have no effect."""
    return Text(_CONTROL.sub("", text))
