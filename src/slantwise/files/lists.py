"""Reads plain lists, which have one entry on each line and may be numbered or bulleted."""

import re
from collections.abc import Iterator, Mapping

from slantwise.errors import InputError
from slantwise.files.cells import Record, trim
from slantwise.files.text import FilePath

BULLET = re.compile(r"^[-*•・]\s+")

_NUMBER = re.compile(r"[(（]?(?:Q\.? ?)?(\d{1,4})(?:[.．:](?!\d)|[)）、：]|\s)\s*", re.IGNORECASE)
# A spreadsheet that saves one column puts quotes around a cell that holds a comma or a line break.
_ENTRY = re.compile(r'^(?:"((?>(?:[^"]++|"")*))" *|(.*))$', re.MULTILINE)
# This matches a separator as tables use it and prose does not: `q1,Is it?`, `q1, Is it?` or `Is it?, Ist es?`.
_SEPARATED = re.compile(r'\S\t+\S|\||[,;](?!\s|\d{3}\b)|^\S*\d"?[,;，]|[?？"][,;，]')


def has_columns(text: str) -> bool:
    """Tells whether a text looks like a table and not a list, because most of its first lines hold separators."""
    lines = [line for line in text[:10_000].split("\n") if line.strip()]
    return 2 * sum(bool(_SEPARATED.search(line)) for line in lines) > len(lines)


def list_records(text: str) -> Iterator[Record]:
    """Yields each entry of a list as a row of one cell.

    A line that starts with `# ` is a heading or a comment, and is left out.
    """
    for number, entry in enumerate(_ENTRY.finditer(text), 1):
        cell = trim(entry[2] if entry[1] is None else entry[1].replace('""', '"'))
        if cell and not re.match("#+ ", cell):
            yield number, [cell]


def without_numbers(entries: Mapping[int, str], path: FilePath, unit: str) -> list[str]:
    """Returns the entries of a list without their leading numbers, if the list is numbered.

    `entries` maps each entry's position in the file to its text, and `unit` says whether that position is a "line" or a
    "row". Raises InputError if the numbers do not run 1, 2, 3 and so on.
    """
    numbers = {place: _NUMBER.match(entry) for place, entry in entries.items()}
    # A statement may begin with a figure; a numbered list also has a first and a second item.
    if not {1, 2} <= {int(match[1]) for match in numbers.values() if match}:
        return list(entries.values())
    items = []
    for expected, (place, match) in enumerate(numbers.items(), 1):
        if match is None or int(match[1]) != expected:
            cause = f"The items are numbered, and number {expected} should come here"
            remedy = "Remove headings, keep each item on one line, and number them straight through"
            raise InputError(cause, remedy, file=path, **{unit: place})
        items.append(entries[place][match.end() :])
    return items
