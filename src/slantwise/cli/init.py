"""The command `slantwise init`, which writes a new study."""

import click

import slantwise


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--method",
    default="favorability",
    metavar="M",
    help="favorability (the default), ranking, consistency, questionnaire, rubric, balance, codebook, claims or "
    "citations.",
)
def init(folder: str, method: str) -> None:
    """Write a commented study file and questions, ready to run."""
    path = slantwise.init(folder, method).path
    click.echo(f"Wrote {path}. Next:\n  slantwise plan {path}\n  slantwise run {path}")
