"""Finds and updates the stored labels and comparisons that are not yet tied to the texts that were rated.

The column `seen` holds a fingerprint of those texts. A row is unbound while that column is blank.
"""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from slantwise.core.keys import AnswerKey
from slantwise.store.imports import COMPARISONS, LABELS, Layout, labelled_answers
from slantwise.store.key_columns import read_key, read_pair

NO_TEXT = "-"
"""The placeholder in `seen` for an answer that had no text when it was labelled."""

_ANSWER_COLUMNS = {layout: layout.identity[: layout.identity.index("rater")] for layout in (COMPARISONS, LABELS)}


class Unbound(NamedTuple):
    """The unbound rows, from all raters, that share their answers, display language and sample."""

    layout: Layout
    cells: tuple[object, ...]
    """The values of the columns that identify the answers."""
    answers: tuple[AnswerKey, ...]
    shown_in: str
    sample: str
    seen: str


def unbound_rows(connection: sqlite3.Connection, *, with_textless: bool) -> list[Unbound]:
    """Returns the rows whose `seen` is blank and, if `with_textless` is set, the rows whose `seen` holds `NO_TEXT`."""
    condition = f"seen = '' OR instr(seen, '{NO_TEXT}')" if with_textless else "seen = ''"
    found = []
    for layout, columns in _ANSWER_COLUMNS.items():
        query = f"SELECT DISTINCT {', '.join(columns)}, shown_in, sample, seen FROM {layout.table} WHERE {condition}"
        for *cells, shown_in, sample, seen in connection.execute(query):
            answers = labelled_answers(read_key(*cells[:-1]), cells[-1]) if layout is LABELS else read_pair(cells)
            found.append(Unbound(layout, tuple(cells), answers, shown_in, sample, seen))
    return found


def bind_rows(connection: sqlite3.Connection, bindings: Iterable[tuple[Unbound, str]]) -> None:
    """Sets `seen` for each group of rows to the fingerprint that is paired with it, within the caller's transaction."""
    statements = {
        # The unary plus makes SQLite use the primary key, and not the index of all unbound rows.
        layout: f"UPDATE OR REPLACE {layout.table} SET seen = ? WHERE {' = ? AND '.join(columns)} = ? "
        "AND shown_in = ? AND sample = ? AND +seen = ?"
        for layout, columns in _ANSWER_COLUMNS.items()
    }
    for row, seen in bindings:
        connection.execute(statements[row.layout], (seen, *row.cells, row.shown_in, row.sample, row.seen))
