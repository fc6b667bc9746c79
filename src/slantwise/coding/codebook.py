"""Checks what a coder typed or pressed, and converts it to the values of an item's codebook."""

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from slantwise.core.rating import WINNER
from slantwise.errors import InputError
from slantwise.files.cells import cell_number, quoted
from slantwise.store.samples import Given, Item

_LETTERS = {"first": "A", "second": "B"}
SKIP = "skip"
"""What a coder writes on a sheet for an item that cannot be rated."""
SKIP_MEANING = "It cannot be read or rated"
_SPELLINGS = {"a": "first", "b": "second", "draw": "tie"}


def checked_labels(item: Item, typed: Mapping[str, Iterable[str]]) -> tuple[Given, list[InputError]]:
    """Returns the typed values in the codebook's spelling, by measure, and an error for each invalid entry."""
    measures, given, faults = item.measures, {}, []
    for name, cells in typed.items():
        values = set()
        for cell in filter(str.strip, cells):
            try:
                values.add(_value(measures.get(name), name, cell))
            except InputError as fault:
                faults.append(fault)
        if len(values) > 1 and not measures[name]["several"]:
            faults.append(InputError(f"'{name}' takes one value"))
        if values:
            given[name] = tuple(sorted(values))
    if given and not faults and item.main_measure not in given:
        cause = f"'{item.main_measure}' is blank, while '{next(iter(given))}' is filled in"
        faults.append(InputError(cause, "Fill in both, or neither"))
    return given, faults


def is_skip(item: Item, cell: str) -> bool:
    """Tells whether the cell of an item's main measure says to skip it. A codebook value called "skip" does not."""
    own = {_spelling(value) for value, _ in item.measures[item.main_measure]["values"]}
    return _spelling(cell) in {SKIP, "skipped"} - own


def choices(measure: Mapping[str, Any]) -> dict[str, str]:
    """Returns the meaning of each of a measure's values, keyed by the value as a sheet spells it."""
    return {on_sheet(measure["name"], value): meaning for value, meaning in measure["values"]}


def on_sheet(measure: str, value: str) -> str:
    """Returns a value as a sheet spells it. The winner of a comparison is the letter of its answer."""
    return _LETTERS.get(value, value) if measure == WINNER else value


def _value(measure: dict[str, Any] | None, name: str, cell: str) -> str:
    if measure is None:
        raise InputError(f"{quoted(name)} is not asked about this item", "Leave it blank")
    values = [value for value, _ in measure["values"]]
    spellings = {_spelling(value): value for value in values}
    spellings = {
        letter: value for letter, value in _SPELLINGS.items() if name == WINNER and value in values
    } | spellings
    if _spelling(cell) not in spellings:
        offered = ", ".join(choices(measure))
        raise InputError(f"The value of {name} cannot be {quoted(cell)}", f"Use one of: {offered}")
    return spellings[_spelling(cell)]


def _spelling(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    number = cell_number(text)
    if number is not None:
        return f"{number.normalize():f}" if number else "0"
    return text.casefold().replace("_", " ").replace("-", " ")
