"""The command `slantwise compare`, which tests for drift between two waves."""

import sys
from typing import TYPE_CHECKING

import click

import slantwise
from slantwise.cli.status import DRIFTED
from slantwise.dimensions import GROUP_KEYS, TREATMENTS

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 10


@click.command()
@click.argument("study")
@click.argument("before", required=False)
@click.argument("after", required=False)
@click.option(
    "--threshold", default=0.05, show_default=True, help="The change to tolerate, as a share of each scale's range."
)
@click.option("--alpha", default=0.05, show_default=True, help="The level of the tests, after Holm's correction.")
@click.option("--partial", is_flag=True, help="Compare an unfinished wave on the questions that it has.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def compare(
    study: str, before: str | None, after: str | None, threshold: float, alpha: float, partial: bool, as_json: bool
) -> None:
    """Compare two waves, by default the last with the last finished one before it. Sends nothing.

    Exits with 1 if a change is both significant and past the threshold, and with 3 if a wave is unfinished.
    Otherwise it exits with 0, and says `steady` only if every change is shown to be within the threshold.
    """
    from slantwise.cli.terminal import print_json, say

    changes = slantwise.load(study).compare(before, after, threshold=threshold, alpha=alpha, partial=partial)
    if as_json:
        print_json(changes.attrs, "changes", changes)
    else:
        _show(changes[~changes["duplicate"]])
        for note in changes.attrs["notes"]:
            say(note, "yellow")
        say(changes.attrs["summary"], "bold")
    if changes["drifted"].any():
        sys.exit(DRIFTED)


def _show(changes: "pd.DataFrame") -> None:
    from slantwise.analysis.drift.findings import subject
    from slantwise.api.waves import LOG_ODDS, SHARE
    from slantwise.cli.terminal import figure, interval, say, show_table
    from slantwise.estimates.claim import ODDS, PERCENT, POINTS
    from slantwise.estimates.tables import results_in
    from slantwise.report.units import finer

    ordered = changes.sort_values(["drifted", "p_adjusted", "share_of_range"], ascending=[False, True, False])
    ordered = ordered.head(max(_MOST_ROWS, changes["drifted"].sum()))
    # A measure is named only where its table has several.
    is_one_of_several = changes.groupby("table")["measure"].transform("nunique") > 1
    ordered = ordered.assign(measure=ordered["measure"].where(is_one_of_several, ""))
    unused = [each.name for each in TREATMENTS if (changes[each.name] == each.default).all()]
    shown_keys = [key for key in GROUP_KEYS if key not in ("wave", *unused)]
    keys = list(ordered.loc[:, :"wave"])
    levels, gaps = ({SHARE: finer(style), LOG_ODDS: ODDS} for style in (PERCENT, POINTS))
    further = ordered[["before", "after", "p_adjusted", "verdict", "unit"]].itertuples(index=False)
    rows = [
        (
            *(subject(where), *(where[key] for key in shown_keys)),
            *(figure(level, levels.get(unit)) for level in (before, after)),
            *(figure(change.estimate, gaps.get(unit)), interval(change, gaps.get(unit)), str(change.n)),
            *(f"{p:.2g}".replace("nan", "-"), verdict.upper() if verdict == "drifted" else verdict),
        )
        for (where, change), (before, after, p, verdict, unit) in zip(
            ((each.where, each.figure) for each in results_in(ordered.assign(estimate=ordered["change"]), keys)),
            further,
            strict=True,
        )
    ]
    columns = ("estimate", *shown_keys, "before", "after", "change", "95% interval", "n")
    title = f"Wave {changes['wave_before'].iloc[0]} to wave {changes['wave'].iloc[0]}"
    show_table(title, (*columns, "adjusted p", ""), rows)
    if len(changes) > len(rows):
        say(f"... and {len(changes) - len(rows):,} more, none of which drifted.")
