"""Writes workbook tabs for people to read, with wrapped text and rows that are tall enough to show it."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.dimensions import RowDimension
from openpyxl.worksheet.hyperlink import Hyperlink

from slantwise.files.export import sheet_text

_LINE_POINTS = 16
_TALLEST_ROW = 409  # Excel's limit, in points.
MOST_LINES = _TALLEST_ROW // _LINE_POINTS
_LINE_FILLED = 0.92  # Wrapping between words leaves the end of a line empty.


class TabCell(NamedTuple):
    """A cell to write, with its background color as a hex code in `fill`."""

    value: str | int
    fill: str | None = None
    link: str | None = None
    """A reference to another cell of the workbook, written as in a formula."""


class _FittedRow(RowDimension):
    """A row whose height is set, but is not marked as custom.

    LibreOffice shows a row that has no height as one line tall. A height that is not custom is fitted again when the
    rows are sorted, whereas a custom height would stay in its old position.
    """

    customHeight = False


class Tab:
    """One tab of a workbook, written row by row."""

    def __init__(self, book: Any, title: str) -> None:
        """Adds a tab to `book`, which is a write-only openpyxl workbook."""
        self.sheet, self.rows = book.create_sheet(title), 0
        self.sheet.sheet_properties.pageSetUpPr.fitToPage = True
        self.sheet.page_setup.orientation, self.sheet.page_setup.fitToHeight = "landscape", 0
        self._widths: Sequence[int] = ()

    def set_widths(self, widths: Sequence[int]) -> None:
        """Sets the columns' widths in characters. Call it before adding any row."""
        self._widths = widths
        for number, width in enumerate(widths, 1):
            self.sheet.column_dimensions[get_column_letter(number)].width = width

    def add_row(self, *cells: TabCell) -> None:
        self.rows += 1
        lines = [lines_of(str(cell.value), width) for cell, width in zip(cells, self._widths, strict=False)]
        height = min(_TALLEST_ROW, _LINE_POINTS * max(lines, default=1) + 4)
        self.sheet.row_dimensions[self.rows] = _FittedRow(self.sheet, self.rows, ht=height)
        self.sheet.append([self._written(cell) for cell in cells])

    def _written(self, cell: TabCell) -> Any:
        value, fill, link = cell
        written = WriteOnlyCell(self.sheet, value if isinstance(value, int) else sheet_text(value) if value else None)
        if isinstance(written.value, str):
            written.data_type = "s"  # Otherwise a leading = makes a formula, and #N/A an error.
        written.alignment = Alignment("left" if isinstance(value, int) else None, "top", wrap_text=True)
        if fill:
            written.fill = PatternFill("solid", fgColor=fill)
        if link:
            written.hyperlink = Hyperlink("", location=link)
            written.font = Font(name="Calibri", size=11, color="1F5FA8", underline="single")
        return written


def lines_of(text: str, width: int) -> int:
    """Estimates how many lines a text takes in a column. A Chinese character counts as two characters."""
    lengths = (sum(1 + (east_asian_width(char) in "WF") for char in line) for line in text.split("\n"))
    return sum(max(1, ceil(length / (_LINE_FILLED * width))) for length in lengths)
