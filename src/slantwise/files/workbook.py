"""Reads .xlsx workbooks, giving each cell as the text that a spreadsheet program shows for it."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from datetime import date
from io import BytesIO
from typing import Any

from slantwise.errors import InputError
from slantwise.files.cells import MAX_COLUMNS, ExpectedTable, Record, cell_text, check_cells, too_large
from slantwise.files.context import FileContext
from slantwise.files.sheet_choice import WorkbookSheet, choose_sheet
from slantwise.files.text import MEGABYTE, FilePath

MAX_UNPACKED_BYTES = 500 * MEGABYTE
ARCHIVE_FAULTS = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, OSError, EOFError, RuntimeError)
_MAX_PACKING_RATIO = 200
_EXCEL_ROWS = 1_048_576

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def workbook_records(data: bytes, path: FilePath, wanted: ExpectedTable, context: FileContext) -> list[Record]:
    """Returns the header and the rows below it, from the sheet that has the expected columns."""
    import openpyxl
    from openpyxl.utils import range_boundaries

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            _check_is_xlsx(archive, path)
            check_unpacked_size(archive, len(data), path)
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
            candidates = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
                candidates.append(
                    WorkbookSheet(sheet.title, sheet.sheet_state == "visible", _records(sheet, path, None))
                )
            chosen, header_row = choose_sheet(candidates, wanted, path, context)
            sheet, header_row = book.worksheets[chosen], 1 if wanted.from_top else header_row
            # The streaming reader reports neither merged cells nor formulas without a value.
            source = archive.read(sheet._worksheet_path)
            if formula := _UNCALCULATED.search(source):
                raise InputError(
                    f"Cell {formula[1].decode()} holds a formula that has never been calculated",
                    "Open the file in a spreadsheet program and save it, or store the cell as text",
                    file=path,
                )
            merged = [range_boundaries(reference.decode()) for reference in _MERGED.findall(source)]
            return fill_merged(_records(sheet, path, header_row), merged, header_row)
    except (*ARCHIVE_FAULTS, SyntaxError, TypeError):
        raise damaged_workbook(path) from None


def damaged_workbook(path: FilePath) -> InputError:
    return InputError("The workbook is damaged or cut off", "Open it and save it again, as .xlsx or CSV", file=path)


def _check_is_xlsx(archive: zipfile.ZipFile, path: FilePath) -> None:
    if not any(name.startswith("xl/") and name.endswith("workbook.xml") for name in archive.namelist()):
        raise InputError(
            "This is a zip archive or an office document, but not an .xlsx workbook",
            "Unpack it, or save the table as .xlsx or CSV",
            file=path,
        )


def check_unpacked_size(archive: zipfile.ZipFile, size: int, path: FilePath) -> None:
    """Raises InputError if a workbook of `size` bytes would unpack to too much data, as a zip bomb does."""
    limit = min(MAX_UNPACKED_BYTES, max(10 * MEGABYTE, size * _MAX_PACKING_RATIO))
    if sum(entry.file_size for entry in archive.infolist()) > limit:
        raise too_large("Unpacked, the workbook", limit // MEGABYTE, "MB", path)


def _records(sheet: Any, path: FilePath, header_row: int | None) -> Iterator[Record]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _EXCEL_ROWS:
            raise too_large("The sheet", _EXCEL_ROWS, "rows", path)
        cells = [_shown(cell) for cell in row[: MAX_COLUMNS + 1]]
        if header_row and number > header_row:
            check_cells(cells, path, number)
            # #N/A means a missing value, and each kind of table decides in which columns that is allowed.
            if broken := next((cell for cell in row if cell.data_type == "e" and cell.value != "#N/A"), None):
                cause = f"Cell {broken.coordinate} holds the spreadsheet error {broken.value}"
                raise InputError(cause, "Type its value again, as text", file=path, row=number)
        if cells or header_row:
            yield number, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return cell_text(value.replace("_x000D_", "\r"))
    pattern = cell.number_format.lower()
    if isinstance(value, date) and "d" not in pattern and "y" in pattern:
        return f"{value:%Y-%m}"  # Excel turns a typed 2026-12 into a date that shows no day.
    text = cell_text(float(f"{value:.15g}") if isinstance(value, float) else value)
    return text.zfill(len(pattern)) if set(pattern) == {"0"} and text.isdigit() else text


def fill_merged(
    records: Iterable[Record], ranges: Iterable[tuple[int, int, int, int]], header_row: int
) -> list[Record]:
    """Returns the header and the rows below it, with each merged range's value copied to all of its cells.

    A range is its left column, top row, right column and bottom row, counted from 1.
    """
    filled = []
    starting: dict[int, list[tuple[int, int, int]]] = {}
    for left, top, right, bottom in ranges:
        starting.setdefault(top, []).append((left - 1, min(right, MAX_COLUMNS), bottom))
    spans: list[tuple[int, int, int, str]] = []
    for number, cells in records:
        spans = [span for span in spans if span[2] >= number]
        spans += [(*span, cells[span[0]]) for span in starting.get(number, ()) if span[0] < len(cells)]
        if number == header_row or (number > header_row and any(cells)):
            for left, right, _, value in spans:
                cells += [""] * (right - len(cells))
                cells[left:right] = [value] * (right - left)
            filled.append((number, cells))
    return filled
