import click


@click.command()
def code() -> None:
    raise NotImplementedError
