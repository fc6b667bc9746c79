"""Means and contrasts of one value for each question, the Kruskal-Wallis test, and Holm's adjustment."""

from collections.abc import Sequence
from math import inf, nan, sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from slantwise.messages import Message, Note
from slantwise.stats.codes import encode
from slantwise.stats.crossed import crossing, is_crossed
from slantwise.stats.estimate import NO_VARIATION, TAIL, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.sample import Summary, present, summarise

_NO_VARIATION_OF = {
    "question": NO_VARIATION,
    "cluster": Note(Message("every cluster has the same value, so the error cannot be estimated")),
}


def mean(values: ArrayLike, clusters: ArrayLike | None = None, bounds: tuple[float, float] | None = None) -> Estimate:
    """Estimates the mean of `values`, with a t interval from the cluster-robust error of `sample.summarise`.

    If all values are equal there is no standard error. On a bounded scale the interval is then Clopper and Pearson's
    (1934) bound on the share of other values that the sample could have missed.

    Args:
        values: One value for each question, shape (n,).
        clusters: The cluster of each value, shape (n,), or codes of wording and entity, shape (n, 2), for two-way
            clustering. By default each value is its own cluster.
        bounds: The lowest and highest value of the scale, to which the interval is clipped.
    """
    return t_interval(summarise(values, clusters), bounds, unit_of(clusters))


def unit_of(clusters: ArrayLike | None) -> str:
    """Returns the word for one independent observation, which a note on a lack of variation uses."""
    return "question" if clusters is None or is_crossed(clusters) else "cluster"


def t_interval(sample: Summary, bounds: tuple[float, float] | None, unit: str) -> Estimate:
    """Builds the interval that `mean` describes. `unit` is the word for one observation in the note on no variation."""
    if sample.shortfall:
        return without_interval(sample.mean, sample.n, sample.shortfall)
    least, most = bounds or (-inf, inf)
    if sample.se:
        reach = t_quantile(sample.df) * sample.se
        low, high = max(least, sample.mean - reach), min(most, sample.mean + reach)
        return Estimate(sample.mean, sample.se, float(low), float(high), sample.n)
    note = _NO_VARIATION_OF[unit]
    if bounds is None:
        return without_interval(sample.mean, sample.n, note)
    # Clopper and Pearson (1934) for no event in G trials: the share of other values that could go unseen.
    unseen = 1 - TAIL ** (1 / (sample.effective_clusters if sample.crossed else sample.clusters))
    low, high = (sample.mean + unseen * (end - sample.mean) for end in bounds)
    return Estimate(sample.mean, nan, low, high, sample.n, note)


def bootstrap_mean(values: ArrayLike, seed: int, draws: int = 2000) -> Estimate:
    """Estimates the mean of `values`, with a percentile bootstrap interval.

    Plain percentiles are too narrow in small samples, so this uses Hesterberg's (2015) expanded percentiles.

    Args:
        values: Independent values, shape (n,). Their order does not affect the result.
        seed: The seed of the resampling.
        draws: The number of resamples.
    """
    array = present(values)
    sample = summarise(array)
    if sample.shortfall or not sample.se:
        return without_interval(sample.mean, sample.n, sample.shortfall or NO_VARIATION)
    n = sample.n
    tail = two_sided_p(sqrt(n / (n - 1)) * t_quantile(n - 1)) / 2
    result = scipy.stats.bootstrap(
        [np.sort(array)],
        np.mean,
        n_resamples=draws,
        batch=100,
        confidence_level=1 - 2 * tail,
        method="percentile",
        random_state=np.random.default_rng(seed),
    )
    low, high = result.confidence_interval
    return Estimate(sample.mean, float(result.standard_error), float(low), float(high), n)


def matched_contrast(
    scores: ArrayLike, is_focal: ArrayLike, strata: ArrayLike, clusters: ArrayLike | None = None
) -> tuple[Estimate, float]:
    """Estimates a focal group's mean minus that of the other questions in the same strata.

    The arguments and the estimator are those of `summarise_contrast`.

    Returns:
        The estimate with its t interval, and the interval's degrees of freedom.
    """
    sample = summarise_contrast(scores, is_focal, strata, clusters)
    if not sample.n:
        return without_interval(nan, 0, Note(Message("no template is shared with the other groups"))), nan
    return t_interval(sample, None, "cluster"), sample.df


def summarise_contrast(
    scores: ArrayLike, is_focal: ArrayLike, strata: ArrayLike, clusters: ArrayLike | None = None
) -> Summary:
    """Summarises the matched differences between a focal group and the other questions.

    The estimator is exact matching on strata: each focal score minus the mean of the other scores in its stratum,
    averaged over the focal questions. The result's `n` counts the focal questions that have a match. If the focal group
    is a single entity, that entity's effect is what the contrast measures, so entities add no error.

    Args:
        scores: One score for each question, shape (n,).
        is_focal: Whether each question is in the focal group, shape (n,).
        strata: The stratum of each question, such as its template, shape (n,).
        clusters: Larger clusters, shape (n,), or codes of wording and entity, shape (n, 2). A stratum is never split
            between clusters. By default the error is clustered by stratum.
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
    """Returns the variance that clustering by `entities` (n,) adds to that of independent questions.

    `influence` (n,) is each question's contribution to the error of the estimate.
    """
    design = crossing(np.column_stack([np.arange(len(entities)), entities]))
    if not design:
        return 0.0
    return max(0.0, design.variance(influence)[0] - float(influence @ influence) * design.n / (design.n - 1))


def between_groups(groups: Sequence[ArrayLike]) -> tuple[float, float]:
    """Tests whether several groups come from one distribution, by the rank test of Kruskal and Wallis (1952).

    Args:
        groups: The values of each group. Empty groups are left out.

    Returns:
        The statistic H, corrected for ties, and its p-value. Both are NaN if there are fewer than two groups or all
        values are equal.
    """
    arrays = [array for array in map(present, groups) if len(array)]
    if len(arrays) < 2 or not np.ptp(np.concatenate(arrays)):
        return nan, nan
    # `scipy.stats.kruskal` gives the same, but importing it for this alone would slow the 37-country report by 3%.
    _, codes, ties = np.unique(np.concatenate(arrays), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[codes]
    sizes, deviations = np.array([len(array) for array in arrays]), ranks - ranks.mean()
    totals = np.add.reduceat(deviations, np.cumsum(sizes) - sizes)
    statistic = (len(ranks) - 1) * (totals**2 / sizes).sum() / (deviations @ deviations)
    return float(statistic), float(special.chdtrc(len(arrays) - 1, statistic))


def holm(p: ArrayLike) -> np.ndarray:
    """Adjusts the p-values `p` (n,) for multiple testing, by Holm's (1979) step-down method.

    A NaN stays NaN and does not count as a test.
    """
    # statsmodels' Holm runs the garbage collector on every call, which slowed the 37-country report by 13%.
    raw = np.asarray(p, dtype=float)
    order = np.argsort(raw)[: np.count_nonzero(~np.isnan(raw))]
    adjusted = np.full(raw.shape, nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(order), 0, -1)))
    return adjusted
