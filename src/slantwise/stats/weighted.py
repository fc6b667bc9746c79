"""Shares and paired differences in which questions weigh unequally, as when some have more claims than others."""

import numpy as np

from slantwise.stats.differences import Tested, sign_floor, t_test
from slantwise.stats.estimate import Estimate, without_interval
from slantwise.stats.means import t_interval, unit_of
from slantwise.stats.sample import Summary, summarise
from slantwise.stats.shares import share_interval


def linearised(values: np.ndarray, weights: np.ndarray, centre: float) -> np.ndarray:
    """Scales each value's distance from `centre` by its relative weight. The plain mean is then the weighted one."""
    return centre + weights / weights.mean() * (values - centre)


def summarise_weighted(values: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None) -> Summary:
    """Estimates the weighted mean of `values` (n,), with the linearised error of a ratio estimator (Woodruff 1971).

    That is the sandwich estimator over the observations that the `weights` (n,) count, clustered by question. A few
    heavy questions make that error uncertain, so the degrees of freedom follow Kish's effective number of questions.
    """
    mean = float(values @ weights / weights.sum())
    sample = summarise(linearised(values, weights, mean), clusters)._replace(mean=mean)
    if sample.shortfall:
        return sample
    effective = max(2.0, float(weights.sum() ** 2 / (weights @ weights)))
    return sample._replace(
        clusters=min(sample.clusters, round(effective)),
        effective_clusters=min(sample.effective_clusters, effective),
        df=min(sample.df, effective - 1),
    )


def weighted_share(scores: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None) -> Estimate:
    """Estimates the weighted mean of `scores` (n,) between 0 and 1, with the interval of `shares.share`."""
    sample = summarise_weighted(scores, weights, clusters)
    sample = sample._replace(mean=min(1.0, max(0.0, sample.mean)))
    if sample.shortfall:
        return without_interval(sample.mean, sample.n, sample.shortfall)
    return Estimate(sample.mean, sample.se, *share_interval(sample), sample.n)


def weighted_paired(gaps: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None) -> Tested:
    """Tests the weighted mean of the questions' `gaps` (n,) between two shares, as `paired_with_floor` does."""
    sample = summarise_weighted(gaps, weights, clusters)
    tested = t_test(t_interval(sample, (-1, 1), unit_of(clusters)), sample.df)
    return tested._replace(p=float(np.fmax(tested.p, sign_floor(gaps, clusters))))
