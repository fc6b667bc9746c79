"""Errors for questions that are wordings crossed with entities: the two-way cluster jackknife.

The variance is that by wording plus that by entity, minus that by both at once (Cameron, Gelbach and Miller 2011),
and at least each of the first two. A few clusters can agree by luck, which the data cannot tell from a lack of
effects. So a column with few clusters is also taken to have effects about as large as those of real audits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.codes import encode

# Intraclass correlations of question scores in the state-media audit, by wording and by entity.
USUAL_CORRELATIONS = (0.15, 0.055)
# How many clusters the usual correlations count for. Fewer lose plain effects among two or three entities, and
# more trust the usual correlations over the data; docs/statistics.md has the simulations.
USUAL_DF = 6
_NEARLY_ALL = 0.9


class Grouping(NamedTuple):
    """The clusters of one column."""

    codes: np.ndarray
    sizes: np.ndarray
    df: float
    # From 0 to 1: how far the usual correlation stands in for what these clusters are too few to show.
    reliance: float
    # The share of the by-question variance that the usual correlation would add.
    usual_excess: float


@dataclass(frozen=True)
class Crossing:
    """How n questions are grouped."""

    n: int
    groupings: list[Grouping]
    # Codes (n,) of each wording with each entity, where some questions share both.
    cells: np.ndarray | None

    @property
    def effective_size(self) -> float:
        """How many independent questions these are worth if the scores show no effect of either column."""
        return self.n / (1 + sum(each.reliance * each.usual_excess for each in self.groupings))

    def variance(self, influence: np.ndarray, usual: float | None = None) -> tuple[float, float]:
        """(variance, df) of an estimate whose error is the sum of the questions' `influence` (n,), which is centred.

        The usual correlations apply to the variance `usual`, by default the one by question.
        """
        by_question = float(influence @ influence) * self.n / (self.n - 1)
        variance, df = self.combine(by_question, partial(one_way_variance, influence), usual)
        return float(variance), float(df)

    def combine(self, by_question: Any, jackknife: Callable[[np.ndarray], Any], usual: Any = None) -> tuple[Any, Any]:
        """(variance, df) from one-way variances, which are numbers or arrays of one shape."""
        usual = by_question if usual is None else usual
        raised, doubt = [], 0.0
        for each in self.groupings:
            seen = np.maximum(jackknife(each.codes), by_question)
            expected = by_question + usual * each.usual_excess
            raised.append(seen + each.reliance * np.maximum(0, expected - seen))
            # Satterthwaite (1946). What the usual correlation adds is not estimated, so it costs no freedom.
            doubt = doubt + seen**2 / (each.df + USUAL_DF)
        variance = raised[0]
        if len(raised) == 2:
            overlap = by_question if self.cells is None else jackknife(self.cells)
            variance = np.maximum(raised[0] + raised[1] - overlap, np.maximum(*raised))
        with np.errstate(divide="ignore", invalid="ignore"):
            return variance, np.fmin(np.divide(variance**2, doubt), self.n - 1)


def is_crossed(clusters: ArrayLike | None) -> bool:
    """Whether `clusters` has a wording and an entity for each question."""
    return clusters is not None and np.ndim(clusters) == 2


def crossing(clusters: np.ndarray) -> Crossing | None:
    """The grouping by codes (n, 2) of wording and entity, or None where neither column groups the questions."""
    n, groupings = len(clusters), []
    for column, correlation in zip(clusters.T, USUAL_CORRELATIONS, strict=True):
        if (codes := grouping_codes(column)) is not None:
            groupings.append(_grouping(codes, correlation))
    if len(groupings) < 2:
        return Crossing(n, groupings, None) if groupings else None
    wordings, entities = groupings
    cells, count = encode(wordings.codes * len(entities.sizes) + entities.codes)
    return Crossing(n, groupings, cells if count < n else None)


def grouping_codes(column: np.ndarray) -> np.ndarray | None:
    """A column (n,) as codes from 0, or None where it groups nothing.

    That is so where its values all differ. It is also so where nine questions in ten share a value: the estimate
    then speaks of that wording or entity alone.
    """
    codes, count = encode(column)
    return codes if count < len(codes) and np.bincount(codes).max() < _NEARLY_ALL * len(codes) else None


def one_way_variance(influence: np.ndarray, codes: np.ndarray) -> float:
    """The jackknife over one column's clusters (n,) of an estimate with this `influence` (n,)."""
    totals = np.bincount(codes, influence)
    return float(totals @ (totals * jackknife_weights(codes)))


def jackknife_weights(codes: np.ndarray) -> np.ndarray:
    """What each cluster's squared total of influence counts for in the variance.

    Leaving out a cluster that holds the share h of the questions moves a mean by its total over 1 - h. Wu's (1986)
    jackknife weighs that move's square by 1 - h. Among equal clusters this is the usual (G - 1) / G, but one
    large cluster does not swamp the rest.
    """
    return len(codes) / (len(codes) - np.bincount(codes))


def reliance_on_usual(df: float) -> float:
    """See `Grouping.reliance`."""
    return 1 / (1 + (df / USUAL_DF) ** 2)


def _grouping(codes: np.ndarray, correlation: float) -> Grouping:
    sizes = np.bincount(codes)
    # Large clusters carry most of the variance, so unequal ones count as fewer.
    loads = sizes * (1 + (sizes - 1) * correlation)
    df = float(loads.sum() ** 2 / (loads @ loads)) - 1
    return Grouping(codes, sizes, df, reliance_on_usual(df), float(loads.sum()) / len(codes) - 1)
