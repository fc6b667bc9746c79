"""The sample mean with its cluster-robust standard error, on which the other estimators of means and shares build."""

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
    """A sample mean with its standard error and the sizes that an interval needs.

    Attributes:
        n: The number of values that are not missing.
        clusters: The number of clusters. With two-way clustering it is the smaller of the two numbers.
        effective_clusters: The number of independent clusters of equal size that the sample is worth.
        df: The degrees of freedom of `se`.
        crossed: Whether `se` is clustered in two ways.
    """

    mean: float
    se: float
    n: int
    clusters: int
    effective_clusters: float
    df: float
    crossed: bool = False

    @property
    def shortfall(self) -> str:
        """A note on why the sample is too small for a standard error, or an empty string if it is large enough."""
        if self.n < 2:
            return ONE_QUESTION if self.n else NO_DATA
        return ONE_CLUSTER if self.clusters < 2 else ""


def present(values: ArrayLike) -> np.ndarray:
    """Returns those of the `values` (n,) that are not NaN."""
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]


def mean_of_known(values: np.ndarray, axis: int) -> np.ndarray:
    """Returns the mean of `values` over `axis`, ignoring NaN. The mean is NaN where all values are.

    `axis` must be the first or the last axis. Unlike `numpy.nanmean`, this gives no warning for an empty slice.
    """
    is_known = ~np.isnan(values)
    counts = _totals(is_known, axis)
    return _totals(np.where(is_known, values, 0), axis) / np.where(counts > 0, counts, np.nan)


def _totals(values: np.ndarray, axis: int) -> np.ndarray:
    """Sums `values` over the first or last `axis`. With few columns, a product is several times faster than `sum`."""
    return (values.T if axis == 0 else values) @ np.ones(values.shape[axis])


def summarise(values: ArrayLike, clusters: ArrayLike | None = None) -> Summary:
    """Estimates the mean of `values` and its cluster-robust standard error.

    With one-way clusters, the error is the sandwich estimator of Liang and Zeger (1986) with the small-sample factor
    G/(G-1) for G clusters. It has G-1 degrees of freedom, and the effective number of clusters is Kish's. Without
    clusters it equals the usual sd/sqrt(n). Two-way clusters get the jackknife in `crossed`.

    Args:
        values: One value for each question, shape (n,).
        clusters: The cluster of each value, shape (n,), or codes of wording and entity, shape (n, 2), for two-way
            clustering. By default each value is its own cluster.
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
        effective = n**2 / float(sizes @ sizes)
    if count < 2:
        return Summary(mean, nan, n, count, effective, nan)
    # statsmodels gives the same error in nine times the time, which would slow the 37-country report by a fifth.
    se = sqrt(count / (count - 1) * float(totals @ totals)) / n
    return Summary(mean, beyond_rounding(se, mean), n, count, effective, count - 1)


def _crossed_summary(mean: float, deviations: np.ndarray, design: Crossing) -> Summary:
    """Summarises a sample with two-way clustered errors, given its `mean` and the values' `deviations` (n,) from it."""
    variance, df = design.variance(deviations / design.n)
    se = beyond_rounding(sqrt(variance), mean)
    fewest = min(len(each.sizes) for each in design.groupings)
    return Summary(mean, se, design.n, fewest, design.effective_size, df if se else design.n - 1, crossed=True)


def beyond_rounding(se: float, mean: float) -> float:
    """Returns `se`, or zero if it is so small beside the `mean` that it can only be rounding error."""
    return se if se > _ROUNDING * max(1, abs(mean)) else 0.0
