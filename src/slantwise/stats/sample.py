"""A mean and its sampling variance. One partition gives both the error and the degrees of freedom."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.codes import encode
from slantwise.stats.crossed import Crossing, crossing, is_crossed
from slantwise.stats.estimate import NO_DATA, ONE_CLUSTER, ONE_QUESTION

# A standard error this small beside the mean is rounding error, not variation.
_ROUNDING = 1e-12


class Summary(NamedTuple):
    mean: float
    se: float
    n: int
    # Under crossed errors, the fewer of the wordings and the entities.
    clusters: int
    # How many independent, equal clusters the sample is worth.
    effective_clusters: float
    # The degrees of freedom of `se`.
    df: float
    crossed: bool = False

    @property
    def shortfall(self) -> str:
        """Why there is no standard error, or nothing."""
        if self.n < 2:
            return ONE_QUESTION if self.n else NO_DATA
        return ONE_CLUSTER if self.clusters < 2 else ""


def present(values: ArrayLike) -> np.ndarray:
    """Values (n,) without the missing ones."""
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]


def mean_of_known(values: np.ndarray, axis: int) -> np.ndarray:
    """Over the first or the last axis. It is NaN where every value is."""
    is_known = ~np.isnan(values)
    counts = _totals(is_known, axis)
    return _totals(np.where(is_known, values, 0), axis) / np.where(counts > 0, counts, np.nan)


def _totals(values: np.ndarray, axis: int) -> np.ndarray:
    """As `sum` over the first or the last axis, which is several times slower on arrays with a few columns."""
    return (values.T if axis == 0 else values) @ np.ones(values.shape[axis])


def summarise(values: ArrayLike, clusters: ArrayLike | None = None) -> Summary:
    """Summarise values (n,), of which NaN is missing; by default each is a cluster of its own.

    `clusters` is labels (n,), or codes (n, 2) of wording and entity for crossed errors.
    """
    array = np.asarray(values, dtype=float)
    known = ~np.isnan(array)
    array = array[known]
    n = len(array)
    if not n:
        return Summary(nan, nan, 0, 0, 0, nan)
    mean = float(array.sum()) / n
    totals, count, effective = array - mean, n, float(n)
    if is_crossed(clusters):
        if design := crossing(np.asarray(clusters)[known]):
            return _crossed_summary(mean, totals, design)
    elif clusters is not None:
        codes, count = encode(np.asarray(clusters)[known])
        totals, sizes = np.bincount(codes, totals), np.bincount(codes)
        # Kish's effective number.
        effective = n**2 / float(sizes @ sizes)
    if count < 2:
        return Summary(mean, nan, n, count, effective, nan)
    # Liang and Zeger (1986) with the factor G/(G-1); for clusters of one it is sd/sqrt(n).
    se = sqrt(count / (count - 1) * float(totals @ totals)) / n
    return Summary(mean, _beyond_rounding(se, mean), n, count, effective, count - 1)


def _crossed_summary(mean: float, deviations: np.ndarray, design: Crossing) -> Summary:
    variance, df = design.variance(deviations / design.n)
    se = _beyond_rounding(sqrt(variance), mean)
    fewest = min(len(each.sizes) for each in design.groupings)
    return Summary(mean, se, design.n, fewest, design.effective_size, df if se else design.n - 1, crossed=True)


def _beyond_rounding(se: float, mean: float) -> float:
    return se if se > _ROUNDING * max(1, abs(mean)) else 0.0
