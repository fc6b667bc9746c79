"""Reads tables from JSON Lines, JSON arrays and Parquet, which are the formats that need no header row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from slantwise.errors import InputError
from slantwise.files.cells import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_TABLE_BYTES,
    Record,
    cell_text,
    check_cells,
    column_name,
    too_large,
)
from slantwise.files.text import MEGABYTE, FilePath

_BETWEEN_VALUES = re.compile(r"(?>(?:[\s,\ufeff]+|(?:#|//).*)*)")


def json_records(text: str, path: FilePath) -> Iterator[Record]:
    """Yields the column names, and then a row for each JSON object, numbered by the line where it starts."""
    places: dict[str, int] = {}
    columns: dict[str, int] = {}
    rows = []
    for line, item in _json_objects(text, path):
        for key in item:
            if key not in places:
                places[key] = columns.setdefault(column_name(key), len(columns))
        if len(columns) > MAX_COLUMNS:
            raise too_large("The table", MAX_COLUMNS, "columns", path, line)
        if len({places[key] for key in item}) < len(item):
            raise InputError("Two keys differ only in case or spacing", "Keep one", file=path, row=line)
        cells = [""] * len(columns)
        for key, value in item.items():
            cells[places[key]] = cell_text(value)
        check_cells(cells, path, line)
        rows.append((line, cells))
    spellings = {place: cell_text(key) for key, place in reversed(places.items())}
    yield 0, [spellings[place] for place in range(len(columns))]
    yield from rows


def _json_objects(text: str, path: FilePath) -> Iterator[tuple[int, dict[str, Any]]]:
    decoder = json.JSONDecoder(object_pairs_hook=_unique_keys, strict=False)
    text = text.rstrip()
    start, line, counted = _skip_gap(text, 0), 1, 0
    if text[start] == "[":
        if not text.endswith("]"):
            raise InputError("The JSON array is not closed", "Check that the file is complete", file=path)
        start, text = start + 1, text[:-1]
    while (start := _skip_gap(text, start)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            item, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            remedy = "Write one complete object a line, with double quotes and no comma before its }"
            raise InputError(f"This is not valid JSON: {reason}", remedy, file=path, line=line) from None
        if not isinstance(item, dict):
            raise InputError("Each row must be a JSON object", 'Write {"column": "value"}', file=path, line=line)
        yield line, item


def _skip_gap(text: str, start: int) -> int:
    gap = _BETWEEN_VALUES.match(text, start)
    return gap.end() if gap else start


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    item = dict(pairs)
    if len(item) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key '{next(key for key in item if keys.count(key) > 1)}' appears twice")
    return item


def parquet_records(data: bytes, path: FilePath) -> Iterator[Record]:
    """Yields the column names, and then the rows, numbered from 1."""
    import pyarrow
    import pyarrow.parquet

    too_much = too_large("Unpacked, the table", MAX_TABLE_BYTES // MEGABYTE, "MB", path)
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        if file.metadata.num_rows > MAX_ROWS:
            raise too_large("The table", MAX_ROWS, "rows", path)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
            raise too_much
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        yield 0, names
        number = size = 0
        for batch in file.iter_batches(batch_size=1000, columns=names):
            size += batch.nbytes  # The size that the file states counts a repeated value only once.
            if size > MAX_TABLE_BYTES:
                raise too_much
            for cells in zip(*(map(cell_text, column.to_pylist()) for column in batch.columns), strict=True):
                number += 1
                check_cells(cells, path, number)
                yield number, list(cells)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise InputError("The Parquet file is damaged or cut off", "Export it again", file=path) from None
