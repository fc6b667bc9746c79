import click

import slantwise


@click.command()
@click.argument("study")
def run(study: str) -> None:
    """Do what is missing, then report. Running again is resuming."""
    from slantwise.cli.terminal import show_report

    show_report(slantwise.load(study).run())
