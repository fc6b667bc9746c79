"""Opening the SQLite file, with one writer of calls at a time."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from slantwise.errors import InputError, StoreError
from slantwise.store.schema import migrate


@contextmanager
def open_store(path: Path, *, create: bool = True, exclusive: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection in the current format. Without `create`, a store that is not there reads as empty."""
    with ExitStack() as stack, store_errors(path):
        on_disk = create or path.exists()
        if on_disk:
            path.parent.mkdir(parents=True, exist_ok=True)
        if exclusive:
            stack.enter_context(_lock(path))
        # The runner uses the connection from its own thread, while the caller waits.
        connection = sqlite3.connect(
            _address(path) if on_disk else ":memory:",
            uri=True,
            isolation_level=None,
            check_same_thread=False,
            timeout=30,
        )
        stack.enter_context(closing(connection))
        connection.execute("PRAGMA cache_size = -65536")
        migrate(connection, path)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        # A checkpoint waits for the disk, and holds up every call in flight.
        connection.execute("PRAGMA wal_autocheckpoint = 8000")
        yield connection


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Inside another transaction, this one is part of it."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """Many reads under one lock: they see one state of the store, whoever writes, and are quicker."""
    connection.execute("SAVEPOINT reading")
    try:
        yield
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE reading")


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    """Turn what the disk and SQLite raise into messages."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            raise InputError(
                f"The store is damaged or is no store ({error})", "Restore it from a copy", file=path
            ) from error
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")):
            raise _unwritable(path, str(error)) from error
        raise
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError("A file is in the way of this folder", "Set another output", file=path.parent) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(Path(error.filename or path), error.strerror or str(error)) from error


def _unwritable(path: Path, cause: str) -> StoreError:
    return StoreError(
        f"{path}: cannot be written ({cause}). What was stored is intact. "
        "Free some disk space or check the folder's permissions, and run again."
    )


def _address(path: Path) -> str:
    # WAL needs to write beside the file, which a read-only copy of a study does not allow.
    frozen = path.exists() and not os.access(path.parent, os.W_OK)
    return path.resolve().as_uri() + ("?immutable=1" if frozen else "")


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    lock = FileLock(path.with_suffix(".lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise StoreError(
            f"{path}: another Slantwise process is already running on this study. "
            "Wait for it to finish, or stop it, and run again."
        ) from None
    try:
        yield
    finally:
        lock.release()
