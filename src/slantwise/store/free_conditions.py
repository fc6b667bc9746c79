"""Handles a column `condition` that was imported while the study listed no conditions.

Such a column is no key. It is kept among a row's further cells, and the row is stored with the condition `none`. Once
the study lists the condition that the cell names, the row is filed under it, as if it had been imported then.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator

from slantwise.core.keys import AnswerKey
from slantwise.dimensions import NO_CONDITION
from slantwise.store.database import bookkeeping_transaction
from slantwise.store.import_tables import CONDITION_COLUMNS
from slantwise.store.imports import ANSWERS, COMPARISONS, LABELS, Layout
from slantwise.store.key_columns import KEY_COLUMNS, key_cells, read_key
from slantwise.text import folded

_SIDES = {ANSWERS: ("condition",), LABELS: ("condition",), COMPARISONS: ("first_condition", "second_condition")}
"""For each table of imports, the column that names the condition of each answer in a row's key."""


def free_conditions(connection: sqlite3.Connection) -> list[str]:
    """Returns the conditions that imported rows name among their further cells, each in one spelling."""
    names: dict[str, str] = {}
    for layout in _SIDES:
        query = f"""SELECT DISTINCT extra FROM {layout.table} WHERE instr(extra, 'condition":')"""
        for (extra,) in connection.execute(query):
            names |= {folded(cell): cell for column, cell in json.loads(extra).items() if column in CONDITION_COLUMNS}
    return sorted(name for key, name in names.items() if key != NO_CONDITION)


def mislabelled_answer(connection: sqlite3.Connection) -> tuple[AnswerKey, str, str] | None:
    """Finds an answer whose label names another condition. Returns its key, its own condition and the label's."""
    keys = ", ".join(KEY_COLUMNS)
    of_answer, of_label = (f"json_extract(nullif({table}.extra, ''), '$.condition')" for table in ("answers", "labels"))
    query = f"SELECT {keys}, {of_answer} AS one, {of_label} AS other FROM answers JOIN labels USING ({keys})"
    rows = connection.execute(f"{query} WHERE one != other")
    return next(((read_key(*key), one, other) for *key, one, other in rows if folded(one) != folded(other)), None)


def file_under_conditions(connection: sqlite3.Connection, names: Collection[str]) -> None:
    """Gives each imported row whose further cells name one of these conditions that condition as its key.

    A rating that names no condition follows its answer. Labels from coding samples stay, since their sample was drawn
    from the pooled answers. The report then counts them as set aside.
    """
    listed = {folded(name): name for name in names}
    if not listed or listed.keys().isdisjoint(map(folded, free_conditions(connection))):
        return
    moved: dict[AnswerKey, AnswerKey] = {}
    with bookkeeping_transaction(connection):
        for layout, sides in _SIDES.items():
            imported = "1" if layout is ANSWERS else "sample = ''"
            query = f"SELECT DISTINCT {', '.join(layout.identity)}, extra FROM {layout.table} WHERE {imported}"
            update = f"""
                UPDATE OR IGNORE {layout.table} SET {" = ?, ".join(layout.identity)} = ?, extra = ?
                WHERE {layout.matching} AND extra = ? AND {imported}
            """
            for *identity, extra in connection.execute(query).fetchall():
                cells, keys = json.loads(extra or "{}"), list(_keys_in(layout, identity))
                named = [cells.get(side) or cells.get("condition") for side in sides]
                filed = [
                    key._replace(condition=listed.get(folded(name), key.condition)) if name else moved.get(key, key)
                    for key, name in zip(keys, named, strict=True)
                ]
                if filed == keys:
                    continue
                if layout is ANSWERS:
                    moved[keys[0]] = filed[0]
                kept = {
                    name: cell
                    for name, cell in cells.items()
                    if not (name in CONDITION_COLUMNS and folded(cell) in listed)
                }
                written = json.dumps(kept, sort_keys=True, ensure_ascii=False) if kept else ""
                new_keys = [cell for key in filed for cell in key_cells(key)]
                connection.execute(update, (*new_keys, *identity[len(new_keys) :], written, *identity, extra))


def _keys_in(layout: Layout, identity: list[object]) -> Iterator[AnswerKey]:
    """Yields the keys of the one or two answers with which a row's identifying cells begin."""
    width = len(KEY_COLUMNS)
    return (read_key(*identity[side * width : (side + 1) * width]) for side in range(len(_SIDES[layout])))
