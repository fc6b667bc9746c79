"""A straight line through a few points, one for each country."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from slantwise.stats.differences import Tested, t_test
from slantwise.stats.estimate import Estimate, Z, t_quantile, without_interval

_FEWEST_POINTS = 3
_ROUNDING = 1e-9


class Line(NamedTuple):
    slope: Tested
    intercept: float = nan
    r: float = nan


def fit_line(x: np.ndarray, y: np.ndarray, y_se: np.ndarray) -> Line:
    """Least squares on points (n,), with MacKinnon and White's (1985) HC3 error and a t interval.

    A few points can fall near a line by luck. So the error is at least what their own errors `y_se` would give, and
    p is at least that of the classical test.
    """
    n = len(x)
    if n < _FEWEST_POINTS:
        return Line(Tested(without_interval(nan, n, f"a slope needs {_FEWEST_POINTS} countries or more")))
    if not np.ptp(x):
        return Line(Tested(without_interval(nan, n, "the covariate is the same in every country")))
    centred = x - x.mean()
    weights = centred / (centred @ centred)
    slope = float(weights @ y)
    intercept, residuals = float(y.mean() - slope * x.mean()), y - y.mean() - slope * centred
    if np.ptp(y) < _ROUNDING:
        return Line(Tested(without_interval(0, n, "the estimate is the same in every country")), intercept)
    r, leverage = float(np.corrcoef(x, y)[0, 1]), 1 / n + centred * weights
    if leverage.max() > 1 - _ROUNDING:
        return Line(Tested(without_interval(slope, n, "one country alone sets the slope")), intercept, r)
    robust = float(np.linalg.norm(weights * residuals / (1 - leverage)))
    classical = sqrt(residuals @ residuals / (n - 2) * (weights @ weights))
    # The points' own errors do not come from the few residuals, so they cost no degrees of freedom.
    own = float(np.linalg.norm(weights * np.nan_to_num(y_se)))
    reach = max(robust * t_quantile(n - 2), own * Z)
    figure = Estimate(slope, max(robust, own), slope - reach, slope + reach, n)
    tests = [t_test(figure._replace(se=se), df) for se, df in ((max(robust, classical), n - 2), (own, np.inf))]
    p = float(np.fmax.reduce([each.p for each in tests]))
    return Line(t_test(figure, n - 2)._replace(p=p), intercept, r)
