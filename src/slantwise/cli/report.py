"""The command `slantwise report`, which analyses the stored results."""

import click

import slantwise


@click.command()
@click.argument("study")
def report(study: str) -> None:
    """Write the tables and the report from the store. Sends nothing."""
    from slantwise.cli.terminal import show_report

    show_report(slantwise.load(study).report(progress=True))
