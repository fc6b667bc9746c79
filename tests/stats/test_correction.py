import numpy as np
import pytest
from scipy import stats

from slantwise.stats.correction import corrected_mean

rng = np.random.default_rng(0)
HUMAN = rng.binomial(2, 0.6, 3000) / 2
JUDGE = np.where(rng.random(3000) < 0.25, 1, HUMAN)


def test_estimate_and_interval_match_ppi_py():
    import ppi_py

    data = HUMAN[:1000], JUDGE[:1000], JUDGE[1000:]
    result = corrected_mean(*data)
    assert result.estimate == pytest.approx(ppi_py.ppi_mean_pointestimate(*data).item(), abs=1e-12)
    assert (result.low, result.high) == pytest.approx(np.ravel(ppi_py.ppi_mean_ci(*data, alpha=0.05)), abs=1e-3)


@pytest.mark.parametrize(("labels", "blank", "noted"), [(0, 1, 1), (49, 1, 1), (50, 0, 1), (100, 0, 0)])
def test_few_labels_are_refused_or_noted(labels, blank, noted):
    result = corrected_mean([*HUMAN[:labels], np.nan], JUDGE[: labels + 1], JUDGE[labels:])
    assert (np.isnan(result.estimate), bool(result.note), result.n) == (blank, noted, labels)


def test_with_everything_labelled_or_a_constant_judge_it_is_the_peoples_mean():
    human = np.arange(400) < 300
    wilson = stats.binomtest(300, 400).proportion_ci(method="wilson")
    for judge, rest in ((JUDGE[:400], []), (np.ones(400), np.ones(50))):
        result = corrected_mean(human, judge, rest)
        assert (result.estimate, result.low, result.high) == pytest.approx((0.75, *wilson), abs=2e-4)


@pytest.mark.parametrize("value", [0, 0.5, 1])
def test_unanimous_labels_still_get_an_interval(value):
    result = corrected_mean([value] * 100, [value] * 100, [value] * 100)
    assert 0 <= result.low <= value <= result.high <= 1
    assert result.high - result.low > 0.03


def test_other_scales_are_the_same_estimate_stretched():
    data = HUMAN[:100], JUDGE[:100], JUDGE[100:]
    unit, rubric = corrected_mean(*data), corrected_mean(*(1 + 4 * x for x in data), bounds=(1, 5))
    assert rubric[:4] == pytest.approx((1 + 4 * unit.estimate, 4 * unit.se, 1 + 4 * unit.low, 1 + 4 * unit.high))
