"""CSV and its relatives, whatever the separator."""

import csv
import re
from collections.abc import Collection, Iterator

from slantwise.errors import InputError
from slantwise.files.cells import (
    GUARDED,
    HEADER_SEARCH_ROWS,
    MAX_CELL_CHARACTERS,
    MAX_ROWS,
    Record,
    find_header,
    too_large,
    trim,
)
from slantwise.files.text import FilePath

_SEPARATORS = ",\t;|，；"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_GUARDED = re.compile(GUARDED)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_OPENING = 100_000


class _Cleaned(dict[str, str]):
    """Cleans each distinct cell once. Large tables repeat themselves, so their rows share the strings too."""

    def __missing__(self, raw: str) -> str:
        if len(raw) > MAX_CELL_CHARACTERS:
            raise OverflowError
        text = trim(raw)
        if _GUARDED.match(text):
            text = trim(text[1:])
        elif literal := _TEXT_FORMULA.fullmatch(text):  # ="007" is how people keep zeros from Excel.
            text = literal[1]
        if len(raw) < 100:
            self[raw] = text
        return text


def delimited_records(text: str, path: FilePath, expect: Collection[str]) -> Iterator[Record]:
    """The rows from the header on."""
    # The csv module has one field limit for the whole process, so we never lower it.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    if '"' not in text and text.count("\n") > MAX_ROWS + HEADER_SEARCH_ROWS:
        raise too_large("The table", MAX_ROWS, "rows", path)
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators, text = declared[1], text[declared.end() :]
    headers = {separator: find_header(_opening_records(text, separator), expect) for separator in separators}
    separator = max(headers, key=lambda separator: headers[separator][0])
    return _records(text, separator, headers[separator][1], path)


def _opening_records(text: str, separator: str) -> Iterator[Record]:
    lines = _LINE.findall(text[:_OPENING])
    for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        yield number, [trim(cell) for cell in cells]


def _records(text: str, separator: str, header_row: int, path: FilePath) -> Iterator[Record]:
    clean = _Cleaned().__getitem__
    pending: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            pending.append(match[0])
            yield match[0]

    # csv's lenient mode reads `"a" ,b` as meant, but lets a stray quote swallow rows; `well_quoted` catches that.
    has_quotes = '"' in text
    reader = csv.reader(lines() if has_quotes else text.split("\n"), delimiter=separator, skipinitialspace=True)
    cell = rf'(?: *+"(?:[^"]++|"")*+"[ \xa0\u3000]*+|(?! *")[^{re.escape(separator)}\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:{re.escape(separator)}{cell})*+\n?").fullmatch
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            raw = "".join(pending)
            pending.clear()
            if '"' in raw and (number >= header_row or "\n" in raw[:-1]) and not well_quoted(raw):
                raise InputError(
                    "A cell opens with a quote that is not closed at the cell's end",
                    'Put the whole cell in quotes, and double each quote inside it ("")',
                    file=path,
                    row=number,
                )
            if number >= header_row:
                yield number, list(map(clean, cells))
    except (csv.Error, OverflowError) as error:
        row = number + isinstance(error, csv.Error)  # The reader fails before its row is counted.
        raise too_large("A cell, or a quote left open,", MAX_CELL_CHARACTERS, "characters", path, row) from None
