import click


@click.command()
def train() -> None:
    raise NotImplementedError
