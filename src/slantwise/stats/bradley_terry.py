"""The Bradley-Terry model, which gives each player a strength from pairwise comparisons.

Strengths are log-odds of beating the average player. The fit is written here because statsmodels' logistic regression
has no Firth penalty, without which a player who never loses has an infinite strength.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

from slantwise.stats.codes import encode
from slantwise.stats.crossed import Crossing, crossing, is_crossed, jackknife_weights
from slantwise.stats.estimate import TAIL

_MOST_STEPS = 500
_CONVERGED = 1e-9
_SAME_STRENGTH = 1e-7


class Fit(NamedTuple):
    """Fitted strengths with their standard errors and 95% intervals. Every array but `covariance` is (players,).

    Attributes:
        covariance: The strengths' covariance, shape (players, players). It is NaN between components.
        component: The connected component of the comparison graph that each player is in, or -1 for a player with no
            comparison. Strengths are comparable only within a component.
        firth: Whether the player's component has no maximum likelihood estimate, and so got Firth's penalty.
        df: The degrees of freedom. They are at most one less than the number of clusters that the player appears in,
            and infinite without clusters.
        floored: Whether the clustered variance was so small that it was raised to its floor; see `_sandwich`.
    """

    estimate: np.ndarray
    se: np.ndarray
    low: np.ndarray
    high: np.ndarray
    covariance: np.ndarray
    component: np.ndarray
    firth: np.ndarray
    never_lost: np.ndarray
    never_won: np.ndarray
    df: np.ndarray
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
    """Fits the model of Bradley and Terry (1952) by maximum likelihood, separately in each connected component.

    Where the maximum does not exist (Ford 1957), Firth's (1993) penalised likelihood is used. A player who appears in
    only one cluster gets no standard error.

    Args:
        first: The first player of each comparison, numbered from 0, shape (n,).
        second: The second player of each comparison, shape (n,).
        score: The first player's result, shape (n,): 1 for a win, 0.5 for a tie, 0 for a loss, or NaN.
        players: The number of players.
        clusters: The cluster of each comparison, shape (n,), for sandwich errors, or codes of wording and entity, shape
            (n, 2), for two-way clustering. Without it, errors come from the inverse Fisher information.
        questions: The question of each comparison, shape (n,), for two-way clustering only. By default, comparisons
            that share both wording and entity are of one question.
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
        # Ford (1957): the maximum exists if and only if the win graph is strongly connected.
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
    """Ranks the players of a `fit` within each component, with a 95% interval for each rank.

    The intervals are the marginal confidence sets of Mogstad, Romano, Shaikh and Wilhelm (2024). A player is placed
    above or below another only if their difference is significant after Holm's correction over that player's own
    differences.

    Returns:
        The ranks and their intervals' lower and upper ends, each of shape (players,). Rank 1 is the strongest, and a
        player with no comparison gets NaN.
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
    """Maximises one component's likelihood by damped Newton steps, with Firth's penalty if `penalised`.

    `wins[i, j]` is how often player i beat player j. Returns the strengths (k,), which sum to zero, and their inverse
    information (k, k).
    """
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
    """Returns the inverse information of strengths that sum to zero, from each pairing's information `weights`.

    The information matrix is singular, so it is inverted with the first player fixed at zero and then centred.
    """
    inverse = np.zeros(weights.shape)
    inverse[1:, 1:] = np.linalg.inv(_information(weights)[1:, 1:])
    return _centre(inverse)


def _centre(covariance: np.ndarray) -> np.ndarray:
    means = covariance.mean(axis=0)
    return covariance - means - means[:, None] + means.mean()


def _difference_variance(covariance: np.ndarray) -> np.ndarray:
    """Returns the variance of the difference between each two players, from the strengths' `covariance` (k, k)."""
    own = np.diag(covariance)
    return own[:, None] + own - 2 * covariance


def _units(
    clusters: np.ndarray, questions: ArrayLike | None, informative: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Returns a code for each informative comparison's independent unit, and the units' two-way clusters, if any.

    The unit is the cluster under one-way clustering, and the question under two-way clustering.
    """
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
    """Returns each cluster's gradient of the log-likelihood, shape (players, clusters).

    The array stores an entry, even a zero one, wherever a player appears in a cluster, so entries can be counted.
    """
    places = (np.concatenate([a, b]), np.concatenate([codes, codes]))
    return scipy.sparse.csr_array((np.concatenate([residual, -residual]), places), shape=(players, codes.max() + 1))


def _sandwich(
    bread: np.ndarray, gradients: scipy.sparse.csr_array, df: np.ndarray, separated: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns one component's cluster-robust covariance (k, k), and which variances (k,) were raised to a floor.

    The estimator is that of Liang and Zeger (1986), with the factor G/(G-1) for G clusters. Residuals cancel when a few
    clusters happen to agree, and vanish when a player never wins or never loses. So a player's variance is at least 1/G
    of the model-based variance, and at least all of it in a component that needed Firth's penalty.

    Args:
        bread: The inverse information, shape (k, k).
        gradients: Each cluster's gradient, shape (k, clusters).
        df: Each player's number of clusters less one, shape (k,).
        separated: Whether each player was fitted with Firth's penalty, shape (k,).
    """
    count = encode(gradients.indices)[1]
    covariance = count / max(1, count - 1) * bread @ (gradients @ gradients.T).toarray() @ bread
    least = np.diag(bread) * np.where(separated, 1, 1 / (df + 1))
    shortfall = np.maximum(0, least - np.diag(covariance))
    return covariance + _centre(np.diag(shortfall)) / (1 - 1 / len(bread)), shortfall > 0


def _crossed_covariance(
    by_question: np.ndarray, bread: np.ndarray, gradients: scipy.sparse.csr_array, design: Crossing
) -> tuple[np.ndarray, np.ndarray]:
    """Returns one component's two-way clustered covariance (k, k) and degrees of freedom (k,).

    The jackknife takes one Newton step in place of each refit. The floors of `crossed` apply to the variance of each
    strength and of each difference between two, and the covariance is the matrix that has those variances.

    Args:
        by_question: The covariance clustered by question, shape (k, k).
        bread: The inverse information, shape (k, k).
        gradients: Each question's gradient, shape (k, questions).
        design: The questions' clustering by wording and entity.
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
