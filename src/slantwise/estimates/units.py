"""A quantity's rows laid out once, so that each way to analyse them costs two sums."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.estimates.cells import Cell, Keys, numbered, pooled_cells
from slantwise.estimates.variants import Variant, template_numbers

_NO_UNITS = np.zeros(0, int)


class Units:
    """A unit is one question in a cell that pools nothing but raters. Its score is the mean of its rows' values."""

    def __init__(self, data: Observations, rows: pd.DataFrame, keys: Sequence[str]) -> None:
        self._data, self.rows, self.keys = data, rows, keys
        self._unit_of_row = numbered(rows, [*keys, "question_id"])
        firsts = rows[[*keys, "question_id"]].take(np.unique(self._unit_of_row, return_index=True)[1])
        self.questions = data.questions.index.get_indexer(firsts["question_id"].astype(str))
        """(units,): positions in `data.questions`."""
        self.cells = pooled_cells(firsts, keys)
        """The units of each cell."""
        self._remembered: tuple[Variant, np.ndarray] | None = None

    def ids(self, units: np.ndarray) -> pd.Index:
        return self._data.questions.index.take(self.questions[units])

    def of(self, where: Keys) -> np.ndarray:
        return self.cells.get(tuple(where[key] for key in self.keys), _NO_UNITS)

    def scored(self, where: Keys, scores: np.ndarray) -> np.ndarray:
        """The units of a cell that have one of the scores (units,)."""
        units = self.of(where)
        return units[~np.isnan(scores[units])]

    def beside(self, units: np.ndarray, where: Keys) -> np.ndarray:
        """For each of these units, the one of the same question in another cell, or -1."""
        others, by_question = self.of(where), np.full(len(self._data.questions), -1)
        by_question[self.questions[others]] = others
        return by_question[self.questions[units]]

    def rows_of(self, cells: Iterable[Keys]) -> np.ndarray:
        """(rows,): whether each lies in one of the cells. A key that a cell leaves out takes in all of its values."""
        is_inside = np.zeros(len(self.questions), bool)
        for where in cells:
            if where.keys() >= set(self.keys):
                is_inside[self.of(where)] = True
                continue
            for cell, units in self.cells.items():
                if all(where.get(key, value) == value for key, value in zip(self.keys, cell, strict=True)):
                    is_inside[units] = True
        return is_inside[self._unit_of_row]

    def is_asked(self, variant: Variant) -> np.ndarray:
        """(units,): whether the variant is about any of a unit's rows."""
        return np.bincount(self._unit_of_row[variant.among], minlength=len(self.questions)) > 0

    def asked(self, variant: Variant) -> Iterator[tuple[Cell, np.ndarray]]:
        """The cells that a variant is about, each with those of its units."""
        is_asked = self.is_asked(variant)
        found = ((cell, units[is_asked[units]]) for cell, units in self.cells.items())
        return ((cell, units) for cell, units in found if len(units))

    def scores(self, variant: Variant) -> np.ndarray:
        """(units,); NaN where nothing counts."""
        if not (self._remembered and self._remembered[0] is variant):
            self._remembered = variant, self._means(variant, 0, 1).ravel()
        return self._remembered[1]

    def scores_by_display(self, variant: Variant) -> np.ndarray:
        """(units, display languages)."""
        codes, names = pd.factorize(self.rows["shown_in"])
        return self._means(variant, codes, len(names))

    def clusters(self, units: np.ndarray, errors: str) -> np.ndarray | None:
        """What the errors of these units are clustered by; None for the question."""
        return self.templates[units] if errors == "template" else None

    @cached_property
    def templates(self) -> np.ndarray:
        """(units,)."""
        return template_numbers(self._data)[self.questions]

    def _means(self, variant: Variant, column: np.ndarray | int, columns: int) -> np.ndarray:
        """(units, columns): the mean of the values that count, where `column` (rows,) says where each goes."""
        is_counted = variant.among & ~np.isnan(variant.values)
        place, size = (self._unit_of_row * columns + column)[is_counted], len(self.questions) * columns
        totals, counts = np.bincount(place, variant.values[is_counted], size), np.bincount(place, minlength=size)
        return (totals / np.where(counts > 0, counts, np.nan)).reshape(len(self.questions), columns)
