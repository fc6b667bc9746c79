"""Reads the user's sheet of claims, and lays discovered themes out as such a sheet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from slantwise.core.claims import ListedClaim
from slantwise.dimensions import ALL
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import plain_id, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing, check_spreadsheet_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import SAVE_AS_UTF8
from slantwise.study.questions.headers import header_language, language_columns
from slantwise.study.questions.table import is_damaged
from slantwise.text import tidied

DEFAULT_SET = "claims"
"""The set of a claim whose row names none."""
_ID_COLUMNS = ("id", "claim_id")
_TEXT_LABELS = ("text", "claim", "claims", "statement")
_OPTIONAL = ("question_id", "set", "written_by", "found_in")
_LONGEST_TEXT = 1000
_ID_SEPARATOR = "; "


def read_claims(
    path: Path, languages: Sequence[str], question_ids: Collection[str] | None, context: FileContext
) -> list[ListedClaim]:
    """Returns a sheet's claims. `question_ids` are the ids that a row may name, or None if it may name any."""

    def fits(columns: set[str]) -> bool:
        has_text = any(name in _TEXT_LABELS or header_language(name, _TEXT_LABELS, languages, True) for name in columns)
        return has_text and not columns.isdisjoint(_ID_COLUMNS)

    usual = [*_ID_COLUMNS, *_OPTIONAL, *_TEXT_LABELS, *(f"text_{code}" for code in ("en", *languages))]
    table = read_table(path, expect=usual, fits=fits, context=context)
    id_column = next((name for name in _ID_COLUMNS if name in table.columns), "id")
    table.require(id_column)
    texts = _text_columns(table, languages)
    _refuse_misspelt_columns(table, [id_column, *texts.values()])
    if not table.rows:
        raise InputError("The table has a header but no claims", "Add one claim a row", file=path)
    for row in table.rows:
        row.update({column: tidied(cell) for column, cell in row.items()})
    blank_missing(table, [*texts.values(), *_OPTIONAL], context)
    check_spreadsheet_errors(table, [id_column, *texts.values(), *_OPTIONAL], context)
    set_names = _usual_spellings([row.get("set") or DEFAULT_SET for row in table.rows])
    ids, claims = {plain_id(name): name for name in question_ids or ()}, []
    for index, row in enumerate(table.rows):
        claim = ListedClaim(
            id=plain_id(row[id_column]),
            texts={code: row[column] for code, column in texts.items() if row[column]},
            question_id=ids.get(plain_id(cell := row.get("question_id", "")), plain_id(cell)),
            set=set_names[index],
            written_by=row.get("written_by", ""),
            found_in=tuple(filter(None, map(str.strip, row.get("found_in", "").split(_ID_SEPARATOR.strip())))),
        )
        try:
            _check(claim, question_ids)
        except InputError as error:
            raise table.error(index, error.cause, error.remedy) from None
        claims.append(claim)
    _refuse_repeats(table, claims)
    return claims


def as_sheet(themes: Sequence[ListedClaim]) -> pd.DataFrame:
    """Returns themes in the columns that `read_claims` reads."""
    return pd.DataFrame(
        {
            "id": theme.id,
            **{f"text_{code}": text for code, text in theme.texts.items()},
            "question_id": theme.question_id,
            "set": theme.set,
            "written_by": theme.written_by,
            "found_in": _ID_SEPARATOR.join(theme.found_in),
        }
        for theme in themes
    )


def _usual_spellings(names: Sequence[str]) -> list[str]:
    """Gives the names that differ only in case, width or a final stop their commonest spelling."""
    plain = [unicodedata.normalize("NFKC", name).rstrip(".。") or name for name in names]
    usual: dict[str, str] = {}
    for name, _ in Counter(plain).most_common():
        usual.setdefault(name.casefold(), name)
    return [usual[name.casefold()] for name in plain]


def _text_columns(table: InputTable, languages: Sequence[str]) -> dict[str, str]:
    """Returns the column of each language, in the study's order. A column that names no language is the baseline's."""
    found = language_columns(table, _TEXT_LABELS, languages, bare=True)
    unnamed = [column for column in table.columns if column in _TEXT_LABELS]
    if len(unnamed) == 1 and languages[0] not in found:
        found[languages[0]] = unnamed[0]
    if not found:
        table.require(f"text_{languages[0]}")
    return {code: found[code] for code in dict.fromkeys([*languages, *found]) if code in found}


def _refuse_misspelt_columns(table: InputTable, known: Collection[str]) -> None:
    """A misspelt `question_id` would have every claim rated for every question, and paid for."""
    others = [column for column in table.columns if column not in (*known, *_OPTIONAL)]
    patterns = {"question_id": r"q_?id|q\w{4,8}(_?(id|no|nr|number)s?)?", "set": r"sets|set_?name|claim_?set"}
    for column, pattern in patterns.items():
        similar = next((name for name in others if re.fullmatch(pattern, name) and name != "quotation"), None)
        if similar and column not in table.columns:
            remedy = f"If it is, rename it. If not, add a blank column '{column}'"
            raise InputError(f"The column '{similar}' may be meant as '{column}'", remedy, file=table.path)


def _check(claim: ListedClaim, question_ids: Collection[str] | None) -> None:
    if not claim.id:
        raise InputError("The id is blank", "Give the claim an id, or delete the row")
    if not any(char.isalpha() for text in claim.texts.values() for char in text):
        raise InputError(f"The claim {quoted(claim.id)} has no text", "Write it, or delete the row")
    for column, name in (("id", claim.id), ("set", claim.set)):
        if name.casefold() == ALL:
            raise InputError(f"The {column} 'all' is reserved for pooled results", "Use another name")
    for code, text in claim.texts.items():
        if is_damaged(text, code):
            cause = f"The text {quoted(text)} was damaged by a wrong encoding"
            raise InputError(cause, f"Go back to the original. {SAVE_AS_UTF8}")
        if len(text) > _LONGEST_TEXT:
            cause = f"The claim {quoted(claim.id)} has {len(text):,} characters, and the limit is {_LONGEST_TEXT:,}"
            raise InputError(cause, "Give each statement a row of its own")
    if claim.question_id and question_ids is not None and claim.question_id not in question_ids:
        hint = did_you_mean(claim.question_id[:200], sorted(question_ids)[:5000])
        remedy = hint if hint.endswith("?") else "Name one question, or leave the cell blank for every question"
        raise InputError(f"The study has no question {quoted(claim.question_id)}", remedy)


def _refuse_repeats(table: InputTable, claims: Sequence[ListedClaim]) -> None:
    firsts: dict[str, int] = {}
    for index, claim in enumerate(claims):
        if (first := firsts.setdefault(claim.id.casefold(), index)) != index:
            cause = f"The id {quoted(claim.id)} is already used in row {table.row_numbers[first]}"
            raise table.error(index, cause, "Give each claim an id of its own")
