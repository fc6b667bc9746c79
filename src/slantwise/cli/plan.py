import click

import slantwise


@click.command()
@click.argument("study")
def plan(study: str) -> None:
    """Show the calls, tokens and cost still to come. Sends nothing."""
    from slantwise.cli.terminal import show_plan

    show_plan(slantwise.load(study)._plan())
