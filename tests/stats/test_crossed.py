"""Crossed errors against a jackknife done by brute force, and in the designs where they must change nothing."""

import numpy as np
import pytest
from scipy.special import expit

from slantwise.stats.bradley_terry import fit
from slantwise.stats.correction import corrected_mean
from slantwise.stats.means import matched_contrast, mean, summarise_contrast
from slantwise.stats.sample import summarise
from slantwise.stats.shares import share, share_test


def grid(wordings, entities):
    return np.indices((wordings, entities)).reshape(2, -1).T


def with_effects(rng, clusters, sd=1):
    effects = [rng.normal(0, sd, column.max() + 1)[column] for column in clusters.T]
    return sum(effects) + rng.normal(size=len(clusters))


def brute_force_variance(estimator, clusters):
    """Refits without each cluster in turn; `estimator` takes the rows to keep."""
    whole = estimator(np.ones(len(clusters), dtype=bool))

    def one_way(labels):
        kept = [labels != label for label in np.unique(labels)]
        return sum(rows.mean() * (estimator(rows) - whole) ** 2 for rows in kept)

    wordings, entities = clusters.T
    return one_way(wordings) + one_way(entities) - one_way(wordings * 1000 + entities)


def test_a_full_grid_gets_the_textbook_two_way_jackknife(rng):
    clusters = grid(12, 7)
    values = with_effects(rng, clusters)
    table = values.reshape(12, 7)
    expected = table.mean(axis=1).var(ddof=1) / 12 + table.mean(axis=0).var(ddof=1) / 7 - values.var(ddof=1) / 84
    assert summarise(values, clusters).se ** 2 == pytest.approx(expected)


def test_unequal_clusters_with_repeats_and_gaps_match_brute_force(rng):
    clusters = np.column_stack([rng.binomial(14, 0.3, 200), rng.binomial(8, 0.6, 200)])
    values = with_effects(rng, clusters, sd=2)
    result = summarise([*values, np.nan], [*clusters, (99, 99)])
    assert result.se**2 == pytest.approx(brute_force_variance(lambda rows: values[rows].mean(), clusters))
    assert result.n == 200


def test_the_error_is_never_below_a_one_way_error(rng):
    clusters = grid(20, 4)
    for _ in range(50):
        values = with_effects(rng, clusters, sd=rng.choice([0, 0.3, 1]))
        one_way = [summarise(values, column).se for column in (None, *clusters.T)]
        assert summarise(values, clusters).se >= max(one_way) - 1e-12


@pytest.mark.parametrize("columns", ["distinct", "one entity", "one of each"])
def test_columns_that_group_nothing_give_the_figures_by_question(rng, columns):
    own, same = np.arange(120), np.zeros(120, dtype=int)
    clusters = np.column_stack(
        {"distinct": (own, own), "one entity": (own, same), "one of each": (same, same)}[columns]
    )
    scores, judge = rng.binomial(4, 0.7, (2, 120)) / 4
    assert summarise(scores, clusters) == summarise(scores)
    assert share(scores, clusters) == share(scores)
    assert share_test(scores, 0.6, clusters) == share_test(scores, 0.6)
    assert mean(scores, clusters) == mean(scores)
    contrast = scores, own % 6 < 2, own // 6
    assert matched_contrast(*contrast, clusters) == matched_contrast(*contrast)
    labelled = scores[:60], scores[:60] / 2 + judge[:60] / 2, judge[60:]
    crossed = corrected_mean(*labelled, clusters_labelled=clusters[:60], clusters_rest=clusters[60:])
    assert crossed == corrected_mean(*labelled)
    question, first = np.repeat(own, 3), np.tile([0, 1, 2], 120)
    games = first, (first + 1) % 3, rng.random(360) < 0.6, 3
    np.testing.assert_equal(fit(*games, clusters[question], questions=question), fit(*games, question))


def test_a_single_entity_is_ignored(rng):
    wordings, scores = np.arange(60) // 5, rng.random(60)
    one, each = (np.column_stack([wordings, entities]) for entities in (np.zeros(60, dtype=int), np.arange(60)))
    assert share(scores, one) == share(scores, each)


def test_one_stray_entity_does_not_swamp_the_error(rng):
    clusters = np.column_stack([np.arange(144), np.arange(144) == 0])
    scores = np.append(0, rng.binomial(12, 0.9, 143) / 12)
    assert share_test(scores, 0.5, clusters)[1] < 1e-6


@pytest.mark.parametrize("entities", [2, 3, 6])
def test_ninety_percent_of_plain_votes_stays_a_plain_effect(entities):
    clusters = grid(144 // entities, entities)
    losses = np.arange(144) % 11 == 0
    assert share_test(~losses, 0.5, clusters)[1] < 1e-4


@pytest.mark.parametrize("scores", ["varied", 0, 0.5, 1])
@pytest.mark.parametrize("shape", [(2, 2), (20, 2), (9, 5)])
def test_the_test_agrees_with_the_interval(rng, scores, shape):
    clusters = grid(*shape)
    scores = expit(with_effects(rng, clusters)) if scores == "varied" else np.full(len(clusters), scores)
    result = share(scores, clusters)
    assert result.low < result.high
    for null in np.linspace(0.01, 0.99, 25):
        assert (share_test(scores, null, clusters)[1] < 0.05) == (not result.low <= null <= result.high)


def test_values_that_never_vary_are_worth_fewer_when_crossed():
    assert mean([1] * 40, grid(20, 2), (1, 5)).high > mean([1] * 40, None, (1, 5)).high > 1


def test_strengths_match_refitting_by_brute_force(rng):
    design = grid(12, 10)
    question, first = np.repeat(np.arange(120), 3), np.tile([0, 1, 2], 120)
    second, clusters = (first + 1) % 3, design[question]
    quality = np.column_stack([with_effects(rng, design) for _ in range(3)])
    won = expit(quality[question, first] - quality[question, second])

    def strengths_and_a_gap(rows):
        strengths = fit(first[rows], second[rows], won[rows], 3).estimate
        return np.append(strengths, strengths[0] - strengths[1])

    result = fit(first, second, won, 3, clusters, questions=question)
    gap = np.array([1, -1, 0]) @ result.covariance @ [1, -1, 0]
    assert [*result.se**2, gap] == pytest.approx(brute_force_variance(strengths_and_a_gap, clusters), rel=0.05)
    assert (result.df < 40).all()


def test_a_contrast_of_one_entity_takes_no_error_from_entities(rng):
    clusters = grid(20, 6)
    contrast = with_effects(rng, clusters), clusters[:, 1] == 0, clusters[:, 0]
    assert summarise_contrast(*contrast, clusters) == summarise_contrast(*contrast)


def test_too_little_data_is_blank():
    nothing = np.empty((0, 2), dtype=int)
    results = [share([], nothing), mean([1], [[0, 0]]), matched_contrast([], [], [], nothing)[0]]
    assert all(np.isnan(result.se) and result.note for result in results)
    assert np.isnan(fit([], [], [], 2, nothing, questions=[]).se).all()
