"""Works out the differences between models together, since their number grows with the square of the models'.

The figures are those of `differences.difference`, which takes one pair at a time.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from slantwise.core.observations import Observations
from slantwise.dimensions import DIMENSIONS, Comparison
from slantwise.estimates.cells import Cell, Keys
from slantwise.estimates.differences import have_different_raters
from slantwise.estimates.source import Against
from slantwise.estimates.units import Units
from slantwise.estimates.variants import Variant
from slantwise.stats.differences import Tested, each_paired_with_floor
from slantwise.stats.sample import mean_of_known

_PAIRWISE_KEYS = {each.name for each in DIMENSIONS if each.comparison is Comparison.PAIRWISE}
_FEWEST_WORTH_A_BATCH = 3


class _Lineup(NamedTuple):
    """Cells that differ in one key alone, laid side by side.

    Attributes:
        rows: The row of each value of that key. The rows are in sorted order.
        questions: The positions of the questions that any of the cells has, shape (questions,).
        units: Each cell's unit for each question, or -1 where it has none, shape (values, questions).
    """

    rows: Mapping[str, int]
    questions: np.ndarray
    units: np.ndarray


class AllPairs:
    """Tests a model against all the models that sort after it, the first time that any of those tests is needed."""

    def __init__(self, data: Observations, units: Units, span: float) -> None:
        self._data, self._units, self._span = data, units, span
        self._lineups: dict[tuple[str, Cell], _Lineup] = {}
        self._batches: dict[tuple[object, ...], list[Tested]] = {}

    def test(self, where: Keys, variant: Variant, against: Against) -> Tested | None:
        """Returns a cell's difference from another, or None if it is to be worked out on its own.

        That is so for other kinds of difference, for batches of one or two pairs, and for a pair with no rater in
        common, whose note must say why.
        """
        key, others = against.key, against.values or ()
        if key not in _PAIRWISE_KEYS or len(others) != 1 or against.match != "question":
            return None
        shared = tuple(where[name] for name in self._units.keys if name != key)
        if (key, shared) not in self._lineups:
            self._lineups[key, shared] = self._line_up(key, where)
        lineup = self._lineups[key, shared]
        own, other = lineup.rows.get(where[key], -1), lineup.rows.get(others[0], -1)
        if not 0 <= own < other:
            return None
        if self._is_in_more_doubt(lineup.units[other], lineup.units[own], variant):
            firsts, seconds, place = range(other), range(other, other + 1), own
        else:
            firsts, seconds, place = range(own, own + 1), range(own + 1, len(lineup.rows)), other - own - 1
        if len(firsts) * len(seconds) < _FEWEST_WORTH_A_BATCH:
            return None
        if (batch := (key, shared, firsts, seconds, variant.key)) not in self._batches:
            self._batches[batch] = self._test_rows(lineup, firsts, seconds, variant)
        tested = self._batches[batch][place]
        if not tested.figure.n and have_different_raters(self._units, where, against, variant):
            return None
        return tested

    def _is_in_more_doubt(self, units: np.ndarray, other_units: np.ndarray, variant: Variant) -> bool:
        """Tells whether a check's worst case doubts more of the first units than of the others.

        A check of one model's answers calls only for that model's pairs, so the batch must be built around that model.
        """
        if variant.unknown is None:
            return False
        is_unknown = self._units.unknown(variant)
        return bool(is_unknown[units].sum() > is_unknown[other_units].sum())

    def _line_up(self, key: str, where: Keys) -> _Lineup:
        values = sorted(self._units.frame[key].unique())
        units = np.full((len(values), len(self._data.questions)), -1)
        for row, value in zip(units, values, strict=True):
            own = self._units.of({**where, key: value})
            row[self._units.questions[own]] = own
        questions = np.flatnonzero((units >= 0).any(axis=0))
        return _Lineup({value: row for row, value in enumerate(values)}, questions, units[:, questions])

    def _test_rows(self, lineup: _Lineup, firsts: range, seconds: range, variant: Variant) -> list[Tested]:
        """Tests one row against several, or several against one. Each question counts the raters of both sides."""
        own, others = lineup.units[firsts], lineup.units[seconds]
        ours, theirs = (self._units.scores_by_rater(each) for each in (variant, variant.opposite))
        gaps = mean_of_known(ours.take(own, axis=0) - theirs.take(others, axis=0), axis=2)
        gaps[(own < 0) | (others < 0)] = np.nan
        return each_paired_with_floor(gaps, self._data.clusters(lineup.questions, variant.errors), self._span)
