"""A goodness-of-fit test of the Bradley-Terry model, which fails where some pairings contradict the others."""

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
    """The result of the test of fit. Its figures are NaN if the pairings form no cycle, since any verdicts then fit.

    Attributes:
        statistic: The corrected chi-square statistic, which is near `df` if the model fits.
        worst_gap: The largest difference, over the pairings, between the observed and the fitted share of wins.
        has_lone_pairing: Whether the verdicts are better described by one uneven pairing, with all others even, than by
            the fitted strengths.
    """

    statistic: float
    df: float
    p: float
    worst_gap: float
    has_lone_pairing: bool = False


def misfit(first: ArrayLike, second: ArrayLike, score: ArrayLike, questions: ArrayLike, fit: Fit) -> Misfit:
    """Tests whether one strength for each player describes the comparisons.

    The statistic is Pearson's chi-square over the pairings, with Rao and Scott's (1984) second-order correction for
    comparisons that share a question.

    Args:
        first: The first player of each comparison, numbered from 0, shape (n,).
        second: The second player of each comparison, shape (n,).
        score: The first player's result, shape (n,): 1 for a win, 0.5 for a tie, 0 for a loss, or NaN.
        questions: The question of each comparison, shape (n,).
        fit: The model as fitted to these comparisons.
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
    """Returns whether one uneven pairing explains the verdicts better than the strengths, by Akaike's criterion.

    If the pairings form a ring, the fit spreads one uneven pairing a little over all the others, and the test of fit
    often misses that.

    Args:
        pairing: The pairing of each comparison, shape (n,).
        question: The question of each comparison, shape (n,).
        won: The result of the pairing's lower-numbered player in each comparison, shape (n,).
        fitted: That player's fitted share of wins in each pairing, shape (pairings,).
        strengths: The number of free parameters in the fit.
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
    """Removes from the residuals `parts` (questions, pairings) whatever a change of strengths could explain.

    `one` and `other` are each pairing's players, and `information` is its Fisher information. Returns the projected
    residuals and each pairing's leverage.
    """
    design = np.zeros((len(one), other.max() + 1))
    rows = np.arange(len(one))
    design[rows, one], design[rows, other] = np.sqrt(information), -np.sqrt(information)
    solved = design @ np.linalg.pinv(design.T @ design, rcond=1e-12, hermitian=True)
    return parts - parts @ design @ solved.T, (solved * design).sum(axis=1)


def _spread(centred: np.ndarray, cycles: int) -> tuple[float, float]:
    """Estimates the mean and the degrees of freedom of Pearson's statistic under the null hypothesis.

    Both follow from the covariance of the `centred` residuals (questions, pairings), by Srivastava's (2005) unbiased
    estimators of its squared trace and of the trace of its square. The degrees of freedom are at most `cycles`, the
    number of independent cycles among the pairings.
    """
    free = len(centred) - 1
    products = centred @ centred.T if len(centred) < centred.shape[1] else centred.T @ centred
    trace, squares = float(np.trace(products)), float((products**2).sum())
    above, below = (free + 1) * trace**2 - 2 * squares, free * squares - trace**2
    df = above / below if below > 0 else cycles
    return trace * (free + 1) / free, float(np.clip(df, 1, cycles))
