"""How far a figure is off, given how far each rating behind it is. Every share, difference and slope is linear."""

from dataclasses import replace

import numpy as np

from slantwise.estimates.source import Source
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate


def offset_of(source: Source, offsets: np.ndarray) -> Tested:
    """From the `offsets` (rows,) of a quantity's varied rows, NaN where they are unknown.

    The p of a difference or a slope tests that it is not off. That of a level is of no use: read its interval.
    """
    estimator = source.estimator
    # Half of each offset, counted from the middle of the scale, is a value that the scale allows.
    middle = sum(estimator.scale) / 2
    values = np.where(np.isnan(estimator.main.values), np.nan, middle + offsets / 2)
    tested = source.under(replace(estimator.main, values=values))
    figure, zero = tested.figure, middle if source.is_level else 0
    estimate, low, high = (2 * (each - zero) for each in (figure.estimate, figure.low, figure.high))
    return tested._replace(figure=Estimate(estimate, 2 * figure.se, low, high, figure.n))
