"""Imports a sheet that a coder has filled in, and undoes such an import."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from slantwise.coding.names import current_samples
from slantwise.coding.progress import StratumProgress
from slantwise.coding.session import CodingSession
from slantwise.coding.sheet_rows import FilledSheet, partly_sorted, read_filled_sheet, row_ranges
from slantwise.coding.sheet_sorting import is_in_order
from slantwise.coding.summary import correcting_progress, describe_progress, describe_screening
from slantwise.core.wording import count
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.pipeline.history import History
from slantwise.store.samples import SETTLED, Given, Item, retired_items
from slantwise.store.sheet_imports import SheetImport, SheetLabels, load_sheet_imports, save_sheet_import
from slantwise.text import folded

_TOO_MANY_FOR_CHANCE = 20
_ENOUGH_BESIDE_A_TYPO = 5
_TOO_MANY_FOR_CORRECTIONS = 5


class Returned(NamedTuple):
    """The numbers of a sheet's items whose labels were added, changed or unchanged, or that were left blank."""

    added: int
    changed: int
    unchanged: int
    blank: int


class TakenBack(NamedTuple):
    """The effect of undoing a sheet's import."""

    removed: int
    """How many items the coder no longer has a label of."""
    restored: int
    """How many items have the label again that the import had replaced."""


class ReturnedSheet:
    """A filled sheet that has been read and matched to its sample, ready to be stored under a coder's name."""

    def __init__(self, history: History, path: Path, coder: str) -> None:
        self._audit, self._path, samples = history.audit, path, current_samples(history)
        if not samples:
            raise InputError("This study has drawn no sample", "Export a sheet first, with --export")
        held = {sample.name: sample.items for sample in samples}
        for name, item in retired_items(history.connection):
            held[name].setdefault(item.id, item)
        self._items = {item_id: item for each in held.values() for item_id, item in each.items()}
        context = FileContext(self._audit.design.languages)
        self._sheet: FilledSheet = read_filled_sheet(path, self._items, context)
        self._remarks = context.notes
        listed = self._sheet.rows.keys()
        # The sheet belongs to the sample that has held most of its items. A tie goes to the most similar sample.
        sample = min(reversed(samples), key=lambda s: (len(listed - held[s.name].keys()), len(listed ^ s.items.keys())))
        others = [each for each in samples if each.kind == sample.kind and each is not sample]
        self._session = CodingSession(self._audit, history.connection, sample, others)
        self._coder, self._connection = self._session.coder(coder), history.connection

    def store(self) -> Returned:
        """Stores the sheet's labels in one transaction.

        A filled row replaces the coder's earlier labels of its item, and a blank row changes nothing.
        """
        session, coder, labels = self._session, self._coder, self._sheet.labels
        if not is_in_order(self._sheet.orders, session.items):
            other_remedy = ". If the rows were only numbered anew, delete the column 'order'"
            raise partly_sorted("The column 'order' does not match the column 'item'", self._path, other_remedy)
        before = {item_id: self._stored(item_id) for item_id in labels}
        differing = [item_id for item_id, given in labels.items() if given != before[item_id]]
        self._check_name(sum(before[item_id] != {} for item_id in differing))
        new = [item_id for item_id in differing if session.work.is_blind(coder, self._items[item_id])]
        if unblind := [self._sheet.rows[item_id] for item_id in set(differing) - set(new)]:
            self._remarks.append(
                f"Warning: {coder} has seen the other coders' labels of {row_ranges(unblind)}, so no change to those "
                "was stored. Settle them on the page, under Disagreements."
            )
        added = sum(before[item_id] == {} for item_id in new)
        if changed := len(new) - added:
            self._remarks.append(
                f"This replaced {count(changed, 'earlier label')} of {coder}. To undo that, repeat the command with "
                "--take-back."
            )
        for item_id in set(differing) - set(new):
            del before[item_id]
        with session.writing():
            save_sheet_import(self._connection, coder, SheetImport(labels, before, session.sheet_of(coder)))
            session.save(coder, [(self._items[item_id], labels[item_id]) for item_id in new])
            session.hand_in(coder, set(self._sheet.rows))
        return Returned(added, changed, len(labels) - len(new), len(self._sheet.rows) - len(labels))

    def take_back(self) -> TakenBack:
        """Restores the coder's labels as if the sheet had never been imported. Labels given since then stay."""
        session, coder = self._session, self._coder
        imports = load_sheet_imports(self._connection, coder)
        undone = self._imports_of_this_sheet(imports)
        standing = [each for each in imports if not each.is_taken_back] if undone[0].number else undone
        now = {item_id: self._stored(item_id) for item_id in undone[0].labels}
        wanted, dealt = dict(now), session.sheet_of(coder)
        for each in reversed(undone):
            later = [other for other in standing[standing.index(each) + 1 :] if not other.is_taken_back]
            _undo(each, later, wanted)
            if not later and not (dealt and dealt.is_out):
                dealt = each.dealt
        changes = [(self._items[item_id], given) for item_id, given in wanted.items() if given != now[item_id]]
        if not all(session.work.is_blind(coder, item) for item, _ in changes):
            raise InputError(f"{coder} has seen the other coders' labels, so this sheet cannot be taken back")
        with session.writing():
            session.save(coder, changes)
            for each in standing:
                save_sheet_import(self._connection, coder, each)
            session.forget_sheet(coder)
            if dealt:
                session.hand_out(dealt)
        removed = sum(given == {} for _, given in changes)
        return TakenBack(removed, len(changes) - removed)

    def _imports_of_this_sheet(self, imports: list[SheetImport]) -> list[SheetImport]:
        """Returns the imports to undo, oldest first.

        If more rows have been filled in since an import, the import of the sheet as it was then still matches.
        """
        labels = self._sheet.labels
        fitting = [
            each
            for each in imports
            if not each.is_taken_back and all(labels.get(key, {}) == given for key, given in each.labels.items())
        ]
        if fitting:
            fullest = max(reversed(fitting), key=lambda each: len(each.labels))
            return [each for each in fitting if each.labels == fullest.labels]
        # An earlier format has no record of its imports. Importing the sheet again restores all that this removes.
        is_unrecorded = not any(each.labels.keys() & labels.keys() for each in imports)
        if is_unrecorded and all(given == self._stored(item_id) for item_id, given in labels.items()):
            return [SheetImport(labels, {item_id: {} for item_id in labels}, None)]
        raise InputError(
            f"This sheet was not imported under the name '{self._coder}', or was changed or taken back since",
            "Give the name that it was imported under, and the sheet as it was then",
            file=self._path,
        )

    def remarks(self) -> Iterator[str]:
        """Yields lines for the user: warnings, the sample's progress, and the rows that are still needed."""
        strata = correcting_progress(self._audit, self._session)
        yield from self._remarks
        yield from describe_screening(self._session, self._coder)
        yield from describe_progress(self._session.sample, strata)
        yield from self._still_needed(strata)

    def _still_needed(self, strata: list[StratumProgress]) -> Iterator[str]:
        rows, given = self._sheet.rows, self._session.given
        blank = [item.id for each in strata for unit in each.needed for item in unit.items if not given(item)]
        if here := [rows[item_id] for item_id in blank if item_id in rows]:
            yield f"Still needed in {self._path.name}: {row_ranges(here)}. Fill those in, and import it again."
        if elsewhere := len(blank) - len(here):
            yield f"Still needed, and not on this sheet: {count(elsewhere, 'item')}, for another sheet or the page."

    def _stored(self, item_id: str) -> Given | None:
        item = self._items[item_id]
        if self._coder in self._session.work.skipped_by(item):
            return None
        return self._session.given(item).get(self._coder, {})

    def _check_name(self, replaced: int) -> None:
        """Raises InputError, or adds a warning, if the sheet seems to be the work of another coder than the one named.

        Under the wrong name, labels would replace that coder's own, count twice and agree perfectly. `replaced` is how
        many of the named coder's labels the sheet would change.
        """
        coder, namesake = self._coder, self._session.namesake(self._coder)
        meant_for = sorted(name for name in self._sheet.coders if folded(name) != folded(coder))
        repeated = _repeated_labels(self._session, self._sheet, self._items)
        repeated.pop(coder, None)
        if namesake and (namesake in meant_for or repeated.get(namesake, 0) >= _ENOUGH_BESIDE_A_TYPO):
            why = "this sheet was exported for" if namesake in meant_for else "this sheet repeats the labels of"
            raise InputError(
                f"Nothing was stored: '{coder}' is a new name, and {why} '{namesake}'",
                f"Use --coder {shlex.quote(namesake)}; or, if this is another person, a name that is less alike",
                file=self._path,
            )
        twin = max(repeated, key=repeated.__getitem__, default="")
        is_copy = repeated.get(twin, 0) >= _TOO_MANY_FOR_CHANCE
        if meant_for:
            raise InputError(
                f"Nothing was stored: this sheet was exported for '{meant_for[0]}', and not for '{coder}'",
                f"Use --coder {shlex.quote(meant_for[0])}; or, if {coder} filled it in, write that name throughout the "
                "column 'coder'",
                file=self._path,
            )
        if is_copy and replaced >= _TOO_MANY_FOR_CORRECTIONS and not self._sheet.coders:
            raise InputError(
                f"Nothing was stored: this sheet repeats the labels of '{twin}', and would replace {replaced:,} of "
                f"those of '{coder}'",
                f"Use --coder {shlex.quote(twin)}; or, if {coder} filled it in, add a column 'coder' with that name",
                file=self._path,
            )
        if is_copy:
            doubt = f"All {repeated[twin]:,} labels that '{twin}' has also given are the same"
        elif namesake:
            doubt = f"There is already a coder called '{namesake}'"
        else:
            return
        self._remarks.append(
            f"Warning: {doubt}, and the sheet is now stored under '{coder}'. If that name is wrong, repeat the command "
            "with --take-back, then import the sheet under the right one."
        )


def _undo(undone: SheetImport, later: list[SheetImport], labels: SheetLabels) -> None:
    """Restores in `labels` what an import replaced.

    If a later import also covers an item, the item keeps its label, and that import inherits the value to restore.
    """
    undone.is_taken_back = True
    for item_id, earlier in undone.replaced.items():
        holder = next((each.replaced for each in later if item_id in each.replaced), labels)
        if holder[item_id] == undone.labels[item_id]:
            holder[item_id] = earlier


def _repeated_labels(session: CodingSession, sheet: FilledSheet, items: Mapping[str, Item]) -> dict[str, int]:
    """Returns the coders whose labels all agree with the sheet's, each with the number of items in common."""
    alike: defaultdict[str, list[bool]] = defaultdict(list)
    for item_id, given in sheet.labels.items():
        for rater, theirs in session.given(items[item_id]).items():
            alike[rater].append(given == theirs)
    return {rater: len(each) for rater, each in alike.items() if all(each) and rater != SETTLED}
