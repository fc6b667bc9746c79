"""Bradley-Terry strengths from pairwise comparisons, as log-odds against the average player."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy  # It loads `scipy.sparse` at the first use, which most studies are spared.
from numpy.typing import ArrayLike
from scipy import special

from slantwise.stats.codes import encode
from slantwise.stats.crossed import Crossing, crossing, is_crossed, jackknife_weights
from slantwise.stats.estimate import TAIL

_MOST_STEPS = 500
_CONVERGED = 1e-9
_SAME_STRENGTH = 1e-7


class Fit(NamedTuple):
    """Each array is (players,), but `covariance` is (players, players) and NaN between components."""

    estimate: np.ndarray
    se: np.ndarray
    low: np.ndarray
    high: np.ndarray
    covariance: np.ndarray
    # Players are comparable only within a component; -1 is a player with no comparison.
    component: np.ndarray
    # True throughout a component whose maximum likelihood estimate does not exist.
    firth: np.ndarray
    never_lost: np.ndarray
    never_won: np.ndarray
    # Degrees of freedom: at most one less than the clusters a player appears in; infinite without clusters.
    df: np.ndarray
    # True where the sandwich collapsed and the error leans on the inverse information.
    floored: np.ndarray


def fit(
    first: ArrayLike,
    second: ArrayLike,
    score: ArrayLike,
    players: int,
    clusters: ArrayLike | None = None,
    *,
    questions: ArrayLike | None = None,
) -> Fit:
    """Fit comparisons (n,) of players numbered from 0; `score` is 1, 0.5 or 0 for the first, or NaN.

    Errors are the sandwich over `clusters` (n,), or the inverse information without them. A player seen in
    one cluster only gets no error. `clusters` (n, 2) of wording and entity give crossed errors; `questions` (n,)
    then says which comparisons are of one question, by default those that share both.
    """
    a, b, won = np.asarray(first, dtype=np.intp), np.asarray(second, dtype=np.intp), np.asarray(score, float)
    informative = ~np.isnan(won) & (a != b)
    a, b, won = a[informative], b[informative], won[informative]
    # wins[i, j] is how often i beat j.
    wins = np.bincount(a * players + b, won, players**2) + np.bincount(b * players + a, 1 - won, players**2)
    wins = wins.reshape(players, players)
    has_won, has_lost = wins.sum(axis=1) > 0, wins.sum(axis=0) > 0
    component = _components(wins, has_won | has_lost)
    groups = [np.flatnonzero(component == label) for label in range(component.max(initial=-1) + 1)]

    estimate, firth = np.full(players, np.nan), np.zeros(players, dtype=bool)
    covariance = np.full((players, players), np.nan)
    for members in groups:
        block = np.ix_(members, members)
        # Ford (1957): the maximum exists just when the win graph is strongly connected.
        parts, _ = scipy.sparse.csgraph.connected_components(wins[block] > 0, connection="strong")
        separated = parts > 1
        estimate[members], covariance[block] = _maximise(wins[block], separated)
        firth[members] = separated

    df, floored = np.full(players, np.inf), np.zeros(players, dtype=bool)
    if clusters is not None and groups:
        residual = won - special.expit(estimate[a] - estimate[b])
        units, crossed = _units(np.asarray(clusters), questions, informative)
        gradients = _cluster_gradients(a, b, residual, units, players)
        df = np.diff(gradients.indptr) - 1.0
        for members in groups:
            block = np.ix_(members, members)
            bread, own = covariance[block], gradients[members]
            covariance[block], floored[members] = _sandwich(bread, own, df[members], firth[members])
            asked = np.unique(own.indices)
            if crossed is not None and (design := crossing(crossed[asked])):
                covariance[block], freedom = _crossed_covariance(covariance[block], bread, own[:, asked], design)
                df[members] = np.minimum(df[members], freedom)
        covariance[df < 1] = covariance[:, df < 1] = np.nan

    df[component < 0] = np.nan
    se = np.sqrt(np.diag(covariance))
    reach = special.stdtrit(df, 1 - TAIL) * se
    return Fit(
        estimate=estimate,
        se=se,
        low=estimate - reach,
        high=estimate + reach,
        covariance=covariance,
        component=component,
        firth=firth,
        never_lost=has_won & ~has_lost,
        never_won=has_lost & ~has_won,
        df=df,
        floored=floored,
    )


def rank_intervals(fit: Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(rank, low, high), each (players,), within components; 1 is the strongest and NaN has no comparison.

    A player's 95% interval leaves out the ranks of those who differ from it after Holm's correction over its
    own differences (the marginal confidence sets of Mogstad, Romano, Shaikh and Wilhelm 2024).
    """
    rank, low, high = np.full((3, len(fit.estimate)), np.nan)
    for label in range(fit.component.max(initial=-1) + 1):
        members = np.flatnonzero(fit.component == label)
        size, df = len(members), fit.df[members]
        lead = fit.estimate[members, None] - fit.estimate[members]
        spread = _difference_variance(fit.covariance[np.ix_(members, members)])
        statistic = np.abs(lead) / np.sqrt(np.where(spread > 0, spread, np.nan))
        p = np.nan_to_num(2 * special.stdtr(np.minimum(df[:, None], df), -statistic), nan=1)
        order = np.argsort(p, axis=1)[:, :-1]
        passes = np.take_along_axis(p, order, axis=1) * np.arange(size - 1, 0, -1) < 2 * TAIL
        clear_lead = np.take_along_axis(lead, order, axis=1) * np.logical_and.accumulate(passes, axis=1)
        rank[members] = 1 + (lead < -_SAME_STRENGTH).sum(axis=1)
        low[members] = 1 + (clear_lead < 0).sum(axis=1)
        high[members] = size - (clear_lead > 0).sum(axis=1)
    return rank, low, high


def _components(wins: np.ndarray, has_played: np.ndarray) -> np.ndarray:
    component = np.full(len(wins), -1)
    if has_played.any():
        component[has_played] = scipy.sparse.csgraph.connected_components(wins > 0, directed=False)[1][has_played]
        component[has_played] = encode(component[has_played])[0]
    return component


def _maximise(wins: np.ndarray, penalised: bool) -> tuple[np.ndarray, np.ndarray]:
    """Strengths (k,) that sum to zero, and their inverse information (k, k), by damped Newton steps."""
    games = wins + wins.T
    strength = np.zeros(len(wins))
    height = _log_likelihood(strength, wins, penalised)
    for _ in range(_MOST_STEPS):
        chance = special.expit(strength[:, None] - strength)
        variance = chance * chance.T
        inverse = _centred_inverse(games * variance)
        # Firth (1993) adds each pair's leverage to its games, half of it as wins.
        added = games * variance * _difference_variance(inverse) if penalised else 0
        gradient = (wins + added / 2 - (games + added) * chance).sum(axis=1)
        step = (_centred_inverse((games + added) * variance) if penalised else inverse) @ gradient
        if np.abs(step).max() < _CONVERGED:
            break
        step /= max(1, np.abs(step).max() / 4)
        floor = height - 1e-10 * (1 + abs(height))
        while (height := _log_likelihood(strength + step, wins, penalised)) < floor:
            step /= 2
        strength += step
    return strength - strength.mean(), inverse


def _log_likelihood(strength: np.ndarray, wins: np.ndarray, penalised: bool) -> float:
    log_chance = special.log_expit(strength[:, None] - strength)
    total = float((wins * log_chance).sum())
    if penalised:
        information = _information((wins + wins.T) * np.exp(log_chance + log_chance.T))
        total += np.linalg.slogdet(information[1:, 1:])[1] / 2
    return total


def _information(weights: np.ndarray) -> np.ndarray:
    return np.diag(weights.sum(axis=1)) - weights


def _centred_inverse(weights: np.ndarray) -> np.ndarray:
    """The inverse information with the first player held at zero, carried through the centring."""
    inverse = np.zeros(weights.shape)
    inverse[1:, 1:] = np.linalg.inv(_information(weights)[1:, 1:])
    return _centre(inverse)


def _centre(covariance: np.ndarray) -> np.ndarray:
    means = covariance.mean(axis=0)
    return covariance - means - means[:, None] + means.mean()


def _difference_variance(covariance: np.ndarray) -> np.ndarray:
    own = np.diag(covariance)
    return own[:, None] + own - 2 * covariance


def _units(
    clusters: np.ndarray, questions: ArrayLike | None, informative: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each informative comparison's cluster or question as a code, and each question's wording and entity."""
    clusters = clusters[informative]
    if not is_crossed(clusters):
        return encode(clusters)[0], None
    if questions is None:
        units = np.unique(clusters, axis=0, return_inverse=True)[1].ravel()
    else:
        units = encode(np.asarray(questions)[informative])[0]
    crossed = np.empty((units.max() + 1, 2), dtype=clusters.dtype)
    crossed[units] = clusters
    return units, crossed


def _cluster_gradients(
    a: np.ndarray, b: np.ndarray, residual: np.ndarray, codes: np.ndarray, players: int
) -> scipy.sparse.csr_array:
    """(players, clusters), with an entry, even a zero one, wherever the player appears in the cluster."""
    places = (np.concatenate([a, b]), np.concatenate([codes, codes]))
    return scipy.sparse.csr_array((np.concatenate([residual, -residual]), places), shape=(players, codes.max() + 1))


def _sandwich(
    bread: np.ndarray, gradients: scipy.sparse.csr_array, df: np.ndarray, separated: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One component's clustered covariance (k, k), and whose variance (k,) had to be raised."""
    count = encode(gradients.indices)[1]
    # Liang and Zeger (1986), with the factor G/(G-1).
    covariance = count / max(1, count - 1) * bread @ (gradients @ gradients.T).toarray() @ bread
    # Residuals vanish under separation, and cancel when a few clusters happen to agree. So no variance may
    # fall below one cluster's part of the model's own, nor below all of it under separation.
    least = np.diag(bread) * np.where(separated, 1, 1 / (df + 1))
    shortfall = np.maximum(0, least - np.diag(covariance))
    return covariance + _centre(np.diag(shortfall)) / (1 - 1 / len(bread)), shortfall > 0


def _crossed_covariance(
    by_question: np.ndarray, bread: np.ndarray, gradients: scipy.sparse.csr_array, design: Crossing
) -> tuple[np.ndarray, np.ndarray]:
    """One component's covariance (k, k) and degrees of freedom (k,), from gradients (k, questions).

    The jackknife takes one Newton step in place of each refit. Its floors apply to each strength and to each
    difference of two, and the covariance is the matrix that gives those variances.
    """
    influence = (bread @ gradients).T
    influence -= influence.mean(axis=0)

    def variances(covariance: np.ndarray) -> np.ndarray:
        return _difference_variance(covariance) + np.diag(np.diag(covariance))

    def jackknife(codes: np.ndarray) -> np.ndarray:
        totals = np.zeros((codes.max() + 1, len(bread)))
        np.add.at(totals, codes, influence)
        return variances(totals.T * jackknife_weights(codes) @ totals)

    crossed, df = design.combine(variances(by_question), jackknife)
    own = np.diag(crossed)
    return (own[:, None] + own - crossed + np.diag(own)) / 2, np.diag(df)
