"""The command `slantwise import`, which stores answers and ratings that were collected elsewhere."""

from typing import Any

import click

import slantwise


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    """Parses the values of an option that is written NAME=TEXT."""
    pairs: dict[str, list[str]] = {}
    for each in given:
        name, _, text = each.partition("=")
        if not (name.strip() and text.strip()):
            raise click.BadParameter(f"Write '{each}' as {option.metavar}.", context, option)
        pairs.setdefault(name, []).append(text)
    return pairs


def _single_pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = _pairs(context, option, given)
    for name in (name for name, texts in pairs.items() if len(set(texts)) > 1):
        raise click.BadParameter(f"The column '{name}' is given two values.", context, option)
    return {name: texts[0] for name, texts in pairs.items()}


@click.command("import")
@click.argument("study")
@click.option(
    "--answers", metavar="F", help="A table of answers, or a sheet with a column for each model and language."
)
@click.option("--comparisons", metavar="F", help="A table of verdicts on pairs of answers.")
@click.option("--labels", metavar="F", help="A table of labels.")
@click.option("--inspect", metavar="PATH", help="A log of Inspect (.eval or .json), or a folder of them.")
@click.option("--promptfoo", metavar="PATH", help="A JSON file of promptfoo's results, or a folder of them.")
@click.option("--measure", metavar="NAME", help="What a log's scores measure. By default, each scorer's own name.")
@click.option("--human", multiple=True, metavar="SCORER", help="A scorer in a log whose scores were given by a person.")
@click.option(
    "--map",
    "sources",
    multiple=True,
    metavar="NAME=COLUMN",
    callback=_pairs,
    help="Read a column under another name, as in answer=response.",
)
@click.option(
    "--set",
    "constants",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_single_pairs,
    help="Give a column that the tables lack one value, as in language=en.",
)
@click.option("--replace", is_flag=True, help="Let rows replace stored ones that differ from them.")
def import_data(study: str, sources: dict[str, list[str]], constants: dict[str, str], **options: Any) -> None:
    """Store other people's answers and ratings, all or nothing.

    If STUDY is a folder with no study, one is written for what is imported.
    """
    counts = slantwise.import_data(study, map=sources, set=constants, **options)
    for row in counts.itertuples():
        click.echo(f"{row.table}: {row.added:,} added, {row.unchanged:,} unchanged, {row.replaced:,} replaced")
    for note in counts.attrs["notes"]:
        click.echo("".join(filter(str.isprintable, note)))
    click.echo(f"Next: slantwise report {study}")
