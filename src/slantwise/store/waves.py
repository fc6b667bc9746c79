"""Each wave remembers the study it was last run with, so that later edits leave it whole."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple

from slantwise.store.database import transaction


class Snapshot(NamedTuple):
    wave: str
    study: dict[str, Any]
    files: Mapping[str, bytes]


def save_wave(connection: sqlite3.Connection, snapshot: Snapshot) -> None:
    with transaction(connection):
        connection.execute(
            "INSERT INTO waves VALUES (NULL, ?, ?, 1) ON CONFLICT DO UPDATE SET study = excluded.study",
            (snapshot.wave, json.dumps(snapshot.study)),
        )
        connection.execute("UPDATE waves SET is_last_run = (wave = ?)", (snapshot.wave,))
        connection.execute("DELETE FROM wave_files WHERE wave = ?", (snapshot.wave,))
        rows = [(snapshot.wave, name, content) for name, content in snapshot.files.items()]
        connection.executemany("INSERT INTO wave_files VALUES (?, ?, ?)", rows)


def wave_names(connection: sqlite3.Connection) -> list[str]:
    """In the order in which they were first run."""
    return [wave for (wave,) in connection.execute("SELECT wave FROM waves ORDER BY position")]


def last_run_wave(connection: sqlite3.Connection) -> str | None:
    return next((wave for (wave,) in connection.execute("SELECT wave FROM waves WHERE is_last_run")), None)


def load_wave(connection: sqlite3.Connection, wave: str) -> Snapshot:
    (study,) = connection.execute("SELECT study FROM waves WHERE wave = ?", (wave,)).fetchone()
    files = dict(connection.execute("SELECT name, content FROM wave_files WHERE wave = ?", (wave,)))
    return Snapshot(wave, json.loads(study), files)
