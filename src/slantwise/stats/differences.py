"""Differences between means, each with its t-test. NaN is a missing value."""

from math import hypot, nan
from typing import NamedTuple

from numpy.typing import ArrayLike

from slantwise.stats.estimate import NO_VARIATION, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.means import mean
from slantwise.stats.sample import summarise


class Tested(NamedTuple):
    """An estimate, with the test of its null value. The statistic and p are NaN where nothing can be tested."""

    figure: Estimate
    statistic: float = nan
    p: float = nan


def paired(gaps: ArrayLike, clusters: ArrayLike | None = None, span: float | None = None) -> Tested:
    """The mean of differences (n,) between scores on a scale that has this span, tested against zero."""
    figure = mean(gaps, clusters, None if span is None else (-span, span))
    if not figure.se > 0:
        return Tested(figure)
    statistic = figure.estimate / figure.se
    return Tested(figure, statistic, two_sided_p(statistic, summarise(gaps, clusters).clusters - 1))


def welch(
    one: ArrayLike, other: ArrayLike, clusters: ArrayLike | None = None, other_clusters: ArrayLike | None = None
) -> Tested:
    """The mean of one group (n,) minus that of another (m,), with Welch's (1947) degrees of freedom."""
    a, b = summarise(one, clusters), summarise(other, other_clusters)
    gap, se, n = a.mean - b.mean, hypot(a.se, b.se), a.n + b.n
    if not se > 0:
        return Tested(without_interval(gap, n, a.shortfall or b.shortfall or NO_VARIATION))
    df = se**4 / sum(each.se**4 / (each.clusters - 1) for each in (a, b))
    reach = se * t_quantile(df)
    return Tested(Estimate(gap, se, gap - reach, gap + reach, n), gap / se, two_sided_p(gap / se, df))
