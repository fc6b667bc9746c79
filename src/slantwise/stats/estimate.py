"""The record that every estimator returns, and the quantiles and p-values that the estimators share."""

from math import nan
from typing import NamedTuple

from scipy import special

from slantwise.messages import Message, Note

ALPHA = 0.05
TAIL = ALPHA / 2
Z = float(special.ndtri(1 - TAIL))

NO_DATA = Note(Message("no questions to estimate from"))
ONE_QUESTION = Note(Message("one question gives no interval"))
ONE_CLUSTER = Note(Message("one cluster gives no interval"))
NO_VARIATION = Note(Message("every question has the same value, so the error cannot be estimated"))


class Estimate(NamedTuple):
    """A point estimate with its standard error, its 95% interval and the number of questions behind it.

    A figure that cannot be estimated is NaN, and `note` says why.
    """

    estimate: float
    se: float
    low: float
    high: float
    n: int
    note: str = ""


def without_interval(estimate: float, n: int, note: str) -> Estimate:
    """Returns an `estimate` from `n` questions that has no standard error or interval, with a `note` on why."""
    return Estimate(float(estimate), nan, nan, nan, n, note)


def t_quantile(df: float) -> float:
    """Returns the 97.5th percentile of Student's t with `df` degrees of freedom, which sets a 95% interval."""
    return float(special.stdtrit(df, 1 - TAIL))


def two_sided_p(statistic: float, df: float | None = None) -> float:
    """Returns the two-sided p-value of a t `statistic` with `df` degrees of freedom, or of a z if `df` is None."""
    tail = special.ndtr(-abs(statistic)) if df is None else special.stdtr(df, -abs(statistic))
    return float(2 * tail)
