"""Writes every table as CSV and as Parquet, and those that fit into one Excel workbook."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from slantwise.files.export import write_csv, write_parquet, write_workbook
from slantwise.files.output import OutputFolder

# A workbook is written cell by cell in Python, so these keep it to a few seconds.
WORKBOOK_CELLS = 150_000
WORKBOOK_CHARACTERS = 5_000_000


def write_tables(tables: Mapping[str, pd.DataFrame], folder: OutputFolder) -> None:
    for name, table in tables.items():
        folder.write(f"tables/{name}.csv", partial(write_csv, table))
        folder.write(f"tables/{name}.parquet", partial(write_parquet, table))
    folder.write("tables.xlsx", partial(write_workbook, _sheets(tables, folder)))


def _sheets(tables: Mapping[str, pd.DataFrame], folder: OutputFolder) -> dict[str, pd.DataFrame]:
    """Returns the workbook's sheets, fitting in the smallest tables first.

    A table that is left out gets a note instead.
    """
    sheets = dict(tables)
    cells, characters = WORKBOOK_CELLS, WORKBOOK_CHARACTERS
    for name, table in sorted(tables.items(), key=lambda item: item[1].size):
        if table.size <= cells and (length := _characters(table)) <= characters:
            cells, characters = cells - table.size, characters - length
        else:
            file = folder.place(f"tables/{name}.csv")
            note = f"This table of {len(table):,} rows is too large for the workbook. It is in {file}."
            sheets[name] = pd.DataFrame({"note": [note]})
    return sheets


def _characters(table: pd.DataFrame) -> int:
    return sum(len(cell) for cell in table.to_numpy(object).flat if isinstance(cell, str))
