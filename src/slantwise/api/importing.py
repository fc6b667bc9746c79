"""Imports tables or logs into a study, and writes the study first where there is none."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from slantwise.api import import_outlines
from slantwise.api.frames import Table, as_files
from slantwise.api.imported_study import MARK, QUESTIONS_FILE, questions_table, recall_comments, study_text
from slantwise.errors import InputError, StoreError
from slantwise.files.context import FileContext
from slantwise.files.export import write_csv
from slantwise.files.output import RECORD, OutputFolder
from slantwise.files.paths import typed_path
from slantwise.files.text import FilePath
from slantwise.logs.folders import read_logs
from slantwise.logs.outline import Outline
from slantwise.logs.rows import arrange
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.importing import Tables, import_scope, read_tables, store_tables
from slantwise.pipeline.importing_logs import store_log_rows
from slantwise.store.database import open_store, store_errors
from slantwise.store.import_cells import Scope
from slantwise.store.import_columns import ColumnChanges
from slantwise.store.imports import Written
from slantwise.study.design import STUDY_FILE, load_design
from slantwise.study.questions.table import read_questions
from slantwise.study.spec import StudySpec

_STORE_FILE = "study.db"
_COMMON_NAMES = ("stance", "sentiment", "score")
"""Built-in measures whose names other people's tables also use, for values of their own."""


def import_data(
    study: FilePath,
    *,
    answers: Table | None = None,
    comparisons: Table | None = None,
    labels: Table | None = None,
    replace: bool = False,
    map: Mapping[str, str | Sequence[str]] | None = None,
    set: Mapping[str, object] | None = None,
    inspect: FilePath | None = None,
    promptfoo: FilePath | None = None,
    measure: str | None = None,
    human: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Does what `Study.import_data` does, and first writes a study for the data if the folder has none.

    Args:
        study: A study file or its folder, or the folder for a new study. The other arguments are those of
            `Study.import_data`.

    Returns:
        A data frame with a row for each `table`, and the numbers of rows `added`, `unchanged` and `replaced`.
        `attrs["notes"]` says how the files were read, and what was left out.

    Raises:
        InputError: The data cannot be imported. No new study is then left behind.
        StoreError: The folder cannot be written, or the store is in use.

    Example:
        slantwise.import_data("their-audit", inspect="logs", measure="sides", human="reporter")
        print(slantwise.load("their-audit").report().codebook)
    """
    tables = {"answers": answers, "comparisons": comparisons, "labels": labels}
    sources = Sources.of(tables, {"inspect": inspect, "promptfoo": promptfoo}, map, set, measure, human, replace)
    path = typed_path(study)
    file = path if path.name == STUDY_FILE else path / STUDY_FILE
    is_file = path.name != STUDY_FILE and (path.is_file() or path.suffix.lower() in (".yaml", ".yml"))
    audit = Audit(load_design(study)) if is_file or os.path.lexists(file) else None
    return run_import(sources, audit.design.folder if audit else file.parent, audit)[0]


@dataclass(frozen=True)
class Sources:
    """What to import, and how."""

    tables: Mapping[str, Table]
    logs: Mapping[str, FilePath]
    changes: ColumnChanges
    measure: str | None
    people: Sequence[str]
    replace: bool

    @classmethod
    def of(
        cls,
        tables: Mapping[str, Table | None],
        logs: Mapping[str, FilePath | None],
        mapped: Mapping[str, str | Sequence[str]] | None,
        constants: Mapping[str, object] | None,
        measure: str | None,
        people: str | Sequence[str],
        replace: bool,
    ) -> "Sources":
        """Returns the sources that were given, or raises InputError if the options do not go together."""
        given = {kind: table for kind, table in tables.items() if table is not None}
        logged = {tool: path for tool, path in logs.items() if path is not None}
        if not (given or logged):
            raise InputError("There is nothing to import", "Name a file of answers, comparisons or labels, or a log")
        if given and logged:
            raise InputError("Logs and tables cannot be imported at once", "Import the logs first, and then the tables")
        if logged and mapped:
            raise InputError("A log has no columns to map", "Leave out --map")
        if given and (measure or people):
            remedy = "For a table, use --set measure=NAME or --set rater_kind=human"
            raise InputError("--measure and --human are for logs", remedy)
        names = [people] if isinstance(people, str) else list(people)
        return cls(given, logged, ColumnChanges.of(mapped, constants), measure, names, replace)


def run_import(sources: Sources, folder: Path, audit: Audit | None) -> tuple[pd.DataFrame, Audit]:
    """Imports into the study `audit`, or into a new one in `folder`. Returns the counts, and the study as it now is."""
    target = _Target(folder, audit)
    written = _import_logs(sources, target) if sources.logs else _import_tables(sources, target)
    assert target.audit
    counts = pd.DataFrame([{"table": kind, **each._asdict()} for kind, each in written.items()])
    notes = [
        *target.notes,
        *target.audit.design.notes,
        *import_outlines.notes_on_measures(target.audit, target.outline),
    ]
    counts.attrs = {"notes": list(dict.fromkeys(notes))}
    return counts, target.audit


def _import_logs(sources: Sources, target: "_Target") -> dict[str, Written]:
    outline, notes = target.outline, target.notes
    logs = [log for tool, path in sources.logs.items() for log in read_logs(tool, path, notes)]
    outline.remarks += [note for note in notes if note not in outline.remarks]
    outline.keeps_all |= target.audit is None
    constants = sources.changes.constants
    rows = arrange(logs, outline, notes, measure=sources.measure, people=sources.people, constants=constants)
    if target.audit and not target.may_rewrite:
        import_outlines.require_room(target.before, outline, target.audit)
    with target.updated() as audit:
        return store_log_rows(audit, rows, outline.questions, replace=sources.replace)


def _import_tables(sources: Sources, target: "_Target") -> dict[str, Written]:
    def scope_of(audit: Audit | None) -> Scope:
        scope = import_scope(audit) if audit else Scope((), None)
        return scope._replace(changes=sources.changes, may_reword=sources.replace)

    with as_files(sources.tables) as files:
        if target.may_rewrite:
            import_outlines.add_tables(_read_leniently(files, scope_of(target.audit), target.outline), target.outline)
        with target.updated() as audit:
            return store_tables(audit, read_tables(files, scope_of(audit)), replace=sources.replace)


def _read_leniently(files: Mapping[str, Path], scope: Scope, outline: Outline) -> Tables:
    """Reads tables and accepts more than the study does so far, to find what it must gain.

    Ratings alone add no question to a study whose questions have texts, since an unknown id is then a slip.
    """
    has_texts = any(question.texts for question in outline.questions.values())
    scope = scope._replace(
        notes=[],
        questions=list(outline.questions.values()),
        question_ids=scope.question_ids if has_texts and "answers" not in files else None,
        own_measures=[*scope.own_measures, *_COMMON_NAMES],
        takes_new_conditions=True,
    )
    try:
        return read_tables(files, scope)
    except InputError:
        if not scope.languages:
            raise
        return read_tables(files, scope._replace(languages=()))


class _Target:
    """The study that an import goes into, with the outline that the import adds to.

    Attributes:
        audit: The study, or None until a new one is written.
        before: The study's outline before the import.
        may_rewrite: Whether the study file is new, or was written by an import and has not been edited since.
    """

    def __init__(self, folder: Path, audit: Audit | None) -> None:
        self.folder, self.audit = folder, audit
        self.notes: list[str] = []
        output, file, questions = OutputFolder(folder), folder / STUDY_FILE, folder / QUESTIONS_FILE
        if audit:
            self.outline = import_outlines.outline_of(audit)
            is_unedited = Path(str(audit.design.document.path)) == file and output.is_replaceable(STUDY_FILE)
            text = file.read_text(encoding="utf-8") if is_unedited else ""
            self.may_rewrite = text.startswith(MARK)
            if self.may_rewrite:
                recall_comments(text, self.outline)
        else:
            self.outline, self.may_rewrite = Outline(), True
            if os.path.lexists(self._output / _STORE_FILE):
                cause = "This folder has results but no study file"
                raise InputError(cause, "Put the study file back, or choose another folder", file=folder)
        self._writes_questions = self.may_rewrite and (
            not os.path.lexists(questions) or (audit is not None and output.is_replaceable(QUESTIONS_FILE))
        )
        if not (audit or self._writes_questions):  # The new study takes the table of questions that is here already.
            self.outline.questions = {each.id: each for each in read_questions(questions, (), FileContext())}
        if not self._writes_questions:
            self.outline.own_ids = {name for name, each in self.outline.questions.items() if not each.is_imported}
        self.before = deepcopy(self.outline)

    @property
    def _output(self) -> Path:
        return self.folder / StudySpec.model_fields["output"].default

    @contextmanager
    def updated(self) -> Iterator[Audit]:
        """Writes what the outline has gained, and yields the study. If the block fails, the files are put back."""
        drafts = self._drafts()
        if self.audit and not drafts:
            yield self.audit
            return
        is_new, wave = self.audit is None, self.audit.design.spec.wave if self.audit else None
        paths = [self.folder / name for name in (*drafts, RECORD)]
        earlier = {path: path.read_bytes() for path in paths if path.is_file()}
        made = [each for each in (self._output, *self._output.parents) if not os.path.lexists(each)]
        try:
            with store_errors(self.folder / STUDY_FILE):
                self.folder.mkdir(parents=True, exist_ok=True)
            with OutputFolder(self.folder) as output:
                if QUESTIONS_FILE in drafts:
                    output.write(QUESTIONS_FILE, lambda draft: write_csv(questions_table(self.outline), draft))
                if STUDY_FILE in drafts:
                    output.write_bytes(STUDY_FILE, study_text(self.outline).encode())
            if is_new:
                # With a store, a doubt about a question's text is a note and no error. It was asked so in any case.
                with open_store(self._output / _STORE_FILE):
                    pass
            self.audit = self._load(drafts, wave)
            yield self.audit
        except StoreError:  # Another process may be filling this very store, and the same command can finish it.
            raise
        except BaseException:
            with suppress(OSError):
                if is_new:
                    paths += [*self._output.glob(f"{_STORE_FILE}*"), self._output / "study.lock"]
                for path in paths:
                    if path in earlier:
                        path.write_bytes(earlier[path])
                    else:
                        path.unlink(missing_ok=True)
                for each in filter(Path.exists, made):
                    each.rmdir()
            raise
        names = " and ".join(str(self.folder / name) for name in reversed(drafts))
        self.notes.append(f"Wrote {names}." if is_new else f"Added what is new to {names}.")

    def _drafts(self) -> list[str]:
        """Returns the names of the files that must be written."""
        if not self.may_rewrite:
            return []
        before, after, is_new = self.before, self.outline, self.audit is None
        has_questions = self._writes_questions and (
            is_new or not questions_table(before).equals(questions_table(after))
        )
        return [QUESTIONS_FILE] * has_questions + [STUDY_FILE] * (is_new or study_text(before) != study_text(after))

    def _load(self, drafts: Sequence[str], wave: str | None) -> Audit:
        try:
            return Audit(load_design(self.folder, wave))
        except InputError as error:
            if Path(error.file or "").name not in drafts:
                raise
            # The file is about to be taken back, so its name and line would lead nowhere.
            raise InputError(f"No study could be made of this import. {error.cause}", error.remedy) from None
