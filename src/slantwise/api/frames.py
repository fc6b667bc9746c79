"""Lets data frames stand in for input files.

A frame is written to a file, so that it gets the same checks as any table.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from slantwise.errors import FRAME_ENDING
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
    """Yields a path for each table, after writing any data frames to temporary files."""
    with TemporaryDirectory() as scratch:
        files = {}
        for name, table in tables.items():
            if isinstance(table, pd.DataFrame):
                files[name] = Path(scratch, f"{name}{FRAME_ENDING}")
                write_frame(table, files[name])
            else:
                files[name] = Path(table)
        yield files
