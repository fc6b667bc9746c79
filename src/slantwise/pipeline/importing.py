"""Bringing other people's answers and ratings into a study, all or nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from slantwise.errors import InputError
from slantwise.pipeline.audit import Audit
from slantwise.store import imports
from slantwise.store.calls import Calls
from slantwise.store.database import open_store, transaction
from slantwise.store.import_cells import Scope
from slantwise.store.import_tables import ImportedAnswer, read_answers, read_comparisons, read_labels
from slantwise.store.imports import Entry, Imported, Imports, Layout, Written

_KINDS: dict[str, tuple[Callable[[Path, Scope], Sequence[Any]], Callable[[Any], Entry], Layout]] = {
    "answers": (read_answers, imports.answer_entry, imports.ANSWERS),
    "comparisons": (read_comparisons, imports.comparison_entry, imports.COMPARISONS),
    "labels": (read_labels, imports.label_entry, imports.LABELS),
}
_USE_REPLACE = "Nothing was imported. Add --replace to use this file's version"


def import_files(audit: Audit, files: dict[str, Path], *, replace: bool) -> dict[str, Written]:
    design = audit.design
    is_listed = design.spec.questions or audit.questions
    scope = Scope(design.languages, {question.id for question in audit.questions} if is_listed else None, design.notes)
    tables = {kind: _KINDS[kind][0](path, scope) for kind, path in files.items()}
    written = {}
    with open_store(design.store_path, exclusive=True) as connection, transaction(connection):
        kinds = Imports(connection).rater_kinds() | {judge.name: "model" for judge in design.judges}
        for kind, rows in tables.items():
            _, entry, layout = _KINDS[kind]
            if kind != "answers":
                _check_rater_kinds(rows, kinds, files[kind], replace)
            elif not replace:
                _check_against_bought(audit, Calls(connection), rows, files[kind])
            on_conflict = None if replace else partial(_refuse, files[kind])
            written[kind] = imports.write(connection, layout, map(entry, rows), on_conflict)
    return written


def _refuse(path: Path, entry: Entry) -> None:
    raise InputError("This row differs from one that is already stored", _USE_REPLACE, file=path, row=entry.row)


def _check_rater_kinds(rows: Sequence[Any], kinds: dict[str, str], path: Path, replace: bool) -> None:
    """People and models are never pooled, so one name cannot be both."""
    known = {} if replace else kinds
    for row in rows:
        if known.setdefault(row.rater, row.rater_kind) != row.rater_kind:
            cause = f"The rater '{row.rater}' is {row.rater_kind} here and {known[row.rater]} elsewhere"
            raise InputError(cause, "Correct rater_kind, or use another name", file=path, row=row.row)


def _check_against_bought(audit: Audit, calls: Calls, rows: Sequence[ImportedAnswer], path: Path) -> None:
    """An imported answer takes the place of a bought one, which stays in the store."""
    models = {model.name for model in audit.design.models}
    rivals = {tuple(row.key): row for row in rows if row.key.model in models}
    ids = {row.key.question_id for row in rivals.values()}
    for question in (question for question in audit.questions if question.id in ids):
        for answer in audit.survey([question], Imported(), calls.lookup, {}).answers:
            row = rivals.get(answer.key)
            if row and answer.time and answer.text.strip() != row.text.strip():
                cause = "This answer differs from the one that the study got from the model"
                raise InputError(cause, _USE_REPLACE, file=path, row=row.row)
