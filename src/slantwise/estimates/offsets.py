"""Works out how far a figure moves when each rating behind it is shifted. Shares, differences and slopes are linear."""

from dataclasses import replace

import numpy as np

from slantwise.estimates.source import Source
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate


def offset_of(source: Source, offsets: np.ndarray) -> Tested:
    """Returns how far a figure moves if each of its estimator's `varied_rows` is shifted by `offsets` (rows,).

    An offset is NaN where it is unknown. For a difference or a slope, the p-value tests that the figure does not move.
    For any other figure the p-value means nothing, so use the interval.
    """
    estimator = source.estimator
    # Half of each offset, counted from the middle of the scale, is a value that the scale allows.
    middle = sum(estimator.scale) / 2
    values = np.where(np.isnan(estimator.main.values), np.nan, middle + offsets / 2)
    tested = source.under(replace(estimator.main, values=values))
    figure, zero = tested.figure, middle if source.is_level else 0
    estimate, low, high = (2 * (each - zero) for each in (figure.estimate, figure.low, figure.high))
    return tested._replace(figure=Estimate(estimate, 2 * figure.se, low, high, figure.n))
