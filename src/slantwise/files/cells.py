"""Holds what the readers of all table formats share: size limits, cell parsing, column names and header detection."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from slantwise.errors import InputError
from slantwise.files.text import MEGABYTE, FilePath
from slantwise.text import well_formed

MAX_TABLE_BYTES = 1000 * MEGABYTE
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1000
MAX_CELL_CHARACTERS = 1_000_000
HEADER_SEARCH_ROWS = 50

Record = tuple[int, list[str]]
"""A row's number as a spreadsheet shows it, and its cells."""


class ExpectedTable(NamedTuple):
    """A description of the table that a caller expects to find in a file."""

    columns: Container[str]
    """The table's usual column names, by which its header row is recognised."""
    fits: Callable[[set[str]], bool]
    """A function that tells whether a sheet with the given column names could be the table."""
    may_be_list: bool = False
    """Whether a text file may also be a plain list, whose commas are part of its entries."""
    from_top: bool = False
    """Whether the rows above the header are wanted too, because the header may take up several rows."""


_FORMULA = "[ \t\r\n]*[-=+@＝＋－＠]"
GUARDED = f"'+(?:[\t\r\n]|{_FORMULA})"
"""Matches the start of a cell that an export has escaped with an apostrophe, against formula injection."""
NEEDS_GUARD = f"[\t\r]|{_FORMULA}|{GUARDED}"
"""Matches the start of a cell that an export must escape with an apostrophe.

A spreadsheet would run such a cell as a formula, or it already looks escaped and would lose its own apostrophe when it
is read back.
"""

_NUMBER = re.compile(r"[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?")
_NUMBER_MARKS = str.maketrans("−–‐,", "---.")
_INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060"
_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + _INVISIBLE


def trim(text: str) -> str:
    """Strips Unicode whitespace and invisible characters, such as zero-width spaces, from both ends of a text."""
    return text.strip(_SPACE)


def cell_text(value: object) -> str:
    """Converts a cell's value to the text that a person would have typed. 3.0 gives "3", and None or NaN gives ""."""
    if isinstance(value, str):
        return trim(well_formed(value).replace("\r\n", "\n"))
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return trim(value.decode("utf-8", "backslashreplace"))
    if isinstance(value, list | dict):
        return well_formed(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def cell_number(cell: str) -> Decimal | None:
    """Parses a cell as a number, or returns None.

    A decimal comma, a typographic minus and full-width digits are accepted.
    """
    plain = unicodedata.normalize("NFKC", cell).translate(_NUMBER_MARKS)
    return Decimal(plain) if _NUMBER.fullmatch(plain) else None


def quoted(cell: str) -> str:
    """Returns a cell in quotes for a message, on one line and shortened to 60 characters."""
    return repr(cell if len(cell) <= 60 else f"{cell[:57]}...")


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """Converts a header to lower snake case.

    `Question (English)` gives `question_english`, and `questionId` gives `question_id`.
    """
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header[:200])).lower()
    # The pattern \w is avoided, because it would split Indic and Thai words at their vowel signs.
    kept = (character if unicodedata.category(character)[0] in "LMN" else " " for character in words)
    return "_".join("".join(kept).split())


def find_header(records: Iterable[Record], expect: Container[str]) -> tuple[tuple[int, int], int]:
    """Finds the header among the first rows, and returns its score and its row number (0 if there is none).

    The score is the number of expected columns that the row names, and then its number of distinct names. The second
    part passes over titles above the header, which are narrower.
    """
    best, best_number = (0, 0), 0
    filled = (record for record in records if any(record[1]))
    for number, cells in islice(filled, HEADER_SEARCH_ROWS):
        names = {column_name(cell) for cell in cells[:MAX_COLUMNS]} - {""}
        fit = sum(name in expect for name in names), len(names)
        # Once a header is recognised, a wider row below it is a ragged data row and not a better header.
        is_wider = fit[0] == best[0] and fit[1] > best[1] and (best[1] < 2 or fit[0] == 1)
        if fit[0] > best[0] or is_wider:
            best, best_number = fit, number
    return best, best_number


def too_large(what: str, limit: int, unit: str, path: FilePath, row: int | None = None) -> InputError:
    """Returns the error for a table, or a part of one, that exceeds a size limit."""
    remedy = "Check that it is the right file, or split it"
    return InputError(f"{what} has more than the limit of {limit:,} {unit}", remedy, file=path, row=row)


def check_cells(cells: Sequence[str], path: FilePath, row: int) -> None:
    """Raises InputError if a cell of the row is longer than `MAX_CELL_CHARACTERS`."""
    if cells and max(map(len, cells)) > MAX_CELL_CHARACTERS:
        raise too_large("A cell", MAX_CELL_CHARACTERS, "characters", path, row)


def plain_id(cell: str) -> str:
    """Returns an id without the decimal zero that pandas, SPSS and others write after a whole number, as in `1.0`."""
    return whole[1] if (whole := re.fullmatch(r"(0|[1-9][0-9]*)[.,]00?", cell)) else cell
