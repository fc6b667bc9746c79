"""Builds a large data frame row by row, in little memory."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

_TEXT = pa.large_string()
_NOT_CATEGORIES = {
    **dict.fromkeys(("question", "answer"), _TEXT),
    **dict.fromkeys(("option", "time"), pa.float64()),
    **dict.fromkeys(("repeat", "first", "second", "rating"), pa.int64()),
    **dict.fromkeys(("imported", "screened"), pa.bool_()),
}
_DERIVED = ("excluded", "reason", "value", "rating")
_CHUNK_ROWS = 20_000


class GrowingFrame:
    """A table whose rows may bring further text columns."""

    def __init__(self, row_type: type[Any]) -> None:
        self._columns = list(row_type._fields)
        self._rows: list[tuple[Any, ...]] = []
        self._further: dict[int, Mapping[str, str]] = {}
        self._chunks: list[pd.DataFrame] = []
        self.count = 0

    def add(self, row: tuple[Any, ...], further: Mapping[str, str] | None = None) -> None:
        if further:
            self._further[len(self._rows)] = further
        self._rows.append(row)
        self.count += 1
        if len(self._rows) == _CHUNK_ROWS:
            self._pack()

    def frame(self) -> pd.DataFrame:
        if self._rows or not self._chunks:
            self._pack()
        frame = pd.concat(self._chunks, ignore_index=True)
        self._chunks.clear()
        for column in frame:
            if column not in self._columns:
                frame[column] = frame[column].fillna("")
            elif column not in _NOT_CATEGORIES:
                frame[column] = frame[column].astype(str).astype("category")
        return frame

    def _pack(self) -> None:
        types = pa.schema({name: _NOT_CATEGORIES.get(name, _TEXT) for name in self._columns})
        columns = list(zip(*self._rows, strict=True)) or [() for _ in self._columns]
        chunk = pa.table(columns, schema=types).to_pandas(use_threads=False)
        further = pd.DataFrame.from_dict(self._further, orient="index").astype(str)
        # An imported column never hides one of ours.
        further.columns = [f"imported_{name}" if name in (*self._columns, *_DERIVED) else name for name in further]
        self._chunks.append(chunk.join(further))
        self._rows, self._further = [], {}
