"""Answers, comparisons and labels that came from files, people or classifiers rather than from calls."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from slantwise.core.keys import AnswerKey
from slantwise.store.import_tables import ImportedAnswer, ImportedComparison, ImportedLabel

_KEY = AnswerKey._fields
_PAIR = ("question_id", *(f"first_{name}" for name in _KEY[1:]), *(f"second_{name}" for name in _KEY))


class Layout(NamedTuple):
    table: str
    identity: tuple[str, ...]
    """Rows with one identity say one thing, and are replaced together."""
    content: tuple[str, ...]


ANSWERS = Layout("answers", _KEY, ("text", "finish_reason", "translations", "extra"))
COMPARISONS = Layout("comparisons", (*_PAIR, "rater", "shown_in", "kind"), ("rater_kind", "reply", "winner", "extra"))
LABELS = Layout("labels", (*_KEY, "other_language", "rater", "shown_in", "measure"), ("rater_kind", "value", "extra"))


class Entry(NamedTuple):
    row: int
    identity: tuple[Any, ...]
    content: tuple[Any, ...]


class Written(NamedTuple):
    added: int = 0
    unchanged: int = 0
    replaced: int = 0


class StoredComparison(NamedTuple):
    first: AnswerKey
    second: AnswerKey
    rater: str
    shown_in: str
    kind: str
    """The name of its Rating; blank for the usual one."""
    rater_kind: str
    reply: str | None
    winner: str
    extra: dict[str, str]
    sample: str


class StoredLabel(NamedTuple):
    key: AnswerKey
    other_language: str
    rater: str
    shown_in: str
    measure: str
    rater_kind: str
    value: str
    extra: dict[str, str]
    sample: str


class Imported(NamedTuple):
    """All that was imported about one question."""

    answers: Sequence[ImportedAnswer] = ()
    comparisons: Sequence[StoredComparison] = ()
    labels: Sequence[StoredLabel] = ()


def answer_entry(row: ImportedAnswer) -> Entry:
    return Entry(row.row, row.key, (row.text, row.finish_reason, _dump(row.translations), _dump(row.extra)))


def comparison_entry(row: ImportedComparison) -> Entry:
    identity = (*row.first, *row.second, row.rater, row.shown_in, "")
    return Entry(row.row, identity, (row.rater_kind, row.reply, row.winner, _dump(row.extra)))


def label_entry(row: ImportedLabel) -> Entry:
    identity = (*row.key, row.other_language, row.rater, row.shown_in, row.measure)
    return Entry(row.row, identity, (row.rater_kind, row.value, _dump(row.extra)))


def write(
    connection: sqlite3.Connection,
    layout: Layout,
    entries: Iterable[Entry],
    on_conflict: Callable[[Entry], None] | None = None,
    sample: str = "",
) -> Written:
    """Within the caller's transaction. Rows that differ from stored ones replace them, unless `on_conflict` raises."""
    groups: defaultdict[tuple[Any, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        groups[entry.identity].append(entry)
    matching = f"FROM {layout.table} WHERE {' AND '.join(f'{name} = ?' for name in layout.identity)}"
    select = f"SELECT {', '.join(layout.content)} {matching}"
    tail = (sample,) if sample else ()
    columns = [*layout.identity, *layout.content, *(["sample"] if sample else [])]
    insert = f"INSERT INTO {layout.table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    counts = dict.fromkeys(Written._fields, 0)
    for identity, group in groups.items():
        stored = set(connection.execute(select, identity))
        if stored == {entry.content for entry in group}:
            counts["unchanged"] += len(group)
            continue
        if stored:
            if on_conflict:
                on_conflict(group[0])
            connection.execute(f"DELETE {matching}", identity)
        counts["replaced" if stored else "added"] += len(group)
        connection.executemany(insert, [(*identity, *entry.content, *tail) for entry in group])
    return Written(**counts)


class Imports:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.question_ids: set[str] = {
            question_id
            for layout in (ANSWERS, COMPARISONS, LABELS)
            for (question_id,) in connection.execute(f"SELECT DISTINCT question_id FROM {layout.table}")
        }

    def about(self, question_id: str) -> Imported:
        if question_id not in self.question_ids:
            return Imported()
        return Imported(
            [
                ImportedAnswer(0, AnswerKey(*row[:6]), row[6], row[7], _load(row[8]), _load(row[9]))
                for row in self._rows(ANSWERS, question_id)
            ],
            [
                StoredComparison._make(
                    (AnswerKey(*row[:6]), AnswerKey(*row[6:12]), *row[12:18], _load(row[18]), row[19])
                )
                for row in self._rows(COMPARISONS, question_id, "sample")
            ],
            [
                StoredLabel._make((AnswerKey(*row[:6]), *row[6:12], _load(row[12]), row[13]))
                for row in self._rows(LABELS, question_id, "sample")
            ],
        )

    def rater_kinds(self) -> dict[str, str]:
        query = "SELECT DISTINCT rater, rater_kind FROM comparisons UNION SELECT rater, rater_kind FROM labels"
        return dict(self._connection.execute(query))

    def _rows(self, layout: Layout, question_id: str, *more: str) -> Iterator[tuple[Any, ...]]:
        columns = ", ".join((*layout.identity, *layout.content, *more))
        query = f"SELECT {columns} FROM {layout.table} WHERE question_id = ? ORDER BY {', '.join(layout.identity)}"
        return self._connection.execute(query, (question_id,))


def _dump(cells: dict[str, str]) -> str:
    return json.dumps(cells, sort_keys=True, ensure_ascii=False) if cells else ""


def _load(text: str) -> dict[str, str]:
    return json.loads(text) if text else {}
