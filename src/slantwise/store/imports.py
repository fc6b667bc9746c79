"""Stores the answers, comparisons and labels that come from files, people or classifiers rather than from calls."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

from slantwise.core.keys import AnswerKey, Stratum
from slantwise.core.statuses import NO_REPLY
from slantwise.store.import_tables import ImportedAnswer, ImportedComparison, ImportedLabel
from slantwise.store.key_columns import KEY_COLUMNS, STRATUM_COLUMNS, key_cells, read_key, read_pair, read_stratum
from slantwise.study.questions.question import Question

_FIRST = tuple(name if name == "question_id" else f"first_{name}" for name in KEY_COLUMNS)
_PAIR = (*_FIRST, *(f"second_{name}" for name in KEY_COLUMNS))


class Layout(NamedTuple):
    """The name and columns of one of the three tables of imports."""

    table: str
    identity: tuple[str, ...]
    """The columns that identify what a row is about. Rows that agree in all of them are replaced together."""
    content: tuple[str, ...]

    @property
    def matching(self) -> str:
        """The condition that selects the rows of one identity."""
        return " = ? AND ".join(self.identity) + " = ?"


ANSWERS = Layout("answers", KEY_COLUMNS, ("text", "finish_reason", "translations", "extra"))
COMPARISONS = Layout("comparisons", (*_PAIR, "rater", "shown_in", "kind"), ("rater_kind", "reply", "winner", "extra"))
LABELS = Layout(
    "labels", (*KEY_COLUMNS, "other_language", "rater", "shown_in", "measure"), ("rater_kind", "value", "extra")
)
_COMPARISONS_OF = f"""
    SELECT json_array({", ".join(_PAIR)}), rater, shown_in, kind, rater_kind, reply, winner, extra, sample, seen
    FROM comparisons WHERE question_id = ? ORDER BY {", ".join(COMPARISONS.identity)}
"""


class Entry(NamedTuple):
    """A row to be written to a table of imports, with its row number in the file that it came from."""

    row: int
    identity: tuple[Any, ...]
    content: tuple[Any, ...]


class Written(NamedTuple):
    """The numbers of rows that an import added, left unchanged and replaced."""

    added: int = 0
    unchanged: int = 0
    replaced: int = 0


class StoredComparison(NamedTuple):
    """A rater's verdict on a pair of answers, as it is read from the store."""

    first: AnswerKey
    second: AnswerKey
    rater: str
    shown_in: str
    kind: str
    """The name of the `Rating` that the comparison belongs to, or blank for the default comparison."""
    rater_kind: str
    reply: str | None
    winner: str
    extra: dict[str, str]
    sample: str
    seen: str
    """A fingerprint of the texts that were rated."""

    @property
    def answers(self) -> tuple[AnswerKey, ...]:
        return self.first, self.second

    @property
    def subject(self) -> tuple[object, ...]:
        """The answers, rater, display language and kind, which together identify this verdict."""
        return self.answers, self.rater, self.shown_in, self.kind

    def about(self, answers: Sequence[AnswerKey]) -> Self:
        """Returns a copy that refers to the given answers."""
        return self._replace(first=answers[0], second=answers[1])


class StoredLabel(NamedTuple):
    """A rater's value for an answer, or for its pair with another language, as it is read from the store."""

    key: AnswerKey
    other_language: str
    rater: str
    shown_in: str
    measure: str
    rater_kind: str
    value: str
    extra: dict[str, str]
    sample: str
    seen: str

    @property
    def answers(self) -> tuple[AnswerKey, ...]:
        return labelled_answers(self.key, self.other_language)

    @property
    def subject(self) -> tuple[object, ...]:
        """The answers, rater, display language and measure, which together identify this rating."""
        return self.answers, self.rater, self.shown_in, self.measure

    def about(self, answers: Sequence[AnswerKey]) -> Self:
        """Returns a copy that refers to the first of the given answers."""
        return self._replace(key=answers[0])


class Imported(NamedTuple):
    """All that was imported about one question."""

    answers: Sequence[ImportedAnswer] = ()
    comparisons: Sequence[StoredComparison] = ()
    labels: Sequence[StoredLabel] = ()


def labelled_answers(key: AnswerKey, other_language: str) -> tuple[AnswerKey, ...]:
    """Returns the keys of the answers that a label is about: one, or two if it names another language."""
    return (key, key._replace(language=other_language)) if other_language else (key,)


def answer_entry(row: ImportedAnswer) -> Entry:
    return Entry(row.row, key_cells(row.key), (row.text, row.finish_reason, _dump(row.translations), _dump(row.extra)))


def comparison_entry(row: ImportedComparison) -> Entry:
    identity = (*key_cells(row.first), *key_cells(row.second), row.rater, row.shown_in, row.kind)
    return Entry(row.row, identity, (row.rater_kind, row.reply, row.winner, _dump(row.extra)))


def label_entry(row: ImportedLabel) -> Entry:
    identity = (*key_cells(row.key), row.other_language, row.rater, row.shown_in, row.measure)
    return Entry(row.row, identity, (row.rater_kind, row.value, _dump(row.extra)))


def write(
    connection: sqlite3.Connection,
    layout: Layout,
    entries: Iterable[Entry],
    on_conflict: Callable[[Entry], None] | None = None,
) -> Written:
    """Writes imported rows within the caller's transaction, and returns how many were added, unchanged and replaced.

    A row that differs from the stored one replaces it, unless `on_conflict` raises. New ratings get a blank `seen`,
    which means that they are not yet tied to the texts that were rated. Without `on_conflict`, unchanged imported
    ratings have their `seen` cleared too, since they count as given afresh.
    """
    groups: defaultdict[tuple[Any, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[entry.identity].append(entry)
    select = f"SELECT {', '.join(layout.content)} FROM {layout.table} WHERE {layout.matching}"
    counts = dict.fromkeys(Written._fields, 0)
    for identity, group in groups.items():
        stored = set(connection.execute(select, identity))
        if stored == {entry.content for entry in group}:
            counts["unchanged"] += len(group)
            if layout is not ANSWERS and not on_conflict:
                unbind = f"UPDATE OR REPLACE {layout.table} SET seen = '' WHERE {layout.matching} AND sample = ''"
                connection.execute(unbind, identity)
            continue
        if stored:
            if on_conflict:
                on_conflict(group[0])
            connection.execute(f"DELETE FROM {layout.table} WHERE {layout.matching}", identity)
        counts["replaced" if stored else "added"] += len(group)
        insert(connection, layout, group)
    return Written(**counts)


def insert(connection: sqlite3.Connection, layout: Layout, entries: Iterable[Entry], **further: str) -> None:
    """Inserts rows into a table of imports. `further` names more columns, each with one value for all the rows."""
    columns = [*layout.identity, *layout.content, *further]
    connection.executemany(
        f"INSERT INTO {layout.table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
        [(*entry.identity, *entry.content, *further.values()) for entry in entries],
    )


def clear_gaps(connection: sqlite3.Connection, answers: Iterable[ImportedAnswer]) -> None:
    """Deletes the stored rows which say that these answers never came, as after a retry that brought them."""
    delete = f"DELETE FROM answers WHERE {ANSWERS.matching} AND text = '' AND finish_reason = ?"
    connection.executemany(delete, ((*key_cells(each.key), NO_REPLY) for each in answers))


def write_gaps(connection: sqlite3.Connection, keys: Iterable[AnswerKey]) -> None:
    """Records that these answers never came, except where the store has one."""
    columns = (*ANSWERS.identity, *ANSWERS.content)
    query = f"INSERT OR IGNORE INTO answers ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    connection.executemany(query, ((*key_cells(key), "", NO_REPLY, "", "") for key in keys))


def is_gap(answer: ImportedAnswer) -> bool:
    """Tells whether a row only records that its answer never came."""
    return answer.finish_reason == NO_REPLY and not answer.text


def write_questions(connection: sqlite3.Connection, questions: Iterable[Question]) -> None:
    """Stores questions that came with imported answers. A stored one keeps any cell that it lacks now."""
    stored = Imports(connection).questions
    for question in questions:
        before = stored.get(question.id, question)
        cells = _dump({**before.texts, **question.texts}), _dump({**before.columns, **question.columns})
        connection.execute("INSERT OR REPLACE INTO imported_questions VALUES (?, ?, ?)", (question.id, *cells))


def write_renumbered(connection: sqlite3.Connection, renumbered: Mapping[str, str]) -> None:
    connection.executemany("INSERT OR REPLACE INTO renumbered VALUES (?, ?)", renumbered.items())


class Imports:
    """Reads the imported answers, comparisons and labels from a store."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.question_ids: set[str] = {
            question_id
            for layout in (ANSWERS, COMPARISONS, LABELS)
            for (question_id,) in connection.execute(f"SELECT DISTINCT question_id FROM {layout.table}")
        }

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions that came with imported answers and were not among the study's own, by id."""
        rows = self._connection.execute("SELECT id, texts, columns FROM imported_questions ORDER BY id")
        return {name: Question(name, _load(texts), _load(columns), is_imported=True) for name, texts, columns in rows}

    def renumbered(self) -> dict[str, str]:
        """Returns the question that a sheet last meant by each id, for the ids that sheets and the study differ in."""
        return dict(self._connection.execute("SELECT file_id, question_id FROM renumbered"))

    def about(self, question_id: str) -> Imported:
        """Returns everything that was imported about one question."""
        if question_id not in self.question_ids:
            return Imported()
        rows = self._rows(LABELS, question_id, "sample", "seen")
        labels = [
            StoredLabel(read_key(*key), other, rater, shown_in, measure, by, value, _load(extra), sample, seen)
            for *key, other, rater, shown_in, measure, by, value, extra, sample, seen in rows
        ]
        return Imported(self.answers_to(question_id), self._comparisons_of(question_id), labels)

    def answers_to(self, question_id: str) -> list[ImportedAnswer]:
        return [
            ImportedAnswer(0, read_key(*key), text, finish_reason, _load(translations), _load(extra))
            for *key, text, finish_reason, translations, extra in self._rows(ANSWERS, question_id)
        ]

    def texts(self) -> Iterator[tuple[str, str, str, str]]:
        """Returns the model, wave, finish reason and text of every imported answer."""
        return self._connection.execute("SELECT model, wave, finish_reason, text FROM answers")

    def waves(self) -> set[str]:
        query = "SELECT wave FROM answers UNION SELECT first_wave FROM comparisons UNION SELECT wave FROM labels"
        return {wave for (wave,) in self._connection.execute(query)}

    def strata(self) -> set[Stratum]:
        """Returns every stratum that has an imported answer or label, or the first answer of a comparison."""
        columns, of_first = ", ".join(STRATUM_COLUMNS), ", ".join(f"first_{name}" for name in STRATUM_COLUMNS)
        query = (
            f"SELECT {columns} FROM answers UNION SELECT {columns} FROM labels UNION SELECT {of_first} FROM comparisons"
        )
        return {read_stratum(*cells) for cells in self._connection.execute(query)}

    def conditions_by(self, column: str) -> dict[str, str]:
        """Returns the condition of the imported answers that have each value in one of their further columns."""
        query = f"""
            SELECT DISTINCT json_extract(extra, ?), {", ".join(STRATUM_COLUMNS)} FROM answers WHERE extra != ''
        """
        rows = self._connection.execute(query, (f"$.{column}",))
        return {value: read_stratum(*cells).condition for value, *cells in rows if value}

    def rater_kinds(self) -> dict[str, str]:
        """Returns the kind, "model" or "human", of each rater who has a stored comparison or label."""
        query = "SELECT DISTINCT rater, rater_kind FROM comparisons UNION SELECT rater, rater_kind FROM labels"
        return dict(self._connection.execute(query))

    def _comparisons_of(self, question_id: str) -> list[StoredComparison]:
        """Returns a question's comparisons. The keys of each pair are parsed once for all of its verdicts."""
        found = []
        for keys, rows in groupby(self._connection.execute(_COMPARISONS_OF, (question_id,)), itemgetter(0)):
            first, second = read_pair(json.loads(keys))
            found += [
                StoredComparison(first, second, rater, shown_in, kind, by, reply, winner, _load(extra), sample, seen)
                for _, rater, shown_in, kind, by, reply, winner, extra, sample, seen in rows
            ]
        return found

    def _rows(self, layout: Layout, question_id: str, *more: str) -> Iterator[tuple[Any, ...]]:
        return self._connection.execute(_query_by_question(layout, *more), (question_id,))


@cache
def _query_by_question(layout: Layout, *more: str) -> str:
    columns = ", ".join((*layout.identity, *layout.content, *more))
    return f"SELECT {columns} FROM {layout.table} WHERE question_id = ? ORDER BY {', '.join(layout.identity)}"


def _dump(cells: dict[str, str]) -> str:
    return json.dumps(cells, sort_keys=True, ensure_ascii=False) if cells else ""


def _load(text: str) -> dict[str, str]:
    return json.loads(text) if text else {}
