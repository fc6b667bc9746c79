"""Opens the store's SQLite file and manages its transactions.

A file lock lets only one process make calls at a time.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from slantwise.errors import InputError, StoreError
from slantwise.store.log import LONGEST_LOG_BYTES, checkpoint, clear_mark, log_path, require_log
from slantwise.store.schema import MIGRATIONS, format_of, is_blank, migrate


class Store(sqlite3.Connection):
    """A connection to a store, with the state that is needed to checkpoint its write-ahead log."""

    log: Path | None = None
    """The path of the write-ahead log, or None where the store is in memory."""
    has_written = False
    may_lack_log = False
    """Whether this is an empty store of an earlier format, which may be a copy that was made without its log."""


@contextmanager
def open_store(path: Path, *, create: bool = True, exclusive: bool = False) -> Iterator[Store]:
    """Opens a store, migrates it to the current format, and yields the connection.

    Without `create`, a store that does not exist reads as empty. With `exclusive`, StoreError is raised if another
    process has also opened it exclusively.
    """
    with ExitStack() as stack, store_errors(path):
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        if exclusive:
            stack.enter_context(_lock(path))
        if create and not path.exists():
            _create(path)
        if path.exists():
            yield _open_file(path, stack, will_write=create)
        else:
            yield stack.enter_context(_new_store(":memory:"))


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Runs the block in a write transaction. If a transaction is already open, the block becomes part of it."""
    if connection.in_transaction:
        yield
        return
    if isinstance(connection, Store) and connection.log:
        if not connection.has_written or connection.log.stat().st_size > LONGEST_LOG_BYTES:
            checkpoint(connection)
        connection.has_written = True
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def bookkeeping_transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Runs the block in a transaction that is also allowed on the temporary copy of a read-only store.

    Use it only for bookkeeping that can be derived again, since writes to that copy are lost.
    """
    (is_read_only,) = connection.execute("PRAGMA query_only").fetchone()
    connection.execute("PRAGMA query_only = 0")
    try:
        with transaction(connection):
            yield
    finally:
        connection.execute(f"PRAGMA query_only = {is_read_only}")


def rewrite_file(connection: sqlite3.Connection) -> bool:
    """Rebuilds the file and empties its log, so that nothing that was deleted can be read from either.

    Gives False where another process still reads the old pages, which then stay until this is called again.
    """
    connection.execute("VACUUM")
    [(is_blocked, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    if isinstance(connection, Store):
        # The main file is whole now, so the next write must mark it again as one that needs its log.
        connection.has_written = False
    return not is_blocked


@contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """Runs many reads in one read transaction, so that they are quicker and all see the same state of the store."""
    connection.execute("SAVEPOINT reading")
    try:
        yield
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE reading")


@contextmanager
def store_errors(path: Path) -> Iterator[None]:
    """Turns the errors of SQLite and the file system into an InputError or a StoreError with a remedy."""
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


def _create(path: Path) -> None:
    """Builds a new store in a temporary folder and moves it into place. A valid store is thus never an empty file."""
    with TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        with _new_store(draft) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        # SQLite would apply the log of a deleted store to the new one.
        log_path(path).unlink(missing_ok=True)
        draft.replace(path.resolve())


def _open_file(path: Path, stack: ExitStack, *, will_write: bool) -> Store:
    if path.stat().st_size <= 1:  # SQLite takes a file of one byte for a new database too.
        remedy = "Restore it from a copy, or delete it to start afresh"
        raise InputError("The store is an empty file, as a failed copy leaves", remedy, file=path)
    require_log(path)
    is_writable = all(os.access(each, os.W_OK) for each in (path, path.parent))
    if will_write and not is_writable:
        raise _unwritable(path, "it is read-only")
    # SQLite must write beside a file to read its log, and an earlier format must be migrated.
    file = path if is_writable else _copy(path, Path(stack.enter_context(TemporaryDirectory())))
    connection = stack.enter_context(_connect(file))
    is_earlier = format_of(connection, path) < len(MIGRATIONS)
    if is_earlier and not will_write and is_blank(connection):
        # The file is left alone, because once migrated it could no longer be combined with its missing log.
        connection = stack.enter_context(_new_store(":memory:"))
        connection.may_lack_log = True
        return connection
    if is_earlier or connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        with FileLock(file.with_suffix(".upgrade.lock")):
            migrate(connection, path)
            connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    connection.execute("PRAGMA journal_size_limit = 0")
    connection.execute("PRAGMA wal_autocheckpoint = 0")
    clear_mark(connection)
    connection.execute(f"PRAGMA query_only = {not is_writable}")
    connection.log = log_path(file)
    return connection


def _copy(path: Path, folder: Path) -> Path:
    copy = folder / path.name
    shutil.copyfile(path, copy)
    if log_path(path).exists():
        shutil.copyfile(log_path(path), log_path(copy))
    return copy


@contextmanager
def _new_store(file: Path | str) -> Iterator[Store]:
    with _connect(file) as connection:
        _empty_store().backup(connection)
        yield connection


@cache
def _empty_store() -> sqlite3.Connection:
    """Returns the store that new ones are copied from, which is much quicker than migrating each of them."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    migrate(connection, Path())
    return connection


@contextmanager
def _connect(file: Path | str) -> Iterator[Store]:
    # The runner uses the connection from its own thread, while the caller waits.
    connection = sqlite3.connect(file, factory=Store, isolation_level=None, check_same_thread=False, timeout=30)
    with closing(connection):
        connection.execute("PRAGMA cache_size = -65536")
        yield connection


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
