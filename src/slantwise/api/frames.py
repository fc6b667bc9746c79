"""Data frames in place of files. They are written out, so that the one reader of tables checks them too."""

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
    """A named index, such as `country`, is kept as a column. Whole numbers beside a blank stay whole."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    write_parquet((frame.reset_index(named) if named else frame).convert_dtypes(), path)


@contextmanager
def as_files(tables: Mapping[str, Table]) -> Iterator[dict[str, Path]]:
    """An error in a frame names the frame, and not its temporary file."""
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
