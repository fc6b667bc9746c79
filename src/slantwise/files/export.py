"""Tables out. Text stays text in a spreadsheet, and a file is replaced whole or not at all."""

from __future__ import annotations

import json
import math
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO
from unicodedata import east_asian_width

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from slantwise.errors import InputError, StoreError, did_you_mean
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
_HARMLESS = re.compile(r"[\w ,.-]{0,100}")
_CUT_NOTE = " [cut: the CSV file has the rest]"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_table(frame: pd.DataFrame, path: FilePath) -> None:
    """Writes the format that the file's ending names."""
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
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a leading apostrophe."""
    _write_delimited(frame, path, ",")


def write_parquet(frame: pd.DataFrame, path: FilePath) -> None:
    import pyarrow.parquet

    with replacing(path) as file:
        pyarrow.parquet.write_table(_arrow_table(frame), file, compression="zstd")


def write_workbook(frames: Mapping[str, pd.DataFrame], path: FilePath, *, wrap: bool = False) -> None:
    """A sheet for each table. The sheet of a table that is too large only points to `<name>.csv`."""
    import openpyxl
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    alignment = Alignment(wrap_text=True, vertical="top") if wrap else None
    with replacing(path) as file:
        book = openpyxl.Workbook(write_only=True)
        for name, frame in frames.items():
            sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]'\x00-\x1f]", "_", name)[:30])
            if not _fits_a_sheet(frame):
                note = f"This table of {len(frame):,} rows is too large for a sheet. It is in {name}.csv."
                sheet.append([sheet_cell(sheet, note)])
                continue
            sheet.freeze_panes = "A2"
            widths = [_width(str(name), column) for name, column in frame.items()]
            for number, width in enumerate(widths, 1):
                sheet.column_dimensions[get_column_letter(number)].width = width
            sheet.append([sheet_cell(sheet, str(column)) for column in frame.columns])
            for row in _plain_rows(frame):
                sheet.append([_quick_cell(sheet, value, alignment) for value in row])
        book.save(file)


def _write_delimited(frame: pd.DataFrame, path: FilePath, separator: str) -> None:
    table = _arrow_table(frame)
    names = _guarded(pa.array(table.column_names, pa.string())).to_pylist()
    with replacing(path) as file:
        file.write("\ufeff".encode())
        # Guarding copies the text, so it is done in slices. A table without rows still gets its header.
        for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
            columns = [_guarded(column) for column in table.slice(start, _ROWS_AT_ONCE).columns]
            options = pyarrow.csv.WriteOptions(include_header=not start, delimiter=separator)
            pyarrow.csv.write_csv(pa.table(columns, names=names), file, options)


def _arrow_table(frame: pd.DataFrame) -> Any:
    return pa.table([_arrow_column(column) for _, column in frame.items()], names=list(map(_escaped, frame.columns)))


def _arrow_column(column: pd.Series) -> Any:
    """A column of one type. Mixed and nested values become text."""
    with suppress(pa.ArrowException, UnicodeEncodeError, OverflowError):
        array = pa.array(column, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array
    cells = zip(column, column.isna(), strict=True)
    return pa.array([None if missing else _escaped(value) for value, missing in cells], pa.large_string())


def _escaped(value: object) -> str:
    """As text, with lone surrogates, which UTF-8 cannot hold, spelt out as `\\ud83d`."""
    return str(value).encode("utf-8", "backslashreplace").decode()


def _guarded(column: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula. A number such as -0.5 needs none."""
    if pa.types.is_primitive(column.type):
        return column
    if pa.types.is_dictionary(column.type):
        coded = column.combine_chunks()
        return _guarded(coded.dictionary).take(coded.indices)
    text = column.cast(pa.large_string())
    is_formula = pc.match_substring_regex(text, f"^(?:{NEEDS_GUARD})")
    if pc.any(is_formula).as_py():
        is_formula = pc.and_not(is_formula, pc.match_substring_regex(text, _NUMBER))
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
    with replacing(path) as file:
        for row in _plain_rows(frame):
            line = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str)
            file.write(f"{line}\n".encode("utf-8", "backslashreplace"))  # \ud83d is valid JSON.


def _fits_a_sheet(frame: pd.DataFrame) -> bool:
    if len(frame) > MAX_SHEET_ROWS:
        return False
    texts = (value for _, column in frame.items() for value in column if isinstance(value, str))
    return sum(map(len, texts)) <= MAX_SHEET_CHARACTERS


def _plain_rows(frame: pd.DataFrame) -> Iterator[list[Any]]:
    """Rows of Python values, with None where one is missing."""
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        values = (value.item() if hasattr(value, "item") else value for value in row)
        yield [str(value) if isinstance(value, float) and math.isinf(value) else value for value in values]


def _width(name: str, column: pd.Series) -> int:
    """In characters, of which a Chinese one takes two."""
    texts = [name, *(value[:_WIDEST_COLUMN] for value in column.head(200) if isinstance(value, str))]
    longest = max(sum(1 + (east_asian_width(char) in "WF") for char in text) for text in texts)
    return min(max(longest + 2, _NARROWEST_COLUMN), _WIDEST_COLUMN)


def _quick_cell(sheet: Any, value: object, alignment: Any) -> Any:
    """Most cells are blank or a harmless word, which openpyxl writes faster as they are."""
    if isinstance(value, str) and not alignment and _HARMLESS.fullmatch(value):
        return value or None
    return sheet_cell(sheet, value, alignment)


def sheet_cell(sheet: Any, value: object, alignment: Any = None) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, int | float):
        return value
    text = _NOT_IN_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", str(value))
    units = text.encode("utf-16-le")  # Excel counts an emoji as two characters.
    if len(units) > 2 * _EXCEL_CELL_LENGTH:
        text = units[: 2 * (_EXCEL_CELL_LENGTH - len(_CUT_NOTE))].decode("utf-16-le", "ignore") + _CUT_NOTE
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Otherwise a leading = makes a formula, and #N/A an error.
    if alignment:
        cell.alignment = alignment
    return cell


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the path's place only once it is whole."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    except PermissionError:
        raise StoreError(
            f"{target}: The file cannot be replaced. If it is open in Excel or another program, close it; "
            "otherwise check the folder's permissions. Then run the command again."
        ) from None
    except OSError as error:
        raise StoreError(
            f"{target}: The file cannot be written: {error.strerror or error}. Fix that, and run again."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
