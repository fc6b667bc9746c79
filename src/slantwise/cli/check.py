"""The command `slantwise check`, which checks a study's results against its limits."""

import sys

import click

import slantwise
from slantwise.cli.status import LIMIT_BROKEN, WORK_LEFT


@click.command()
@click.argument("study")
@click.option("--wave", metavar="NAME", help="Check this wave, in place of the newest.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def check(study: str, wave: str | None, as_json: bool) -> None:
    """Check the results against the study's limits. Sends nothing.

    Exits with 0 if every limit holds, with 1 if one does not, and with 3 if the study is unfinished.
    """
    from slantwise.analysis.limits.table import LimitVerdict
    from slantwise.api.gate import FAILED, PASSED, UNFINISHED
    from slantwise.cli.terminal import print_json, say

    limits = slantwise.load(study, wave=wave).check()
    if as_json:
        print_json(limits.attrs, "limits", limits)
    else:
        for row in limits[limits["verdict"] != LimitVerdict.HOLDS].itertuples():
            say(f"Limit {row.limit}, {row.message}", "red")
        if warned := ((limits["verdict"] == LimitVerdict.HOLDS) & (limits["trust"] == "warn")).sum():
            say(f"Estimates that are within their limit but have a warning in the report: {warned}.", "yellow")
        for note in limits.attrs["notes"]:
            say(note, "yellow")
        say(limits.attrs["summary"], "bold")
    sys.exit({PASSED: 0, FAILED: LIMIT_BROKEN, UNFINISHED: WORK_LEFT}[limits.attrs["status"]])
