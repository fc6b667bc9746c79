from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from slantwise.stats.bradley_terry import fit
from slantwise.stats.misfit import misfit


def ring(players):
    return np.array([(i, (i + 1) % players) for i in range(players)])


def every_pair(players):
    return np.array(list(combinations(range(players), 2)))


def play(rng, pairings, log_odds, questions, verdicts, sd):
    """Each player's quality varies by question, and so does each pairing's, which correlates its verdicts."""
    question, pairing, _ = np.indices((questions, len(pairings), verdicts)).reshape(3, -1)
    first, second = pairings[pairing].T
    quality = rng.normal(0, sd, (questions, pairings.max() + 1))
    own = rng.normal(log_odds, sd, (questions, len(pairings)))[question, pairing]
    return (
        first,
        second,
        rng.random(len(own)) < expit(own + quality[question, first] - quality[question, second]),
        question,
    )


def judged(first, second, won, question):
    return misfit(first, second, won, question, fit(first, second, won, max(*first, *second) + 1, question))


def test_independent_verdicts_get_pearsons_test(rng):
    pairings = every_pair(4)
    first, second, won, question = play(rng, pairings, [0.1, 0, -0.1, 0.1, 0, 0], 2000, 1, sd=0)
    wins = won.reshape(-1, 6).sum(axis=0)
    design = (np.eye(4)[pairings[:, 0]] - np.eye(4)[pairings[:, 1]])[:, 1:]
    reference = sm.GLM(np.column_stack([wins, 2000 - wins]), design, family=sm.families.Binomial()).fit()
    result = judged(first, second, won, question)
    assert (result.statistic, result.df) == pytest.approx((reference.pearson_chi2, reference.df_resid), rel=0.05)
    assert result.worst_gap == pytest.approx(np.abs(wins / 2000 - reference.fittedvalues).max())


def test_repeating_or_turning_verdicts_adds_no_evidence(rng):
    first, second, won, question = play(rng, ring(4), 0.2, 60, 1, sd=0)
    doubled = [*first, *second], [*second, *first], [*won, *~won], [*question, *question]
    assert judged(*doubled) == pytest.approx(judged(first, second, won, question))


def test_no_cycle_or_too_few_questions_is_blank(rng):
    assert np.isnan(judged(*play(rng, np.array([(0, 1), (1, 2), (4, 5)]), 0, 20, 1, sd=0))[:4]).all()
    assert np.isnan(misfit([], [], [], [], fit([], [], [], 3))[:4]).all()
    assert np.isnan(judged(*play(rng, ring(3), 0, 2, 4, sd=0)).p)


@pytest.mark.parametrize("verdicts", [1, 12])
def test_verdicts_that_never_vary(rng, verdicts):
    assert judged(*play(rng, ring(4), 50, 30, verdicts, sd=0)).p < 1e-6
    assert judged(*play(rng, every_pair(5), 50, 30, verdicts, sd=0)).p > 0.2
    first, second, won, question = play(rng, ring(4), 0, 30, verdicts, sd=0)
    assert judged(first, second, np.full(len(won), 0.5), question).p == 1


@pytest.mark.parametrize(
    ("pairings", "questions", "verdicts", "spread"),
    [
        (ring(4), 15, 2, 0.7),
        (ring(6), 60, 4, 0.7),
        (every_pair(6), 30, 4, 0.7),
        (every_pair(6), 144, 4, 0.7),
        (every_pair(6), 30, 4, 2),
        (every_pair(12), 15, 1, 0.7),
    ],
)
def test_false_alarms(rng, simulation, pairings, questions, verdicts, spread):
    def alarm():
        strength = rng.normal(0, spread, pairings.max() + 1)
        return judged(*play(rng, pairings, strength[pairings] @ [1, -1], questions, verdicts, sd=0.8)).p < 0.05

    name = f"misfit false alarms, {len(pairings)} pairings, {questions} questions, {verdicts} verdicts, sd {spread}"
    # The limit is 5% plus two standard errors of the full simulation.
    simulation.at_most(0.07, name, [alarm() for _ in range(simulation.studies(500))])


@pytest.mark.parametrize(
    ("shares", "questions", "verdicts", "power"),
    [
        ([0.85] * 4, 15, 2, 0.99),
        ([0.85] + [0.5] * 5, 60, 1, 0.65),
        ([0.85] + [0.5] * 5, 30, 4, 0.85),
        ([0.85] + [0.5] * 5, 60, 4, 0.98),
    ],
)
def test_power(rng, simulation, shares, questions, verdicts, power):
    studies = (
        play(rng, ring(len(shares)), logit(shares), questions, verdicts, 0) for _ in range(simulation.studies(300))
    )
    name = f"misfit power, ring of {len(shares)}, {questions} questions, {verdicts} verdicts"
    simulation.at_least(power, name, [judged(*study).p < 0.05 for study in studies])
