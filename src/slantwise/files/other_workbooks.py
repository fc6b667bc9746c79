"""Reads old Excel (.xls) and OpenDocument (.ods) workbooks with calamine, which gives values but no number formats."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from slantwise.errors import InputError
from slantwise.files.cells import MAX_COLUMNS, ExpectedTable, Record, cell_text, check_cells
from slantwise.files.context import FileContext
from slantwise.files.sheet_choice import WorkbookSheet, choose_sheet
from slantwise.files.text import FilePath
from slantwise.files.workbook import ARCHIVE_FAULTS, check_unpacked_size, damaged_workbook, fill_merged

_MERGED_DOWN = re.compile(rb'number-rows-spanned="(?!1")')


def ods_records(data: bytes, path: FilePath, wanted: ExpectedTable, context: FileContext) -> list[Record]:
    """Returns the header and rows of the table in an .ods workbook. Cells that are merged across rows are refused."""
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            check_unpacked_size(archive, len(data), path)
            # calamine does not report merged cells in .ods, so the lower ones would silently be blank.
            if _MERGED_DOWN.search(archive.read("content.xml")):
                cause = "The workbook has cells that are merged across rows, which cannot be read from .ods"
                raise InputError(cause, "Save it as .xlsx, or unmerge and fill the cells", file=path)
    except ARCHIVE_FAULTS:
        raise damaged_workbook(path) from None
    return calamine_records(data, path, wanted, context)


def calamine_records(data: bytes, path: FilePath, wanted: ExpectedTable, context: FileContext) -> list[Record]:
    """Returns the header and the rows below it, from the sheet that has the expected columns."""
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except PasswordError:
        raise InputError("The workbook has a password", "Save a copy without one", file=path) from None
    except BaseException as error:
        # Some damage makes calamine panic, and the class of that error cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged_workbook(path) from None
        raise
    if not sheets:
        raise damaged_workbook(path)
    candidates = [
        WorkbookSheet(sheet.name, about.visible == SheetVisibleEnum.Visible, _records(sheet, path))
        for sheet, about in zip(sheets, book.sheets_metadata, strict=True)
    ]
    chosen, header_row = choose_sheet(candidates, wanted, path, context)
    merged = [
        (left + 1, top + 1, right + 1, bottom + 1)
        for (top, left), (bottom, right) in sheets[chosen].merged_cell_ranges or ()
    ]
    return fill_merged(_records(sheets[chosen], path), merged, 1 if wanted.from_top else header_row)


def _records(sheet: CalamineSheet, path: FilePath) -> Iterator[Record]:
    for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
        # A spreadsheet shows 15 digits, so 0.1 + 0.2 is 0.3.
        shown = (float(f"{value:.15g}") if isinstance(value, float) else value for value in row[: MAX_COLUMNS + 1])
        cells = list(map(cell_text, shown))
        check_cells(cells, path, number)
        yield number, cells
