"""Data frames to Arrow columns and on to CSV bytes, without a Python call for each cell."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from slantwise.files.cells import NEEDS_GUARD

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_CHUNK_BYTES = 8_000_000
_MAX_CHUNK_ROWS = 20_000


def escaped(text: str) -> str:
    """With lone surrogates, which UTF-8 cannot hold, spelt out as `\\ud83d`."""
    return text.encode("utf-8", "backslashreplace").decode()


def arrow_column(column: pd.Series) -> Any:
    """A column of one type. Mixed values become text."""
    try:
        array = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, UnicodeEncodeError, OverflowError):
        pass
    cells = zip(column, column.isna(), strict=True)
    return pa.array([None if missing else escaped(str(value)) for value, missing in cells], pa.large_string())


def delimited_chunks(frame: pd.DataFrame, separator: str) -> Iterator[Any]:
    """The header and the rows as UTF-8, a few megabytes at a time."""
    if frame.columns.empty:
        return
    yield _lines([_cells(pa.array([escaped(str(name))])) for name in frame.columns], separator)
    columns = [column for _, column in frame.items()]
    categories = {
        place: _cells(arrow_column(column.cat.categories.to_series()))
        for place, column in enumerate(columns)
        if column.dtype == "category"
    }
    start, size = 0, 200
    while start < len(frame):
        cells = []
        for place, column in enumerate(columns):
            part = column.iloc[start : start + size]
            if place in categories:
                codes = part.cat.codes.to_numpy()
                cells.append(categories[place].take(pa.array(codes, mask=codes < 0)))
            else:
                cells.append(_cells(arrow_column(part)))
        chunk = _lines(cells, separator)
        yield chunk
        start += size
        size = max(1, min(_MAX_CHUNK_ROWS, 4 * size, size * _CHUNK_BYTES // len(chunk)))


def _cells(array: Any) -> Any:
    text = array.cast(pa.large_string())
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        return text
    risky = pc.match_substring_regex(text, f"^(?:{NEEDS_GUARD})")
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(text, _NUMBER))
        text = pc.if_else(risky, _joined("'", text), text)
    # Spreadsheets and pandas stop reading a cell at a NUL.
    text = pc.replace_substring(text, "\0", "\\u0000")
    needs_quotes = pc.match_substring_regex(text, '[",;\t\r\n]')
    if pc.any(needs_quotes).as_py():
        text = pc.if_else(needs_quotes, _joined('"', pc.replace_substring(text, '"', '""'), '"'), text)
    return text


def _lines(cells: list[Any], separator: str) -> Any:
    lines = _joined(_joined(*cells, separator=separator), "\r\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _joined(*parts: Any, separator: str = "") -> Any:
    typed = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*typed, null_handling="replace")
