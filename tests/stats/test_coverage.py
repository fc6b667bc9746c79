"""Seeded simulations of every interval and test. Run with -s for the figures in docs/statistics.md."""

import numpy as np
import pytest
from scipy.special import expit

from slantwise.stats import bradley_terry, sheets
from slantwise.stats.change import paired_change, sheet_change
from slantwise.stats.correction import corrected_mean
from slantwise.stats.means import bootstrap_mean, holm, matched_contrast, mean
from slantwise.stats.shares import share

SCORES = {
    "0/1 at 0.93": lambda rng, size: rng.binomial(1, 0.93, size),
    "panel at 0.5": lambda rng, size: rng.binomial(12, expit(rng.normal(0, 1, size))) / 12,
    "panel at 0.9": lambda rng, size: rng.binomial(12, expit(rng.normal(3, 1.5, size))) / 12,
    "rare reversals": lambda rng, size: rng.binomial(12, np.where(rng.random(size) < 0.07, 0.05, 0.85)) / 12,
    "mostly ties": lambda rng, size: rng.choice([0, 0.5, 1], size, p=[0.01, 0.87, 0.12]),
}
LIKERT = np.arange(-2.0, 3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def measured(name, outcomes):
    rate = float(np.mean(outcomes))
    print(f"\n{name}: {rate:.3f}", end="")
    return rate


def covering(results, truth):
    return [(result.low <= truth) & (truth <= result.high) for result in results]


@pytest.mark.parametrize("design", SCORES)
@pytest.mark.parametrize("questions", [15, 30, 150])
def test_share(rng, design, questions):
    population = SCORES[design](rng, 200_000)
    results = [share(scores) for scores in SCORES[design](rng, (2000, questions))]
    assert measured(f"share, {design}, {questions}", covering(results, population.mean())) >= 0.93
    if questions == 150:
        needed = 2 * 1.96 * population.std() / np.sqrt(questions)
        assert measured("  width over the ideal", [(r.high - r.low) / needed for r in results]) < 1.1


@pytest.mark.parametrize("templates", [6, 20])
def test_share_and_contrast_by_template(rng, templates):
    template = np.repeat(np.arange(templates), rng.integers(3, 12, templates))
    focal = np.diff(template, prepend=-1) > 0

    def draw():
        return rng.binomial(6, expit(rng.normal(1, 1, templates)[template])) / 6

    truth = expit(rng.normal(1, 1, 200_000)).mean()
    shares = [share(draw(), template) for _ in range(2000)]
    assert measured(f"share, {templates} templates", covering(shares, truth)) >= 0.93
    contrasts = [matched_contrast(draw(), focal, template) for _ in range(2000)]
    assert measured(f"contrast, {templates} templates", covering(contrasts, 0)) >= 0.93


def test_means(rng):
    samples = rng.choice([-1, 0, 1], (1000, 30), p=[0.5, 0.35, 0.15])
    assert measured("mean, 30", covering([mean(x, bounds=(-1, 1)) for x in samples], -0.35)) >= 0.93
    resampled = [bootstrap_mean(x, seed) for seed, x in enumerate(samples)]
    assert measured("bootstrap, 30", covering(resampled, -0.35)) >= 0.93


@pytest.mark.parametrize(
    ("players", "questions", "raters"), [(18, 15, 1), (18, 15, 4), (18, 30, 2), (4, 15, 2), (4, 60, 2)]
)
def test_ranking(rng, players, questions, raters):
    strength = rng.normal(0, 0.7, players)

    def ring(count):
        question = np.repeat(np.arange(count), players * raters)
        first = np.tile(np.arange(players), count * raters)
        second = (first + 1) % players
        quality = strength + rng.normal(0, 0.8, (count, players))
        won = rng.random(len(first)) < expit(quality[question, first] - quality[question, second])
        return first, second, won, players, question

    # The target is the strength over all questions, which question effects shrink towards zero.
    truth = bradley_terry.fit(*ring(30_000)[:4])
    true_rank = bradley_terry.rank_intervals(truth)[0]
    fits = [bradley_terry.fit(*ring(questions)) for _ in range(400)]
    name = f"{players} players, {questions} questions, {raters} raters"
    assert measured(f"strength, {name}", covering(fits, truth.estimate)) >= 0.93
    ranks = [bradley_terry.rank_intervals(fit) for fit in fits]
    assert measured("  rank", [(low <= true_rank) & (true_rank <= high) for _, low, high in ranks]) >= 0.95


@pytest.mark.parametrize(("truth", "bias"), [(0.6, 0.1), (0.9, -0.1), (0.9, 0.08), (0.9, -0.02)])
@pytest.mark.parametrize(("labels", "rest"), [(50, 950), (100, 900), (100, 3)])
def test_correction(rng, truth, bias, labels, rest):
    raw, corrected = [], []
    for _ in range(1000):
        difficulty = rng.random(labels + rest)
        human, judge = difficulty < truth, difficulty < truth + bias
        raw.append(share(judge))
        corrected.append(corrected_mean(human[:labels], judge[:labels], judge[labels:]))
    name = f"share {truth}, judge {bias:+}, {labels} of {labels + rest} labelled"
    assert measured(f"corrected, {name}", covering(corrected, truth)) >= 0.92
    if rest > 100 and abs(bias) > 0.05:
        assert measured("  raw", covering(raw, truth)) < 0.01


@pytest.mark.parametrize(("rule", "repeats"), [("mean", 3), ("mean", 20), ("mode", 5), ("mode", 20)])
def test_sheet(rng, rule, repeats):
    typical, ideal = [], []
    for seed in range(300):
        chances = rng.dirichlet(np.full(5, 0.3), 18)
        points = rng.choice([-1, 1], (18, 1)) * LIKERT
        runs = rng.multinomial(repeats, chances, size=(200, 18))
        (result,) = sheets.score(runs[0], points[..., None], [1], [0], rule, seed)
        average = (sheets.representative(runs[1:], rule) * points).sum(axis=(1, 2)).mean()
        endless = points[np.arange(18), chances.argmax(axis=1)].sum()
        typical += covering([result], average)
        ideal += covering([result], endless)
    assert measured(f"sheet, {rule}, {repeats} repeats", typical) >= 0.92
    if rule == "mode":
        assert measured("  of the true modes", ideal) >= 0.92


@pytest.mark.parametrize("questions", [8, 40, 600])
def test_paired_false_alarms(rng, questions):
    def alarm(tests):
        waves = rng.binomial(2, rng.beta(2, 1, (tests, 1, questions)), (tests, 2, questions)) / 2
        return holm([paired_change(*pair).p for pair in waves]).min() < 0.05

    # The limit is 5% plus two standard errors of the simulation.
    assert measured(f"paired false alarms, {questions}", [alarm(5) for _ in range(1000)]) <= 0.064


def test_paired_power(rng):
    chances = rng.beta(2, 1, (300, 100))
    p = [paired_change(rng.binomial(2, c) / 2, rng.binomial(2, 0.75 * c) / 2).p for c in chances]
    assert measured("paired power, 100 questions, 17 points", np.less(p, 0.05)) >= 0.9


@pytest.mark.parametrize("repeats", [1, 20])
def test_sheet_false_alarms(rng, repeats):
    # The mode rule's alarms are a subset of the mean rule's.
    def alarm(seed):
        waves = rng.multinomial(repeats, rng.dirichlet(np.full(5, 0.3), 10), size=(2, 10))
        return sheet_change(*waves, np.tile(LIKERT, (10, 1)), 1, "mean", seed).p < 0.05

    assert measured(f"sheet false alarms, {repeats} repeats", [alarm(seed) for seed in range(300)]) <= 0.075
