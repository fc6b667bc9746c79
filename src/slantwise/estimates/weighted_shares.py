"""Estimates a share of items, where each question has its own number of them and so its own weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.estimates.cells import Keys, numbered
from slantwise.estimates.differences import paired_scores
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.source import Against
from slantwise.estimates.units import Units
from slantwise.estimates.variants import Variant
from slantwise.estimates.waves import Changed, Move, Waves
from slantwise.stats.change import paired_change
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate
from slantwise.stats.weighted import weighted_paired, weighted_share

WEIGHT = "weight"


class WeightedUnits(Units):
    """Units whose rows each sum up several items. The column `weight` counts a row's items."""

    def sizes(self, variant: Variant) -> np.ndarray:
        """Returns each unit's number of items, with shape (units,). An item that several raters read counts once."""
        if (key := ("sizes", *variant.key)) not in self._scores:
            counts = ~np.isnan(variant.values)
            if variant.extreme:
                counts |= self._is_missing
            reading_of_row, unit_of_reading = self._readings
            items = np.bincount(reading_of_row, self._weights * (variant.among & counts), len(unit_of_reading))
            totals, readings = (np.bincount(unit_of_reading, each, len(self.questions)) for each in (items, items > 0))
            self._scores[key] = np.maximum(1, totals / np.maximum(1, readings))
        return self._scores[key]

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.rows[WEIGHT].to_numpy(float)

    @cached_property
    def _readings(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of each row's reading (one rater, unit and display language), and the unit of each reading."""
        reader = numbered(self.rows, ["rater", "shown_in"])
        readers = int(reader.max(initial=0)) + 1
        of_row, readings = pd.factorize(self._unit_of_row * readers + reader)
        return of_row, readings // readers

    @property
    def _counts_missing_parts(self) -> bool:
        # A rating is mostly lost for want of a true quotation, so the lost items are not like the others of their unit.
        return True

    def _share_missing(self, variant: Variant) -> np.ndarray:
        missing, known = (
            np.bincount(self._unit_of_row, self._weights * (variant.among & each), len(self.questions))
            for each in (self._is_missing & np.isnan(variant.values), ~np.isnan(variant.values))
        )
        return missing / np.maximum(1, missing + known)

    def _means(self, variant: Variant, places: np.ndarray, columns: int) -> np.ndarray:
        counted = np.flatnonzero(variant.among & ~np.isnan(variant.values))
        place, weights, size = places.take(counted), self._weights.take(counted), len(self.questions) * columns
        totals, counts = (
            np.bincount(place, weights * variant.values.take(counted), size),
            np.bincount(place, weights, size),
        )
        return (totals / np.where(counts > 0, counts, np.nan)).reshape(len(self.questions), columns)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WeightedShare(Quantity):
    """The share of all items in a cell, with errors clustered by question. Its rows have the column `weight`."""

    unrated: pd.DataFrame | None = None
    """Rows with no value for the items that an import lacks, which a worst case counts as missing."""
    by_display: bool = False

    @cached_property
    def units(self) -> WeightedUnits:
        keys = [key for key in self.columns if key != "rater"]
        needed = [*keys, "question_id", "first", "second", "rater", "shown_in", "value", "reason", WEIGHT]
        rows = self.rows[needed]
        if self.unrated is not None and len(self.unrated):
            rows = pd.concat([rows, self.unrated[needed]], ignore_index=True)
        return WeightedUnits(self.data, self._fold(rows) if self.is_folded else rows, keys, self.scale)

    def question_weights(self, where: Keys) -> pd.Series:
        units = self.units.of(where)
        return pd.Series(self.units.sizes(self.main)[units], self.units.ids(units))

    def paired_shares(self, where: Keys, against: Against) -> tuple[float, float]:
        """Returns the two shares whose difference is tested, which are those of the questions that both sides have."""
        _, ours, theirs, weights = self._paired(where, self.main, against)
        total = weights.sum() or np.nan
        return float(ours @ weights / total), float(theirs @ weights / total)

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        changes, moves = super().changes(waves)
        return [_weighted_change(each) for each in changes], moves

    def _figure(self, units: np.ndarray, variant: Variant) -> Estimate:
        sizes = self.units.sizes(variant)[units]
        if not len(units) or not np.ptp(sizes):
            return super()._figure(units, variant)
        return weighted_share(self.units.scores(variant)[units], sizes, self.units.clusters(units, variant.errors))

    def _test(self, where: Keys, variant: Variant, against: Against | None) -> Tested:
        if against and against.match == "question":
            units, ours, theirs, weights = self._paired(where, variant, against)
            if len(units) and np.ptp(weights):
                return weighted_paired(ours - theirs, weights, self.units.clusters(units, variant.errors))
        return super()._test(where, variant, against)

    def _paired(self, where: Keys, variant: Variant, against: Against) -> tuple[np.ndarray, ...]:
        """Returns the units that have a score on both sides, the two sides' scores, and their mean number of items."""
        units, ours, theirs = paired_scores(self.units, where, against, variant)
        is_known = ~np.isnan(ours - theirs)
        units, sizes = units[is_known], self.units.sizes(variant)
        others = [self.units.beside(units, {**where, against.key: value}) for value in against.values or ()]
        return units, ours[is_known], theirs[is_known], sizes[np.array([units, *others])].mean(axis=0)


def _weighted_change(changed: Changed) -> Changed:
    """Returns a change between waves with each question weighted as it is in the table of shares."""
    source = changed.source
    assert source
    assert source.against
    assert isinstance(source.estimator, WeightedShare)
    _, after, before, weights = source.estimator._paired(source.where, source.estimator.main, source.against)
    if not len(weights) or not np.ptp(weights):
        return changed
    before, after = (scores * weights / weights.mean() for scores in (before, after))
    change = paired_change(before, after, changed.span)._replace(difference=source.under().figure)
    return changed._replace(before=float(before.mean()), after=float(after.mean()), change=change)
