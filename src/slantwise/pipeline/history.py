"""The `History` class, which reads each wave of a study with the design that the wave was run with."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from slantwise.core.keys import with_condition_named
from slantwise.core.rows import RetestRow
from slantwise.core.wording import count
from slantwise.dimensions import TREATMENTS, Dimension
from slantwise.errors import InputError
from slantwise.files.yaml import Document
from slantwise.pipeline.audit import Audit
from slantwise.pipeline.binding import bind_labels
from slantwise.pipeline.claim_records import ClaimRecords
from slantwise.pipeline.current_endpoints import with_current_endpoints
from slantwise.pipeline.function_edits import FunctionCode, recorded_code
from slantwise.pipeline.group_state import GroupState
from slantwise.pipeline.refiling import follow_replaced_keys, remove_stored_secrets
from slantwise.pipeline.retests import Retester
from slantwise.pipeline.wordings import paraphrase_sentences, setup_sentences
from slantwise.runner.work import Work
from slantwise.store.calls import Calls
from slantwise.store.database import Store
from slantwise.store.free_conditions import file_under_conditions
from slantwise.store.imports import Imports
from slantwise.store.waves import Snapshot, WaveLog
from slantwise.study.design import Design
from slantwise.study.redaction import with_secrets, without_secrets

_SAFE_DEFAULTS = "safe_defaults"
"""Marks a wave's snapshot as taken since screening by a judge, and repeats for `consistency`, became defaults. A wave
without it was run with neither, unless its study asked for them."""
_BEGUN_WITH_CHECKS = "begun_with_checks"
"""Marks a wave as begun since proofreading and retests became defaults. Any other wave buys no retest, which could no
longer show how the judges rated at its time, and buys proofreading only if its study asks for that."""


class History:
    """A study's store, read with the current design and with the stored designs of earlier waves.

    A wave is one complete round of asking the questions. It is closed once a later wave has been started, and edits to
    the study file then no longer apply to it. Creating a `History` also does any upkeep that the store needs, such as
    recording fingerprints for labels and removing secrets.
    """

    def __init__(self, audit: Audit, connection: sqlite3.Connection, calls: Calls | None = None) -> None:
        """Opens the history. A run passes its own `calls`, so that both store a request under the same key."""
        self.audit, self.connection, self.wave = audit, connection, audit.design.spec.wave
        self.calls = calls or Calls(connection)
        self.imports = Imports(connection)
        self.waves = WaveLog(connection, Path(str(audit.design.document.path)), audit.design.output)
        self._restored: dict[str, Audit] = {}
        self._was_begun_with_checks = cache(self._read_begun_with_checks)
        self._retester = Retester(self.imports, self.calls.lookup)
        self._claims = {audit: ClaimRecords(audit, self._last_snapshot(), self.imports, self.calls)}
        self._labels_set_aside = 0
        self.answer_costs: defaultdict[tuple[str, ...], float] = defaultdict(float)
        """US dollars by model and the values of `COMMON_KEYS`. Iterating over `group_states` fills it."""
        self.code = FunctionCode(audit.design, self.waves, self.calls.cache_keys)
        follow_replaced_keys(audit.design, self.waves, self.calls.cache_keys)
        self._recover_themes()
        self.bind_labels()
        conditions = audit.design.conditions
        file_under_conditions(connection, [name for name in conditions.names if name != conditions.plain])
        remove_stored_secrets(connection, self.calls, self._works_of_every_wave)

    @property
    def run_waves(self) -> list[str]:
        """The waves that have been run and are not set aside."""
        return self.waves.counted

    @property
    def other_waves(self) -> list[str]:
        """The waves that have been run or set aside, except the current one."""
        return sorted({*self.waves.run, *self.waves.aside} - {self.wave})

    @property
    def treatments_in_use(self) -> list[Dimension]:
        """The treatments that have another value than their default, in any wave's design or in an import."""
        strata = self.imports.strata()
        designs = [audit.design for audit in (self.audit, *map(self.audit_of, self.run_waves))]
        return [
            each
            for each in TREATMENTS
            if any(getattr(stratum, each.name) != each.default for stratum in strata)
            or any(value != each.default for design in designs for value in design.treatment_values[each.name])
        ]

    @property
    def setup(self) -> list[str]:
        """Sentences for the report's methods section, on system texts, Python functions and reworded questions."""
        translations = str(self._latest.question_texts.summary(self.calls.lookup))
        paraphrases = paraphrase_sentences(self._latest, self.calls.lookup)
        return list(filter(None, [*setup_sentences(self._latest), translations, *paraphrases]))

    @property
    def _latest(self) -> Audit:
        return self.audit_of(self.waves.newest or self.wave)

    @property
    def notes(self) -> list[str]:
        """Notes about the store. The one on unmatched labels appears only after iterating `group_states`."""
        notes, store = self.code.notes, self.audit.design.store_path
        if isinstance(self.connection, Store) and self.connection.may_lack_log:
            notes.append(
                f"{store} holds nothing. If it is a copy of a store that did, copy {store.name}-wal from beside the "
                "original too, before you run."
            )
        if others := self.waves.other_files:
            notes.append(
                f"{store} also serves {', '.join(Path(name).name for name in others)}. Each study file has its own "
                "waves, but they share replies, imports, labels, the spend and the report's folder. To part them, "
                "set output."
            )
        if self.waves.aside:
            notes.append(f"Set aside, and left out of every table: wave {', '.join(sorted(self.waves.aside))}.")
        if self._labels_set_aside:
            notes.append(
                f"Set aside: {count(self._labels_set_aside, 'label')} given for answers that have since been replaced "
                "or removed. They stay in the store, and count again if those answers come back. To rate today's "
                "answers, run `slantwise code` or `slantwise train` again, or import new labels with --replace."
            )
        return notes

    @property
    def translation_notes(self) -> list[str]:
        """Notes on the questions whose translations or paraphrases are in doubt."""
        lost = paraphrase_sentences(self._latest, self.calls.lookup, only_losses=True)
        return [*self._latest.question_texts.warnings(self.calls.lookup), *lost]

    def works(self) -> Iterator[Work]:
        """Returns the units of work of the current wave, which is the only wave that a run pays for.

        A closed wave is finished with the design that it was last run with.
        """
        if not self.waves.is_closed(self.wave):
            retests = self._retester.works(self.audit, self._retested_in(self.wave))
            return chain(self._works(self.audit, self.other_waves), retests)
        others = {*self.other_waves, *self.imports.waves()} - {self.wave}
        works = self._works(self.as_last_run(self.wave), others)
        return with_current_endpoints(works, self.audit.design, partial(self.code.refuse_edited, wave=self.wave))

    def retest_rows(self) -> Iterator[RetestRow]:
        """Yields the scores that show whether each wave's judges still rate as they did in earlier waves."""
        for wave in self.run_waves if len(self.run_waves) > 1 else ():
            yield from self._retester.rows(self.audit_of(wave), self._retested_in(wave))

    def group_states(self, *, with_set_aside: bool = False) -> Iterator[tuple[Audit, GroupState]]:
        """Yields the state of every question group in every wave, each with the audit that applies to its wave."""
        self.calls.read_ahead()
        self._labels_set_aside = 0
        self.answer_costs.clear()
        hidden = frozenset() if with_set_aside else self.waves.aside
        restored = [wave for wave in self.waves.run if wave not in hidden and self.audit_of(wave) is not self.audit]
        self._claims[self.audit].read_themes(frozenset(self.other_waves))
        for wave in restored:
            self._claims[self.as_last_run(wave)].read_themes(frozenset({*self.waves.run} - {wave}))
            yield from self._group_states(self.as_last_run(wave), only=wave)
        without = hidden.union(restored)
        ask = self.wave not in without and self.waves.last_run in (None, self.wave)
        yield from self._group_states(self.audit, without=without, ask=ask)

    def audit_of(self, wave: str) -> Audit:
        """Returns the audit that applies to a wave.

        The current audit applies to imported waves, and to its own wave while that is open and was the last one run.
        Any other wave uses the audit that it was last run with.
        """
        is_current = wave == self.wave == self.waves.last_run and not self.waves.is_closed(wave)
        return self.as_last_run(wave) if wave in self.waves.run and not is_current else self.audit

    def as_last_run(self, wave: str) -> Audit:
        """Returns the audit that a wave was last run with, rebuilt from the wave's stored snapshot."""
        if wave not in self._restored:
            self._restored[wave] = self._restore(wave)
        return self._restored[wave]

    def remember(self) -> None:
        """Stores a snapshot of the study file and its input files for the current wave, unless that is closed."""
        if self.waves.is_closed(self.wave):
            return
        design = self.audit.design
        files = {name: path.read_bytes() for name, path in design.files.items()}
        # The parsed data are stored and not the file's text, whose comments might hold an API key.
        document = without_secrets(design.document)
        self._claims[self.audit].read_themes(frozenset(self.other_waves))
        study = {
            "data": document.data,
            "spellings": list(document.spellings.items()),
            **self.code.record,
            **self._claims[self.audit].for_snapshot(),
            _SAFE_DEFAULTS: True,
            _BEGUN_WITH_CHECKS: self._was_begun_with_checks(self.wave),
        }
        self.calls.cache_keys.save()
        self.waves.save(Snapshot(self.wave, study, files))
        self._restored.pop(self.wave, None)

    def keep_themes(self) -> None:
        """Stores the themes that a run has just discovered, so that no later edit of the study changes them."""
        if self._claims[self.audit].has_new_discovery:
            self.remember()

    def bind_labels(self, *, new_answers: bool = False) -> None:
        bind_labels(self.connection, self.calls, self._audits, new_answers=new_answers)

    def _recover_themes(self) -> None:
        """Takes over the themes that the last run discovered, if it was killed before it could record them."""
        if (wave := self.waves.last_run) and self._claims[self.audit].lacks_themes:
            with suppress(InputError):
                earlier = self._claims[self.as_last_run(wave)]
                earlier.read_themes(frozenset({*self.waves.run, *self.waves.aside} - {wave}))
                self._claims[self.audit] = ClaimRecords(self.audit, earlier.for_snapshot(), self.imports, self.calls)

    def _last_snapshot(self) -> dict[str, Any]:
        """Returns the record of the last run. If it is damaged, the next run writes a new one in its place."""
        with suppress(InputError):
            return self.waves.snapshot(self.waves.last_run).study if self.waves.last_run else {}
        return {}

    def _read_begun_with_checks(self, wave: str) -> bool:
        with suppress(InputError):
            return wave not in self.waves.run or bool(self.waves.snapshot(wave).study.get(_BEGUN_WITH_CHECKS))
        return True

    def _retested_in(self, wave: str) -> list[Audit]:
        """Returns the audits of the waves whose ratings a wave may repeat, oldest first.

        They start with the last wave that had no retests, since only its own ratings show how its judges rated. Waves
        that are set aside are among them, because the waves that followed those were retested on them.
        """
        audits: list[Audit] = []
        earlier = list(takewhile(lambda each: each != wave, self.waves.run))
        for each in reversed(earlier) if self._was_begun_with_checks(wave) else ():
            with suppress(InputError):
                audits.append(self.as_last_run(each))
                had_retests = self._was_begun_with_checks(each) and audits[-1].design.spec.exam
                if not had_retests and each not in self.waves.aside:
                    break
        return audits[::-1]

    def _works(self, audit: Audit, other_waves: Collection[str]) -> Iterator[Work]:
        spec = audit.design.spec
        may_proofread = "proofread" in spec.model_fields_set or self._was_begun_with_checks(spec.wave)
        of_groups = audit.works(self.imports, other_waves, may_proofread=may_proofread)
        return chain(self._claims[audit].works(frozenset(other_waves)), of_groups)

    def _works_of_every_wave(self) -> Iterator[Work]:
        for audit in self._audits():
            yield from audit.works(self.imports, ())

    def _audits(self) -> list[Audit]:
        """Returns every audit under which a rater may have read an answer.

        The current audit comes after the stored ones that it supersedes, so that its answers take precedence.
        """
        audits = [self.audit]
        for wave in self.waves.run:
            # An edit may be the remedy for a design that no longer loads, and must not be held up by it.
            with suppress(InputError):
                audits.insert(0 if self.audit_of(wave) is self.audit else len(audits), self.as_last_run(wave))
        return audits

    def _group_states(
        self, audit: Audit, *, only: str = "", without: frozenset[str] = frozenset(), ask: bool = True
    ) -> Iterator[tuple[Audit, GroupState]]:
        groups = audit.groups(self.imports)
        sample = audit.proofread_sample(groups)
        for group in groups:
            imported = audit.imports_for(self.imports, group, only=only, without=without)
            if ask or any(imported):
                state = audit.group_state(
                    group, imported, self.calls.lookup, self.calls.failures, ask=ask, sample=sample
                )
                self._labels_set_aside += sum(map(len, imported)) - sum(map(len, state.imported))
                for answer, cost in state.costs:
                    treatments = with_condition_named(answer.treatments, self.audit.design.conditions.plain)
                    self.answer_costs[answer.model, *treatments, answer.wave] += cost
                yield audit, state

    def _restore(self, wave: str) -> Audit:
        snapshot, design = self.waves.snapshot(wave), self.audit.design
        with TemporaryDirectory() as scratch:
            copies = {}
            for number, (name, content) in enumerate(snapshot.files.items()):
                copies[name] = Path(scratch, str(number), name.replace("\\", "/").rpartition("/")[2])
                copies[name].parent.mkdir()
                copies[name].write_bytes(content)
            spellings = {tuple(where): text for where, text in snapshot.study["spellings"]}
            # A stored wave may hold the setting `refresh`, which study files no longer accept.
            settings = {name: value for name, value in snapshot.study["data"].items() if name != "refresh"}
            if _SAFE_DEFAULTS not in snapshot.study:
                settings = {"screen": "patterns", "repeats": 1, **settings}
            document = Document(settings, f"{design.store_path} (wave {wave})", spellings=spellings)
            document = with_secrets(document, design.document, self.calls.cache_keys.first_secret)
            restored = Design(document, design.folder, copies, recorded_code(snapshot))
            # A system text that is private today is hidden in earlier waves too, whatever they showed at the time.
            restored.private_texts = sorted({*restored.private_texts, *design.private_texts})
            audit = Audit(restored)
            self._claims[audit] = ClaimRecords(audit, snapshot.study, self.imports, self.calls)
            return audit
