"""Reads CSV and other delimited text, and detects the separator."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from slantwise.errors import InputError
from slantwise.files.cells import (
    GUARDED,
    HEADER_SEARCH_ROWS,
    MAX_CELL_CHARACTERS,
    MAX_ROWS,
    ExpectedTable,
    Record,
    find_header,
    too_large,
    trim,
)
from slantwise.files.lists import has_columns, list_records
from slantwise.files.text import FilePath

_SEPARATORS = ",\t;|，；"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_GUARDED = re.compile(GUARDED)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_QUOTED_HEADER = re.compile(r'"[^"\n]*"(?:([ ,;\t|])"[^"\n]*")+\n')
"""Matches a header in which every name is quoted, as R writes it."""
_OPENING = 100_000


class _Cleaned(dict[str, str]):
    """Cleans each distinct cell once. Large tables repeat themselves, so their rows share the strings too."""

    def __missing__(self, raw: str) -> str:
        if len(raw) > MAX_CELL_CHARACTERS:
            raise OverflowError
        text = trim(raw)
        if _GUARDED.match(text):
            text = trim(text[1:])
        elif literal := _TEXT_FORMULA.fullmatch(text):  # People write ="007" to keep Excel from dropping leading zeros.
            text = literal[1]
        if len(raw) < 100:
            self[raw] = text
        return text


def delimited_records(text: str, path: FilePath, wanted: ExpectedTable) -> tuple[Iterator[Record], str]:
    """Returns the header and the rows below it, and the separator, which is the one that gives the best header."""
    # The csv module has one field limit for the whole process, so we never lower it.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    if '"' not in text and text.count("\n") > MAX_ROWS + HEADER_SEARCH_ROWS:
        raise too_large("The table", MAX_ROWS, "rows", path)
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators, text = declared[1], text[declared.end() :]
    elif quoted := _QUOTED_HEADER.match(text):
        separators += quoted[1]
        # R's write.table puts a backslash before a quote inside a cell, where CSV doubles the quote.
        if '\\"' in text and not re.fullmatch(f"(?>(?:{_row_pattern(quoted[1])}\n)*)", text.rstrip("\n") + "\n"):
            text = text.replace('\\"', '""')
    headers = {separator: find_header(_opening_records(text, separator), wanted.columns) for separator in separators}
    separator = max(headers, key=lambda separator: headers[separator][0])
    (known, width), header_row = headers[separator]
    if wanted.may_be_list and (not known or width == 1) and not has_columns(text):
        return (record for record in list_records(text) if not known or record[0] >= header_row), separator
    records = _records(text, separator, header_row, path, wanted.from_top)
    if header_row == 1 and _has_row_names(text, separator):
        return ((number, cells[1:] if number > 1 else cells) for number, cells in records), separator
    return records, separator


def _has_row_names(text: str, separator: str) -> bool:
    """Tells whether each row starts with a row name that has no header, as R's write.table writes them."""
    rows = [cells for _, cells in islice(_opening_records(text, separator), HEADER_SEARCH_ROWS) if cells]
    header, *rows = rows[:-1] if len(text) > _OPENING and len(rows) > 1 else rows  # The last may be cut off.
    if any(len(cells) != len(header) + 1 for cells in rows) or not any(cells[-1] for cells in rows):
        return False
    # Unless the file is quoted as R does it, a surplus cell in comma-separated rows more likely comes from a comma in
    # their text.
    quoted = _QUOTED_HEADER.match(text)
    return text.startswith('"', quoted.end()) if quoted else separator == "\t" and all(row[0].isdigit() for row in rows)


def _row_pattern(separator: str) -> str:
    """Returns a regular expression for a row in which every cell that opens with a quote ends with one.

    Spaces may stand outside the quotes.
    """
    before, after = ("", "") if separator == " " else (" *+", "[ \xa0\u3000]*+")
    cell = rf'(?:{before}"(?>(?:[^"]++|"")*)"{after}|(?!{before}")[^{re.escape(separator)}\n]*+)'
    return f"{cell}(?>(?:{re.escape(separator)}{cell})*)"


def _opening_records(text: str, separator: str) -> Iterator[Record]:
    lines = _LINE.findall(text[:_OPENING])
    for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        yield number, [trim(cell) for cell in cells]


def _records(text: str, separator: str, header_row: int, path: FilePath, from_top: bool) -> Iterator[Record]:
    clean = _Cleaned().__getitem__
    pending: list[str] = []

    def lines() -> Iterator[str]:
        for match in _LINE.finditer(text):
            pending.append(match[0])
            yield match[0]

    # csv's lenient mode reads `"a" ,b` as meant, but lets a stray quote swallow rows; `well_quoted` catches that.
    has_quotes = '"' in text
    reader = csv.reader(lines() if has_quotes else text.split("\n"), delimiter=separator, skipinitialspace=True)
    well_quoted = re.compile(f"{_row_pattern(separator)}\n?").fullmatch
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
            if from_top or number >= header_row:
                yield number, list(map(clean, cells))
    except (csv.Error, OverflowError) as error:
        row = number + isinstance(error, csv.Error)  # The reader fails before its row is counted.
        raise too_large("A cell, or a quote left open,", MAX_CELL_CHARACTERS, "characters", path, row) from None
