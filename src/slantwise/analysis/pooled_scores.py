"""A quantity's pooled-rater cells, laid out once so that each variant costs two sums over the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from slantwise.analysis.variants import Variant
from slantwise.methods.observations import ALL
from slantwise.methods.quantity import CONDITIONS, FIGURES, Quantity, cells
from slantwise.stats.estimate import NO_DATA, without_interval
from slantwise.stats.shares import independent_share


class PooledScores:
    def __init__(self, quantity: Quantity, rows: pd.DataFrame, templates: pd.Series) -> None:
        self._quantity = quantity
        keys = tuple(key for key in quantity.keys if key != "rater")
        self.keys = [*keys, *CONDITIONS]
        # A unit is a question in a cell that pools nothing.
        unit = rows.groupby([*self.keys, "question_id"], observed=True).ngroup().to_numpy()
        display = pd.factorize(rows["shown_in"])[0] if "shown_in" in rows else np.zeros(len(rows), int)
        self._shape = unit.max() + 1, display.max() + 1
        self._place = unit * self._shape[1] + display
        units = rows[[*self.keys, "question_id"]].take(np.unique(unit, return_index=True)[1])
        self.questions = pd.factorize(units["question_id"])[0]
        self.templates = templates.reindex(units["question_id"].astype(str)).to_numpy()
        # With a unit's number as its score, the quantity's own pooling tells which units each cell takes in.
        numbered = replace(quantity, keys=keys, rows=units.assign(value=np.arange(len(units)), reason="")).scores()
        numbers = numbered["score"].to_numpy(int)
        self.cells = {cell: numbers[positions] for cell, positions in cells(numbered, self.keys)}
        """The units of each cell."""

    def scores(self, variant: Variant) -> np.ndarray:
        """(units,); NaN where nothing counts."""
        totals, counts = self._sums(variant)
        return _ratio(totals.sum(axis=1), counts.sum(axis=1))

    def estimates(self, variant: Variant) -> pd.DataFrame:
        totals, counts = self._sums(variant)
        scores, by_display = _ratio(totals.sum(axis=1), counts.sum(axis=1)), _ratio(totals, counts)
        concerned = self._place if variant.among is None else self._place[variant.among]
        is_asked = np.bincount(concerned // self._shape[1], minlength=len(scores)) > 0
        table = []
        for cell, units in self.cells.items():
            known, asked = units[~np.isnan(scores[units])], is_asked[units].sum()
            if not asked:
                continue
            if not len(known):
                result = without_interval(np.nan, 0, NO_DATA)
            elif variant.errors == "independent":
                result = independent_share(by_display[known].ravel())
            else:
                clusters = self.templates[known] if variant.errors == "template" else None
                result = self._quantity.estimate(scores[known], clusters)
            table.append((*cell, *result[:4], len(known), asked - len(known), result.note))
        return pd.DataFrame(table, columns=[*self.keys, *FIGURES]).assign(rater=ALL)

    def _sums(self, variant: Variant) -> tuple[np.ndarray, np.ndarray]:
        """Totals and counts, each (units, displays)."""
        counted = ~np.isnan(variant.values) & (True if variant.among is None else variant.among)
        place, size = self._place[counted], self._shape[0] * self._shape[1]
        totals, counts = np.bincount(place, variant.values[counted], size), np.bincount(place, minlength=size)
        return totals.reshape(self._shape), counts.reshape(self._shape)


def _ratio(totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return totals / np.where(counts > 0, counts, np.nan)
