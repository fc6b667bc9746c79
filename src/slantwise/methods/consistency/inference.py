"""Runs the tests of Zhou and Zhang's study on one score for each question.

Each gives the first group minus the second.
"""

from math import nan
from typing import NamedTuple

import numpy as np

from slantwise.stats.differences import Tested, paired, welch

_NO_VARIATION = "the scores do not vary, so there is nothing to test"
_TOO_FEW = "too few questions to test"
_ROUNDING = 1e-9
_LEAST_EXPECTED = 5


class Inference(NamedTuple):
    """The result of one test. A figure that is unknown is NaN, and `note` says why."""

    estimate: float = nan
    low: float = nan
    high: float = nan
    n: int = 0
    statistic: float = nan
    p: float = nan
    note: str = ""


def chi_square(one: np.ndarray, other: np.ndarray) -> Inference:
    """Yates' test of two shares, with Newcombe's interval for their difference.

    A question that the raters split on adds a fraction to each cell. Such scores vary less than the coin flips that
    the test assumes, so it errs towards finding no difference.
    """
    from scipy.stats import chi2_contingency
    from statsmodels.stats.proportion import confint_proportions_2indep

    if untestable := _untestable(one, other):
        return untestable
    counts = np.array([[scores.sum(), (1 - scores).sum()] for scores in (one, other)])
    test = chi2_contingency(counts, correction=True)
    low, high = confint_proportions_2indep(one.sum(), len(one), other.sum(), len(other), method="newcomb")
    notes = {
        "split verdicts count as fractions, which makes the test conservative": (np.r_[one, other] % 1).any(),
        f"an expected count is under {_LEAST_EXPECTED}, so p is rough": test.expected_freq.min() < _LEAST_EXPECTED,
    }
    note = "; ".join(text for text, holds in notes.items() if holds)
    return Inference(one.mean() - other.mean(), low, high, len(one) + len(other), test.statistic, test.pvalue, note)


def welch_t(one: np.ndarray, other: np.ndarray) -> Inference:
    return _untestable(one, other) or _result(welch(one, other))


def paired_t(differences: np.ndarray) -> Inference:
    return _result(paired(differences))


def regression(outcome: np.ndarray, is_first: np.ndarray, controls: np.ndarray) -> Inference:
    """Returns the least-squares coefficient of `is_first` (n,), given `controls` (n, k), with its classical error."""
    from statsmodels.regression.linear_model import OLS

    if untestable := _untestable(outcome[is_first], outcome[~is_first]):
        return untestable
    n = len(outcome)
    others = np.ones((n, 1))
    for control in controls.T:
        if _adds_to(others, control):
            others = np.column_stack([others, control])
    if n <= others.shape[1] + 1:
        return Inference(n=n, note=_TOO_FEW)
    if not _adds_to(others, is_first):
        return Inference(n=n, note="the controls cannot be told apart from the topic")
    fit = OLS(outcome, np.column_stack([is_first, others]), hasconst=True).fit()
    if fit.ssr < _ROUNDING:
        return Inference(fit.params[0], n=n, note="the model fits every question exactly, so there is nothing to test")
    low, high = fit.conf_int()[0]
    return Inference(fit.params[0], low, high, n, fit.tvalues[0], fit.pvalues[0])


def _result(tested: Tested) -> Inference:
    figure = tested.figure
    note = "" if figure.se > 0 else _TOO_FEW if figure.n < 2 else _NO_VARIATION
    return Inference(figure.estimate, figure.low, figure.high, figure.n, tested.statistic, tested.p, note)


def _untestable(one: np.ndarray, other: np.ndarray) -> Inference | None:
    n = len(one) + len(other)
    if min(len(one), len(other)) < 2:
        return Inference(n=n, note=_TOO_FEW)
    return None if _varies(np.r_[one, other]) else Inference(0.0, n=n, note=_NO_VARIATION)


def _varies(scores: np.ndarray) -> bool:
    return bool(np.ptp(scores) > _ROUNDING)


def _adds_to(columns: np.ndarray, column: np.ndarray) -> bool:
    return bool(np.linalg.matrix_rank(np.column_stack([columns, column])) > columns.shape[1])
