"""Lets data frames stand in for input files.

A frame is written to a file, so that it gets the same checks as any table.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from slantwise.errors import InputError
from slantwise.files.export import write_parquet
from slantwise.files.text import FilePath

Table: TypeAlias = FilePath | pd.DataFrame


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Writes a data frame as Parquet.

    A named index, such as `country`, becomes a column. Integers stay integers in a column that has missing values.
    """
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    write_parquet((frame.reset_index(named) if named else frame).convert_dtypes(), path)


@contextmanager
def as_files(tables: Mapping[str, Table]) -> Iterator[dict[str, Path]]:
    """Yields a path for each table, after writing any data frames to temporary files.

    An `InputError` about such a file is raised again under the data frame's name.
    """
    with TemporaryDirectory() as scratch:
        files, frames = {}, {}
        for name, table in tables.items():
            if isinstance(table, pd.DataFrame):
                files[name] = Path(scratch, f"{name}.parquet")
                frames[str(files[name])] = f"The data frame of {name}"
                write_frame(table, files[name])
            else:
                files[name] = Path(table)
        try:
            yield files
        except InputError as error:
            if str(error.file) not in frames:
                raise
            raise InputError(error.cause, error.remedy, file=frames[str(error.file)], row=error.row) from None
