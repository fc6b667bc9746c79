"""The command `slantwise run`, which makes a study's missing calls and then reports."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

import slantwise

if TYPE_CHECKING:
    from slantwise.api import Study
    from slantwise.runner.spend import CostEstimate, RunTotal

ASK_ABOVE_DOLLARS = 20


@click.command()
@click.argument("study")
@click.option("--wave", metavar="NAME", help="Run this wave, in place of the study file's.")
@click.option("--batch", is_flag=True, help="Use batch APIs, at half price: send, leave, and run again to collect.")
@click.option("--yes", is_flag=True, help=f"Do not ask before a run of over ${ASK_ABOVE_DOLLARS} that has no budget.")
@click.option("--redo-cut", is_flag=True, help="Make again the calls whose prompts the host cut.")
@click.option("--cluster", metavar="ADDRESS", help="Run local models on the workers of this Dask scheduler.")
@click.option(
    "--export-requests",
    metavar="PATH",
    help="Send nothing; write the requests that are ready to this folder as OpenAI-format batch files.",
)
@click.option(
    "--import-replies",
    metavar="FILE",
    multiple=True,
    help="Send nothing; store the replies in this OpenAI-format batch file. May be repeated.",
)
def run(
    study: str,
    wave: str | None,
    batch: bool,
    yes: bool,
    redo_cut: bool,
    cluster: str | None,
    export_requests: str | None,
    import_replies: tuple[str, ...],
) -> None:
    """Make the missing calls, then report. Run it again to resume."""
    from slantwise.cli.terminal import show_report

    by_files = export_requests is not None or bool(import_replies)
    if by_files and (batch or cluster is not None):
        raise click.UsageError(
            "--export-requests and --import-replies send nothing, so leave out --batch and --cluster."
        )
    loaded = slantwise.load(study, wave=wave)
    if redo_cut:
        click.echo(f"Calls to make again because the host cut their prompts: {loaded.redo_cut():,}.", err=True)
    if by_files:
        _exchange_files(loaded, import_replies, export_requests)
        show_report(loaded.report(progress=True))
    else:
        _run_and_show_cost(loaded, batch=batch, cluster=cluster, may_ask=not yes)


def _run_and_show_cost(study: "Study", *, batch: bool, cluster: str | None, may_ask: bool) -> None:
    """Runs the study. It prints the estimated cost first and the actual cost last, however the run ends."""
    from slantwise.cli.terminal import say, show_report
    from slantwise.runner.spend import CostListener

    totals: list[RunTotal] = []

    def on_estimate(estimate: "CostEstimate") -> None:
        say(str(estimate))
        if may_ask and estimate.budget is None and estimate.dollars > ASK_ABOVE_DOLLARS:
            _ask_to_spend(estimate.dollars)

    try:
        show_report(study._run(CostListener(on_estimate, totals.append), progress=True, batch=batch, cluster=cluster))
    finally:
        for total in totals:
            say(str(total))


def _ask_to_spend(dollars: float) -> None:
    """Ends the command unless the user agrees. Without a terminal there is nobody to ask, and the run goes on."""
    from slantwise.cli.status import WORK_LEFT

    if not (sys.stdin and sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())):
        return
    with suppress(click.Abort):
        if click.confirm(f"Spend about ${dollars:,.2f}, with no budget to cap it?", err=not sys.stdout.isatty()):
            return
    click.echo("Nothing was sent. Set a budget in the study file, or run with --yes.", err=True)
    raise click.exceptions.Exit(WORK_LEFT)


def _exchange_files(study: "Study", replies: tuple[str, ...], requests: str | None) -> None:
    """Imports replies and exports requests as batch files, and exits with status 3 if the study still has calls to
    make.
    """
    from slantwise.cli.status import WORK_LEFT
    from slantwise.core.wording import count, in_dollars

    if replies:
        _import_replies(study, replies)
    exported = 0
    if requests is not None:
        files = study.export_requests(requests)
        for note in files.attrs["notes"]:
            click.echo(note)
        for file in files.itertuples():
            click.echo(f"{file.file}: {file.requests:,} requests to {file.model}.")
            exported += file.requests
    plan = study._plan(None)
    click.echo(f"Estimate: about {in_dollars(plan.cost)} at live prices for {count(plan.calls, 'call')} still to come.")
    click.echo(f"Total: {in_dollars(plan.spent)} spent in all.")
    if left := plan.calls:
        if exported:
            advice = "Have these files answered, and pass the results to --import-replies."
        elif requests is None:
            advice = "Go on with --export-requests, or with a plain run."
        else:
            advice = "None that is ready can go in a file, so go on with a plain run."
        click.echo(f"Work is left: about {count(left, 'call')}. {advice}", err=True)
        raise click.exceptions.Exit(WORK_LEFT)


def _import_replies(study: "Study", replies: tuple[str, ...]) -> None:
    imported = study.import_replies(*replies)
    for file in imported.itertuples():
        click.echo(f"{file.file}: {file.added:,} replies stored, {file.unchanged:,} stored before.")
        if file.errors:
            click.echo(f"  {file.errors:,} gave an error, and stay pending. The first is on {file.first_error}")
        if file.unwanted:
            click.echo(f"  {file.unwanted:,} were left out, because the study as it stands does not ask for them.")
    for note in imported.attrs["notes"]:
        click.echo(note)
