"""A mean and its sampling variance. One partition gives both the error and the degrees of freedom."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.estimate import NO_DATA, ONE_CLUSTER, ONE_QUESTION

# A standard error this small beside the mean is rounding error, not variation.
_ROUNDING = 1e-12


class Summary(NamedTuple):
    mean: float
    se: float
    n: int
    clusters: int
    # Kish's effective number: fewer than `clusters` where their sizes differ.
    effective_clusters: float

    @property
    def shortfall(self) -> str:
        """Why there is no standard error, or nothing."""
        if self.n < 2:
            return ONE_QUESTION if self.n else NO_DATA
        return ONE_CLUSTER if self.clusters < 2 else ""


def encode(labels: ArrayLike) -> tuple[np.ndarray, int]:
    """Labels (n,) of any kind as codes (n,) from 0, and how many distinct ones there are."""
    array = np.asarray(labels)
    if array.dtype.kind in "iu" and array.size and array.min() >= 0 and array.max() < 4 * array.size:
        rank = np.cumsum(np.bincount(array) > 0)
        return rank[array] - 1, int(rank[-1])
    if array.dtype == object:
        seen: dict[object, int] = {}
        return np.array([seen.setdefault(label, len(seen)) for label in array], dtype=np.intp), len(seen)
    distinct, codes = np.unique(array, return_inverse=True)
    return codes, len(distinct)


def present(values: ArrayLike) -> np.ndarray:
    """Values (n,) without the missing ones."""
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]


def summarise(values: ArrayLike, clusters: ArrayLike | None = None) -> Summary:
    """Summarise values (n,), of which NaN is missing, in clusters (n,); by default each is its own."""
    array = np.asarray(values, dtype=float)
    known = ~np.isnan(array)
    array = array[known]
    n = len(array)
    if not n:
        return Summary(nan, nan, 0, 0, 0)
    mean = float(array.mean())
    totals, count, effective = array - mean, n, float(n)
    if clusters is not None:
        codes, count = encode(np.asarray(clusters)[known])
        totals, sizes = np.bincount(codes, totals), np.bincount(codes)
        effective = n**2 / float(sizes @ sizes)
    if count < 2:
        return Summary(mean, nan, n, count, effective)
    # Liang and Zeger (1986) with the factor G/(G-1); for clusters of one it is sd/sqrt(n).
    se = sqrt(count / (count - 1) * float(totals @ totals)) / n
    return Summary(mean, se if se > _ROUNDING * max(1, abs(mean)) else 0.0, n, count, effective)
