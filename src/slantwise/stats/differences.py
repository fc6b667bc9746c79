"""Differences between means, each with its t-test. NaN is a missing value."""

from collections.abc import Sequence
from math import hypot, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from slantwise.stats.codes import encode
from slantwise.stats.estimate import NO_VARIATION, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.means import mean
from slantwise.stats.sample import present, summarise

_ROUNDING = 1e-9


class Tested(NamedTuple):
    """An estimate, with the test of its null value. The statistic and p are NaN where nothing can be tested."""

    figure: Estimate
    statistic: float = nan
    p: float = nan


def t_test(figure: Estimate, df: float, null: float = 0) -> Tested:
    if not figure.se > 0:
        return Tested(figure)
    statistic = (figure.estimate - null) / figure.se
    return Tested(figure, statistic, two_sided_p(statistic, df))


def paired(gaps: ArrayLike, clusters: ArrayLike | None = None, span: float | None = None) -> Tested:
    """The mean of differences (n,) between scores on a scale that has this span, tested against zero."""
    return t_test(mean(gaps, clusters, None if span is None else (-span, span)), summarise(gaps, clusters).df)


def welch(
    one: ArrayLike, other: ArrayLike, clusters: ArrayLike | None = None, other_clusters: ArrayLike | None = None
) -> Tested:
    """The mean of one group (n,) minus that of another (m,), with Welch's (1947) degrees of freedom."""
    a, b = summarise(one, clusters), summarise(other, other_clusters)
    gap, se, n = a.mean - b.mean, hypot(a.se, b.se), a.n + b.n
    if not se > 0:
        return Tested(without_interval(gap, n, a.shortfall or b.shortfall or NO_VARIATION))
    df = se**4 / sum(each.se**4 / each.df for each in (a, b))
    reach = se * t_quantile(df)
    return t_test(Estimate(gap, se, gap - reach, gap + reach, n), df)


def mean_of_tested(parts: Sequence[Tested]) -> Tested:
    """The mean of differences from the same questions. Their errors are taken to go together, at worst."""
    estimate, se, low, high = (float(each) for each in np.mean([part.figure[:4] for part in parts], axis=0))
    figure = Estimate(estimate, se, low, high, max(part.figure.n for part in parts))
    # The normal error that gives each part its own p, so that few degrees of freedom still count.
    deviates = -special.ndtri(np.clip([part.p for part in parts], 1e-300, 0.5) / 2)
    errors = np.maximum([abs(part.figure.estimate) for part in parts] / deviates, [part.figure.se for part in parts])
    return t_test(figure._replace(se=float(errors.mean())), np.inf)._replace(figure=figure)


def sign_floor(gaps: ArrayLike, clusters: ArrayLike | None = None) -> float:
    """The least p that differences (n,) deserve: the chance that all those that are not zero share a sign.

    A t-test can give far less from a few that happen to be alike, and gives nothing where all are the same.
    """
    sample = summarise(gaps, clusters)
    if sample.shortfall:
        return nan
    moved = float(np.count_nonzero(np.abs(present(gaps)) > _ROUNDING))
    return min(1.0, 2 * 0.5 ** (moved if sample.se else min(moved, sample.effective_clusters)))


def pooled_floor(gap: float, scores: np.ndarray, is_first: np.ndarray, strata: np.ndarray) -> float:
    """The p of a gap between two groups of scores (n,) if both spread alike within their `strata` (n,).

    Near the end of a scale a small group often shows no spread at all, and a test that trusts each group's own
    spread then finds a difference that is not there.
    """
    codes, count = encode(strata)
    sizes, df = (is_first.sum(), (~is_first).sum()), len(scores) - count
    if min(sizes) < 2 or df < 1:
        return nan
    deviations = scores - (np.bincount(codes, scores) / np.bincount(codes))[codes]
    se = sqrt(deviations @ deviations / df * (1 / sizes[0] + 1 / sizes[1]))
    return two_sided_p(gap / se, df) if se > _ROUNDING else 1.0
