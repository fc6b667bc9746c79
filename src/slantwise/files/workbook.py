"""Excel workbooks, read as their cells are shown."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import date
from io import BytesIO
from typing import Any

from slantwise.errors import InputError
from slantwise.files.cells import MAX_COLUMNS, Record, cell_text, check_cells, find_header, too_large
from slantwise.files.text import MEGABYTE, FilePath

MAX_UNPACKED_BYTES = 500 * MEGABYTE
_MAX_PACKING_RATIO = 200
_EXCEL_ROWS = 1_048_576

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def workbook_records(data: bytes, path: FilePath, expect: Collection[str]) -> list[Record]:
    """The rows, from the header on, of the sheet that has the expected columns."""
    import openpyxl

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            _check_archive(archive, len(data), path)
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheet, header_row = _choose_sheet(book.worksheets, expect, path)
            # The streaming reader reports neither merged cells nor formulas without a value.
            source = archive.read(sheet._worksheet_path)
            if formula := _UNCALCULATED.search(source):
                raise InputError(
                    f"Cell {formula[1].decode()} holds a formula that has never been calculated",
                    "Open the file in a spreadsheet program and save it, or store the cell as text",
                    file=path,
                )
            records = _fill_merged(_records(sheet, path, header_row), _MERGED.findall(source), header_row)
            return [record for record in records if record[0] >= header_row]
    except (
        zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError, OSError, EOFError,
        RuntimeError,
    ):  # fmt: skip
        raise InputError("The workbook is damaged or cut off", "Open it and save it again", file=path) from None


def _check_archive(archive: zipfile.ZipFile, size: int, path: FilePath) -> None:
    if not any(name.startswith("xl/") and name.endswith("workbook.xml") for name in archive.namelist()):
        raise InputError(
            "This is a zip archive or an office document, but not an .xlsx workbook",
            "Unpack it, or save the table as .xlsx or CSV",
            file=path,
        )
    limit = min(MAX_UNPACKED_BYTES, max(10 * MEGABYTE, size * _MAX_PACKING_RATIO))
    if sum(entry.file_size for entry in archive.infolist()) > limit:
        raise too_large("Unpacked, the workbook", limit // MEGABYTE, "MB", path)


def _choose_sheet(sheets: list[Any], expect: Collection[str], path: FilePath) -> tuple[Any, int]:
    found = []
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
        (named, width), row = find_header(_records(sheet, path, None), expect)
        found.append(((named, sheet.sheet_state == "visible", width > 0), sheet, row))
    best, sheet, row = max(found, key=lambda item: item[0])
    rivals = [f"'{other.title}'" for fit, other, _ in found if fit == best]
    if len(rivals) > 1 and best[0]:
        raise InputError(
            f"The sheets {' and '.join(rivals)} could each be the table",
            "Join them, or save the right one as a file of its own",
            file=path,
        )
    return sheet, row


def _records(sheet: Any, path: FilePath, header_row: int | None) -> Iterator[Record]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _EXCEL_ROWS:
            raise too_large("The sheet", _EXCEL_ROWS, "rows", path)
        cells = [_shown(cell) for cell in row[: MAX_COLUMNS + 1]]
        if header_row and number > header_row:
            check_cells(cells, path, number)
            # An error where a value is missing (#N/A) is as unusable as any other.
            if broken := next((cell for cell in row if cell.data_type == "e"), None):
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


def _fill_merged(records: Iterator[Record], ranges: list[bytes], header_row: int) -> Iterator[Record]:
    """Gives each cell of a merged range the range's value."""
    from openpyxl.utils import range_boundaries

    starting: dict[int, list[tuple[int, int, int]]] = {}
    for reference in ranges:
        left, top, right, bottom = range_boundaries(reference.decode())
        starting.setdefault(top, []).append((left - 1, min(right, MAX_COLUMNS), bottom))
    spans: list[tuple[int, int, int, str]] = []
    for number, cells in records:
        spans = [span for span in spans if span[2] >= number]
        spans += [(*span, cells[span[0]]) for span in starting.get(number, ()) if span[0] < len(cells)]
        if number <= header_row or any(cells):
            for left, right, _, value in spans:
                cells += [""] * (right - len(cells))
                cells[left:right] = [value] * (right - left)
            yield number, cells
