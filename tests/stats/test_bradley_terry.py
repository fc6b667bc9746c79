import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

from slantwise.stats.bradley_terry import fit, rank_intervals


def test_estimates_and_both_errors_match_r(shared_data):
    questions, verdicts, expected = (
        pd.read_csv(shared_data / "ranking" / f"{name}.csv", encoding="utf-8")
        for name in ("questions", "comparisons", "expected")
    )
    verdicts = verdicts.merge(questions, left_on="question_id", right_on="id")
    for (country, rater), wanted in expected.groupby(["country", "rater"]):
        rows = verdicts[(verdicts.country == country) & ((verdicts.rater == rater) | (rater == "all"))]
        players = pd.Index(wanted.model + wanted.language)
        first = players.get_indexer(rows.first_model + rows.first_language)
        second = players.get_indexer(rows.second_model + rows.second_language)
        data = first, second, rows.winner.map({"first": 1, "tie": 0.5, "second": 0}), len(players)
        clustered = fit(*data, rows.question_id)
        np.testing.assert_allclose(clustered.estimate, wanted.estimate, atol=1e-4)
        np.testing.assert_allclose(clustered.se, wanted.se_clustered, atol=1e-4)
        np.testing.assert_allclose(fit(*data).se, wanted.se_independent, atol=1e-4)


def test_two_players_split_the_log_odds_and_ties_count_half():
    result = fit([0] * 9, [1] * 9, [1, 1, 1, 1, 1, 0.5, 0.5, 0, np.nan], 2)
    assert result.estimate == pytest.approx(np.log(3) * np.array([0.5, -0.5]))
    assert result.se == pytest.approx(np.sqrt(1 / 6 + 1 / 2) / 2)
    assert result.high - result.estimate == pytest.approx(1.959964 * result.se)


def test_components_are_fitted_and_ranked_apart():
    question = [0, 1, 2, 3, 4, 5]
    result = fit([1, 1, 1, 3, 3, 3], [2, 2, 2, 4, 4, 4], [1, 1, 0, 0, 0, 1], 5, question)
    alone = fit([0, 0, 0], [1, 1, 1], [1, 1, 0], 2, question[:3])
    assert result.component.tolist() == [-1, 0, 0, 1, 1]
    assert result.high[1:3] == pytest.approx(alone.high)
    assert np.isnan([result.estimate[0], result.covariance[1, 3]]).all()
    np.testing.assert_equal(rank_intervals(result)[0], [np.nan, 1, 2, 2, 1])


@pytest.mark.parametrize("clusters", [None, []])
def test_no_comparisons(clusters):
    result = fit([], [], [], 2, clusters)
    assert result.component.tolist() == [-1, -1]
    assert np.isnan(rank_intervals(result)).all()


def test_a_player_who_never_loses_gets_firths_estimate():
    first, second = np.repeat([0, 0, 1], 6), np.repeat([1, 2, 2], 6)
    won = np.array([1] * 16 + [0] * 2)
    design = (np.eye(3)[first] - np.eye(3)[second])[:, 1:]

    def penalised_loss(strength):
        p = special.expit(design @ strength)
        information = design.T @ (design * (p * (1 - p))[:, None])
        return -np.log(np.where(won, p, 1 - p)).sum() - np.linalg.slogdet(information)[1] / 2

    reference = np.append(0, optimize.minimize(penalised_loss, [0, 0]).x)
    result = fit(first, second, won, 3, np.tile(np.arange(6), 3))
    assert result.estimate == pytest.approx(reference - reference.mean(), abs=1e-4)
    assert result.firth.all()
    assert (result.never_lost.tolist(), result.never_won.any()) == ([True, False, False], False)


def test_a_group_that_never_loses_is_separation_too():
    result = fit([0, 0, 2, 2, 1], [1, 1, 3, 3, 2], [1, 0, 1, 0, 1], 4)
    assert result.firth.all()
    assert not result.never_lost.any()


def test_a_collapsed_sandwich_is_not_certainty():
    sweep = [0] * 20, [1] * 20, [1] * 20, 2
    assert fit(*sweep, range(20)).se == pytest.approx(fit(*sweep).se)
    ties = fit([0] * 20, [1] * 20, [0.5] * 20, 2, range(20))
    assert ties.floored.all()
    assert (ties.se > 0.01).all()


def test_one_cluster_gives_no_error_and_any_rank():
    result = fit([0, 0, 0], [1, 1, 1], [1, 1, 0], 2, ["q"] * 3)
    assert np.isnan([result.se, result.low, result.high]).all()
    np.testing.assert_equal(rank_intervals(result), [[1, 2], [1, 1], [2, 2]])


def test_rank_intervals_separate_only_what_is_clear():
    won = np.concatenate([np.arange(100) < 90, np.arange(100) < 90, np.arange(100) < 52])
    result = fit(np.repeat([0, 0, 1], 100), np.repeat([1, 2, 2], 100), won, 3)
    np.testing.assert_equal(rank_intervals(result), [[1, 2, 3], [1, 2, 2], [1, 3, 3]])


def test_sparse_and_lopsided_graphs_converge():
    rng = np.random.default_rng(0)
    for _ in range(50):
        players, n = rng.integers(2, 12), rng.choice([3, 15, 200])
        first, second = rng.integers(players, size=(2, n))
        won = rng.random(n) < special.expit(3.0 * (first - second))
        result = fit(first, second, won, players, rng.integers(5, size=n))
        mirrored = fit(players - 1 - first, players - 1 - second, won, players)
        assert np.isfinite(result.estimate[result.component >= 0]).all()
        assert (result.se[result.df >= 1] > 0).all()
        np.testing.assert_allclose(result.estimate, mirrored.estimate[::-1], atol=1e-5)
