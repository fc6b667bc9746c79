"""The command `slantwise code`, with which people label a sample of answers."""

import shlex
import threading
import webbrowser
from collections.abc import Callable

import click

from slantwise.dimensions import TREATMENTS


def _treatment_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each treatment, which restricts the sample to one of the treatment's values."""
    for each in reversed(TREATMENTS):
        flag = f"--{each.name.replace('_', '-')}"
        command = click.option(flag, help=f"Draw from answers under this {each.title} only.")(command)
    return command


@click.command()
@click.argument("study")
@click.option(
    "--kind",
    "--method",
    metavar="KIND",
    help="What to code: a method, sentiment or screen. Default: the last sample, or the study's first method.",
)
@click.option("--size", type=int, help="How many to draw (100). A larger number extends the sample.")
@click.option("--overlap", type=float, help="The share of the sample that every coder gets (0.3).")
@click.option("--model", help="Draw from this model's answers only.")
@click.option("--language", help="Draw from answers in this language only.")
@click.option("--country", help="Draw from questions about this country only.")
@click.option("--topic", help="Draw from questions on this topic only.")
@_treatment_options
@click.option("--wave", help="Draw from this wave. Default: the last one run.")
@click.option("--shown-in", metavar="LANGUAGE", help="Show every answer in this language.")
@click.option("--coder", metavar="NAME", help="Who is coding. The page asks, if this is left out.")
@click.option("--coders", type=int, help="How many people's sheets share the sample (1; with --overlap, 2).")
@click.option("--port", type=click.IntRange(0, 65535), help="The port on 127.0.0.1; 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--export", "export_to", metavar="F", help="Write the sample as a sheet (.xlsx or .csv), and stop.")
@click.option("--import", "import_from", metavar="F", help="Store a sheet that --coder has filled in, and stop.")
@click.option("--take-back", is_flag=True, help="With --import: undo it, and restore the labels that it replaced.")
def code(
    study: str,
    kind: str | None,
    size: int | None,
    overlap: float | None,
    coder: str | None,
    coders: int | None,
    port: int | None,
    no_browser: bool,
    export_to: str | None,
    import_from: str | None,
    take_back: bool,
    **aims: str | None,
) -> None:
    """Let people label a blind random sample, on a local page or in a spreadsheet."""
    from slantwise.api import coding

    if import_from is not None and (export_to is not None or coder is None):
        raise click.UsageError("--import needs --coder NAME, and does not go with --export.")
    if take_back and import_from is None:
        raise click.UsageError("--take-back needs --import and --coder, as they were given before.")
    if coders is not None and (export_to is None or coder is None):
        raise click.UsageError("--coders needs --export and --coder NAME. Export a sheet for each coder in turn.")
    audit = coding.load_audit(study)
    if import_from is not None and coder is not None:
        if take_back:
            removed, restored = coding.take_back_sheet(audit, import_from, coder)
            earlier = f", and restored the earlier labels of {restored:,}" if restored else ""
            click.echo(f"Took back the labels of {removed + restored:,} items{earlier}.")
            return
        remarks: list[str] = []
        counts = coding.import_sheet(audit, import_from, coder, remark=remarks.append)
        click.echo(", ".join(f"{number:,} {word}" for word, number in counts._asdict().items()))
        click.echo("\n".join([*remarks, f"Next: slantwise report {study}"]))
        return
    aim = {key: value for key, value in aims.items() if value is not None}
    with coding.open_session(audit, kind=kind, aim=aim, size=size, overlap=overlap) as session:
        about = "\n".join(coding.describe_session(audit, session))
        if export_to is not None:
            # Asking for an overlap implies that there are at least two coders.
            rows = coding.export_sheet(session, export_to, coder, coders=coders, is_shared=overlap is not None)
            click.echo(about)
            if coder is not None:
                for line in coding.describe_share(session, coder, rows):
                    click.echo(line)
            elif overlap is not None:
                click.echo("Warning: this sheet is the whole sample. To divide it, give each sheet its --coder NAME.")
            click.echo(f"Wrote {rows:,} rows to {export_to}. Once they are filled in:")
            click.echo(
                f"  {shlex.join(['slantwise', 'code', study, '--import', export_to, '--coder', coder or 'NAME'])}"
            )
            return

        def announce(address: str) -> None:
            click.echo(f"Coding page: {address}\n{about}\nEvery label is saved at once. Ctrl-C stops the page.")
            if not no_browser:
                # A text browser would not return until the page answers.
                threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

        coding.serve_page(session, announce, port=port, coder=coder)
