"""Writes tables to files, escaping any text that a spreadsheet would run as a formula.

These functions only create new files. `files.output` gives them a temporary path, and moves the result into place.
"""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import east_asian_width

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import NEEDS_GUARD
from slantwise.files.text import FilePath

if TYPE_CHECKING:
    import pandas as pd

MAX_SHEET_ROWS = 50_000
MAX_SHEET_CHARACTERS = 50_000_000
_EXCEL_CELL_LENGTH = 32_767
_NARROWEST_COLUMN, _WIDEST_COLUMN = 10, 60
_ROWS_AT_ONCE = 4000
_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_CREATED = datetime(2000, 1, 1)  # With a fixed date, the same tables give the same bytes.
_CUT_NOTE = " [cut: the CSV file has the rest]"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Writes a table in the format that the file's extension names."""
    writers = {
        ".csv": write_csv,
        ".tsv": lambda frame, path: _write_delimited(frame, path, "\t"),
        ".xlsx": _write_lone_sheet,
        ".jsonl": _write_json_lines,
        ".parquet": write_parquet,
    }
    ending = Path(path).suffix.lower()
    if ending not in writers:
        raise InputError("The file's ending names no table format", did_you_mean(ending, writers), file=path)
    writers[ending](frame, path)


def write_csv(frame: pd.DataFrame, path: FilePath) -> None:
    """Writes UTF-8 CSV with the byte-order mark that Excel needs.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    _write_delimited(frame, path, ",")


def write_parquet(frame: pd.DataFrame, path: FilePath) -> None:
    import pyarrow.parquet

    with Path(path).open("xb") as file:
        pyarrow.parquet.write_table(_arrow_table(frame), file, compression="zstd")


def write_workbook(frames: Mapping[str, pd.DataFrame], path: FilePath, *, wrap: bool = False) -> None:
    """Writes an .xlsx workbook with a sheet for each table.

    The sheet of a table that is too large holds only a note that points to `<name>.csv`.
    """
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        text_style = book.add_format({"text_wrap": True, "valign": "top"}) if wrap else None
        for name, frame in frames.items():
            sheet = book.add_worksheet(re.sub(r"[\\/*?:\[\]'\x00-\x1f]", "_", name)[:30])
            if _fits_a_sheet(frame):
                _fill_sheet(sheet, frame, text_style)
            else:
                note = f"This table of {len(frame):,} rows is too large for a sheet. It is in {name}.csv."
                sheet.write_string(0, 0, note)
    with Path(path).open("xb") as file:
        file.write(content.getbuffer())


def _fill_sheet(sheet: Any, frame: pd.DataFrame, text_style: Any) -> None:
    sheet.freeze_panes(1, 0)
    for place, (name, column) in enumerate(frame.items()):
        sheet.set_column(place, place, _width(str(name), column))
        sheet.write_string(0, place, sheet_text(name))
        for row, value in enumerate(_plain_values(column), 1):
            if value is None or value == "":
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, place, value)
            elif isinstance(value, (int, float)):
                sheet.write_number(row, place, value)
            else:
                sheet.write_string(row, place, sheet_text(value), text_style)


def _write_delimited(frame: pd.DataFrame, path: FilePath, separator: str) -> None:
    table = _arrow_table(frame)
    # A categorical column has its categories escaped once, and not again in each slice.
    whole = [_guarded_categories(each) if pa.types.is_dictionary(each.type) else each for each in table.columns]
    names = _guarded(pa.array(table.column_names, pa.string())).to_pylist()
    with Path(path).open("xb") as file:
        file.write("\ufeff".encode())
        # Escaping copies the text, so it is done in slices. A table without rows still gets its header.
        for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
            columns = [_guarded(column.slice(start, _ROWS_AT_ONCE)) for column in whole]
            options = pyarrow.csv.WriteOptions(include_header=not start, delimiter=separator)
            pyarrow.csv.write_csv(pa.table(columns, names=names), file, options)


def _arrow_table(frame: pd.DataFrame) -> Any:
    return pa.table([_arrow_column(column) for _, column in frame.items()], names=list(map(_escaped, frame.columns)))


def _arrow_column(column: pd.Series) -> Any:
    """Converts a column to an Arrow array of one type. Mixed and nested values become text."""
    with suppress(pa.ArrowException, UnicodeEncodeError, OverflowError):
        array = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array
    cells = zip(column, column.isna(), strict=True)
    return pa.array([None if missing else _escaped(value) for value, missing in cells], pa.large_string())


def _escaped(value: object) -> str:
    """Converts a value to text. Lone surrogates, which UTF-8 cannot encode, become backslash escapes."""
    return str(value).encode("utf-8", "backslashreplace").decode()


def _guarded_categories(column: Any) -> Any:
    coded = column.combine_chunks()
    return pa.DictionaryArray.from_arrays(coded.indices, _guarded(coded.dictionary))


def _guarded(column: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. A number such as -0.5 needs none."""
    if pa.types.is_primitive(column.type):
        return column
    if pa.types.is_dictionary(column.type):
        return column.dictionary_decode()
    text = column.cast(pa.large_string())
    # Most columns repeat a few names, so their distinct values show quickly that nothing needs to change.
    if not pc.any(pc.match_substring_regex(pc.unique(text), rf"^(?:{NEEDS_GUARD})|\x00")).as_py():
        return text
    looks_like_formula = pc.match_substring_regex(text, f"^(?:{NEEDS_GUARD})")
    is_formula = pc.and_not(looks_like_formula, pc.match_substring_regex(text, _NUMBER))
    text = pc.if_else(is_formula, pc.binary_replace_slice(text, 0, 0, "'"), text)
    return pc.replace_substring(text, "\0", "\\u0000")  # Spreadsheets and pandas stop reading a cell at a NUL.


def _write_lone_sheet(frame: pd.DataFrame, path: FilePath) -> None:
    if not _fits_a_sheet(frame):
        cause = f"A table of {len(frame):,} rows is too large for a workbook"
        raise InputError(cause, "Write it as .csv or .parquet", file=path)
    # People read a table that is written alone, such as a list of questions, so its long cells wrap.
    write_workbook({Path(path).stem: frame}, path, wrap=True)


def _write_json_lines(frame: pd.DataFrame, path: FilePath) -> None:
    names = [str(name) for name in frame.columns]
    with Path(path).open("xb") as file:
        for row in zip(*(_plain_values(column) for _, column in frame.items()), strict=True):
            line = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str)
            file.write(f"{line}\n".encode("utf-8", "backslashreplace"))  # \ud83d is valid JSON.


def _fits_a_sheet(frame: pd.DataFrame) -> bool:
    if len(frame) > MAX_SHEET_ROWS:
        return False
    columns = (column for _, column in frame.items() if column.dtype.kind not in "biuf")
    texts = (value for column in columns for value in column.tolist() if isinstance(value, str))
    return sum(map(len, texts)) <= MAX_SHEET_CHARACTERS


def _plain_values(column: pd.Series) -> list[Any]:
    """Returns a column as built-in Python values, with None for a missing value and text for an infinite one."""
    values = column.astype(object).where(column.notna(), None).tolist()
    if column.dtype == "str" or (column.dtype.kind in "biuf" and not np.isinf(column).any()):
        return values
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    return [str(value) if isinstance(value, float) and math.isinf(value) else value for value in values]


def _width(name: str, column: pd.Series) -> int:
    """Returns the width to give a sheet's column, in characters. A wide character, as in Chinese, counts as two."""
    texts = [name, *(value[:_WIDEST_COLUMN] for value in column.head(200) if isinstance(value, str))]
    longest = max(sum(1 + (east_asian_width(char) in "WF") for char in text) for text in texts)
    return min(max(longest + 2, _NARROWEST_COLUMN), _WIDEST_COLUMN)


def sheet_text(value: object) -> str:
    """Converts a value to text that a workbook's cell can hold.

    Characters that XML forbids are escaped, and text beyond Excel's length limit is cut off with a note.
    """
    text = _NOT_IN_XML.sub(_spelt_out, str(value))
    # Excel counts an emoji as two characters.
    if 2 * len(text) <= _EXCEL_CELL_LENGTH or len(units := text.encode("utf-16-le")) <= 2 * _EXCEL_CELL_LENGTH:
        return text
    return units[: 2 * (_EXCEL_CELL_LENGTH - len(_CUT_NOTE))].decode("utf-16-le", "ignore") + _CUT_NOTE


def _spelt_out(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
