"""Cells: the combinations of keys that the rows of a table of estimates stand for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd

from slantwise.dimensions import ALL, GROUP_KEYS, POOLED_KEYS

_NOT_SUBJECTS = ("table", "by", "rater", "wave_before", *GROUP_KEYS, *(f"other_{key}" for key in GROUP_KEYS))

_Item = TypeVar("_Item")

Cell = tuple[str, ...]
Keys = Mapping[str, str]
"""A cell, as a mapping from each key's name to its value."""


def place(cell: Cell) -> list[tuple[bool, str]]:
    """Returns a sort key that orders cells by their values, with pooled cells first."""
    return [(part != ALL, part) for part in cell]


def numbered(frame: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """Returns a group number for each row, with shape (rows,). Rows with the same values of `keys` share a number."""
    numbers = np.zeros(len(frame), np.int64)
    for key in keys:
        column = frame[key].array
        codes = column.codes if isinstance(column, pd.Categorical) else column.factorize()[0]
        # Most keys have one value throughout, and so split no group.
        if len(codes) and codes.min() < codes.max():
            numbers = pd.factorize(numbers * (int(codes.max()) + 2) + codes)[0]
    return numbers


def cells(frame: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Cell, np.ndarray]]:
    """Yields each combination of the keys' values with the positions of its rows, sorted with pooled cells first."""
    if not len(frame):
        return
    numbers = numbered(frame, keys)
    groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    firsts = np.array([group[0] for group in groups])
    names = zip(*(map(str, frame[key].array.take(firsts).to_numpy(object)) for key in keys), strict=True)
    yield from sorted(zip(names, groups, strict=True), key=lambda each: place(each[0]))


def pooled_cells(frame: pd.DataFrame, keys: Sequence[str]) -> dict[Cell, np.ndarray]:
    """Returns the row positions of each cell, including the cells that pool a key such as the country.

    A question with no country belongs only to the cell that pools the countries.
    """
    poolable = [index for index, key in enumerate(keys) if key in POOLED_KEYS]
    choices = [chosen for size in range(len(poolable) + 1) for chosen in combinations(poolable, size)]
    parts: dict[Cell, list[np.ndarray]] = {}
    for cell, positions in cells(frame, keys):
        for pooled in dict.fromkeys(
            tuple(ALL if i in chosen else part for i, part in enumerate(cell)) for chosen in choices
        ):
            if all(pooled[index] for index in poolable):
                parts.setdefault(pooled, []).append(positions)
    return {cell: np.sort(np.concatenate(parts[cell])) for cell in sorted(parts, key=place)}


def is_in(rows: pd.DataFrame, cells: Sequence[Keys], keys: Sequence[str]) -> np.ndarray:
    """Marks the rows that belong to any of the cells. A key that a cell leaves out is not compared."""
    found = np.zeros(len(rows), bool)
    for cell in cells:
        found |= np.all([np.ones(len(rows), bool), *(rows[key] == cell[key] for key in keys if key in cell)], axis=0)
    return found


def subjects(where: Keys) -> dict[str, str]:
    """Returns the keys that say what a row is about, such as its country, unless they are pooled or blank."""
    return {key: value for key, value in where.items() if key not in _NOT_SUBJECTS and value not in ("", ALL)}


def grouped(items: Iterable[_Item], where: Callable[[_Item], Keys], keys: Sequence[str]) -> dict[Cell, list[_Item]]:
    """Groups items by their values of some keys. The groups are sorted, with pooled ones first."""
    groups = defaultdict(list)
    for item in items:
        groups[tuple(where(item)[key] for key in keys)].append(item)
    return {cell: groups[cell] for cell in sorted(groups, key=place)}


def without(where: Keys, *keys: str) -> dict[str, str]:
    """Returns a cell's keys, apart from those that are named."""
    return {key: value for key, value in where.items() if key not in keys}
