"""Imports answers and ratings that were collected elsewhere into a study's store."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from slantwise.core.keys import AnswerKey
from slantwise.dimensions import NO_CONDITION
from slantwise.errors import InputError
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.history import History
from slantwise.pipeline.imported_questions import is_open_to_questions, unlisted_questions
from slantwise.pipeline.label_values import KnownLabels
from slantwise.store import imports
from slantwise.store.answer_files import read_answer_file
from slantwise.store.database import open_store, transaction
from slantwise.store.free_conditions import mislabelled_answer
from slantwise.store.import_cells import Scope
from slantwise.store.import_tables import (
    ImportedAnswer,
    ImportedComparison,
    ImportedRow,
    read_comparisons,
    read_labels,
)
from slantwise.store.imports import Entry, Imported, Layout, Written
from slantwise.store.renumbering import renumbered_after
from slantwise.study.questions.question import Question

_KINDS: dict[str, tuple[Callable[[Any], Entry], Layout]] = {
    "answers": (imports.answer_entry, imports.ANSWERS),
    "comparisons": (imports.comparison_entry, imports.COMPARISONS),
    "labels": (imports.label_entry, imports.LABELS),
}
_USE_REPLACE = "Nothing was imported. Add --replace to use this file's version"


class Tables(NamedTuple):
    """The rows of one import, under the keys "answers", "comparisons" and "labels", with the file of each."""

    rows: Mapping[str, Sequence[Any]]
    files: Mapping[str, Path]
    questions: Sequence[Question]
    """The questions whose texts came with the answers."""
    renumbered: Mapping[str, str] = {}
    """What `Scope.renumbered` is after this import."""


def read_tables(files: Mapping[str, Path], scope: Scope) -> Tables:
    """Reads and checks the files of "answers", "comparisons" and "labels". Nothing is stored."""
    files = dict(files)
    rows: dict[str, Sequence[Any]] = {}
    questions: list[Question] = []
    if "answers" in files:
        # Where there is a table of labels, a mapped column of values is that table's.
        own = scope._replace(changes=scope.changes.without("value")) if "labels" in files else scope
        found = read_answer_file(files["answers"], own)
        rows["answers"], questions = found.answers, found.questions
        scope = scope.with_questions([each for each in questions if each.is_imported])
        scope = scope._replace(renumbered=renumbered_after(scope.renumbered, found.file_ids))
        if found.labels:
            rows["labels"] = found.labels
    if path := files.get("comparisons"):
        rows["comparisons"] = read_comparisons(path, scope)
    if path := files.get("labels"):
        rows["labels"] = read_labels(path, scope)
    elif "labels" in rows:
        files["labels"] = files["answers"]
    scope.changes.check_sources()
    return Tables(rows, files, questions, scope.renumbered)


def store_tables(
    audit: Audit, read: Tables, *, replace: bool, conflict_remedy: str = _USE_REPLACE
) -> dict[str, Written]:
    """Stores the rows in one transaction, and returns the counts for each table. If any is invalid, none is stored."""
    design, tables, files = audit.design, dict(read.rows), read.files
    listed = {question.id for question in audit.questions}
    unlisted = [each for each in read.questions if each.is_imported and each.id not in listed]
    if "comparisons" in tables:
        questions = {each.id: each for each in import_scope(audit).with_questions(unlisted).questions}
        path = files["comparisons"]
        tables["comparisons"] = [_with_kind(audit, row, questions, path) for row in tables["comparisons"]]
    if "labels" in tables:
        known = KnownLabels(audit)
        known.check_import(tables["labels"], files["labels"])
        if unknown := known.unknown((row.measure, row.value) for row in tables["labels"]):
            design.notes.append(str(unknown))
    written = {}
    with open_store(design.store_path, exclusive=True) as connection, transaction(connection):
        imports.write_questions(connection, unlisted)
        imports.write_renumbered(connection, read.renumbered)
        history = History(audit, connection)
        kinds = history.imports.rater_kinds() | {judge.name: "model" for judge in design.judges}
        for kind, rows in tables.items():
            entry, layout = _KINDS[kind]
            rows = with_stored_conditions(history, rows)
            if kind == "answers":
                gaps = [row.key for row in rows if imports.is_gap(row)]
                rows = [row for row in rows if not imports.is_gap(row)]
                imports.write_gaps(connection, gaps)
                imports.clear_gaps(connection, rows)
                _check_answers(history, rows, files[kind], replace)
            else:
                _check_rater_kinds(rows, kinds, files[kind], replace)
            on_conflict = None if replace else partial(_refuse, files[kind], conflict_remedy)
            written[kind] = imports.write(connection, layout, map(entry, rows), on_conflict)
        if any("condition" in row.extra for rows in tables.values() for row in rows):
            _check_free_conditions(history)
        history.bind_labels(new_answers="answers" in tables)
    return written


def import_scope(audit: Audit) -> Scope:
    """Returns what a study accepts in an import, given its study file and its earlier imports."""
    design = audit.design
    with open_store(design.store_path, create=False) as connection:
        stored = imports.Imports(connection)
        unlisted = [each for each in unlisted_questions(design, audit.questions, stored) if each.is_imported]
        models = {stratum.model for stratum in stored.strata()}
        renumbered = stored.renumbered()
    questions = [*audit.questions, *unlisted]
    return Scope(
        design.languages,
        {each.id for each in questions} if design.spec.questions or audit.questions else None,
        design.notes,
        design.conditions.names,
        design.conditions.plain,
        questions=questions,
        stored_ids=stored.question_ids,
        renumbered=renumbered,
        models=[*sorted(models), *(model.name for model in design.models)],
        measures=[each.name for method in audit.methods.values() for each in method.measures],
        own_measures=KnownLabels(audit).strict_measures,
        takes_new_questions=is_open_to_questions(design)
        and not design.models
        and len(audit.questions) == len(design.questions),
    )


def with_stored_conditions(history: History, rows: Sequence[ImportedRow]) -> Sequence[ImportedRow]:
    """Returns imported rows with the plain condition spelled as the store has it for the same model and wave.

    That is `none` where the study asks the model itself, or has its answers from before it had conditions. Otherwise a
    condition is stored under its name, so that reordering the study's conditions changes no row's meaning.
    """
    plain = history.audit.design.conditions.plain
    if plain == NO_CONDITION:
        return rows
    stored = {(each.model, each.wave, each.condition) for each in history.imports.strata()}

    @cache
    def spelling(model: str, wave: str) -> str:
        is_asked = any(each.name == model for each in history.audit_of(wave).design.models)
        is_unnamed = (model, wave, NO_CONDITION) in stored or (is_asked and (model, wave, plain) not in stored)
        return NO_CONDITION if is_unnamed else plain

    def respelled(key: AnswerKey) -> AnswerKey:
        return key._replace(condition=spelling(key.model, key.wave)) if key.condition == plain else key

    return [
        row._replace(first=respelled(row.first), second=respelled(row.second))
        if isinstance(row, ImportedComparison)
        else row._replace(key=respelled(row.key))
        for row in rows
    ]


def _with_kind(
    audit: Audit, row: ImportedComparison, questions: Mapping[str, Question], path: Path
) -> ImportedComparison:
    """Returns a comparison with its kind of rating set, if it compares the answers to two different questions.

    The kind comes from the method that pairs those questions. Raises InputError if no method does.
    """
    ids = row.first.question_id, row.second.question_id
    if ids[0] == ids[1]:
        return row
    one, other = (questions.get(name) or Question(name, {}) for name in ids)
    kinds = {
        rating.name: method
        for method in audit.methods.values()
        for rating in method.ratings
        if rating.compares_questions
    }
    for kind, method in kinds.items():
        if method.group_of(one) == method.group_of(other):
            return row._replace(kind=kind)
    if kinds:
        cause = f"The questions '{ids[0]}' and '{ids[1]}' are not the two sides of one pair"
        raise InputError(cause, "Correct second_question_id, or the questions' column 'pair'", file=path, row=row.row)
    cause = "The row compares the answers to two questions, which none of the study's methods does"
    remedy = "Correct second_question_id, or first add a method of mirrored pairs to the study"
    raise InputError(cause, remedy, file=path, row=row.row)


def _check_free_conditions(history: History) -> None:
    """Raises InputError if, in a study that lists no conditions, a label would join another condition's answer."""
    if found := mislabelled_answer(history.connection):
        key, of_answer, of_label = found
        cause = (
            f"The answer of {key.model} to '{key.question_id}' has the condition '{of_answer}', and its label has "
            f"'{of_label}', but the study lists no conditions to tell them apart"
        )
        raise InputError(
            cause, f"Nothing was imported. Add this to the study file: conditions: [{of_answer}, {of_label}]"
        )


def _refuse(path: Path, remedy: str, entry: Entry) -> None:
    raise InputError("This row differs from one that is already stored", remedy, file=path, row=entry.row)


def _check_rater_kinds(rows: Sequence[Any], kinds: dict[str, str], path: Path, replace: bool) -> None:
    """Raises InputError if one name stands for both a person and a model, since their ratings are never pooled."""
    known = {} if replace else kinds
    for row in rows:
        if known.setdefault(row.rater, row.rater_kind) != row.rater_kind:
            cause = f"The rater '{row.rater}' is {row.rater_kind} here and {known[row.rater]} elsewhere"
            remedy = "Correct rater_kind (for a log, --human), use another name, or add --replace"
            raise InputError(cause, remedy, file=path, row=row.row)


def _check_answers(history: History, rows: Sequence[ImportedAnswer], path: Path, replace: bool) -> None:
    """Raises InputError if an imported answer conflicts with one that the study already has.

    With `replace`, it may take the place of a model's answer, which stays in the store. The answers of a closed wave
    can never be replaced.
    """
    for wave in dict.fromkeys(row.key.wave for row in rows):
        is_closed = history.waves.is_closed(wave)
        if replace and not is_closed:
            continue
        rivals = {row.key: row for row in rows if row.key.wave == wave}
        texts = _bought_texts(history, wave, rivals)
        if is_closed:
            stored = (history.imports.answers_to(each) for each in {key.question_id for key in rivals})
            texts |= {answer.key: answer.text.strip() for answers in stored for answer in answers}
        for key, row in rivals.items():
            if key not in texts or texts[key] == row.text.strip():
                continue
            if is_closed:
                cause = f"This answer differs from the one in wave {wave}, which is closed because it has a later one"
                raise InputError(cause, "Nothing was imported. Give the answer another wave", file=path, row=row.row)
            cause = "This answer differs from the one that the study got from the model"
            raise InputError(cause, _USE_REPLACE, file=path, row=row.row)


def _bought_texts(history: History, wave: str, keys: Collection[AnswerKey]) -> dict[AnswerKey, str]:
    audit = history.audit_of(wave)
    models = {model.name for model in audit.design.models}
    ids = {key.question_id for key in keys if key.model in models}
    states = (
        audit.group_state([each], Imported(), history.calls.lookup, {}) for each in audit.questions if each.id in ids
    )
    return {answer.key: answer.text.strip() for state in states for answer in state.answers if answer.time}
