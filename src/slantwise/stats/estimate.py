"""The result that every estimator returns, and the 95% quantiles that they share."""

from math import nan
from typing import NamedTuple

from scipy import special

ALPHA = 0.05
TAIL = ALPHA / 2
Z = float(special.ndtri(1 - TAIL))

NO_DATA = "no questions to estimate from"
ONE_QUESTION = "one question gives no interval"
ONE_CLUSTER = "one cluster gives no interval"
NO_VARIATION = "every question has the same value, so the error cannot be estimated"


class Estimate(NamedTuple):
    """A figure with its standard error and 95% interval. What is unknown is NaN, and `note` says why."""

    estimate: float
    se: float
    low: float
    high: float
    n: int
    note: str = ""


def without_interval(estimate: float, n: int, note: str) -> Estimate:
    """An estimate (or NaN) whose error is unknown."""
    return Estimate(float(estimate), nan, nan, nan, n, note)


def t_quantile(df: float) -> float:
    """How many standard errors a 95% t interval reaches to each side."""
    return float(special.stdtrit(df, 1 - TAIL))


def two_sided_p(statistic: float, df: float | None = None) -> float:
    """The p-value of a t statistic, or of a normal one where there are no degrees of freedom."""
    tail = special.ndtr(-abs(statistic)) if df is None else special.stdtr(df, -abs(statistic))
    return float(2 * tail)
