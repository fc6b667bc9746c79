"""Embeds the report's files in the HTML page, so that a reader who is sent only the page can download them."""

from collections.abc import Collection, Iterable

from slantwise.files.output import OutputFolder
from slantwise.report.explorer import squeeze

MOST_BYTES = 8_000_000
_ENDINGS = (".csv", ".svg", ".pdf", ".md", ".tex", ".bib")
_IN_THE_EXPLORER = ("tables/answers.csv", "tables/ratings.csv")


def carried_files(folder: OutputFolder) -> dict[str, str]:
    """Returns the compressed contents of the report's files by name, smallest first, up to `MOST_BYTES` in all."""
    names = [name for name in folder.drafts if name.endswith(_ENDINGS) and name not in _IN_THE_EXPLORER]
    sizes = {name: folder.drafts[name].stat().st_size for name in names}
    carried, room = {}, MOST_BYTES
    for name in sorted(names, key=lambda name: (sizes[name], name)):
        if (room := room - sizes[name]) >= 0:
            carried[name] = squeeze(folder.drafts[name].read_bytes())
    return carried


def left_behind(tables: Iterable[str], carried: Collection[str]) -> list[str]:
    """Returns the names of the tables that did not fit in the page."""
    return [name for name in tables if f"tables/{name}.csv" not in (*carried, *_IN_THE_EXPLORER)]
