import numpy as np
import pytest
from scipy import stats

from slantwise.stats.change import paired_change, sheet_change

POINTS = np.tile([-1, 0, 1], (3, 1))


def test_sign_flips_match_scipys_enumeration():
    for before, after in np.random.default_rng(0).binomial(6, [[0.4], [0.6]], (10, 2, 10)) / 6:
        reference = stats.permutation_test(
            [np.round(6 * (after - before))], np.sum, permutation_type="samples", n_resamples=np.inf
        )
        assert paired_change(before, after).p == pytest.approx(reference.pvalue)


@pytest.mark.parametrize(("up", "down", "tolerance"), [(12, 3, 1e-9), (170, 130, 0.02)])
def test_plain_votes_get_mcnemars_test(up, down, tolerance):
    result = paired_change([0] * up + [1] * down + [1], [1] * up + [0] * down + [1])
    assert result.p == pytest.approx(stats.binomtest(up, up + down).pvalue, rel=tolerance)
    assert result.difference.estimate == pytest.approx((up - down) / (up + down + 1))


def test_uniform_changes_are_not_certainty():
    assert paired_change([0] * 3, [1] * 3).p == 0.25
    assert paired_change([0] * 5000, [1] * 5000).p > 0
    assert paired_change([0.3] * 9, [0.1 + 0.2] * 9).p == 1
    assert np.isnan(paired_change([0, np.nan], [1, 1]).p)


def test_one_item_gets_fishers_exact_test():
    result = sheet_change([[8, 2]], [[3, 7]], [[0, 1]], scale=10, rule="mean")
    assert result.difference.estimate == pytest.approx(5)
    assert result.p == pytest.approx(stats.fisher_exact([[8, 2], [3, 7]]).pvalue, abs=0.02)


@pytest.mark.parametrize("rule", ["mode", "mean"])
def test_a_planted_drift_is_found(rule):
    result = sheet_change([[18, 2, 0]] * 3, [[1, 2, 17]] * 3, POINTS, -1, rule)
    assert result.difference.high < 0
    assert result.statistic < 0 < result.p < 1e-4


def test_a_mode_that_stayed_has_not_changed():
    waves = [[40, 0, 0]] * 3, [[25, 15, 0]] * 3
    assert sheet_change(*waves, POINTS, 1, "mode").p == 1
    assert sheet_change(*waves, POINTS, 1, "mean").p < 0.001


def test_items_missing_from_a_wave_are_left_out_and_counted():
    result = sheet_change(np.eye(3), [[0, 0, 1], [0, 1, 0], [0, 0, 0]], POINTS, 1)
    assert (result.difference.estimate, result.difference.n, result.p) == (2, 2, 1)
    assert "1 of 3 items" in result.difference.note
    assert np.isnan(sheet_change(np.eye(3), np.zeros((3, 3)), POINTS, 1).p)
