"""Reads every table that users supply. The format is detected from the file's content, not from its extension."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES, ExpectedTable, Record, column_name, too_large
from slantwise.files.context import FileContext
from slantwise.files.delimited import delimited_records
from slantwise.files.other_workbooks import calamine_records, ods_records
from slantwise.files.survey_exports import without_survey_headers
from slantwise.files.text import FilePath, decode, read_bytes, without_fence
from slantwise.files.typed_tables import json_records, parquet_records
from slantwise.files.workbook import workbook_records

_OTHER_FORMATS = {
    b"\x1f\x8b": "a compressed file",
    b"\x28\xb5\x2f\xfd": "a compressed file",
    b"\xfd7zXZ": "a compressed file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich-text document",
    b"SQLite format": "a database",
    b"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
}
_JSON = re.compile(r'\s*+(?>(?:(?:#|//).*\n\s*+)*)(\{\s*["\'}]|\[\s*[{\[\]])')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml|table)", re.IGNORECASE)
_FORMATS = "Give the table as CSV, TSV, XLSX, XLS, ODS, JSON Lines or Parquet"


@dataclass(frozen=True)
class InputTable:
    """A table that was read from a user's file, with every cell as text."""

    path: Path
    columns: list[str]
    """The headers, in lower snake case."""
    rows: list[dict[str, str]]
    """The rows by column name. Every row has every column, as text without outer spaces."""
    row_numbers: list[int]
    """Each row's number as a spreadsheet shows it; for JSON, its line."""
    header: Record = field(default_factory=lambda: (0, []))
    """The header's row number, and its cells as they were typed."""
    separator: str = ""
    """The character between the cells, or a blank if the file is not delimited text."""

    def error(self, index: int, cause: str, remedy: str = "") -> InputError:
        """Returns an error that names the file and the row number of `rows[index]`."""
        return InputError(cause, remedy, file=self.path, row=self.row_numbers[index])

    def require(self, *columns: str) -> None:
        """Raises InputError if one of these columns is missing, and suggests a similar column if there is one."""
        for column in columns:
            if column not in self.columns:
                hint = did_you_mean(column, [name for name in self.columns if name not in columns])
                similar = hint.removeprefix("Did you mean ").removesuffix("?")
                remedy = f"If {similar} is that column, rename it" if hint.endswith("?") else "Add it"
                found = ", ".join(name[:40] for name in self.columns[:20])
                raise InputError(f"There is no column '{column}' (found: {found})", remedy, file=self.path)


def read_table(
    path: FilePath,
    *,
    expect: Collection[str],
    fits: Callable[[set[str]], bool] | None = None,
    may_be_list: bool = False,
    context: FileContext | None = None,
) -> InputTable:
    """Reads a table from a CSV, TSV, XLSX, XLS, ODS, JSON or Parquet file.

    `expect` holds the table's usual column names, by which the sheet and the header row are found. `fits` tells whether
    a sheet with the given columns could be the table; by default, two expected columns are enough. With `may_be_list`,
    a text file may also be a plain list, which is read as a single column.
    """
    usual = {column_name(name) for name in expect}
    wanted = ExpectedTable(usual, fits or (lambda names: len(names & usual) > 1), may_be_list)
    context = context or FileContext()
    records, separator = read_records(path, wanted, context)
    header_row, header = next(records, (0, []))
    columns = _columns(header, path, header_row)
    width = len(columns)
    rows: list[dict[str, str]] = []
    numbers = []
    for number, cells in without_survey_headers(header, records, path, context):
        if not any(cells) or (cells == header and width > 1):  # Joined files repeat their header.
            continue
        if len(cells) != width:
            cells = fit_row(cells, width, bool(separator), path, number)
        rows.append(dict(zip(columns, cells, strict=True)))
        numbers.append(number)
        if len(rows) > MAX_ROWS:
            raise too_large("The table", MAX_ROWS, "rows", path)
    for place in reversed(range(width)):
        if _is_filler(header[place], columns[place], rows):
            name = columns.pop(place)
            for row in rows:
                del row[name]
    return InputTable(Path(path), columns, rows, numbers, (header_row, header), separator)


def read_records(path: FilePath, wanted: ExpectedTable, context: FileContext) -> tuple[Iterator[Record], str]:
    """Detects the format. Returns the header and rows, and the separator if the file is text such as CSV."""
    data = read_bytes(path, limit=MAX_TABLE_BYTES)
    if data.startswith(b"PK\x03\x04") and b"META-INF/manifest.xml" in data and b"xl/workbook" not in data:
        return iter(ods_records(data, path, wanted, context)), ""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return iter(calamine_records(data, path, wanted, context)), ""
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return iter(workbook_records(data, path, wanted, context)), ""
    if data.startswith(b"PAR1"):
        return parquet_records(data, path), ""
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"This is {kind}", _FORMATS, file=path)
    text = without_fence(decode(data, path, context))
    if _MARKUP.match(text):
        raise InputError("This is a web page or XML", _FORMATS, file=path)
    if _JSON.match(text):
        return json_records(text, path), ""
    return delimited_records(text, path, wanted)


def _columns(header: list[str], path: FilePath, row: int) -> list[str]:
    width = max((place for place, cell in enumerate(header, 1) if cell), default=0)
    if not width:
        raise InputError("The file is empty", "It needs a header row, and rows under it", file=path)
    if width > MAX_COLUMNS:
        raise too_large("The table", MAX_COLUMNS, "columns", path, row)
    names = [column_name(cell) or f"column_{place}" for place, cell in enumerate(header[:width], 1)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two columns are named '{twice}'", "Rename or remove one", file=path, row=row)
    return names


def _is_filler(header: str, column: str, rows: list[dict[str, str]]) -> bool:
    """Tells whether a column has no name and is either empty or holds the row numbers that pandas and R write."""
    if header and not re.fullmatch(r"unnamed_\d+", column):
        return False
    if column in ("column_1", "unnamed_0") and all(row[column].isdigit() for row in rows):
        return True
    return not any(row[column] for row in rows)


def fit_row(cells: list[str], width: int, is_delimited: bool, path: FilePath, row: int) -> list[str]:
    """Returns a row with as many cells as its header. Raises InputError if its cells may have shifted."""
    if not (any(cells[width:]) or (is_delimited and len(cells) < width)):
        return cells[:width] + [""] * (width - len(cells))
    if not is_delimited:
        cause, remedy = "A cell lies to the right of the last header", "Name its column, or clear it"
    else:
        cause = f"The row has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header has {width}"
        remedy = (
            "Put quotes around text that holds the separator"
            if len(cells) > width
            else "Add a separator for each blank cell, quote text that spans lines, and delete any notes"
        )
    raise InputError(cause, remedy, file=path, row=row)
