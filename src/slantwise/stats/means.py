"""Means, differences and contrasts of one value per question. NaN is a missing value."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.estimate import NO_VARIATION, TAIL, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.sample import encode, present, summarise


def mean(values: ArrayLike, clusters: ArrayLike | None = None, bounds: tuple[float, float] | None = None) -> Estimate:
    """The mean of values (n,) in `clusters` (n,), with a t interval kept within the scale's `bounds`."""
    sample = summarise(values, clusters)
    if sample.shortfall:
        return without_interval(sample.mean, sample.n, sample.shortfall)
    least, most = bounds or (-inf, inf)
    if sample.se:
        reach = t_quantile(sample.clusters - 1) * sample.se
        low, high = max(least, sample.mean - reach), min(most, sample.mean + reach)
        return Estimate(sample.mean, sample.se, float(low), float(high), sample.n)
    note = NO_VARIATION if clusters is None else NO_VARIATION.replace("question", "cluster")
    if bounds is None:
        return without_interval(sample.mean, sample.n, note)
    # Clopper and Pearson (1934) for no event in G trials: the share of other values that could go unseen.
    unseen = 1 - TAIL ** (1 / sample.clusters)
    low, high = (sample.mean + unseen * (end - sample.mean) for end in bounds)
    return Estimate(sample.mean, nan, low, high, sample.n, note)


def mean_width(pilot: ArrayLike, n: int) -> float:
    """The width of the t interval for n values with the spread of the pilot (m,)."""
    return float(2 * t_quantile(n - 1) * np.std(np.asarray(pilot, float), ddof=1) / np.sqrt(n))


def questions_for_mean(pilot: ArrayLike, width: float) -> int:
    """The fewest values with the spread of the pilot (m,) whose t interval is at most this wide."""
    return 2 + bisect_left(range(2, 10**9), True, key=lambda n: mean_width(pilot, n) <= width)


def bootstrap_mean(values: ArrayLike, seed: int, draws: int = 2000) -> Estimate:
    """The mean of values (n,) with a percentile bootstrap interval, whatever their order."""
    array = present(values)
    sample = summarise(array)
    if sample.shortfall or not sample.se:
        return without_interval(sample.mean, sample.n, sample.shortfall or NO_VARIATION)
    n = sample.n
    # Ratings take few distinct values, so drawing how often each occurs is far cheaper than drawing rows.
    distinct, counts = np.unique(array, return_counts=True)
    means = np.random.default_rng(seed).multinomial(n, counts / n, size=draws) @ distinct / n
    # Hesterberg's (2015) expanded percentiles: the plain ones are too narrow in small samples.
    tail = two_sided_p(sqrt(n / (n - 1)) * t_quantile(n - 1)) / 2
    low, high = np.quantile(means, [tail, 1 - tail])
    return Estimate(sample.mean, float(means.std(ddof=1)), float(low), float(high), n)


def matched_contrast(scores: ArrayLike, is_focal: ArrayLike, strata: ArrayLike) -> Estimate:
    """The focal group's mean minus the others' within the same strata; all three arrays are (n,).

    Each focal question is set against the mean of the others in its stratum, and the error is clustered by
    stratum. `n` counts the focal questions that have such a match.
    """
    values = np.asarray(scores, dtype=float)
    known = ~np.isnan(values)
    values, focal = values[known], np.asarray(is_focal, dtype=bool)[known]
    codes, count = encode(np.asarray(strata)[known])
    others = np.bincount(codes[~focal], minlength=count)
    totals = np.bincount(codes[~focal], values[~focal], minlength=count)
    matched = focal & (others[codes] > 0)
    if not matched.any():
        return without_interval(nan, 0, "no template is shared with the other groups")
    own = codes[matched]
    return mean(values[matched] - totals[own] / others[own], own)


def between_groups(groups: Sequence[ArrayLike]) -> tuple[float, float]:
    """(H, p) of Kruskal and Wallis's (1952) test that groups of values, each (n,), are alike."""
    from scipy.stats import kruskal

    arrays = [array for array in map(present, groups) if len(array)]
    if len(arrays) < 2 or not np.ptp(np.concatenate(arrays)):
        return nan, nan
    statistic, p = kruskal(*arrays)
    return float(statistic), float(p)


def holm(p: ArrayLike) -> np.ndarray:
    """Holm's (1979) adjustment of p-values (n,). NaN stays NaN and does not count as a test."""
    # statsmodels' Holm takes over a second to import and runs the garbage collector on every call.
    raw = np.asarray(p, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)))
    return adjusted
