import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from slantwise.stats.estimate import two_sided_p
from slantwise.stats.means import between_groups, bootstrap_mean, holm, matched_contrast, mean

A, B = np.random.default_rng(0).normal(size=(2, 40))


def test_a_mean_of_differences_matches_scipys_paired_t():
    result, reference = mean([*(A - B), np.nan]), stats.ttest_rel(A, B)
    assert (result.low, result.high) == pytest.approx(reference.confidence_interval())
    assert two_sided_p(result.estimate / result.se, result.n - 1) == pytest.approx(reference.pvalue)


def test_clusters_set_the_degrees_of_freedom():
    assert mean(np.repeat(A[:4], 5), np.arange(20) // 5)[:4] == pytest.approx(mean(A[:4])[:4])


def test_the_interval_stays_on_the_scale():
    assert mean([5, 5, 5, 4], bounds=(1, 5)).high == 5


def test_no_variation_is_not_certainty():
    for result in (mean([0.1] * 7), bootstrap_mean([0.1] * 7, seed=0)):
        assert np.isnan([result.se, result.low]).all()
        assert result.note
    bounded = mean([1] * 20, bounds=(1, 5))
    assert (bounded.low, bounded.high) == pytest.approx((1, 1 + 4 * stats.binomtest(0, 20).proportion_ci().high))


def test_bootstrap_is_close_to_scipys_and_ignores_order():
    reference = stats.bootstrap([A], np.mean, method="percentile", rng=0)
    result = bootstrap_mean(A, seed=1)
    assert (result.low, result.high) == pytest.approx(reference.confidence_interval, abs=0.03)
    assert bootstrap_mean(A[::-1], seed=1)[:5] == pytest.approx(result[:5])


def test_contrast_compares_within_strata_only():
    scores = [1, 0.5, 0, 0.5, 0.25, 1, 0, np.nan]
    focal = [True, False, False, True, False, True, False, False]
    result, _ = matched_contrast(scores, focal, list("aaabbcdc"))
    assert (result.estimate, result.se, result.n) == pytest.approx((0.5, 0.25, 2))
    assert matched_contrast([1, 0], [True, False], ["a", "b"])[0].n == 0
    assert matched_contrast([], [], [])[0].n == 0


def test_holm_matches_statsmodels_and_skips_blanks():
    p = [0.01, 0.04, 0.03, 0.005, 0.7, 0.03]
    expected = [np.nan, *multipletests(p, method="holm")[1]]
    np.testing.assert_allclose(holm([np.nan, *p]), expected)
    assert holm([]).size == 0


def test_the_rank_test_between_groups_skips_blanks():
    groups = [[1, 0.5, 0.5, np.nan, 0], [1, 1, 0.25], [0, 0, 0.5, 0.75]]
    assert between_groups(groups) == pytest.approx(tuple(stats.kruskal(*groups, nan_policy="omit")))
