"""Two-way clustered errors, for questions that are made by putting several wordings to several entities.

The variance is the cluster jackknife by wording, plus that by entity, minus that by both at once (Cameron, Gelbach and
Miller 2011). It is never less than either of the first two.

A few clusters can agree by luck, and the data cannot tell that from clusters that have no effects. So where a column
has few clusters, its variance is raised towards what the intraclass correlations of a real audit would give. This
module calls those the usual correlations. No library offers that adjustment.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.codes import encode
from slantwise.stats.estimate import two_sided_p

# Intraclass correlations of question scores in the state-media audit, by wording and by entity.
USUAL_CORRELATIONS = (0.15, 0.055)
# The weight of the usual correlations, in degrees of freedom. With a smaller value, plain effects among two or three
# entities are missed. With a larger one, the usual correlations outweigh the data.
USUAL_DF = 6
NEARLY_ALL = 0.9
_ENOUGH_WORDINGS = 40


class Grouping(NamedTuple):
    """The clusters that one column, wording or entity, forms.

    Attributes:
        codes: The cluster of each question, shape (n,).
        sizes: The number of questions in each cluster.
        df: The effective number of clusters, less one.
        reliance: The weight from 0 to 1 that the usual correlation gets. It is larger with fewer clusters.
        usual_excess: The variance that the usual correlation would add, relative to that of independent questions.
    """

    codes: np.ndarray
    sizes: np.ndarray
    df: float
    reliance: float
    usual_excess: float


@dataclass(frozen=True)
class Crossing:
    """The clustering of `n` questions by wording and by entity.

    Attributes:
        groupings: A grouping for each of the two columns that forms clusters, so one or two.
        cells: A code for each question's combination of wording and entity, shape (n,). It is None if there is only one
            grouping or no two questions share a combination.
    """

    n: int
    groupings: list[Grouping]
    cells: np.ndarray | None

    @property
    def effective_size(self) -> float:
        """The number of independent questions that these are worth, if the scores show no effect of either column."""
        return self.n / (1 + sum(each.reliance * each.usual_excess for each in self.groupings))

    def variance(self, influence: np.ndarray, usual: float | None = None) -> tuple[float, float]:
        """Returns the two-way jackknife variance of an estimate, and its degrees of freedom.

        Args:
            influence: Each question's contribution to the estimate's error, shape (n,). The contributions sum to zero.
            usual: The variance to which the usual correlations apply. By default it is that of independent questions.
        """
        by_question = float(influence @ influence) * self.n / (self.n - 1)
        variance, df = self.combine(by_question, partial(one_way_variance, influence), usual)
        return float(variance), float(df)

    def combine(self, by_question: Any, jackknife: Callable[[np.ndarray], Any], usual: Any = None) -> tuple[Any, Any]:
        """Combines one-way variances into the two-way variance, with Satterthwaite's (1946) degrees of freedom.

        The variances may be numbers, or arrays of one shape.

        Args:
            by_question: The variance if all questions are independent.
            jackknife: A function from cluster codes (n,) to the one-way jackknife variance over those clusters.
            usual: The variance to which the usual correlations apply. By default it is `by_question`.
        """
        usual = by_question if usual is None else usual
        raised, df_denominator = [], 0.0
        for each in self.groupings:
            seen = np.maximum(jackknife(each.codes), by_question)
            expected = by_question + usual * each.usual_excess
            raised.append(seen + each.reliance * np.maximum(0, expected - seen))
            # The part that the usual correlation adds is not estimated, so it costs no degrees of freedom.
            df_denominator = df_denominator + seen**2 / (each.df + USUAL_DF)
        variance = raised[0]
        if len(raised) == 2:
            overlap = by_question if self.cells is None else jackknife(self.cells)
            variance = np.maximum(raised[0] + raised[1] - overlap, np.maximum(*raised))
        with np.errstate(divide="ignore", invalid="ignore"):
            return variance, np.fmin(np.divide(variance**2, df_denominator), self.n - 1)


def is_crossed(clusters: ArrayLike | None) -> bool:
    """Returns whether `clusters` has two columns, a wording and an entity for each question."""
    return clusters is not None and np.ndim(clusters) == 2


def crossing(clusters: np.ndarray) -> Crossing | None:
    """Builds the clustering from codes of wording and entity (n, 2). Returns None if neither column forms clusters."""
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
    """Returns a `column` (n,) as cluster codes from 0, or None if it forms no clusters.

    A column forms none if its values all differ. Nor does it if nine questions in ten share one value, since the
    estimate then describes that wording or entity alone.
    """
    codes, count = encode(column)
    return codes if count < len(codes) and np.bincount(codes).max() < NEARLY_ALL * len(codes) else None


def one_way_variance(influence: np.ndarray, codes: np.ndarray) -> float:
    """Returns the delete-one-cluster jackknife variance of an estimate (Wu 1986).

    Args:
        influence: Each question's contribution to the estimate's error, shape (n,).
        codes: The cluster of each question, numbered from 0, shape (n,).
    """
    totals = np.bincount(codes, influence)
    return float(totals @ (totals * jackknife_weights(codes)))


def jackknife_weights(codes: np.ndarray) -> np.ndarray:
    """Returns the weight of each cluster's squared total influence in the jackknife, from cluster `codes` (n,).

    Leaving out a cluster that holds the share h of the questions moves a mean by the cluster's total over 1 - h. Wu's
    (1986) jackknife weights the square of that move by 1 - h. For G equal clusters this is the usual (G - 1) / G, but
    one large cluster does not swamp the rest.
    """
    return len(codes) / (len(codes) - np.bincount(codes))


def reliance_on_usual(df: Any) -> Any:
    """Returns the weight from 0 to 1 of the usual correlation, for `df` degrees of freedom (a number or an array)."""
    return 1 / (1 + (df / USUAL_DF) ** 2)


def is_clear_on_few_wordings(statistic: float, wordings: int, alpha: float) -> bool:
    """Tells whether a t `statistic` is significant at `alpha` with half the degrees of freedom of its `wordings`.

    Where a few wordings carry large effects, a sample that lacks them has both a shifted mean and too small an error.
    That gives the statistic a heavy tail, and the sample cannot show it. `benchmarks/few_wordings.py` has the
    simulation behind the halving, which is not needed from 40 wordings on.
    """
    return not 1 < wordings < _ENOUGH_WORDINGS or two_sided_p(statistic, (wordings + 1) / 2) < alpha


def _grouping(codes: np.ndarray, correlation: float) -> Grouping:
    sizes = np.bincount(codes)
    # Large clusters carry most of the variance, so unequal ones count as fewer.
    loads = sizes * (1 + (sizes - 1) * correlation)
    df = float(loads.sum() ** 2 / (loads @ loads)) - 1
    return Grouping(codes, sizes, df, reliance_on_usual(df), float(loads.sum()) / len(codes) - 1)
