"""SQLite's write-ahead log, which holds the newest writes until a checkpoint moves them into the main file.

A killed process leaves its log behind. A copy of the main file alone is then a valid database that lacks those
writes. To tell it from a whole one, each checkpoint leaves a mark in the main file that only the log takes back.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from slantwise.errors import InputError

LONGEST_LOG_BYTES = 32 * 2**20
"""A checkpoint waits for the disk, and holds up every call in flight, so they are made seldom."""


def log_of(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f"{real.name}-wal")


def checkpoint(connection: sqlite3.Connection) -> None:
    try:
        connection.execute("UPDATE write_ahead_log SET is_missing = 1")
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    finally:
        clear_mark(connection)


def clear_mark(connection: sqlite3.Connection) -> None:
    if _is_marked(connection):
        connection.execute("UPDATE write_ahead_log SET is_missing = 0")


def require_log(path: Path) -> None:
    """Refuses a main file that was parted from its log, and leaves it untouched so that the two can be joined."""
    log = log_of(path)
    if log.exists():
        return
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as main_file:
        is_marked = _is_marked(main_file)
    # A process that began to write meanwhile has set the mark, but has made a log too.
    if is_marked and not log.exists():
        raise InputError(
            f"This store was copied without {log.name}, which holds its newest replies and labels",
            "Copy that file from beside the original. If it is lost, make an empty file of that name to go on "
            "with what is left",
            file=path,
        )


def _is_marked(connection: sqlite3.Connection) -> bool:
    has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'write_ahead_log'").fetchall()
    return bool(has_table and connection.execute("SELECT 1 FROM write_ahead_log WHERE is_missing").fetchall())
