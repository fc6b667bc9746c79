"""A study over all of its waves: today's design, and those that earlier waves were run with."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from slantwise.files.yaml import Document
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.survey import Survey
from slantwise.pipeline.upgrade import SNAPSHOT_KEY, read_upgrade
from slantwise.runner.work import Work
from slantwise.store.calls import Calls
from slantwise.store.imports import Imports
from slantwise.store.waves import Snapshot, last_run_wave, load_wave, save_wave, wave_names
from slantwise.study.design import Design


class History:
    def __init__(self, audit: Audit, connection: sqlite3.Connection) -> None:
        self.audit, self.connection = audit, connection
        self.calls = Calls(connection)
        self.imports = Imports(connection)
        audit.upgrade = read_upgrade(connection)
        self.run_waves = wave_names(connection)
        self.other_waves = [wave for wave in self.run_waves if wave != audit.design.spec.wave]

    def works(self) -> Iterator[Work]:
        """Only today's wave is ever paid for: an answer bought now would not be an earlier wave's."""
        return self.audit.works(self.imports, self.other_waves)

    def surveys(self) -> Iterator[tuple[Audit, Survey]]:
        """Every group in every wave. Today's design speaks for its own wave only if that was the last one run."""
        self.calls.read_ahead()
        is_current = last_run_wave(self.connection) in (None, self.audit.design.spec.wave)
        restored = self.other_waves if is_current else self.run_waves
        for wave in restored:
            yield from self._surveys(self._restore(wave), only=wave)
        yield from self._surveys(self.audit, without=frozenset(restored), ask=is_current)

    def remember(self) -> None:
        design = self.audit.design
        files = {name: path.read_bytes() for name, path in design.files.items()}
        # The data and not the text, whose comments might hold a key.
        study = {"data": design.document.data, "spellings": list(design.document.spellings.items())}
        study[SNAPSHOT_KEY] = self.audit.upgrade.record(design.spec.wave)
        save_wave(self.connection, Snapshot(design.spec.wave, study, files))

    def _surveys(
        self, audit: Audit, *, only: str = "", without: frozenset[str] = frozenset(), ask: bool = True
    ) -> Iterator[tuple[Audit, Survey]]:
        for group in audit.groups(self.imports):
            imported = audit.share_of(self.imports, group, only=only, without=without)
            if ask or any(imported):
                yield audit, audit.survey(group, imported, self.calls.lookup, self.calls.failures, ask=ask)

    def _restore(self, wave: str) -> Audit:
        snapshot, design = load_wave(self.connection, wave), self.audit.design
        with TemporaryDirectory() as scratch:
            copies = {}
            for number, (name, content) in enumerate(snapshot.files.items()):
                copies[name] = Path(scratch, str(number), name.replace("\\", "/").rpartition("/")[2])
                copies[name].parent.mkdir()
                copies[name].write_bytes(content)
            spellings = {tuple(where): text for where, text in snapshot.study["spellings"]}
            document = Document(snapshot.study["data"], f"{design.store_path} (wave {wave})", spellings=spellings)
            audit = Audit(Design(document, design.folder, copies))
        audit.upgrade = self.audit.upgrade
        return audit
