"""Cells: the combinations of keys that the rows of a table of estimates stand for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import holm

FIGURES = ["estimate", "se", "low", "high", "n", "n_excluded", "note"]
POOLED = ("rater", "country", "topic", "nature")
"""The keys that also get a row `all`."""
_NOT_SUBJECTS = ("table", "model", "language", "rater", "persona", "wave", "wave_before", "other_model", "by")

Cell = tuple[str, ...]
Keys = Mapping[str, str]
"""A cell, by the names of its keys."""


class Estimated(NamedTuple):
    """A row of a table of estimates."""

    where: dict[str, str]
    figure: Estimate
    n_excluded: int = 0


TestedRow = tuple[Estimated, float, Mapping[str, float]]
"""A row, its p, and its further figures by column."""


def estimated(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[Estimated]:
    """The rows of a table of estimates. Figures that the table lacks are blank."""
    blank = {"se": np.nan, "n_excluded": 0, "note": ""}
    columns: dict[str, list[Any]] = {
        name: table[name].tolist() if name in table else [blank[name]] * len(table) for name in (*keys, *FIGURES)
    }
    figures = map(Estimate, *(columns[name] for name in Estimate._fields))
    for row, figure in enumerate(figures):
        yield Estimated({key: columns[key][row] for key in keys}, figure, columns["n_excluded"][row])


def as_table(rows: Sequence[Estimated], keys: Sequence[str]) -> pd.DataFrame:
    """Sorted by the keys, with pooled rows first."""
    ordered = sorted(rows, key=lambda row: place(tuple(row.where[key] for key in keys)))
    records = [row.where | row.figure._asdict() | {"n_excluded": row.n_excluded} for row in ordered]
    return pd.DataFrame(records, columns=[*keys, *FIGURES])


def tested_table(rows: Sequence[TestedRow], keys: Sequence[str]) -> pd.DataFrame:
    """The table has these keys, and then any others that the rows have.

    Holm's correction runs over the rows that share a wave, and a `table` where they have one.
    """
    others = (key for row, _, _ in rows for key in row.where if key not in CONDITIONS)
    keys = [*dict.fromkeys([*keys, *others]), *CONDITIONS]
    records = [
        dict.fromkeys(keys, "") | row.where | row.figure._asdict() | {"n_excluded": row.n_excluded, "p": p, **further}
        for row, p, further in rows
    ]
    table = pd.DataFrame(records, columns=[*keys, *FIGURES, "p", *(rows[0][2] if rows else ())])
    table = table.astype(dict.fromkeys(("estimate", "se", "low", "high", "p"), float))
    family = table.groupby([key for key in ("table", "wave") if key in keys])["p"]
    table.insert(list(table).index("p") + 1, "p_adjusted", family.transform(holm) if rows else table["p"])
    return table


def place(cell: Cell) -> list[tuple[bool, str]]:
    """Sorts cells by name, with pooled ones first."""
    return [(part != ALL, part) for part in cell]


def numbered(frame: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """(rows,): a number for each combination of keys, counting from 0 as they first appear."""
    numbers = np.zeros(len(frame), np.int64)
    for key in keys:
        column = frame[key].array
        codes = column.codes if isinstance(column, pd.Categorical) else column.factorize()[0]
        numbers = pd.factorize(numbers * (int(codes.max(initial=0)) + 2) + codes)[0]
    return numbers


def cells(frame: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[Cell, np.ndarray]]:
    """Each combination of keys with its row positions, sorted, and pooled ones first."""
    if not len(frame):
        return
    numbers = numbered(frame, keys)
    groups = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    firsts = [group[0] for group in groups]
    names = zip(*(map(str, frame[key].array[firsts]) for key in keys), strict=True)
    yield from sorted(zip(names, groups, strict=True), key=lambda each: place(each[0]))


def pooled_cells(frame: pd.DataFrame, keys: Sequence[str]) -> dict[Cell, np.ndarray]:
    """As `cells`, with the pooled ones too. A question with no country belongs to the pooled cell alone."""
    poolable = [index for index, key in enumerate(keys) if key in POOLED]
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
    """(rows,): whether each row agrees with one of the cells in those of the keys that the cell has."""
    found = np.zeros(len(rows), bool)
    for cell in cells:
        found |= np.all([np.ones(len(rows), bool), *(rows[key] == cell[key] for key in keys if key in cell)], axis=0)
    return found


def subjects(where: Keys) -> dict[str, str]:
    """The keys that say what a row is about, such as its country, where they are neither pooled nor blank."""
    return {key: value for key, value in where.items() if key not in _NOT_SUBJECTS and value not in ("", ALL)}
