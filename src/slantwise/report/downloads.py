"""The files that the page carries, so that a reader who was sent nothing else has them."""

from collections.abc import Collection, Iterable

from slantwise.files.output import OutputFolder
from slantwise.report.explorer import squeeze

MOST_BYTES = 8_000_000
_ENDINGS = (".csv", ".svg", ".pdf", ".md", ".tex", ".bib")
_IN_THE_EXPLORER = ("tables/answers.csv", "tables/ratings.csv")


def carried_files(folder: OutputFolder) -> dict[str, str]:
    """By name, the packed contents of what the report wrote. The smallest get the room first."""
    names = [name for name in folder.drafts if name.endswith(_ENDINGS) and name not in _IN_THE_EXPLORER]
    sizes = {name: folder.drafts[name].stat().st_size for name in names}
    carried, room = {}, MOST_BYTES
    for name in sorted(names, key=lambda name: (sizes[name], name)):
        if (room := room - sizes[name]) >= 0:
            carried[name] = squeeze(folder.drafts[name].read_bytes())
    return carried


def left_behind(tables: Iterable[str], carried: Collection[str]) -> list[str]:
    """The tables that the page has no room for."""
    return [name for name in tables if f"tables/{name}.csv" not in (*carried, *_IN_THE_EXPLORER)]
