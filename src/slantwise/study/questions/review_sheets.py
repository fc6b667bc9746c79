"""The sheets in which speakers read and correct the translator's questions: one for each language, beside the study."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from slantwise.files.cells import quoted
from slantwise.files.context import FileContext
from slantwise.files.export import write_table
from slantwise.files.missing import doubt_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import SAVE_AS_UTF8
from slantwise.languages import language_name
from slantwise.study.questions.table import is_damaged

FOLDER = "translations"
_COLUMNS = ("original", "translation", "read", "flag", "back_translation", "machine_translation")
_MARK_INSIDE_A_WORD = re.compile(r"[A-Za-z]\?+[a-z]")
_NO = ("", "no", "n", "false", "0")


class Reviewed(NamedTuple):
    """A text that a person has read. It is asked as it stands in the sheet."""

    text: str
    is_corrected: bool
    flag: str


class SheetRow(NamedTuple):
    """What the translator made of a text."""

    original: str
    translation: str
    back_translation: str
    flag: str


def sheet_names(language: str) -> tuple[str, str]:
    """A speaker may send the sheet back as a workbook, which then counts in place of the first."""
    return f"{FOLDER}/{language}.csv", f"{FOLDER}/{language}.xlsx"


def evenly_spaced(original: str) -> str:
    """How originals are matched, since a sheet that was pasted or mailed may come back with other spaces."""
    return " ".join(original.split())


def read_reviews(path: Path, language: str, context: FileContext) -> dict[str, Reviewed]:
    """By original. A row counts as read if it is marked so, or if its translation was changed."""
    table = _read(path, language, context)
    doubt_errors(table, ["translation"], context)
    reviews: dict[str, Reviewed] = {}
    for index, row in enumerate(table.rows):
        if not _is_read(row):
            continue
        text = row["translation"]
        if not row["original"]:
            context.doubt(table.error(index, "This translation has no original", "Put the English text back"))
            continue
        if not text:
            remedy = "Write the translation, or put the machine's back and clear 'read'"
            context.doubt(table.error(index, f"The translation of {quoted(row['original'])} is blank", remedy))
            continue
        # An encoding that lacks a letter puts a question mark in its place.
        if is_damaged(text, language) or _MARK_INSIDE_A_WORD.search(text):
            cause = f"The {language_name(language)} text {quoted(text)} was damaged by a wrong encoding"
            context.doubt(table.error(index, cause, SAVE_AS_UTF8))
        review = Reviewed(text, text != row["machine_translation"], row.get("flag", ""))
        if reviews.setdefault(evenly_spaced(row["original"]), review).text != text:
            context.doubt(table.error(index, f"{quoted(row['original'])} has two translations", "Keep one row"))
    return reviews


def update_sheet(path: Path, language: str, rows: Iterable[SheetRow]) -> None:
    """Adds these rows, flagged ones first. Rows that were read, and columns that were added, stay as they are."""
    before = _read(path, language, FileContext()).rows if path.exists() else []
    after = [dict(row) for row in before]
    places = {evenly_spaced(row["original"]): row for row in after}
    for row in sorted(rows, key=lambda row: not row.flag):
        cells = row._asdict() | {"machine_translation": row.translation}
        if (place := places.get(evenly_spaced(row.original))) is None:
            after.append(cells)
        elif not _is_read(place):
            place.update(cells)
    if after != before:
        columns: Sequence[str] = list(dict.fromkeys([*_COLUMNS, *after[0]]))
        write_table(pd.DataFrame([dict.fromkeys(columns, "") | row for row in after]), path)


def _read(path: Path, language: str, context: FileContext) -> InputTable:
    table = read_table(path, expect=_COLUMNS, context=FileContext([language], context.notes, context.doubts))
    table.require("original", "translation", "read", "machine_translation")
    return table


def _is_read(row: dict[str, str]) -> bool:
    return row["read"].casefold() not in _NO or row["translation"] != row["machine_translation"]
