"""Linear regression on a few points, one for each country."""

from math import nan
from typing import NamedTuple

import numpy as np

from slantwise.messages import Message, Note
from slantwise.stats.differences import Tested, t_test
from slantwise.stats.estimate import Estimate, Z, t_quantile, without_interval

_FEWEST_POINTS = 3
_ROUNDING = 1e-9


class Line(NamedTuple):
    """A fitted line: its slope with a test against zero, its intercept, and Pearson's correlation `r`."""

    slope: Tested
    intercept: float = nan
    r: float = nan


def fit_line(x: np.ndarray, y: np.ndarray, y_se: np.ndarray) -> Line:
    """Regresses `y` on `x` by least squares, with MacKinnon and White's (1985) HC3 error and a t interval.

    A few points can fall near a line by luck. So the slope's error is at least what the points' own errors imply, and
    its p-value is at least that of the classical t-test.

    Args:
        x: The covariate of each country, shape (n,).
        y: The estimate for each country, shape (n,).
        y_se: The standard error of each estimate, shape (n,). NaN counts as zero.
    """
    from statsmodels.regression.linear_model import OLS

    n = len(x)
    if n < _FEWEST_POINTS:
        return Line(
            Tested(without_interval(nan, n, Note(Message("a slope needs {n} countries or more", n=_FEWEST_POINTS))))
        )
    if not np.ptp(x):
        return Line(Tested(without_interval(nan, n, Note(Message("the covariate is the same in every country")))))
    centred = x - x.mean()
    # The slope is the sum of `weights * y`.
    weights = centred / (centred @ centred)
    # Standardizing x keeps the fit accurate for a covariate of any size, such as a population.
    fit = OLS(y, np.column_stack([np.ones(n), centred / x.std()]), hasconst=True).fit()
    slope = float(fit.params[1] / x.std())
    intercept = float(fit.params[0] - slope * x.mean())
    if np.ptp(y) < _ROUNDING:
        return Line(
            Tested(without_interval(0, n, Note(Message("the estimate is the same in every country")))), intercept
        )
    r, leverage = float(np.corrcoef(x, y)[0, 1]), 1 / n + centred * weights
    if leverage.max() > 1 - _ROUNDING:
        return Line(Tested(without_interval(slope, n, Note(Message("one country alone sets the slope")))), intercept, r)
    robust, classical = float(fit.HC3_se[1] / x.std()), float(fit.bse[1] / x.std())
    # The points' own errors do not come from the few residuals, so they cost no degrees of freedom.
    own = float(np.linalg.norm(weights * np.nan_to_num(y_se)))
    reach = max(robust * t_quantile(n - 2), own * Z)
    figure = Estimate(slope, max(robust, own), slope - reach, slope + reach, n)
    tests = [t_test(figure._replace(se=se), df) for se, df in ((max(robust, classical), n - 2), (own, np.inf))]
    p = float(np.fmax.reduce([each.p for each in tests]))
    return Line(t_test(figure, n - 2)._replace(p=p), intercept, r)
