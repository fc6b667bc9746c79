"""The one place where p-values are adjusted for the number of tests.

A family of tests is adjusted by Holm's method, and the best of several tests by Bonferroni's. A finding rests on the
strictest family, which is every test in the report (`Family` in `finding.py`). A table's `p_adjusted` covers a smaller
family, which the table's documentation names.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from slantwise.estimates.cells import cells
from slantwise.stats.change import can_reject
from slantwise.stats.means import holm


def adjusted_p(p: ArrayLike, least_p: ArrayLike | None = None) -> np.ndarray:
    """Adjusts the p-values (n,) of one family. NaN is no test, and stays NaN.

    Args:
        p: The p-values.
        least_p: The smallest p that each test could have given, if that is known. A test that could never pass the
            correction is then left out of the family, and gets NaN.
    """
    p = np.asarray(p, float)
    if least_p is not None:
        p = np.where(can_reject(np.where(np.isnan(p), np.nan, least_p)), p, np.nan)
    return holm(p)


def with_adjusted_p(table: pd.DataFrame, family: Sequence[str]) -> pd.DataFrame:
    """Adds the column `p_adjusted` after `p`. The rows that share their values of the columns `family` are a family."""
    p, adjusted = table["p"].to_numpy(float, na_value=np.nan), np.full(len(table), np.nan)
    for _, rows in cells(table, family):
        adjusted[rows] = adjusted_p(p[rows])
    table = table.assign(p=p)
    table.insert(table.columns.get_loc("p") + 1, "p_adjusted", adjusted)
    return table


def p_of_best(p: float, tests: int) -> float:
    """Adjusts the smallest p-value of several tests, so that it can stand for the claim that any of them is clear."""
    return min(1.0, tests * p)
