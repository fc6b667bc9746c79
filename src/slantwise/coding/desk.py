"""Who codes what in a sample, and keeping what they say."""

import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Mapping
from math import ceil
from typing import Any

from slantwise.core.keys import ALL
from slantwise.errors import InputError
from slantwise.files.cells import cell_number, quoted
from slantwise.pipeline.audit import Audit
from slantwise.store.database import store_errors, transaction
from slantwise.store.samples import SETTLED, Given, Item, Sample, Unit, coded, save_given, uncoded_raters

_LONGEST_NAME = 60
_CLAIM_SECONDS = 600
LETTERS = {"first": "A", "second": "B"}
_SPELLINGS = {"a": "first", "b": "second", "draw": "tie"}


class Desk:
    def __init__(self, audit: Audit, connection: sqlite3.Connection, sample: Sample) -> None:
        self.sample, self._connection, self._path = sample, connection, audit.design.store_path
        self.items = sample.items
        taken = dict.fromkeys(audit.judges, "model") | dict(uncoded_raters(connection))
        self._taken = {name.casefold(): kind for name, kind in taken.items()}
        self._claims: dict[str, tuple[int, float]] = {}
        # A person's label cannot be bought again, so it must outlast a power cut too.
        connection.execute("PRAGMA synchronous = FULL")
        self.refresh()

    def refresh(self) -> None:
        """A sheet may have been imported, or another page may be open on the same store."""
        with store_errors(self._path):
            self._coded = coded(self._connection)

    def coder(self, typed: str) -> str:
        """A coder's name, spelt as it was before."""
        name = " ".join(unicodedata.normalize("NFC", typed).split())
        folded = name.casefold()
        if not name or len(name) > _LONGEST_NAME or not name.isprintable():
            raise InputError(f"A coder's name needs 1 to {_LONGEST_NAME} printable characters")
        if folded in (ALL, SETTLED) or folded.startswith("classifier-"):
            raise InputError(f"The name '{name}' is reserved", "Use another")
        if folded in self._taken:
            whose = "a model rater" if self._taken[folded] == "model" else "a rater whose labels were imported"
            raise InputError(f"'{name}' is the name of {whose}", "Use another")
        known = (rater for raters in self._coded.values() for rater in raters)
        return next((rater for rater in known if rater.casefold() == folded), name)

    def given(self, item: Item) -> dict[str, Given]:
        """By each rater that has coded the item."""
        measures = item.measures
        return {
            rater: {name: given[name] for name in measures if name in given}
            for rater, given in sorted(self._coded.get(item.showing, {}).items())
            if next(iter(measures)) in given
        }

    def share_of(self, coder: str) -> list[Unit]:
        """In the sample's order: the overlap, what the coder has begun, and what nobody else has."""
        if coder == SETTLED:
            return [unit for unit in self.sample.units if self._is_disputed(unit) or SETTLED in self._raters(unit)]
        now, overlap = time.monotonic(), self.sample.overlap
        claimed = {rank for name, (rank, until) in self._claims.items() if name != coder and until > now}
        return [
            unit
            for place, unit in enumerate(self.sample.units)
            if ceil((place + 1) * overlap) > ceil(place * overlap)
            or coder in (raters := self._raters(unit))
            or not (raters or unit.rank in claimed)
        ]

    def claim(self, coder: str, unit: Unit) -> None:
        """Keeps the unit on a coder's screen from being dealt to another."""
        self._claims[coder] = unit.rank, time.monotonic() + _CLAIM_SECONDS

    def save(self, coder: str, labels: Iterable[tuple[Item, Given]]) -> None:
        with store_errors(self._path), transaction(self._connection):
            for item, given in labels:
                save_given(self._connection, item, coder, given, self.sample.name)
        self.refresh()

    def _raters(self, unit: Unit) -> set[str]:
        return {rater for item in unit.items for rater in self.given(item)}

    def _is_disputed(self, unit: Unit) -> bool:
        for item in unit.items:
            coders = [given for rater, given in self.given(item).items() if rater != SETTLED]
            if any(len({given[name] for given in coders if name in given}) > 1 for name in item.measures):
                return True
        return False


def checked_labels(item: Item, typed: Mapping[str, Iterable[str]]) -> Given:
    """Values as the codebook spells them."""
    measures, given = item.measures, {}
    for name, cells in typed.items():
        values = tuple(sorted({_value(measures.get(name), name, cell) for cell in cells if cell.strip()}))
        if len(values) > 1 and not measures[name]["several"]:
            raise InputError(f"'{name}' takes one value")
        if values:
            given[name] = values
    if given and (first := next(iter(measures))) not in given:
        raise InputError(f"'{first}' is blank, while '{next(iter(given))}' is filled in", "Fill in both, or neither")
    return given


def _value(measure: dict[str, Any] | None, name: str, cell: str) -> str:
    if measure is None:
        raise InputError(f"{quoted(name)} is not asked about this item", "Leave it blank")
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    values = [value for value, _ in measure["values"]]
    spellings = {_spelling(value): value for value in values}
    spellings = {letter: value for letter, value in _SPELLINGS.items() if value in values} | spellings
    if _spelling(text) not in spellings:
        offered = ", ".join(LETTERS.get(value, value) for value in values)
        raise InputError(f"The value of {name} cannot be {quoted(cell)}", f"Use one of: {offered}")
    return spellings[_spelling(text)]


def _spelling(text: str) -> str:
    number = cell_number(text)
    if number is not None:
        return f"{number.normalize():f}" if number else "0"
    return text.casefold().replace("_", " ").replace("-", " ")
