"""Stores a snapshot of the study for each wave, so that later edits to the study do not change earlier waves."""

import json
import os
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from slantwise.store.calls import damaged
from slantwise.store.database import transaction

_UNRECORDED = ""
"""The name that stands for the study file of waves that were run before the store recorded such names."""
_COLUMNS = {"waves": "wave, study, is_last_run", "wave_files": "wave, name, content", "waves_set_aside": "wave"}


class Snapshot(NamedTuple):
    """The study file's data, and the content of the files that it names, as a wave was last run with them."""

    wave: str
    study: dict[str, Any]
    files: Mapping[str, bytes]


class WaveLog:
    """The waves of one study file. Several files may share a store, and each has its own waves."""

    def __init__(self, connection: sqlite3.Connection, study_file: Path, store_folder: Path) -> None:
        self._connection, self._file, self._folder = connection, study_file.resolve(), store_folder.resolve()
        self._load()

    @property
    def counted(self) -> list[str]:
        """The waves that were run and are not set aside, in the order in which they were first run."""
        return [wave for wave in self.run if wave not in self.aside]

    @property
    def newest(self) -> str | None:
        """The wave that was run last or, if that one is set aside, the last of the counted waves."""
        return self.last_run if self.last_run in self.counted else next(reversed(self.counted), None)

    def is_closed(self, wave: str) -> bool:
        """Tells whether a wave is closed, which means that it is counted and a later counted wave has been run."""
        return wave in self.counted[:-1]

    def snapshot(self, wave: str) -> Snapshot:
        execute, key = self._connection.execute, (self._owner, wave)
        (study,) = execute("SELECT study FROM waves WHERE study_file = ? AND wave = ?", key).fetchone()
        files = dict(execute("SELECT name, content FROM wave_files WHERE study_file = ? AND wave = ?", key))
        with suppress(ValueError, TypeError):
            if {"data", "spellings"} <= set(design := json.loads(study)):
                return Snapshot(wave, design, files)
        raise damaged(self._connection, f"The record of wave {wave}", "Restore the store from a copy")

    def save(self, snapshot: Snapshot) -> None:
        execute, wave = self._connection.execute, snapshot.wave
        with transaction(self._connection):
            owner = self._claim()
            execute(
                "INSERT INTO waves VALUES (NULL, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET study = excluded.study",
                (owner, wave, json.dumps(snapshot.study)),
            )
            execute("UPDATE waves SET is_last_run = (wave = ?) WHERE study_file = ?", (wave, owner))
            execute("DELETE FROM wave_files WHERE study_file = ? AND wave = ?", (owner, wave))
            rows = [(owner, wave, name, content) for name, content in snapshot.files.items()]
            self._connection.executemany("INSERT INTO wave_files VALUES (?, ?, ?, ?)", rows)
        self._load()

    def set_aside(self, wave: str) -> None:
        """Excludes a wave from `counted`, without deleting anything."""
        self._change("REPLACE INTO waves_set_aside VALUES (?, ?)", wave)

    def bring_back(self, wave: str) -> None:
        """Reverses `set_aside`."""
        self._change("DELETE FROM waves_set_aside WHERE study_file = ? AND wave = ?", wave)

    def _change(self, statement: str, wave: str) -> None:
        with transaction(self._connection):
            self._connection.execute(statement, (self._claim(), wave))
        self._load()

    def _load(self) -> None:
        execute = self._connection.execute
        owners = [
            name for (name,) in execute("SELECT study_file FROM waves UNION SELECT study_file FROM waves_set_aside")
        ]
        self._owner = self._owner_among(owners)
        self.other_files = [name for name in owners if name != self._owner and (self._folder / name).is_file()]
        """The other study files that have waves in this store, as paths from its folder."""
        query = "SELECT wave, is_last_run FROM waves WHERE study_file = ? ORDER BY position"
        is_last_run = dict(execute(query, (self._owner,)))
        self.run: list[str] = list(is_last_run)
        self.last_run: str | None = next((wave for wave in self.run if is_last_run[wave]), None)
        rows = execute("SELECT wave FROM waves_set_aside WHERE study_file = ?", (self._owner,))
        self.aside = frozenset(wave for (wave,) in rows)

    def _owner_among(self, owners: list[str]) -> str:
        """Returns the name under which this study file's waves are stored.

        A file with no waves of its own takes over the waves of a file that no longer exists, on the assumption that it
        was renamed or moved.
        """
        paths = {name: self._folder / name for name in owners if name != _UNRECORDED}
        own = [name for name, path in paths.items() if path.exists() and path.samefile(self._file)]
        gone = [name for name, path in paths.items() if not path.exists()]
        moved = [name for name in gone if paths[name].name == self._file.name]
        return next((names[0] for names in (own, moved, gone) if len(names) == 1), _UNRECORDED)

    def _claim(self) -> str:
        """Records this study file as the owner of the waves that it has loaded, and returns the name that is stored."""
        is_apart = self._file.drive != self._folder.drive
        name = Path(self._file if is_apart else os.path.relpath(self._file, self._folder)).as_posix()
        if name == self._owner:
            return name
        # Waves with no recorded owner may belong to another study file too, so they are copied and not moved if the
        # folder holds other YAML files.
        may_be_shared = self._owner == _UNRECORDED and len(list(self._file.parent.glob("*.y*ml"))) > 1
        for table, columns in _COLUMNS.items():
            self._connection.execute(
                f"INSERT INTO {table} (study_file, {columns}) "
                f"SELECT ?, {columns} FROM {table} WHERE study_file = ? ORDER BY rowid",
                (name, self._owner),
            )
            if not may_be_shared:
                self._connection.execute(f"DELETE FROM {table} WHERE study_file = ?", (self._owner,))
        return name
