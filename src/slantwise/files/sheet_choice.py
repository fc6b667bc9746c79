"""Chooses the sheet of a workbook that holds the expected table."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from slantwise.errors import InputError
from slantwise.files.cells import HEADER_SEARCH_ROWS, ExpectedTable, Record, column_name, find_header
from slantwise.files.context import FileContext
from slantwise.files.text import FilePath


class WorkbookSheet(NamedTuple):
    """One sheet of a workbook, with its rows as text."""

    title: str
    is_visible: bool
    records: Iterable[Record]


class _Rank(NamedTuple):
    """The sort key by which a sheet is chosen.

    Do not reorder the fields: the workbooks of stored waves are read again, and must give the same sheet.
    """

    known_columns: int
    is_visible: bool
    is_filled: bool
    fits: bool
    """Whether the sheet has the columns that the table needs, and a row under them."""


def choose_sheet(
    sheets: Sequence[WorkbookSheet], wanted: ExpectedTable, path: FilePath, context: FileContext
) -> tuple[int, int]:
    """Returns the index of the sheet with the most expected columns, and the number of its header row.

    If another sheet could also be the table, an error is raised or deferred through `context`.
    """
    ranks, header_rows = zip(*(_rank(sheet, wanted) for sheet in sheets), strict=True)
    best = max(ranks)
    rivals = [
        f"'{sheet.title}'"
        for sheet, rank in zip(sheets, ranks, strict=True)
        if rank == best or (rank.fits and rank.is_visible)
    ]
    if len(rivals) > 1 and best.known_columns:
        cause = f"The sheets {' and '.join(rivals)} could each be the table"
        context.raise_or_defer(InputError(cause, "Join them, or save the right one as a file of its own", file=path))
    chosen = ranks.index(best)
    return chosen, header_rows[chosen]


def _rank(sheet: WorkbookSheet, wanted: ExpectedTable) -> tuple[_Rank, int]:
    opening = dict(islice((record for record in sheet.records if any(record[1])), HEADER_SEARCH_ROWS + 1))
    (known, width), row = find_header(opening.items(), wanted.columns)
    names = {column_name(cell) for cell in opening.get(row, [])} - {""}
    fits = width > 0 and row < max(opening) and wanted.fits(names)
    return _Rank(known, sheet.is_visible, width > 0, fits), row
