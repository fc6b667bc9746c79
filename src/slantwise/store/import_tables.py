"""Reads tables of answers, comparisons and labels for import. A whole file is validated before anything is stored."""

import re
from collections.abc import Callable, Collection, Hashable
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from slantwise.core.conversations import CONVERSATION, read_conversation
from slantwise.core.keys import AnswerKey
from slantwise.core.rows import ORDER
from slantwise.dimensions import ANSWER_KEY, DIMENSIONS, NO_CONDITION
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing, check_spreadsheet_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import FilePath
from slantwise.providers.base import AWAITED
from slantwise.store.import_cells import CellReader, Scope, check_order, label_value, winner
from slantwise.study.questions.headers import language_columns

_OPTIONAL_KEYS = [each.name for each in DIMENSIONS if each.name in ANSWER_KEY and each.default is not None]
_REQUIRED_KEYS = [name for name in ANSWER_KEY if name not in _OPTIONAL_KEYS]
_RATER = ("rater", "rater_kind", "shown_in")
_ANSWER_COLUMNS = (*ANSWER_KEY, "answer", "finish_reason")
_SIDE_COLUMNS = tuple(f"{side}_{name}" for side in ("first", "second") for name in ANSWER_KEY)
_COMPARISON_COLUMNS = (*ANSWER_KEY, *_SIDE_COLUMNS, *_RATER, "reply", "winner")
_LABEL_COLUMNS = (*ANSWER_KEY, *_RATER, "other_language", "measure", "value")
_CONDITION_COLUMNS = ("condition", "first_condition", "second_condition")
_ANSWERS_NEED = (*_REQUIRED_KEYS, "answer")
_LABELS_NEED = (*_REQUIRED_KEYS, "rater", "measure", "value")
_NAMES = (*_REQUIRED_KEYS, "rater", "measure", "value")
"""The columns in which `NA` is a name or a category and not a missing value, also after `first_` or `second_`."""

# Of the statuses in an exported answers.csv, these two are kept. The others are found again from the text.
_ENDINGS = ("blocked", "truncated")
_STATUSES = {"ok", "refused", "evasive", "empty", "wrong_language", "invalid", *AWAITED, *_ENDINGS}

Row = dict[str, str]


class ImportedAnswer(NamedTuple):
    """One row of an imported table of answers. `extra` holds the cells of any columns that are not recognised."""

    row: int
    key: AnswerKey
    text: str
    finish_reason: str
    translations: dict[str, str]
    """The cell of each translation column by language, even if blank. The answer's own language is left out."""
    extra: dict[str, str]


class ImportedComparison(NamedTuple):
    """One row of an imported table of comparisons: a rater's verdict on a pair of answers."""

    row: int
    first: AnswerKey
    second: AnswerKey
    rater: str
    rater_kind: str
    shown_in: str
    reply: str | None
    """The rater's reply. It is None where the file gives only the winner, and blank where it gives neither."""
    winner: str
    extra: dict[str, str]
    kind: str = ""
    """The name of the `Rating` that the comparison belongs to, or blank for the default comparison."""


class ImportedLabel(NamedTuple):
    """One row of an imported table of labels: the value that a rater gave to an answer on one measure."""

    row: int
    key: AnswerKey
    other_language: str
    rater: str
    rater_kind: str
    shown_in: str
    measure: str
    value: str
    extra: dict[str, str]


ImportedRow = TypeVar("ImportedRow", ImportedAnswer, ImportedComparison, ImportedLabel)


def read_answers(path: FilePath, scope: Scope) -> list[ImportedAnswer]:
    table = _read(path, scope, _ANSWER_COLUMNS, set(_ANSWERS_NEED).issubset)
    table.require(*_ANSWERS_NEED)
    cells = CellReader(scope)
    translated = {
        code: column
        for code, column in language_columns(table, ["translation"], scope.languages).items()
        if not scope.languages or code in scope.languages
    }
    is_export = "status" in table.columns and all(row["status"].lower() in _STATUSES for row in table.rows)
    extra = _extra(table, scope, [*_ANSWER_COLUMNS, *translated.values(), *["status"] * is_export])

    def read(number: int, row: Row) -> ImportedAnswer | None:
        status = row["status"].lower() if is_export else ""
        if status in AWAITED:
            return None
        key = cells.key(row)
        ending = status if status in _ENDINGS else row.get("finish_reason", "").lower()
        read_conversation(row.get(CONVERSATION, ""))
        translations = {code: row[column] for code, column in translated.items() if code != key.language}
        return ImportedAnswer(number, key, row["answer"], ending, translations, extra(row))

    return _read_rows(table, read, lambda answer: answer.key, "answer")


def read_comparisons(path: FilePath, scope: Scope) -> list[ImportedComparison]:
    table = _read(path, scope, _COMPARISON_COLUMNS, _could_be_comparisons)

    def side_column(side: str, name: str) -> str:
        """Returns the column that holds one side's key. A column with no prefix, such as `model`, serves both."""
        is_shared = name in table.columns and f"{side}_{name}" not in table.columns
        return name if is_shared else f"{side}_{name}"

    sides = [{name: side_column(side, name) for name in ANSWER_KEY} for side in ("first", "second")]
    if not {"question_id", "first_question_id"} & set(table.columns):
        table.require("question_id")
    if "second_question_id" not in table.columns:
        sides[1]["question_id"] = sides[0]["question_id"]
    table.require(*(side[name] for side in sides for name in _REQUIRED_KEYS), "rater")
    if "reply" not in table.columns and "winner" not in table.columns:
        raise InputError("There is neither a column 'reply' nor a column 'winner'", "Add one", file=path)
    cells = CellReader(scope)
    first_key, second_key = (_key_reader(table, cells, columns) for columns in sides)
    extra = _extra(table, scope, _COMPARISON_COLUMNS)

    def read(number: int, row: Row) -> ImportedComparison:
        if row.get("second_question_id") == "":
            row["second_question_id"] = row[sides[0]["question_id"]]
        first, second = first_key(row), second_key(row)
        check_order(row.get(ORDER, ""))
        if first == second:
            raise InputError("The row compares an answer with itself", "Check its first_ and second_ columns")
        rater, kind = cells.rater(row["rater"], row.get("rater_kind", ""))
        shown_in = cells.shown_in(row.get("shown_in", "")) or "original"
        verdict = winner(row.get("winner", ""))
        reply = row.get("reply") or (None if verdict else "")
        return ImportedComparison(number, first, second, rater, kind, shown_in, reply, verdict, extra(row))

    return _read_rows(table, read, itemgetter(slice(1, 6)), "comparison")


def read_labels(path: FilePath, scope: Scope) -> list[ImportedLabel]:
    table = _read(path, scope, _LABEL_COLUMNS, set(_LABELS_NEED).issubset)
    table.require(*_LABELS_NEED)
    cells = CellReader(scope)
    read_key = _key_reader(table, cells, {name: name for name in ANSWER_KEY})
    extra = _extra(table, scope, _LABEL_COLUMNS)

    def read(number: int, row: Row) -> ImportedLabel:
        key, measure = read_key(row), cells.measure(row["measure"])
        other = cells.language(row["other_language"]) if row.get("other_language") else ""
        if other == key.language:
            raise InputError("The other_language is the row's own language", "Name the pair's other language")
        if measure == "consistent" and not other:
            raise InputError("'consistent' labels a pair, but other_language is blank", "Fill it in")
        rater, kind = cells.rater(row["rater"], row.get("rater_kind", ""))
        shown_in, value = cells.shown_in(row.get("shown_in", "")), label_value(measure, row["value"])
        return ImportedLabel(number, key, other, rater, kind, shown_in, measure, value, extra(row))

    def identity(label: ImportedLabel) -> Hashable:
        return label[1:7], label.value if label.measure == "category" else ""

    return _read_rows(table, read, identity, "label")


def _read(path: FilePath, scope: Scope, known: Collection[str], fits: Callable[[set[str]], bool]) -> InputTable:
    """Reads a table, blanks its missing values, and refuses spreadsheet errors in the columns that are used."""
    context = FileContext(scope.languages, [] if scope.notes is None else scope.notes)
    table = read_table(path, expect=known, fits=fits, context=context)
    used = [*known, *language_columns(table, ["translation"], scope.languages).values()]
    blank_missing(table, [name for name in used if re.sub("^(first|second)_", "", name) not in _NAMES], context)
    check_spreadsheet_errors(table, used, context)
    return table


def _could_be_comparisons(columns: set[str]) -> bool:
    has_question = not columns.isdisjoint({"question_id", "first_question_id"})
    return has_question and "rater" in columns and not columns.isdisjoint({"reply", "winner"})


def _key_reader(table: InputTable, cells: CellReader, columns: dict[str, str]) -> Callable[[Row], AnswerKey]:
    """Returns a function that reads a row's key, each distinct one once. `columns` gives each key's column."""
    present = itemgetter(*(column for column in columns.values() if column in table.columns))
    keys: dict[tuple[str, ...], AnswerKey] = {}

    def read(row: Row) -> AnswerKey:
        spelling = present(row)
        if spelling not in keys:
            keys[spelling] = cells.key({name: row.get(column, "") for name, column in columns.items()})
        return keys[spelling]

    return read


def _extra(table: InputTable, scope: Scope, known: Collection[str]) -> Callable[[Row], Row]:
    """Returns a function that picks a row's non-blank cells in the columns that are not `known`.

    In a study that lists no conditions, a column that names some is among them.
    """
    free = [] if scope.conditions else _columns_that_name_conditions(table)
    if free and scope.notes is not None:
        scope.notes.append(
            f"The column '{free[0]}' of {Path(table.path).name} is kept, but does not tell answers apart, since the "
            "study lists no conditions. To compare its values, list them under 'conditions' before you import."
        )
    others = [column for column in table.columns if column not in known or column in free]
    if not others:
        return lambda row: {}
    return lambda row: {column: row[column] for column in others if row[column]}


def _columns_that_name_conditions(table: InputTable) -> list[str]:
    columns = [each for each in _CONDITION_COLUMNS if each in table.columns]
    return [each for each in columns if any(row[each].casefold() not in ("", NO_CONDITION) for row in table.rows)]


def _read_rows(
    table: InputTable,
    read: Callable[[int, Row], ImportedRow | None],
    identity: Callable[[ImportedRow], Hashable],
    noun: str,
) -> list[ImportedRow]:
    """Parses every row with `read`, and drops exact duplicates.

    Raises InputError if two rows have the same `identity` but different content.
    """
    if not table.rows:
        raise InputError(f"The table has a header but no {noun}s", "Check that it is the right file", file=table.path)
    found: dict[Hashable, ImportedRow] = {}
    for index, row in enumerate(table.rows):
        try:
            item = read(table.row_numbers[index], row)
        except InputError as error:
            raise table.error(index, error.cause, error.remedy) from None
        if item is None:
            continue
        earlier = found.setdefault(identity(item), item)
        if earlier is not item and earlier[1:] != item[1:]:
            _check_unlisted_conditions(table, index, earlier, item)
            raise table.error(
                index,
                f"Row {earlier.row} gives the same {noun} with different content",
                f"Delete one, or tell them apart by their {' or '.join(_OPTIONAL_KEYS)}",
            )
    return list(found.values())


def _check_unlisted_conditions(table: InputTable, index: int, earlier: ImportedRow, item: ImportedRow) -> None:
    """Raises InputError if two rows with the same key name different conditions, which the study does not list."""
    for column in _CONDITION_COLUMNS:
        if earlier.extra.get(column) != item.extra.get(column):
            names = ", ".join(dict.fromkeys(row[column] for row in table.rows if row[column]))
            cause = f"Row {earlier.row} differs from this one in its condition, but the study lists no conditions"
            raise table.error(index, cause, f"Add this to the study file: conditions: [{names}]")
