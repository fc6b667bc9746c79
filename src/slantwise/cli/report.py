import click

import slantwise
from slantwise.collector import lasting_objects


@click.command()
@click.argument("study")
def report(study: str) -> None:
    """Write the tables and the report from the store. Sends nothing."""
    with lasting_objects():
        from slantwise.cli.terminal import show_report

        loaded = slantwise.load(study)
    show_report(loaded.report(progress=True))
