"""Assigns the items of a sample to coders, and stores their labels."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from math import ceil

from slantwise.coding.sampling import Drawn
from slantwise.coding.work import CodedWork
from slantwise.dimensions import ALL
from slantwise.errors import InputError
from slantwise.pipeline.audit import Audit
from slantwise.store.coders import (
    CoderEvent,
    DealtSheet,
    add_event,
    load_dealt_sheets,
    remove_dealt_sheet,
    remove_event,
    save_dealt_sheet,
)
from slantwise.store.database import store_errors, transaction
from slantwise.store.samples import SETTLED, Given, Item, Sample, Unit, save_given, save_sample, uncoded_raters
from slantwise.text import tidied

_LONGEST_NAME = 60
_CLAIM_SECONDS = 600
_MOST_CODERS = 100
_ALIKE = 0.65
_SERIAL = re.compile(r"\d+$|(?<=[\W_])\w$")


class CodingSession:
    """One sample, opened for coding on the page or in spreadsheets.

    A sample is a list of units in random order, and a unit holds the items that give one question one score. A share of
    the units, the overlap, goes to every coder so that their agreement can be measured. Any other unit goes to one
    coder, and is reserved while it is on that coder's screen or on a sheet that has not come back.
    """

    def __init__(
        self, audit: Audit, connection: sqlite3.Connection, sample: Sample, others: Sequence[Sample] = ()
    ) -> None:
        """Opens a sample for coding. `others` are the study's other samples of the same kind."""
        self.sample, self._connection, self._path = sample, connection, audit.design.store_path
        self.items = sample.items
        self.work = CodedWork(connection, [sample, *others])
        self.untranslated = 0
        self._unrecorded: Sample | None = None
        self._sheets = load_dealt_sheets(connection, sample.name)
        taken = dict.fromkeys(audit.judges, "model") | dict(uncoded_raters(connection))
        self._taken = {name.casefold(): kind for name, kind in taken.items()}
        self._claims: dict[str, tuple[int, float]] = {}
        self._taking_over: set[str] = set()
        shares = [ceil(place * sample.overlap) for place in range(len(sample.units) + 1)]
        self._overlap = {unit.rank for place, unit in enumerate(sample.units) if shares[place + 1] > shares[place]}
        # A person's label cannot be requested again like a model's reply, so it must survive a power cut.
        connection.execute("PRAGMA synchronous = FULL")

    @classmethod
    def of_drawn(cls, audit: Audit, connection: sqlite3.Connection, drawn: Drawn) -> "CodingSession":
        """Opens a sample that has just been drawn.

        The sample is stored with the session's first write, so a command that fails before that changes nothing.
        """
        session = cls(audit, connection, drawn.sample, drawn.others)
        session._unrecorded, session.untranslated = drawn.to_record, drawn.untranslated
        return session

    def refresh(self) -> None:
        """Reloads the labels and sheets, since another process may have imported a sheet or served another page."""
        with store_errors(self._path):
            self.work.refresh()
            self._sheets = load_dealt_sheets(self._connection, self.sample.name)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Runs a block in one transaction, which also stores the sample if it is not stored yet."""
        with store_errors(self._path), transaction(self._connection):
            if self._unrecorded:
                save_sample(self._connection, self._unrecorded)
            yield
        if not self._connection.in_transaction:
            self._unrecorded = None
            self.refresh()

    def record(self) -> None:
        """Stores the sample, if it is not stored yet."""
        if self._unrecorded:
            with self.writing():
                pass

    @property
    def coders(self) -> set[str]:
        return self.work.coders | {sheet.coder for sheet in self._sheets}

    @property
    def divided_among(self) -> int:
        """The number of coders that the sample was divided among when sheets were exported."""
        return max((sheet.coders for sheet in self._sheets), default=1)

    def coder(self, typed: str) -> str:
        """Returns a typed name as it was spelt before.

        Raises InputError if the name is invalid or reserved, or is that of a model or an imported rater.
        """
        name = tidied(typed)
        folded = name.casefold()
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(f"A coder's name needs 1 to {_LONGEST_NAME} printable characters")
        if folded in (ALL, SETTLED) or folded.startswith("classifier-"):
            raise InputError(f"The name '{name}' is reserved", "Use another")
        if folded in self._taken:
            whose = "a model rater" if self._taken[folded] == "model" else "a rater whose labels were imported"
            raise InputError(f"'{name}' is the name of {whose}", "Use another")
        return next((known for known in self.coders if known.casefold() == folded), name)

    def namesake(self, name: str) -> str | None:
        """Returns the existing coder whose name a new name may be a typo of, or None.

        Names in a series, such as coder1 and coder2, are not taken for typos.
        """
        if name in self.coders:
            return None
        known = {each.casefold(): each for each in self.coders if _series(each) != _series(name)}
        close = get_close_matches(name.casefold(), known, n=1, cutoff=_ALIKE)
        return known[close[0]] if close else None

    def given(self, item: Item) -> dict[str, Given]:
        """Returns the labels of an item, by rater."""
        return self.work.given(item)

    def units_for(self, coder: str) -> list[Unit]:
        """Returns a coder's units in the sample's order.

        They are the overlap, the units that the coder has begun, and those that nobody else has begun or reserved.
        """
        held = self._holders(coder)
        return [unit for unit in self._open_to(coder) if unit.rank not in held or self._is_own(coder, unit)]

    def held_from(self, coder: str) -> list[tuple[str, Unit]]:
        """Returns the uncoded units that are on another coder's screen or sheet, each with that coder's name."""
        held = self._holders(coder)
        units = (unit for unit in self._open_to(coder) if unit.rank in held and not self._is_own(coder, unit))
        return [(held[unit.rank], unit) for unit in units]

    def claim(self, coder: str, unit: Unit | None) -> None:
        """Reserves the unit on a coder's screen for ten minutes, in place of the coder's earlier reservation."""
        self._claims.pop(coder, None)
        if unit:
            self._claims[coder] = unit.rank, time.monotonic() + _CLAIM_SECONDS

    def take_over(self, coder: str) -> None:
        """Lets a coder also receive the units that other coders have reserved."""
        self._taking_over.add(coder)

    def deal(self, coder: str, coders: int) -> tuple[list[Unit], DealtSheet]:
        """Chooses the units for a coder's sheet, when the sample is divided among `coders` people.

        Returns the units, and the record to pass to `hand_out`.
        """
        if not 1 <= coders <= _MOST_CODERS:
            raise InputError(f"A sample cannot be divided among {coders:,} coders", f"Use 1 to {_MOST_CODERS}")
        served = sum(sheet.coder != coder and bool(sheet.ranks) for sheet in self._sheets)
        share = self.units_for(coder)
        divisible = [unit for unit in share if unit.rank not in self._overlap]
        # Taking every second or third row keeps each sheet's rows spread over the whole order.
        ranks = {unit.rank for unit in divisible[:: max(1, coders - served)]}
        ranks |= {unit.rank for unit in divisible if self._is_own(coder, unit)}
        units = [unit for unit in share if unit.rank in ranks or unit.rank in self._overlap]
        return units, DealtSheet(coder, coders, sorted(ranks), is_out=True)

    def hand_out(self, sheet: DealtSheet) -> None:
        """Stores the record of which units are on a coder's sheet."""
        with self.writing():
            save_dealt_sheet(self._connection, self.sample.name, sheet)

    def hand_in(self, coder: str, item_ids: set[str]) -> None:
        """Records that a coder's sheet has come back, which frees its blank rows for other coders."""
        units = (unit for unit in self.sample.units if unit.items[0].id in item_ids)
        ranks = [unit.rank for unit in units if unit.rank not in self._overlap]
        self.hand_out(DealtSheet(coder, self.divided_among, ranks, is_out=False))

    def sheet_of(self, coder: str) -> DealtSheet | None:
        return next((sheet for sheet in self._sheets if sheet.coder == coder), None)

    def forget_sheet(self, coder: str) -> None:
        with self.writing():
            remove_dealt_sheet(self._connection, self.sample.name, coder)

    def save(self, coder: str, labels: Iterable[tuple[Item, Given | None]]) -> None:
        """Stores a coder's labels. None skips an item, and an empty dict removes an earlier label or skip.

        Raises InputError if the coder has already seen the other coders' labels of an item.
        """
        with self.writing():
            for item, given in labels:
                if not self.work.is_blind(coder, item):
                    cause = "You have seen the other coders' labels of this item, so yours can no longer change"
                    raise InputError(cause, "Settle it under Disagreements")
                save_given(self._connection, item, coder, given or {}, self.sample.name)
                change = add_event if given is None else remove_event
                change(self._connection, item.id, CoderEvent.SKIPPED, coder)

    def settle(self, coder: str, item: Item, given: Given) -> str:
        """Stores the coders' joint decision on an item, replacing any that was made in another display language.

        An empty `given` removes the decision. If someone else has settled the item, nothing is stored and that person's
        name is returned. Otherwise the result is blank.
        """
        with self.writing():
            # Another process may have settled it since the last refresh.
            self.work.refresh()
            if others := self.work.settled_by(item) - {coder}:
                return min(others)
            for showing in self.work.showings(item):
                save_given(self._connection, showing, SETTLED, {}, self.sample.name)
                remove_event(self._connection, showing.id, CoderEvent.SETTLED_IT, coder)
            if given:
                save_given(self._connection, item, SETTLED, given, self.sample.name)
                add_event(self._connection, item.id, CoderEvent.SETTLED_IT, coder)
        return ""

    def reveal(self, coder: str, items: Iterable[Item]) -> None:
        """Records that a coder is about to see what others said of these items."""
        if unseen := [item for item in items if self.work.is_blind(coder, item)]:
            with self.writing():
                for item in unseen:
                    add_event(self._connection, item.id, CoderEvent.SAW_OTHERS, coder)

    def _open_to(self, coder: str) -> Iterator[Unit]:
        for unit in self.sample.units:
            is_wanted = self._is_own(coder, unit) or not self.work.begun_by(unit)
            if is_wanted and all(self.work.is_done(coder, i) or self.work.is_blind(coder, i) for i in unit.items):
                yield unit

    def _is_own(self, coder: str, unit: Unit) -> bool:
        return unit.rank in self._overlap or any(self.work.is_done(coder, item) for item in unit.items)

    def _holders(self, coder: str) -> dict[int, str]:
        """Returns the other coder who has reserved each unit, on a screen or a sheet, by the unit's rank."""
        if coder in self._taking_over:
            return {}
        now = time.monotonic()
        held = {rank: sheet.coder for sheet in self._sheets if sheet.is_out for rank in sheet.ranks}
        for unit in self.sample.units:
            if unit.rank in held and any(held[unit.rank] in self.work.skipped_by(item) for item in unit.items):
                del held[unit.rank]
        held |= {rank: name for name, (rank, until) in self._claims.items() if until > now}
        return {rank: name for rank, name in held.items() if name != coder}


def _series(name: str) -> str:
    """Returns a name with "#" in place of its final number or single letter, so that coder1 equals coder2."""
    return _SERIAL.sub("#", name.casefold())
