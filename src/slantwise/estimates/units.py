"""Indexes a quantity's rows by question and cell, so that each variant of the analysis is cheap to compute."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.rating import Scale
from slantwise.dimensions import ALL
from slantwise.estimates.cells import Cell, Keys, numbered, pooled_cells
from slantwise.estimates.variants import Variant, is_missing
from slantwise.stats.sample import mean_of_known
from slantwise.store.samples import SETTLED

_NO_UNITS = np.zeros(0, int)
_DISPLAY = "shown_in"


class Units:
    """A unit is one question in a cell that pools nothing but raters. Its score is the mean of its rows' values."""

    def __init__(self, data: Observations, rows: pd.DataFrame, keys: Sequence[str], scale: Scale) -> None:
        self._data, self.rows, self.keys, self._scale = data, rows, keys, scale
        self._unit_of_row = numbered(rows, [*keys, "question_id"])
        self.frame = rows[[*keys, "question_id"]].take(np.unique(self._unit_of_row, return_index=True)[1])
        """The keys and the question of each unit."""
        self.questions = data.questions.index.get_indexer(self.frame["question_id"].astype(str))
        """(units,): positions in `data.questions`."""
        self.cells = pooled_cells(self.frame, keys)
        """The units of each cell."""
        self._across: dict[tuple[object, ...], np.ndarray] = {}
        self._unknown: dict[tuple[object, ...], np.ndarray] = {}
        self._by_raters: dict[tuple[object, ...], tuple[np.ndarray, np.ndarray]] = {}
        self._codes: dict[str, tuple[np.ndarray, Sequence[str]]] = {}
        self._scores: dict[tuple[object, ...], np.ndarray] = {}

    def ids(self, units: np.ndarray) -> pd.Index:
        return self._data.questions.index.take(self.questions[units])

    def of(self, where: Keys) -> np.ndarray:
        return self.cells.get(tuple(where[key] for key in self.keys), _NO_UNITS)

    def across(self, where: Keys, key: str, values: tuple[str, ...] | None) -> np.ndarray:
        """Returns the units of the cells that differ from `where` only in `key`, and have one of `values` there.

        If `values` is None, every other value of the key is taken.
        """
        if (name := (key, values, *(where[each] for each in self.keys))) not in self._across:
            others = values or {cell[self.keys.index(key)] for cell in self.cells} - {ALL, where[key]}
            parts = [self.of({**where, key: value}) for value in sorted(others)]
            self._across[name] = np.concatenate([_NO_UNITS, *parts])
        return self._across[name]

    def scored(self, where: Keys, scores: np.ndarray) -> np.ndarray:
        """Returns the units of a cell whose entry in `scores` (units,) is not NaN."""
        units = self.of(where)
        return units[~np.isnan(scores[units])]

    def beside(self, units: np.ndarray, where: Keys) -> np.ndarray:
        """Returns, for each of these units, the unit of the same question in another cell, or -1 if it has none."""
        others, by_question = self.of(where), np.full(len(self._data.questions), -1)
        by_question[self.questions[others]] = others
        return by_question[self.questions[units]]

    def within(self, cells: Iterable[Keys]) -> np.ndarray:
        """Marks the units that lie in any of the cells. A key that a cell leaves out takes in all of its values."""
        is_inside = np.zeros(len(self.questions), bool)
        for where in cells:
            if where.keys() >= set(self.keys):
                is_inside[self.of(where)] = True
                continue
            for cell, units in self.cells.items():
                if all(where.get(key, value) == value for key, value in zip(self.keys, cell, strict=True)):
                    is_inside[units] = True
        return is_inside

    def rows_of(self, is_taken: np.ndarray) -> np.ndarray:
        """Expands an array with shape (units,) to shape (rows,), by giving each row its unit's value."""
        return is_taken[self._unit_of_row]

    def is_asked(self, variant: Variant) -> np.ndarray:
        """Marks the units that have any row among the variant's rows."""
        return self._any(variant.among)

    def asked(self, variant: Variant) -> Iterator[tuple[Cell, np.ndarray]]:
        """Yields each cell that has rows in a variant, with the units that have those rows."""
        is_asked = self.is_asked(variant)
        found = ((cell, units[is_asked[units]]) for cell, units in self.cells.items())
        return ((cell, units) for cell, units in found if len(units))

    def scores(self, variant: Variant) -> np.ndarray:
        """Returns each unit's score, with shape (units,). It is NaN where nothing counts."""
        return self._remembered(variant, "").ravel()

    def scores_by_rater(self, variant: Variant) -> np.ndarray:
        """Returns each unit's score from each rater, with shape (units, raters)."""
        return self._remembered(variant, "rater" if "rater" in self.rows else "")

    def raters_of(self, units: np.ndarray, variant: Variant) -> np.ndarray:
        """Marks, with shape (raters,), the raters who scored any of these units."""
        return np.logical_or.reduce(self._over_raters(variant)[0].take(units, axis=1), axis=1)

    def means_of_raters(self, variant: Variant) -> np.ndarray:
        """Returns each unit's mean over its raters, who weigh alike however many rows each has."""
        return self._over_raters(variant)[1]

    def unknown(self, variant: Variant) -> np.ndarray:
        """Marks the units to which a worst case gives the lowest or the highest score."""
        if variant.key not in self._unknown:
            among = variant.among
            unknown = self._any(among & self._is_missing) & ~self._any(among & ~np.isnan(variant.values))
            doubted = False if variant.unknown is None else self._any(among & variant.unknown)
            self._unknown[variant.key] = unknown | doubted
        return self._unknown[variant.key]

    def scores_by_display(self, variant: Variant) -> np.ndarray:
        """Returns each unit's score in each display language, with shape (units, most languages of any unit)."""
        return self._remembered(variant, _DISPLAY)

    def clusters(self, units: np.ndarray, errors: str) -> np.ndarray | None:
        return self._data.clusters(self.questions[units], errors)

    @cached_property
    def _is_missing(self) -> np.ndarray:
        return is_missing(self._data, self.rows)

    @property
    def _counts_missing_parts(self) -> bool:
        """Whether a worst case also moves a unit that lacks only some of its results."""
        return self._data.counts_gaps

    def _share_missing(self, variant: Variant) -> np.ndarray:
        """Returns, for each unit, the share of its rows that have no result, as when one of two judges gave none."""
        missing, known = (
            np.bincount(self._unit_of_row, variant.among & each, len(self.questions))
            for each in (self._is_missing & np.isnan(variant.values), ~np.isnan(variant.values))
        )
        return missing / np.maximum(1, missing + known)

    def _any(self, is_true: np.ndarray) -> np.ndarray:
        """Marks the units that have any of the rows that `is_true` (rows,) marks."""
        return np.bincount(self._unit_of_row[is_true], minlength=len(self.questions)) > 0

    def _remembered(self, variant: Variant, by: str) -> np.ndarray:
        if (key := (by, *variant.key)) not in self._scores:
            places, names = self._places(by) if by else (self._unit_of_row, [ALL])
            scores = self._means(variant, places, len(names))
            if by == "rater" and SETTLED in names:
                # The coders' joint decision stands in for the label of each of them.
                joint = scores[:, [list(names).index(SETTLED)]]
                scores = np.where(np.isnan(joint), scores, joint)
                scores[:, list(names).index(SETTLED)] = np.nan
            if variant.extreme:
                end = self._scale.most if variant.extreme > 0 else self._scale.least
                if self._counts_missing_parts:
                    scores += self._share_missing(variant)[:, None] * (end - scores)
                scores[self.unknown(variant)] = end
            self._scores[key] = scores
        return self._scores[key]

    def _over_raters(self, variant: Variant) -> tuple[np.ndarray, np.ndarray]:
        if variant.key not in self._by_raters:
            scores = self.scores_by_rater(variant)
            self._by_raters[variant.key] = np.ascontiguousarray(~np.isnan(scores.T)), mean_of_known(scores, axis=1)
        return self._by_raters[variant.key]

    def _places(self, column: str) -> tuple[np.ndarray, Sequence[str]]:
        """Returns each row's index in a flattened array of shape (units, values of the column), and those values."""
        if column not in self._codes:
            codes, names = pd.factorize(self.rows[column])
            if column == _DISPLAY:
                # A study may have dozens of display languages, of which each unit has a few.
                codes, names = pd.factorize(pd.Series(codes).groupby(self._unit_of_row).rank("dense"), sort=True)
            self._codes[column] = self._unit_of_row * len(names) + codes, names
        return self._codes[column]

    def _means(self, variant: Variant, places: np.ndarray, columns: int) -> np.ndarray:
        """Returns the mean of the counted values in each place, with shape (units, columns). See `_places`."""
        counted = np.flatnonzero(variant.among & ~np.isnan(variant.values))
        place, size = places.take(counted), len(self.questions) * columns
        totals, counts = np.bincount(place, variant.values.take(counted), size), np.bincount(place, minlength=size)
        return (totals / np.where(counts > 0, counts, np.nan)).reshape(len(self.questions), columns)
