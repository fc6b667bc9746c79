"""Storing a sheet that a coder has handed in, and saying what came of it."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from slantwise.coding.desk import Desk
from slantwise.coding.names import current_samples
from slantwise.coding.progress import StratumProgress
from slantwise.coding.sheet_rows import FilledSheet, read_filled_sheet, row_ranges
from slantwise.coding.summary import correcting_progress, describe_progress, describe_screening
from slantwise.core.wording import count
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.pipeline.history import History
from slantwise.store.samples import SETTLED, Given, Item, retired_items

_TOO_MANY_FOR_CHANCE = 20
_ENOUGH_BESIDE_A_TYPO = 5


class Returned(NamedTuple):
    added: int
    changed: int
    unchanged: int
    blank: int


class ReturnedSheet:
    """A filled sheet that has been read, with the desk of its sample."""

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
        # Its sample is the one that has held most of its items, and of those the one that differs least from it.
        sample = min(reversed(samples), key=lambda s: (len(listed - held[s.name].keys()), len(listed ^ s.items.keys())))
        others = [each for each in samples if each.kind == sample.kind and each is not sample]
        self._desk = Desk(self._audit, history.connection, sample, others)
        self._coder = self._desk.coder(coder)

    def store(self) -> Returned:
        """All or nothing. A filled row replaces the coder's earlier labels of its item; a blank one changes nothing."""
        desk, coder, labels = self._desk, self._coder, self._sheet.labels
        self._check_name()
        differing = [item_id for item_id, given in labels.items() if given != self._stored(item_id)]
        new = [item_id for item_id in differing if desk.work.is_blind(coder, self._items[item_id])]
        if unblind := [self._sheet.rows[item_id] for item_id in set(differing) - set(new)]:
            self._remarks.append(
                f"Warning: {coder} has seen the other coders' labels of {row_ranges(unblind)}, so no change to those "
                "was stored. Settle them on the page, under Disagreements."
            )
        added = sum(self._stored(item_id) == {} for item_id in new)
        with desk.writing():
            desk.save(coder, [(self._items[item_id], labels[item_id]) for item_id in new])
            desk.hand_in(coder, set(self._sheet.rows))
        return Returned(added, len(new) - added, len(labels) - len(new), len(self._sheet.rows) - len(labels))

    def take_back(self) -> int:
        """Removes only those of the coder's labels that the sheet holds, so importing it again restores them."""
        same = [self._items[item_id] for item_id, given in self._sheet.labels.items() if given == self._stored(item_id)]
        if not same:
            cause = f"None of this sheet's labels is stored under the name '{self._coder}'"
            raise InputError(cause, "Give the name that it was imported under", file=self._path)
        if not all(self._desk.work.is_blind(self._coder, item) for item in same):
            raise InputError(f"{self._coder} has seen the other coders' labels, so this sheet cannot be taken back")
        with self._desk.writing():
            self._desk.save(self._coder, [(item, {}) for item in same])
            self._desk.forget_sheet(self._coder)
        return len(same)

    def remarks(self) -> Iterator[str]:
        """Warnings, how far the sample has come, and the rows that it still needs."""
        strata = correcting_progress(self._audit, self._desk)
        yield from self._remarks
        yield from describe_screening(self._desk, self._coder)
        yield from describe_progress(self._desk.sample, strata)
        yield from self._still_needed(strata)

    def _still_needed(self, strata: list[StratumProgress]) -> Iterator[str]:
        rows, given = self._sheet.rows, self._desk.given
        blank = [item.id for each in strata for unit in each.needed for item in unit.items if not given(item)]
        if here := [rows[item_id] for item_id in blank if item_id in rows]:
            yield f"Still needed in {self._path.name}: {row_ranges(here)}. Fill those in, and import it again."
        if elsewhere := len(blank) - len(here):
            yield f"Still needed, and not on this sheet: {count(elsewhere, 'item')}, for another sheet or the page."

    def _stored(self, item_id: str) -> Given | None:
        item = self._items[item_id]
        if self._coder in self._desk.work.skipped_by(item):
            return None
        return self._desk.given(item).get(self._coder, {})

    def _check_name(self) -> None:
        """One person's labels under two names would count twice, and agree perfectly."""
        coder, namesake = self._coder, self._desk.namesake(self._coder)
        meant_for = sorted(name for name in self._sheet.coders if name.casefold() != coder.casefold())
        repeated = _repeated_labels(self._desk, self._sheet, self._items)
        repeated.pop(coder, None)
        if namesake and (namesake in meant_for or repeated.get(namesake, 0) >= _ENOUGH_BESIDE_A_TYPO):
            why = "this sheet was exported for" if namesake in meant_for else "this sheet repeats the labels of"
            raise InputError(
                f"Nothing was stored: '{coder}' is a new name, and {why} '{namesake}'",
                f"Use --coder {shlex.quote(namesake)}; or, if this is another person, a name that is less alike",
                file=self._path,
            )
        twin = max(repeated, key=repeated.__getitem__, default="")
        if meant_for:
            doubt = f"This sheet was exported for '{meant_for[0]}'"
        elif repeated.get(twin, 0) >= _TOO_MANY_FOR_CHANCE:
            doubt = f"All {repeated[twin]:,} labels that '{twin}' has also given are the same"
        elif namesake:
            doubt = f"There is already a coder called '{namesake}'"
        else:
            return
        self._remarks.append(
            f"Warning: {doubt}, and the sheet is now stored under '{coder}'. If that name is wrong, repeat the command "
            "with --take-back, then import the sheet under the right one."
        )


def _repeated_labels(desk: Desk, sheet: FilledSheet, items: Mapping[str, Item]) -> dict[str, int]:
    """The coders from whose labels the sheet never departs, each with the number of items in common."""
    alike: defaultdict[str, list[bool]] = defaultdict(list)
    for item_id, given in sheet.labels.items():
        for rater, theirs in desk.given(items[item_id]).items():
            alike[rater].append(given == theirs)
    return {rater: len(each) for rater, each in alike.items() if all(each) and rater != SETTLED}
