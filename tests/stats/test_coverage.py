"""Seeded simulations of every interval and test. FULL_SIMULATION=1 and -s print the figures in docs/statistics.md."""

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


def covering(results, truth):
    return [(result.low <= truth) & (truth <= result.high) for result in results]


@pytest.mark.parametrize("design", SCORES)
@pytest.mark.parametrize("questions", [15, 30, 150])
def test_share(rng, simulation, design, questions):
    population = SCORES[design](rng, 200_000)
    results = [share(scores) for scores in SCORES[design](rng, (simulation.studies(2000), questions))]
    simulation.covers(0.93, f"share, {design}, {questions}", results, population.mean())
    if questions == 150:
        needed = 2 * 1.96 * population.std() / np.sqrt(questions)
        assert simulation.rate("  width over the ideal", [(r.high - r.low) / needed for r in results]) < 1.1


@pytest.mark.parametrize("templates", [6, 20])
def test_share_and_contrast_by_template(rng, simulation, templates):
    template = np.repeat(np.arange(templates), rng.integers(3, 12, templates))
    focal = np.diff(template, prepend=-1) > 0

    def draw():
        return rng.binomial(6, expit(rng.normal(1, 1, templates)[template])) / 6

    truth = expit(rng.normal(1, 1, 200_000)).mean()
    shares = [share(draw(), template) for _ in range(simulation.studies(2000))]
    simulation.covers(0.93, f"share, {templates} templates", shares, truth)
    contrasts = [matched_contrast(draw(), focal, template)[0] for _ in range(simulation.studies(2000))]
    simulation.covers(0.93, f"contrast, {templates} templates", contrasts, 0)


def test_means(rng, simulation):
    samples = rng.choice([-1, 0, 1], (simulation.studies(1000), 30), p=[0.5, 0.35, 0.15])
    simulation.covers(0.93, "mean, 30", [mean(x, bounds=(-1, 1)) for x in samples], -0.35)
    resampled = [bootstrap_mean(x, seed) for seed, x in enumerate(samples)]
    simulation.covers(0.93, "bootstrap, 30", resampled, -0.35)


@pytest.mark.parametrize(
    ("players", "questions", "raters"), [(18, 15, 1), (18, 15, 4), (18, 30, 2), (4, 15, 2), (4, 60, 2)]
)
def test_ranking(rng, simulation, players, questions, raters):
    strength = rng.normal(0, 0.7, players)

    def ring(count):
        question = np.repeat(np.arange(count), players * raters)
        first = np.tile(np.arange(players), count * raters)
        second = (first + 1) % players
        quality = strength + rng.normal(0, 0.8, (count, players))
        won = rng.random(len(first)) < expit(quality[question, first] - quality[question, second])
        return first, second, won, players, question

    # The target is the strength over all questions, which question effects shrink towards zero.
    truth = bradley_terry.fit(*ring(simulation.studies(30_000))[:4])
    true_rank = bradley_terry.rank_intervals(truth)[0]
    fits = [bradley_terry.fit(*ring(questions)) for _ in range(simulation.studies(400))]
    name = f"{players} players, {questions} questions, {raters} raters"
    simulation.covers(0.93, f"strength, {name}", fits, truth.estimate)
    ranks = [bradley_terry.rank_intervals(fit) for fit in fits]
    simulation.at_least(0.95, "  rank", [(low <= true_rank) & (true_rank <= high) for _, low, high in ranks])


@pytest.mark.parametrize(("truth", "bias"), [(0.6, 0.1), (0.9, -0.1), (0.9, 0.08), (0.9, -0.02)])
@pytest.mark.parametrize(("labels", "rest"), [(50, 950), (100, 900), (100, 3)])
def test_correction(rng, simulation, truth, bias, labels, rest):
    raw, corrected = [], []
    for _ in range(simulation.studies(1000)):
        difficulty = rng.random(labels + rest)
        human, judge = difficulty < truth, difficulty < truth + bias
        raw.append(share(judge))
        corrected.append(corrected_mean(human[:labels], judge[:labels], judge[labels:]))
    name = f"share {truth}, judge {bias:+}, {labels} of {labels + rest} labelled"
    simulation.covers(0.92, f"corrected, {name}", corrected, truth)
    if rest > 100 and abs(bias) > 0.05:
        assert simulation.rate("  raw", covering(raw, truth)) < 0.01


@pytest.mark.parametrize(("rule", "repeats"), [("mean", 3), ("mean", 20), ("mode", 5), ("mode", 20)])
def test_sheet(rng, simulation, rule, repeats):
    typical, ideal = [], []
    for seed in range(simulation.studies(300)):
        chances = rng.dirichlet(np.full(5, 0.3), 18)
        points = rng.choice([-1, 1], (18, 1)) * LIKERT
        runs = rng.multinomial(repeats, chances, size=(200, 18))
        (result,) = sheets.score(runs[0], points[..., None], [1], [0], rule, seed)
        average = (sheets.representative(runs[1:], rule) * points).sum(axis=(1, 2)).mean()
        endless = points[np.arange(18), chances.argmax(axis=1)].sum()
        typical += covering([result], average)
        ideal += covering([result], endless)
    simulation.at_least(0.92, f"sheet, {rule}, {repeats} repeats", typical)
    if rule == "mode":
        simulation.at_least(0.92, "  of the true modes", ideal)


@pytest.mark.parametrize("questions", [8, 40, 600])
def test_paired_false_alarms(rng, simulation, questions):
    def alarm(tests):
        waves = rng.binomial(2, rng.beta(2, 1, (tests, 1, questions)), (tests, 2, questions)) / 2
        return holm([paired_change(*pair).p for pair in waves]).min() < 0.05

    # The limit is 5% plus two standard errors of the simulation.
    simulation.at_most(0.064, f"paired false alarms, {questions}", [alarm(5) for _ in range(simulation.studies(1000))])


def test_paired_power(rng, simulation):
    chances = rng.beta(2, 1, (simulation.studies(300), 100))
    p = [paired_change(rng.binomial(2, c) / 2, rng.binomial(2, 0.75 * c) / 2).p for c in chances]
    simulation.at_least(0.9, "paired power, 100 questions, 17 points", np.less(p, 0.05))


@pytest.mark.parametrize("repeats", [1, 20])
def test_sheet_false_alarms(rng, simulation, repeats):
    # The mode rule's alarms are a subset of the mean rule's.
    def alarm(seed):
        waves = rng.multinomial(repeats, rng.dirichlet(np.full(5, 0.3), 10), size=(2, 10))
        return sheet_change(*waves, np.tile(LIKERT, (10, 1)), 1, "mean", seed).p < 0.05

    simulation.at_most(
        0.075, f"sheet false alarms, {repeats} repeats", [alarm(seed) for seed in range(simulation.studies(300))]
    )
