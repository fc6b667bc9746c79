"""The command `slantwise import`, which stores answers and ratings that were collected elsewhere."""

import click

import slantwise


@click.command("import")
@click.argument("study")
@click.option("--answers", metavar="F", help="A table of answers.")
@click.option("--comparisons", metavar="F", help="A table of verdicts on pairs of answers.")
@click.option("--labels", metavar="F", help="A table of labels.")
@click.option("--replace", is_flag=True, help="Let rows replace stored ones that differ from them.")
def import_data(study: str, answers: str | None, comparisons: str | None, labels: str | None, replace: bool) -> None:
    """Store other people's answers and ratings, all or nothing."""
    loaded = slantwise.load(study)
    counts = loaded.import_data(answers=answers, comparisons=comparisons, labels=labels, replace=replace)
    for row in counts.itertuples():
        click.echo(f"{row.table}: {row.added:,} added, {row.unchanged:,} unchanged, {row.replaced:,} replaced")
    for note in loaded._design.notes:
        click.echo(note)
    click.echo(f"Next: slantwise report {study}")
