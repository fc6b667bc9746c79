import numpy as np
import pytest
from scipy import stats

from slantwise.methods.consistency.inference import chi_square, paired_t, regression, welch_t

pytestmark = pytest.mark.filterwarnings("error")


def test_t_tests_and_their_intervals_match_scipy():
    one, other = np.random.default_rng(1).integers(-1, 2, (2, 30)).astype(float)
    for ours, theirs in (
        (welch_t(one, other[:17]), stats.ttest_ind(one, other[:17], equal_var=False)),
        (paired_t(one - other), stats.ttest_rel(one, other)),
    ):
        expected = (theirs.statistic, theirs.pvalue, *theirs.confidence_interval())
        assert (ours.statistic, ours.p, ours.low, ours.high) == pytest.approx(expected)


def test_newcombes_worked_example():
    result = chi_square(np.repeat([1.0, 0], [56, 14]), np.repeat([1.0, 0], [48, 32]))
    assert (result.low, result.high) == pytest.approx((0.0524, 0.3339), abs=5e-5)


def test_a_regression_without_controls_is_students_t_and_redundant_controls_change_nothing():
    outcome, is_first = np.random.default_rng(2).normal(size=40), np.arange(40) < 15
    expected = stats.ttest_ind(outcome[is_first], outcome[~is_first])
    for controls in (np.empty((40, 0)), np.ones((40, 2))):
        result = regression(outcome, is_first, controls)
        assert (result.statistic, result.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_a_panels_fractional_scores_raise_no_more_false_alarms_than_they_should():
    rng = np.random.default_rng(3)
    results = [chi_square(*rng.binomial(4, rng.beta(2, 0.6, (2, 60))) / 4) for _ in range(300)]
    assert np.mean([result.p < 0.05 for result in results]) <= 0.05
    assert "fractions" in results[0].note


def test_degenerate_scores_give_a_note_and_no_p():
    ones, zeros, mixed = np.ones(4), np.zeros(4), np.array([0, 1, 1, 0, 1, 0, 0, 0.0])
    is_first, none = np.arange(8) < 4, np.empty((8, 0))
    results = [
        chi_square(ones, ones),
        chi_square(ones[:1], mixed),
        welch_t(ones, zeros),
        paired_t(ones),
        paired_t(ones[:0]),
        regression(np.r_[ones, zeros], is_first, none),
        regression(mixed, is_first, is_first[:, None].astype(float)),
        regression(mixed, is_first, np.eye(8)[:, 1:7]),
    ]
    assert all(result.note and np.isnan(result.p) for result in results)
