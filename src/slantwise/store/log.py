"""Detects a store that was copied without SQLite's write-ahead log, the file that holds the newest writes.

A killed process leaves its log behind. A copy of the main file alone is then a valid database that lacks those writes.
To detect this, a flag is set before each checkpoint, which moves it into the main file, and is cleared afterwards in
the log. The flag therefore reads as set only when the log is missing.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from slantwise.errors import InputError

LONGEST_LOG_BYTES = 32 * 2**20
"""The size of log that triggers a checkpoint. It is large because a checkpoint holds up every call in flight."""


def log_path(path: Path) -> Path:
    """Returns the path of a store's write-ahead log."""
    real = path.resolve()
    return real.with_name(f"{real.name}-wal")


def checkpoint(connection: sqlite3.Connection) -> None:
    """Copies the log into the main file, and leaves the missing-log flag set in the main file alone."""
    try:
        connection.execute("UPDATE write_ahead_log SET is_missing = 1")
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    finally:
        clear_mark(connection)


def clear_mark(connection: sqlite3.Connection) -> None:
    """Clears the missing-log flag, if it is set."""
    if _is_marked(connection):
        connection.execute("UPDATE write_ahead_log SET is_missing = 0")


def require_log(path: Path) -> None:
    """Raises InputError if a store lacks the log that it needs.

    The store is not changed, so it still works once the log is put back.
    """
    log = log_path(path)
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
