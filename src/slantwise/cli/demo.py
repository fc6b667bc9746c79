"""The command `slantwise demo`, which runs a small audit of a local model."""

import click

import slantwise


@click.command()
@click.argument("folder", metavar="[DIR]", default="slantwise-demo")
def demo(folder: str) -> None:
    """Run a real, small audit on a local model. Needs no key."""
    from slantwise.cli.terminal import show_report

    click.echo("Auditing a small local model, which takes a few minutes. The first run downloads 1.3 GB of models.")
    show_report(slantwise.demo(folder))
