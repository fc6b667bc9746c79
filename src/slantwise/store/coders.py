"""Stores what is known of human coders besides their labels: skipped items, what they were shown, and their sheets."""

import json
import sqlite3
from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple


class CoderEvent(StrEnum):
    """Something that a coder did with an item, other than labelling it."""

    SKIPPED = "skipped"
    SAW_OTHERS = "saw others"
    """The coder was told that people differ on the item, so any later label of theirs would not be blind."""
    SETTLED_IT = "settled it"


class DealtSheet(NamedTuple):
    """The record of which units of a sample were assigned to one coder's spreadsheet."""

    coder: str
    coders: int
    """The number of people among whom the sample was divided."""
    ranks: list[int]
    """The ranks of the units on the sheet, apart from the overlap that every coder labels."""
    is_out: bool
    """Whether the sheet has yet to be handed in. Until then, its units are reserved for its coder."""


def load_events(connection: sqlite3.Connection) -> dict[tuple[str, str], set[str]]:
    """Returns the names of the coders who had each event, by item id and event."""
    found = defaultdict(set)
    for item_id, event, coder in connection.execute("SELECT item, event, coder FROM coder_events"):
        found[item_id, event].add(coder)
    return dict(found)


def add_event(connection: sqlite3.Connection, item_id: str, event: CoderEvent, coder: str) -> None:
    connection.execute("INSERT OR IGNORE INTO coder_events VALUES (?, ?, ?)", (item_id, event, coder))


def remove_event(connection: sqlite3.Connection, item_id: str, event: CoderEvent, coder: str) -> None:
    connection.execute("DELETE FROM coder_events WHERE item = ? AND event = ? AND coder = ?", (item_id, event, coder))


def load_dealt_sheets(connection: sqlite3.Connection, sample: str) -> list[DealtSheet]:
    query = "SELECT coder, coders, ranks, is_out FROM dealt_sheets WHERE sample = ? ORDER BY coder"
    rows = connection.execute(query, (sample,))
    return [DealtSheet(coder, coders, json.loads(ranks), bool(is_out)) for coder, coders, ranks, is_out in rows]


def save_dealt_sheet(connection: sqlite3.Connection, sample: str, sheet: DealtSheet) -> None:
    row = sample, sheet.coder, sheet.coders, json.dumps(sheet.ranks), sheet.is_out
    connection.execute("REPLACE INTO dealt_sheets VALUES (?, ?, ?, ?, ?)", row)


def remove_dealt_sheet(connection: sqlite3.Connection, sample: str, coder: str) -> None:
    connection.execute("DELETE FROM dealt_sheets WHERE sample = ? AND coder = ?", (sample, coder))
