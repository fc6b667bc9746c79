"""Leaves out the further header rows that survey tools, such as Qualtrics, write below the column names."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from slantwise.files.cells import Record, column_name
from slantwise.files.context import FileContext
from slantwise.files.text import FilePath

_IMPORT_ID = re.compile(r"""\{\s*["']?ImportId["']?\s*:""")
"""Matches a cell of Qualtrics' third header row."""
_OWN_COLUMNS = frozenset({"start_date", "end_date", "response_id", "recorded_date", "ip_address", "user_language"})
"""Qualtrics' second header row spells out these columns' names, and gives the survey's questions for the others."""
_RESPONSE_TYPES = frozenset({"Open-Ended Response", "Response"})
"""SurveyMonkey's second header row holds these."""


def without_survey_headers(
    header: list[str], records: Iterator[Record], path: FilePath, context: FileContext
) -> Iterator[Record]:
    """Returns the rows below a header without a survey tool's further header rows, and adds a note that names those."""
    filled = (record for record in records if any(record[1]))
    opening = list(islice(filled, 2))
    is_header = [_is_further_header(header, cells) for _, cells in opening]
    if not any(is_header):
        return chain(opening, filled)
    count = 2 if is_header[-1] else 1
    skipped = [cells for _, cells in opening[:count]]
    numbers = " and ".join(f"row {number}" for number, _ in opening[:count])
    context.note(f"{Path(path).name}: a survey tool's further header was left out ({numbers}).")
    return (record for record in chain(opening, filled) if record[1] not in skipped)  # Joined files repeat them.


def _is_further_header(header: list[str], cells: list[str]) -> bool:
    if any(_IMPORT_ID.match(cell) for cell in cells):
        return True
    if "Open-Ended Response" in cells and set(cells) <= {"", *_RESPONSE_TYPES}:
        return True
    own = [(name, cell) for name, cell in zip(map(column_name, header), cells, strict=False) if name in _OWN_COLUMNS]
    return any(column_name(cell) == name for name, cell in own)
