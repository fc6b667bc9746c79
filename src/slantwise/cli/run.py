from typing import TYPE_CHECKING

import click

import slantwise

if TYPE_CHECKING:
    from slantwise.api import Study


@click.command()
@click.argument("study")
@click.option("--wave", metavar="NAME", help="Run this wave, in place of the study file's.")
@click.option("--batch", is_flag=True, help="Use batch APIs, at half price: send, leave, and run again to collect.")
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
    cluster: str | None,
    export_requests: str | None,
    import_replies: tuple[str, ...],
) -> None:
    """Do what is missing, then report. Running again is resuming."""
    from slantwise.cli.terminal import show_report

    by_files = export_requests is not None or bool(import_replies)
    if by_files and (batch or cluster is not None):
        raise click.UsageError(
            "--export-requests and --import-replies send nothing, so leave out --batch and --cluster."
        )
    loaded = slantwise.load(study, wave=wave)
    if by_files:
        _exchange_files(loaded, import_replies, export_requests)
        show_report(loaded.report(progress=True))
    else:
        show_report(loaded.run(batch=batch, cluster=cluster))


def _exchange_files(study: "Study", replies: tuple[str, ...], requests: str | None) -> None:
    """Returns only where the study is finished."""
    from slantwise.cli.status import WORK_LEFT
    from slantwise.core.wording import count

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
    if left := study._plan(None).calls:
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
