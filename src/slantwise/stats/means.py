"""Means, differences and contrasts of one value per question. NaN is a missing value."""

from collections.abc import Sequence
from math import inf, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from slantwise.stats.codes import encode
from slantwise.stats.crossed import crossing, is_crossed
from slantwise.stats.estimate import NO_VARIATION, TAIL, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.sample import Summary, present, summarise


def mean(values: ArrayLike, clusters: ArrayLike | None = None, bounds: tuple[float, float] | None = None) -> Estimate:
    """The mean of values (n,) in `clusters` (n,) or (n, 2), with a t interval kept within the scale's `bounds`."""
    sample = summarise(values, clusters)
    return _t_interval(sample, bounds, "question" if clusters is None or is_crossed(clusters) else "cluster")


def _t_interval(sample: Summary, bounds: tuple[float, float] | None, unit: str) -> Estimate:
    if sample.shortfall:
        return without_interval(sample.mean, sample.n, sample.shortfall)
    least, most = bounds or (-inf, inf)
    if sample.se:
        reach = t_quantile(sample.df) * sample.se
        low, high = max(least, sample.mean - reach), min(most, sample.mean + reach)
        return Estimate(sample.mean, sample.se, float(low), float(high), sample.n)
    note = NO_VARIATION.replace("question", unit)
    if bounds is None:
        return without_interval(sample.mean, sample.n, note)
    # Clopper and Pearson (1934) for no event in G trials: the share of other values that could go unseen.
    unseen = 1 - TAIL ** (1 / (sample.effective_clusters if sample.crossed else sample.clusters))
    low, high = (sample.mean + unseen * (end - sample.mean) for end in bounds)
    return Estimate(sample.mean, nan, low, high, sample.n, note)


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


def matched_contrast(
    scores: ArrayLike, is_focal: ArrayLike, strata: ArrayLike, clusters: ArrayLike | None = None
) -> tuple[Estimate, float]:
    """The focal group's mean minus the others' within the same strata, and its degrees of freedom."""
    sample = summarise_contrast(scores, is_focal, strata, clusters)
    if not sample.n:
        return without_interval(nan, 0, "no template is shared with the other groups"), nan
    return _t_interval(sample, None, "cluster"), sample.df


def summarise_contrast(
    scores: ArrayLike, is_focal: ArrayLike, strata: ArrayLike, clusters: ArrayLike | None = None
) -> Summary:
    """Each focal question's score minus the mean of the others in its stratum; the three arrays are (n,).

    `n` counts the focal questions that have such a match. The error is clustered by stratum, or by `clusters` (n,)
    or (n, 2), in which a stratum stays whole. Where the focal group is one entity, that entity's effect is what
    the contrast measures, and entities add no error.
    """
    values = np.asarray(scores, dtype=float)
    known = ~np.isnan(values)
    values, focal = values[known], np.asarray(is_focal, dtype=bool)[known]
    stratum, count = encode(np.asarray(strata)[known])
    others = np.bincount(stratum[~focal], minlength=count)
    gaps = values - (np.bincount(stratum[~focal], values[~focal], count) / np.maximum(1, others))[stratum]
    matched = focal & (others[stratum] > 0)
    by_stratum = summarise(gaps[matched], stratum[matched])
    if clusters is None or by_stratum.shortfall:
        return by_stratum
    labels = np.asarray(clusters)[known]
    of_stratum = labels[np.unique(stratum, return_index=True)[1]][stratum]
    if labels.ndim == 1:
        return summarise(gaps[matched], of_stratum[matched])

    wordings, entities = of_stratum[matched, 0], labels[matched, 1]
    if encode(wordings)[1] in (1, by_stratum.clusters):
        if encode(entities)[1] == 1 or encode(labels[:, 1])[1] == len(labels):
            return by_stratum
        wordings = stratum[matched]
    sample = summarise(gaps[matched], np.column_stack([wordings, entities]))
    if encode(entities)[1] == 1 or not sample.se:
        return sample
    weights = np.bincount(stratum[matched], minlength=count)[stratum] / sample.n
    serving = ~focal & (weights > 0) & (others[stratum] > 1)
    size = others[stratum[serving]]
    # Deviations from a mean of so few are too small, by the factor that Bessel's correction undoes.
    influence = weights[serving] * gaps[serving] / np.sqrt(size * (size - 1))
    return sample._replace(se=sqrt(sample.se**2 + _added_by_entities(influence, labels[serving, 1])))


def _added_by_entities(influence: np.ndarray, entities: np.ndarray) -> float:
    """How much more variance questions with this `influence` (n,) bring because they share `entities` (n,)."""
    design = crossing(np.column_stack([np.arange(len(entities)), entities]))
    if not design:
        return 0.0
    return max(0.0, design.variance(influence)[0] - float(influence @ influence) * design.n / (design.n - 1))


def between_groups(groups: Sequence[ArrayLike]) -> tuple[float, float]:
    """(H, p) of Kruskal and Wallis's (1952) test that groups of values, each (n,), are alike."""
    # scipy.stats has this test, but takes half a second to import.
    arrays = [array for array in map(present, groups) if len(array)]
    if len(arrays) < 2 or not np.ptp(np.concatenate(arrays)):
        return nan, nan
    _, codes, ties = np.unique(np.concatenate(arrays), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - ties / 2 - len(codes) / 2)[codes]
    groups = np.split(ranks, np.cumsum([len(array) for array in arrays])[:-1])
    statistic = (len(ranks) - 1) * sum(np.sum(group) ** 2 / np.size(group) for group in groups) / (ranks @ ranks)
    return float(statistic), float(special.chdtrc(len(arrays) - 1, statistic))


def holm(p: ArrayLike) -> np.ndarray:
    """Holm's (1979) adjustment of p-values (n,). NaN stays NaN and does not count as a test."""
    # statsmodels' Holm takes over a second to import and runs the garbage collector on every call.
    raw = np.asarray(p, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)))
    return adjusted
