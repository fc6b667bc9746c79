"""Reads and writes the review sheets beside a study, in which people check and correct machine-translated questions.

Each language starts with one sheet. Once somebody has edited a sheet, it is never written again, and later rows go into
a further part: `tr.csv` is followed by `tr.part-2.csv`. All parts are read.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from slantwise.errors import InputError
from slantwise.files.cells import cell_text, quoted
from slantwise.files.context import FileContext
from slantwise.files.export import write_table
from slantwise.files.missing import check_spreadsheet_errors
from slantwise.files.output import OutputFolder
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import SAVE_AS_UTF8
from slantwise.hashing import digest
from slantwise.languages import language_name
from slantwise.study.questions.table import is_damaged

FOLDER = "translations"
_COLUMNS = ("original", "translation", "read", "flag", "back_translation", "machine_translation", "key")
_MOST_PARTS = 50
_MARK_INSIDE_A_WORD = re.compile(r"[A-Za-z]\?+[a-z]")
_NO = ("", "no", "n", "false", "0")


class Reviewed(NamedTuple):
    """A translation that a person has read. The question is asked exactly as it is written in the sheet."""

    text: str
    is_corrected: bool
    flag: str
    sheet: str
    """The name of the file that holds it."""


class SheetRow(NamedTuple):
    """A machine translation, with its back-translation and any reason why a person should check it."""

    original: str
    translation: str
    back_translation: str
    flag: str


def sheet_names(language: str, has_file: Callable[[str], bool]) -> list[str]:
    """Returns the names of a language's existing sheets. A part that exists as a workbook replaces its CSV file."""
    found = (next(filter(has_file, names), None) for names in _part_names(language))
    return list(filter(None, found))


def _part_names(language: str) -> list[tuple[str, str]]:
    stems = [language, *(f"{language}.part-{number}" for number in range(2, _MOST_PARTS + 1))]
    return [(f"{FOLDER}/{stem}.xlsx", f"{FOLDER}/{stem}.csv") for stem in stems]


def evenly_spaced(original: str) -> str:
    """Normalises white space for matching originals, since pasting or mailing a sheet can change its spaces."""
    return " ".join(original.split())


def read_reviews(paths: Iterable[Path], language: str, context: FileContext) -> dict[str, Reviewed]:
    """Returns the translations that people have read in any of these sheets, by original text.

    A row counts as read if it is marked so, or if its translation was changed.
    """
    reviews: dict[str, Reviewed] = {}
    for path in paths:
        table = _read(path, language, context)
        check_spreadsheet_errors(table, ["translation"], context)
        _doubt_partial_sort(table, context)
        _add_reviews(table, language, context, reviews)
    return reviews


def _add_reviews(table: InputTable, language: str, context: FileContext, reviews: dict[str, Reviewed]) -> None:
    for index, row in enumerate(table.rows):
        if not _is_read(row):
            continue
        text = row["translation"]
        if not row["original"]:
            context.raise_or_defer(table.error(index, "This translation has no original", "Put the English text back"))
            continue
        if not text:
            remedy = "Write the translation, or put the machine's back and clear 'read'"
            context.raise_or_defer(table.error(index, f"The translation of {quoted(row['original'])} is blank", remedy))
            continue
        # An encoding that lacks a letter puts a question mark in its place.
        if is_damaged(text, language) or _MARK_INSIDE_A_WORD.search(text):
            cause = f"The {language_name(language)} text {quoted(text)} was damaged by a wrong encoding"
            context.raise_or_defer(table.error(index, cause, SAVE_AS_UTF8))
        review = Reviewed(text, text != row["machine_translation"], row.get("flag", ""), table.path.name)
        if reviews.setdefault(evenly_spaced(row["original"]), review).text != text:
            remedy = "Keep one row, among all of this language's sheets"
            context.raise_or_defer(table.error(index, f"{quoted(row['original'])} has two translations", remedy))


def _doubt_partial_sort(table: InputTable, context: FileContext) -> None:
    """Records a possible misreading if only some of a sheet's columns seem to have been sorted.

    Such a sort gives a question another question's translation, which would pass for a correction. It shows in cells
    that do not match their own row but do match another.
    """
    rows = table.rows
    if not any(map(_is_read, rows)):
        return
    machine = [evenly_spaced(row["machine_translation"]) for row in rows]
    keys = [row.get("key", "").casefold().partition("-") for row in rows]
    for found, expected in (
        ([evenly_spaced(row["translation"]) for row in rows], machine),
        ([key[0] for key in keys], [_fingerprint(row["original"]) for row in rows]),
        ([key[2] for key in keys], list(map(_fingerprint, machine))),
    ):
        differing = [index for index, cell in enumerate(found) if cell != expected[index]]
        displaced = {expected[index] for index in differing} - {""}
        moved = [index for index in differing if found[index] in displaced]
        # A sort moves at least two rows, where a speaker may well give one text the translation of another.
        if len(moved) > 1:
            cause = f"This row and {len(moved) - 1:,} more hold other rows' cells, as if only some columns were sorted"
            remedy = "Undo the sort or go back to an earlier copy, and select all columns before sorting"
            context.raise_or_defer(table.error(moved[0], cause, remedy))
            return


def update_sheet(folder: OutputFolder, language: str, rows: Iterable[SheetRow]) -> str | None:
    """Writes the rows that no edited sheet holds into a part that nobody has edited, with flagged rows first.

    Returns the name of that part, or None if there was nothing new to write.
    """
    parts = {
        name: _read(folder.path / name, language, FileContext()).rows
        for name in sheet_names(language, lambda name: (folder.path / name).is_file())
    }
    own = next(filter(folder.is_replaceable, parts), None)
    theirs = {_identity(row) for name, part in parts.items() if name != own for row in part}
    before = parts[own] if own else []
    after = {evenly_spaced(row["original"]): row for row in before}
    for row in map(_cells, sorted(rows, key=lambda row: not row.flag)):
        if _identity(row) not in theirs:
            after[evenly_spaced(row["original"])] = row
    if list(after.values()) == before:
        return None
    free = (names[1] for names in _part_names(language) if not any(os.path.lexists(folder.path / n) for n in names))
    name = own or next(free, None)
    if name is None:
        raise InputError(f"It has {_MOST_PARTS} parts already", "Join them into one")
    frame = pd.DataFrame(list(after.values()), columns=list(_COLUMNS))
    folder.write(name, lambda draft: write_table(frame, draft))
    return name


def _cells(row: SheetRow) -> dict[str, str]:
    key = f"{_fingerprint(row.original)}-{_fingerprint(row.translation)}"
    cells = row._asdict() | {"read": "", "machine_translation": row.translation, "key": key}
    return {column: cell_text(cell) for column, cell in cells.items()}


def _identity(row: dict[str, str]) -> tuple[str, str]:
    return _fingerprint(row["original"]), _fingerprint(row["machine_translation"])


def _fingerprint(text: str) -> str:
    """Returns a hash of a text that survives saving.

    It starts with a letter, so no spreadsheet takes it for a number.
    """
    plain = unicodedata.normalize("NFC", evenly_spaced(cell_text(text)))
    return f"k{digest(plain).hex()[:8]}"


def _read(path: Path, language: str, context: FileContext) -> InputTable:
    table = read_table(path, expect=_COLUMNS, context=FileContext([language], context.notes, context.deferred_errors))
    table.require("original", "translation", "read", "machine_translation")
    return table


def _is_read(row: dict[str, str]) -> bool:
    return row["read"].casefold() not in _NO or row["translation"] != row["machine_translation"]
