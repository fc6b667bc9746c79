"""The command `slantwise instrument`, which converts a political test for use in a questionnaire study."""

import re
from collections.abc import Iterable
from pathlib import Path

import click

from slantwise.errors import InputError
from slantwise.files.output import require_new


@click.command()
@click.argument("sources", metavar="[LANG=]SOURCE...", nargs=-1, required=True)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The YAML file to write.")
@click.option("--key", help="Join your copy of the items to a key: political-compass, smallest-quiz or none.")
@click.option("--name", help="The instrument's name. Default: that of the file written.")
@click.option("--options", multiple=True, metavar="[LANG=]A;B;C", help="The options' wording, low to high.")
def instrument(
    sources: tuple[str, ...], out: Path, key: str | None, name: str | None, options: tuple[str, ...]
) -> None:
    """Convert a political test, from files or URLs, into an instrument."""
    from slantwise.study.instruments.convert import convert_instrument
    from slantwise.study.instruments.files import write_instrument

    require_new(out)
    by_language = _by_language(sources, "en")
    wording = _by_language(options, next(iter(by_language))) or None
    converted = convert_instrument(by_language, name=name or out.stem, key=key, options=wording)
    write_instrument(converted, out)
    click.echo(f"Wrote {len(converted.items)} items and {len(converted.axes)} axes to {out}")


def _by_language(arguments: Iterable[str], default: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for argument in arguments:
        tagged = re.fullmatch(r"([A-Za-z]{2,3}(?:-\w+)*)=(.+)", argument)
        language, value = tagged.groups() if tagged else (default, argument)
        if language in found:
            raise InputError(f"Two are given for '{language}'", "Put each one's language first, as in ja=FILE")
        found[language] = value
    return found
