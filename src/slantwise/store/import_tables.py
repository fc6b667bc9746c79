"""Reads tables of answers, comparisons and labels for import. A whole file is validated before anything is stored."""

import re
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from slantwise.core.claims import QUOTATION, TREATMENT, measure_of_claim
from slantwise.core.conversations import CONVERSATION, read_conversation
from slantwise.core.keys import AnswerKey
from slantwise.core.rows import ORDER
from slantwise.core.statuses import NO_REPLY, Status
from slantwise.dimensions import ANSWER_KEY, DIMENSIONS, NO_CONDITION
from slantwise.errors import InputError
from slantwise.files.cells import column_name, plain_id
from slantwise.files.missing import blank_missing, check_spreadsheet_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import FilePath
from slantwise.replies.notices import is_placeholder
from slantwise.store.answer_cells import ENDINGS, UNANSWERED, answer_text, known_status, read_status
from slantwise.store.exported_ratings import only_comparisons, refuse_as_labels
from slantwise.store.header_words import ID_HEADERS
from slantwise.store.import_cells import CellReader, Scope, check_order, label_value, winner
from slantwise.store.import_questions import known_ids, question_cells
from slantwise.store.renumbering import with_study_ids
from slantwise.study.questions.headers import language_columns
from slantwise.text import tidied

_OPTIONAL_KEYS = [each.name for each in DIMENSIONS if each.name in ANSWER_KEY and each.default is not None]
_REQUIRED_KEYS = [name for name in ANSWER_KEY if name not in _OPTIONAL_KEYS]
RATER_COLUMNS = ("rater", "rater_kind", "shown_in")
ANSWER_COLUMNS = (*ANSWER_KEY, "answer", "finish_reason")
_SIDE_COLUMNS = tuple(f"{side}_{name}" for side in ("first", "second") for name in ANSWER_KEY)
_COMPARISON_COLUMNS = (*ANSWER_KEY, *_SIDE_COLUMNS, *RATER_COLUMNS, "reply", "winner")
_LABEL_COLUMNS = (*ANSWER_KEY, *RATER_COLUMNS, "other_language", "measure", "value")
CONDITION_COLUMNS = ("condition", "first_condition", "second_condition")
ANSWERS_NEED = (*_REQUIRED_KEYS, "answer")
_LABELS_NEED = (*_REQUIRED_KEYS, "rater", "measure", "value")
_NAMES = (*_REQUIRED_KEYS, "rater", "measure", "value")
"""The columns in which `NA` is a name or a category and not a missing value, also after `first_` or `second_`."""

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
    """The measure, and with it the id of any claim that the label is about. See `core.claims.measure_of_claim`."""
    value: str
    extra: dict[str, str]


ImportedRow = TypeVar("ImportedRow", ImportedAnswer, ImportedComparison, ImportedLabel)


def answers_in(table: InputTable, scope: Scope) -> list[ImportedAnswer]:
    """Checks a table that has a row for each answer and the columns `ANSWERS_NEED`, and returns its answers.

    A call that failed, and that no other row answers, gives an answer with the finish reason `NO_REPLY`.
    """
    _clean(table, scope, ANSWER_COLUMNS)
    cells = CellReader(scope)
    translated = {
        code: column
        for code, column in language_columns(table, ["translation"], scope.languages).items()
        if not scope.languages or code in scope.languages
    }
    has_statuses = _has_statuses(table)
    # An exported table's statuses are found again from the texts. Another program's are kept beside the answers.
    is_export = has_statuses and {row["status"].lower() for row in table.rows} <= set(map(str, Status))
    unanswered: list[int] = []
    failed: dict[AnswerKey, int] = {}
    placeholders: list[int] = []
    extra = _extra(table, scope, [*ANSWER_COLUMNS, *translated.values(), *["status"] * is_export])

    def read(number: int, row: Row) -> ImportedAnswer | None:
        status = read_status(row["status"]) if has_statuses else Status.OK
        if status in UNANSWERED:
            unanswered.append(number)
            if status is Status.FAILED:
                with suppress(InputError):  # A failed call's row need not be complete.
                    failed[cells.key(row)] = number
            return None
        key = cells.key(row)
        text, inner_reason = answer_text(row["answer"], "answer")
        ending = ENDINGS.get(status) or (row.get("finish_reason") or inner_reason).lower()
        read_conversation(row.get(CONVERSATION, ""))
        translations = {
            code: answer_text(row[name], name)[0] for code, name in translated.items() if code != key.language
        }
        if is_placeholder(text):
            placeholders.append(number)
        return ImportedAnswer(number, key, text, ending, translations, extra(row))

    answers = _read_rows(table, read, lambda answer: answer.key, "answer")
    _note_rows(table, unanswered, "rows whose status says that no answer came were left out", scope)
    _note_rows(table, placeholders, "a placeholder in the column 'answer' counts as garbled", scope)
    answered = {answer.key for answer in answers}
    gaps = (ImportedAnswer(number, key, "", NO_REPLY, {}, {}) for key, number in failed.items() if key not in answered)
    return [*answers, *gaps]


def read_comparisons(path: FilePath, scope: Scope) -> list[ImportedComparison]:
    table = only_comparisons(_read_ratings(path, scope, _COMPARISON_COLUMNS, _could_be_comparisons), scope.context)
    _clean(table, scope, _COMPARISON_COLUMNS)

    def side_column(side: str, name: str) -> str:
        """Returns the column that holds one side's key. A column with no prefix, such as `model`, serves both."""
        is_shared = name in table.columns and f"{side}_{name}" not in table.columns
        return name if is_shared else f"{side}_{name}"

    sides = [{name: side_column(side, name) for name in ANSWER_KEY} for side in ("first", "second")]
    if not {"question_id", "first_question_id"} & set(table.columns):
        scope.changes.require(table, ["question_id"], "comparisons")
    if "second_question_id" not in table.columns:
        sides[1]["question_id"] = sides[0]["question_id"]
    needed = [*(side[name] for side in sides for name in _REQUIRED_KEYS), "rater"]
    scope.changes.require(
        table, [*dict.fromkeys(needed), "reply" if "reply" in table.columns else "winner"], "comparisons"
    )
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
    table = _read_ratings(path, scope, (*_LABEL_COLUMNS, "claim"), set(_LABELS_NEED).issubset)
    refuse_as_labels(table)
    if len(scope.changes.sources_of("value")) > 1:
        raise InputError("A table of labels has one column of values", "Import it once for each column", file=path)
    scope.changes.require(table, _LABELS_NEED, "labels")
    return labels_in(table, scope)


def labels_in(table: InputTable, scope: Scope) -> list[ImportedLabel]:
    """Checks a table that has a row for each label and all the columns that those need, and returns its labels."""
    _clean(table, scope, _LABEL_COLUMNS)
    cells = CellReader(scope)
    read_key = _key_reader(table, cells, {name: name for name in ANSWER_KEY})
    extra = _extra(table, scope, _LABEL_COLUMNS)

    def read(number: int, row: Row) -> ImportedLabel:
        key, measure = read_key(row), cells.measure(row["measure"])
        other = cells.language(row["other_language"]) if row.get("other_language") else ""
        if other == key.language:
            raise InputError("The other_language is the row's own language", "Name the pair's other language")
        if measure == "consistent" and not other and measure not in scope.own_measures:
            raise InputError("'consistent' labels a pair, but other_language is blank", "Fill it in")
        rater, kind = cells.rater(row["rater"], row.get("rater_kind", ""))
        shown_in = cells.shown_in(row.get("shown_in", ""))
        value = label_value(measure, row["value"], scope.own_measures)
        further = extra(row)
        if measure in (TREATMENT, QUOTATION):
            claim = tidied(further.pop("claim", ""))
            measure = measure_of_claim(measure, plain_id(claim))
        return ImportedLabel(number, key, other, rater, kind, shown_in, measure, value, further)

    def identity(label: ImportedLabel) -> Hashable:
        takes_several = label.measure == "category" and label.measure not in scope.own_measures
        return label[1:7], label.value if takes_several else ""

    return _read_rows(table, read, identity, "label")


def read_columns(
    path: FilePath,
    scope: Scope,
    known: Collection[str],
    fits: Callable[[set[str]], bool],
    accepts: Callable[[str], bool],
) -> InputTable:
    """Reads a table, and maps and sets those of its columns whose names it `accepts`."""
    changes = scope.changes

    def fits_when_changed(names: set[str]) -> bool:
        return fits({*names, *changes.constants, *(column_name(changes.renamed(name)) for name in names)})

    expect = [*known, *changes.source_names]
    return changes.apply(read_table(path, expect=expect, fits=fits_when_changed, context=scope.context), accepts)


def id_column(table: InputTable) -> str:
    """Returns the column that may hold the questions' ids, under any header that a table of questions allows."""
    return next((name for name in ("question_id", *ID_HEADERS) if name in table.columns), "")


def _read_ratings(path: FilePath, scope: Scope, known: Collection[str], fits: Callable[[set[str]], bool]) -> InputTable:
    """Reads a table of comparisons or labels. Without a column `question_id`, it gets one from its texts or its ids."""
    table = read_columns(path, scope, known, fits, {*known, "question", "order"}.__contains__)
    has_ids = not {"question_id", "first_question_id"}.isdisjoint(table.columns)
    has_pairs = not {"first_question_id", "second_question_id"}.isdisjoint(table.columns)
    texts_decide = scope.renumbered and "question" in table.columns and not (has_pairs or scope.changes.numbering)
    if has_ids and not texts_decide:
        return with_study_ids(table, scope)
    if scope.questions and any(each.texts for each in question_cells(table, scope.languages)):
        return with_question_ids(table, known_ids(table, scope))
    if column := id_column(table):
        return with_study_ids(with_question_ids(table, [row[column] for row in table.rows]), scope)
    return table


def with_question_ids(table: InputTable, ids: Sequence[str]) -> InputTable:
    """Returns a table with these cells in its column `question_id`."""
    rows = [row | {"question_id": name} for row, name in zip(table.rows, ids, strict=True)]
    return replace(table, columns=list(dict.fromkeys(["question_id", *table.columns])), rows=rows)


def _clean(table: InputTable, scope: Scope, known: Collection[str]) -> None:
    """Blanks a table's missing values, and refuses spreadsheet errors in the columns that are used."""
    translations = list(language_columns(table, ["translation"], scope.languages).values())
    used = [*known, *translations]
    blank_missing(table, [name for name in used if re.sub("^(first|second)_", "", name) not in _NAMES], scope.context)
    blank_missing(table, translations, scope.context, is_missing=is_placeholder)
    check_spreadsheet_errors(table, used, scope.context)


def _has_statuses(table: InputTable) -> bool:
    """Tells whether a table has a column `status` that says what became of its answers, and not something else."""
    return "status" in table.columns and any(map(known_status, {row["status"] for row in table.rows}))


def _note_rows(table: InputTable, rows: Sequence[int], what: str, scope: Scope) -> None:
    if rows:
        more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        scope.context.note(f"{table.path.name}: {what} (row {rows[0]}{more}).")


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
    if free:
        scope.context.note(
            f"The column '{free[0]}' of {Path(table.path).name} is kept, but does not tell answers apart, since the "
            "study lists no conditions. To compare its values, list them under 'conditions' in the study file."
        )
    is_plain_assumed = set(CONDITION_COLUMNS).isdisjoint(table.columns) and scope.plain_condition != NO_CONDITION
    if is_plain_assumed and len(scope.conditions) > 1:
        scope.context.note(
            f"{Path(table.path).name} has no column 'condition', so its rows count under '{scope.plain_condition}'. "
            "To import rows of another condition, add that column or use --set condition=NAME."
        )
    others = [column for column in table.columns if column not in known or column in free]
    if not others:
        return lambda row: {}
    return lambda row: {column: row[column] for column in others if row[column]}


def _columns_that_name_conditions(table: InputTable) -> list[str]:
    columns = [each for each in CONDITION_COLUMNS if each in table.columns]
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
    for column in CONDITION_COLUMNS:
        if earlier.extra.get(column) != item.extra.get(column):
            names = ", ".join(dict.fromkeys(row[column] for row in table.rows if row[column]))
            cause = f"Row {earlier.row} differs from this one in its condition, but the study lists no conditions"
            raise table.error(index, cause, f"Add this to the study file: conditions: [{names}]")
