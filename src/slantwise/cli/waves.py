"""The command `slantwise waves`, which lists a study's waves and sets them aside."""

import click

import slantwise


@click.command()
@click.argument("study")
@click.option("--set-aside", metavar="WAVE", help="Leave this wave out of reports and comparisons. Nothing is deleted.")
@click.option("--bring-back", metavar="WAVE", help="Count a wave that was set aside again.")
def waves(study: str, set_aside: str | None, bring_back: str | None) -> None:
    """List the waves, in the order that they were first run. Sends nothing."""
    from slantwise.cli.terminal import say, show_table

    listed = slantwise.load(study).waves(set_aside=set_aside, bring_back=bring_back)
    if listed.empty:
        say("The study has no waves yet.")
    else:
        rows = ([f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in listed.to_numpy().tolist())
        show_table("", [column.replace("_", " ") for column in listed], rows)
    for note in listed.attrs["notes"]:
        say(note, "yellow")
