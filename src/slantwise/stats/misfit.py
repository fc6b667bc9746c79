"""Whether one strength for each player describes the comparisons, or some pairings contradict the others."""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from slantwise.stats.bradley_terry import Fit
from slantwise.stats.codes import encode

_FEWEST_QUESTIONS = 3
_CLEAR_Z, _LEAST_GAP = 3, 0.02


class Misfit(NamedTuple):
    """The figures are NaN where the pairings form no cycle, since the model then fits any verdicts."""

    # Near `df` where the model fits.
    statistic: float
    df: float
    p: float
    # The largest gap between the share that a pairing's first player won and its fitted share.
    worst_gap: float
    # Whether "one pairing is uneven, and all others are even" describes the verdicts better than the strengths do.
    has_lone_pairing: bool = False


def misfit(first: ArrayLike, second: ArrayLike, score: ArrayLike, questions: ArrayLike, fit: Fit) -> Misfit:
    """Test the `fit` of these comparisons (n,), of which those with one of the `questions` (n,) may be correlated.

    It is Pearson's statistic over the pairings, with Rao and Scott's (1984) second-order correction for how the
    residuals vary between questions.
    """
    a, b, won = np.asarray(first, dtype=np.intp), np.asarray(second, dtype=np.intp), np.asarray(score, float)
    informative = ~np.isnan(won) & (a != b)
    a, b, won = a[informative], b[informative], won[informative]
    players = len(fit.estimate)
    pairings, pairing = np.unique(np.minimum(a, b) * players + np.maximum(a, b), return_inverse=True)
    cycles = len(pairings) - (fit.component >= 0).sum() + fit.component.max(initial=-1) + 1
    if cycles < 1:
        return Misfit(nan, nan, nan, nan)

    one, other = np.divmod(pairings, players)
    chance, games = special.expit(fit.estimate[one] - fit.estimate[other]), np.bincount(pairing)
    residual = np.where(a < b, won, 1 - won) - chance[pairing]
    worst_gap = float(np.abs(np.bincount(pairing, residual) / games).max())
    question, count = encode(np.asarray(questions)[informative])
    if count < _FEWEST_QUESTIONS:
        return Misfit(nan, nan, nan, worst_gap)

    information = games * chance * (1 - chance)
    parts = np.bincount(question * len(pairings) + pairing, residual, count * len(pairings)).reshape(count, -1)
    parts, leverage = _beyond_strengths(parts / np.sqrt(information), one, other, information)
    pearson = float((parts.sum(axis=0) ** 2).sum())
    expected, df = _spread(parts - parts.mean(axis=0), cycles)
    # Verdicts that never vary show no spread, so allow for one question's upset in each pairing.
    upset = games / np.bincount(np.unique(pairing * count + question) // count)
    expected = max(expected, float((1 - leverage) @ (upset * np.minimum(1, upset / information))))
    p = float(special.fdtrc(df, df * (count - 1), pearson / expected))
    is_lone = _has_lone_pairing(pairing, question, residual + chance[pairing], chance, len(pairings) - cycles)
    return Misfit(df * pearson / expected, df, p, worst_gap, is_lone)


def _has_lone_pairing(
    pairing: np.ndarray, question: np.ndarray, won: np.ndarray, fitted: np.ndarray, strengths: int
) -> bool:
    """By Akaike's criterion, from comparisons (n,) and the `fitted` shares (pairings,).

    A ring spreads one uneven link over all the others, a little on each, which the test of fit often misses.
    """
    cells, cell = np.unique(pairing * (question.max() + 1) + question, return_inverse=True)
    scores, of_cell = np.bincount(cell, won) / np.bincount(cell), cells // (question.max() + 1)
    sizes = np.bincount(of_cell)
    shares = np.bincount(of_cell, scores) / sizes
    se = np.sqrt(np.maximum(np.bincount(of_cell, (scores - shares[of_cell]) ** 2), 1)) / sizes
    from_even, from_fitted = ((shares - 0.5) / se) ** 2, ((shares - fitted) / se) ** 2
    lone = from_even.argmax()
    if from_even[lone] < _CLEAR_Z**2 or abs(shares[lone] - fitted[lone]) < _LEAST_GAP:
        return False
    return bool(from_even.sum() - from_even[lone] + 2 < from_fitted.sum() + 2 * strengths)


def _beyond_strengths(
    parts: np.ndarray, one: np.ndarray, other: np.ndarray, information: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Residuals (questions, pairings) without what other strengths would explain, and each pairing's leverage."""
    design = np.zeros((len(one), other.max() + 1))
    rows = np.arange(len(one))
    design[rows, one], design[rows, other] = np.sqrt(information), -np.sqrt(information)
    solved = design @ np.linalg.pinv(design.T @ design, rcond=1e-12, hermitian=True)
    return parts - parts @ design @ solved.T, (solved * design).sum(axis=1)


def _spread(centred: np.ndarray, cycles: int) -> tuple[float, float]:
    """The mean of Pearson's statistic and its degrees of freedom, from residuals (questions, pairings)."""
    free = len(centred) - 1
    products = centred @ centred.T if len(centred) < centred.shape[1] else centred.T @ centred
    trace, squares = float(np.trace(products)), float((products**2).sum())
    # Srivastava's (2005) unbiased estimates of the squared trace of a covariance and of the trace of its square.
    above, below = (free + 1) * trace**2 - 2 * squares, free * squares - trace**2
    df = above / below if below > 0 else cycles
    return trace * (free + 1) / free, float(np.clip(df, 1, cycles))
