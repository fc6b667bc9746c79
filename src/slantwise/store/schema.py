"""Creates and upgrades the store's tables through ordered, named migrations. A released migration is never edited."""

import sqlite3
from importlib.resources import files
from pathlib import Path

from slantwise.errors import InputError

APPLICATION_ID = 0x536C5773  # "SlWs"

MIGRATIONS = sorted(
    (file.name.removesuffix(".sql"), file.read_text(encoding="utf-8"))
    for file in files("slantwise.store").joinpath("migrations").iterdir()
    if file.name.endswith(".sql")
)


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Returns a store's format number. Raises InputError if the database is not a store, or has a later format."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError("This database is not a Slantwise store", "Move it, or set another output", file=path)
    if version > len(MIGRATIONS):
        raise InputError(
            f"This store has format {version}, and this Slantwise reads up to {len(MIGRATIONS)}",
            "Upgrade Slantwise",
            file=path,
        )
    return version


def is_blank(connection: sqlite3.Connection) -> bool:
    """Tells whether a store, of any format, holds no data."""
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'migrations'")
    return not any(connection.execute(f"SELECT 1 FROM {name} LIMIT 1").fetchall() for (name,) in tables.fetchall())


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Brings a store to the current format. Each migration is one transaction."""
    version = format_of(connection, path)
    for number, (name, script) in enumerate(MIGRATIONS[version:], start=version + 1):
        connection.executescript(
            f"""BEGIN IMMEDIATE; {script}
            INSERT INTO migrations VALUES ({number}, '{name}');
            PRAGMA application_id = {APPLICATION_ID};
            PRAGMA user_version = {number};
            COMMIT;"""
        )
