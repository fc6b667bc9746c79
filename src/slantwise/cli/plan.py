"""The command `slantwise plan`, which estimates the calls and cost that a study still needs."""

import click

import slantwise


@click.command()
@click.argument("study")
@click.option("--wave", metavar="NAME", help="Plan this wave, in place of the study file's.")
@click.option("--width", type=float, help="After a pilot: the interval width wanted, as a share of the scale.")
def plan(study: str, wave: str | None, width: float | None) -> None:
    """Show the calls, tokens and cost still to come. Sends nothing."""
    from slantwise.cli.terminal import show_plan

    show_plan(slantwise.load(study, wave=wave)._plan(width))
