"""Records each import of a coder's sheet with the labels that it replaced, so that the import can be undone."""

import json
import sqlite3
from dataclasses import dataclass

from slantwise.store.coders import DealtSheet
from slantwise.store.samples import Given

SheetLabels = dict[str, Given | None]
"""One coder's labels by item id. None means that the item was skipped, and an empty dict that it has no label."""


@dataclass
class SheetImport:
    """One import of a coder's sheet, with the state from before it."""

    labels: SheetLabels
    replaced: SheetLabels
    """The labels that the coder had given before. An item whose label could no longer change is left out."""
    dealt: DealtSheet | None
    """The record of the coder's assigned sheet, as it was before this import."""
    is_taken_back: bool = False
    number: int | None = None
    """The import's row id, which is None until it is saved."""


def load_sheet_imports(connection: sqlite3.Connection, coder: str) -> list[SheetImport]:
    """Returns a coder's sheet imports, oldest first."""
    query = "SELECT labels, replaced, dealt, is_taken_back, number FROM sheet_imports WHERE coder = ? ORDER BY number"
    return [
        SheetImport(_labels(labels), _labels(replaced), _dealt(dealt), bool(is_taken_back), number)
        for labels, replaced, dealt, is_taken_back, number in connection.execute(query, (coder,))
    ]


def save_sheet_import(connection: sqlite3.Connection, coder: str, record: SheetImport) -> None:
    """Inserts or updates the record of a sheet import, within the caller's transaction."""
    row = record.number, coder, *map(json.dumps, (record.labels, record.replaced, record.dealt)), record.is_taken_back
    connection.execute("REPLACE INTO sheet_imports VALUES (?, ?, ?, ?, ?, ?)", row)


def _labels(text: str) -> SheetLabels:
    return {
        item_id: given and {measure: tuple(values) for measure, values in given.items()}
        for item_id, given in json.loads(text).items()
    }


def _dealt(text: str) -> DealtSheet | None:
    fields = json.loads(text)
    return fields and DealtSheet(*fields)
