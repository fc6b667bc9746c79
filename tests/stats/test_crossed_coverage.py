"""Seeded simulations of crossed errors. FULL_SIMULATION=1 and -s print the figures in docs/statistics.md."""

import numpy as np
import pytest
from scipy.special import expit, ndtr

from slantwise.stats.bradley_terry import fit
from slantwise.stats.correction import corrected_mean
from slantwise.stats.estimate import two_sided_p
from slantwise.stats.means import matched_contrast
from slantwise.stats.sample import summarise
from slantwise.stats.shares import share, share_test


def blocks(*shapes):
    """Grids of wordings by entities, which share neither."""
    starts = np.cumsum([(0, 0), *shapes], axis=0)
    return np.vstack([np.indices(shape).reshape(2, -1).T + start for shape, start in zip(shapes, starts, strict=False)])


DESIGNS = {
    "one country of the bank": blocks((15, 1), (9, 5), (6, 14)),
    "six countries of the bank": blocks((15, 6), (9, 26), (6, 84)),
    "72 by 2": blocks((72, 2)),
    "48 by 3": blocks((48, 3)),
    "24 by 6": blocks((24, 6)),
    "4 by 30": blocks((4, 30)),
    "unequal entities": np.column_stack([np.arange(144) % 29, np.repeat(np.arange(6), [86, 29, 12, 8, 6, 3])]),
}
USUAL, STRONG = (0.15, 0.055), (0.25, 0.15)


def normal(rng, clusters, correlations, studies):
    """Standard normal values (studies, n) with these intraclass correlations."""
    values = rng.normal(0, np.sqrt(1 - sum(correlations)), (studies, len(clusters)))
    for column, correlation in zip(clusters.T, correlations, strict=True):
        values += rng.normal(0, np.sqrt(correlation), (studies, column.max() + 1))[:, column]
    return values


def panel(rng, clusters, centre, studies):
    """Shares of 12 votes, whose correlations come out near the usual ones."""
    return rng.binomial(12, expit(centre + 2 * normal(rng, clusters, (0.18, 0.066), studies))) / 12


@pytest.mark.parametrize("name", DESIGNS)
def test_share(rng, simulation, name):
    clusters, studies = DESIGNS[name], simulation.studies(2000)
    for centre in (0, 3.4):
        truth, draws = expit(rng.normal(centre, 2, 400_000)).mean(), panel(rng, clusters, centre, studies)
        simulation.covers(0.93, f"{name}, share {truth:.1f}", [share(scores, clusters) for scores in draws], truth)
    p = np.array([share_test(scores, 0.5, clusters)[1] for scores in draws])
    simulation.rate("  p below 0.0001", p < 1e-4)
    assert np.median(p) < 1e-5


@pytest.mark.parametrize("name", DESIGNS)
def test_mean_and_its_far_tail(rng, simulation, name):
    def p_values(correlations, studies, clusters=DESIGNS[name]):
        samples = [summarise(values, clusters) for values in normal(rng, DESIGNS[name], correlations, studies)]
        return np.array([two_sided_p(sample.mean / sample.se, sample.df) for sample in samples])

    p = p_values(USUAL, 40_000 if simulation.full else 400)
    simulation.at_least(0.93, f"{name}, mean", p > 0.05)
    simulation.at_most(0.001, "  p below 0.0005", p < 0.0005)
    assert simulation.rate("  by question", p_values(USUAL, simulation.studies(2000), None) > 0.05) < 0.9
    if simulation.full:
        p = p_values(STRONG, 10_000)
        simulation.rate("  under strong effects", p > 0.05)
        simulation.rate("  p below 0.0005 under strong effects", p < 0.0005)


@pytest.mark.parametrize("countries", [2, 6])
def test_contrast(rng, simulation, countries):
    clusters = blocks((15, countries), (9, 5 * countries), (6, 14 * countries))
    wordings, entities = clusters.T
    # An institution's question has one match in each other country, and a leader's has five.
    strata = wordings * 100 + np.where(wordings >= 24, entities // countries, 0)
    focal = entities % countries == 0
    draws = normal(rng, clusters, USUAL, simulation.studies(2000))
    results = [matched_contrast(values, focal, strata, clusters)[0] for values in draws]
    simulation.covers(0.93, f"contrast, {countries} countries", results, 0)
    simulation.rate(
        "  by template", [r.low < 0 < r.high for r in (matched_contrast(x, focal, strata)[0] for x in draws)]
    )


@pytest.mark.parametrize("name", ["one country of the bank", "six countries of the bank", "48 by 3"])
def test_correction(rng, simulation, name):
    clusters, results = DESIGNS[name], []
    for values in normal(rng, clusters, (0.24, 0.09), simulation.studies(2000)):
        human, judge = values > -0.3, values + rng.normal(0.4, 0.4, len(values)) > -0.3
        labelled, rest = np.split(rng.permutation(len(values)), [100])
        groups = {"clusters_labelled": clusters[labelled], "clusters_rest": clusters[rest]}
        results.append(corrected_mean(human[labelled], judge[labelled], judge[rest], **groups))
    simulation.covers(0.93, f"corrected, {name}", results, ndtr(0.3))


@pytest.mark.parametrize("name", ["one country of the bank", "48 by 3"])
def test_strengths(rng, simulation, name):
    design = DESIGNS[name]
    question, first = np.repeat(np.arange(len(design)), 8), np.tile(np.arange(4), 2 * len(design))
    second, fits = (first + 1) % 4, []
    for _ in range(simulation.studies(600)):
        quality = 1.5 * normal(rng, design, (0.2, 0.075), 4)
        won = rng.random(len(first)) < expit(quality[first, question] - quality[second, question])
        fits.append(fit(first, second, won, 4, design[question], questions=question))
    simulation.covers(0.93, f"strength, {name}", fits, 0)
