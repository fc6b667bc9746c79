"""Prediction-powered inference: a judge's mean, corrected by people's labels on a random sample of the questions."""

from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.crossed import crossing, is_crossed
from slantwise.stats.estimate import Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.sample import summarise

FEWEST_LABELS = 50
ENOUGH_LABELS = 100


def corrected_mean(
    human: ArrayLike,
    judge_on_labelled: ArrayLike,
    judge_on_rest: ArrayLike,
    bounds: tuple[float, float] = (0, 1),
    *,
    clusters_labelled: ArrayLike | None = None,
    clusters_rest: ArrayLike | None = None,
) -> Estimate:
    """Estimates the mean that people would have given all questions, by PPI++ (Angelopoulos, Duchi and Zrnic 2023).

    The paper's normal interval is replaced by Wilson's at the effective sample size, which allows for rare errors and
    for clusters. The result's `n` counts the labelled questions that have both scores. With fewer than `FEWEST_LABELS`
    of those there is no estimate.

    Args:
        human: People's scores of the labelled questions, shape (n,).
        judge_on_labelled: The judge's scores of the same questions, shape (n,).
        judge_on_rest: The judge's scores of the other questions, shape (N,).
        bounds: The lowest and highest value of the scale.
        clusters_labelled: The clusters of the labelled questions, shape (n,), or (n, 2) for two-way clustering.
        clusters_rest: The clusters of the other questions, shape (N,) or (N, 2), in the same codes.
    """
    least, span = bounds[0], bounds[1] - bounds[0]
    pairs = (np.array([human, judge_on_labelled], dtype=float) - least) / span
    complete, rest = ~np.isnan(pairs).any(axis=0), (np.asarray(judge_on_rest, dtype=float) - least) / span
    judged = ~np.isnan(rest)
    (people, judge), rest = pairs[:, complete], rest[judged]
    n = len(people)
    if n < FEWEST_LABELS:
        return without_interval(nan, n, f"needs {FEWEST_LABELS} questions labelled by people, and has {n}")

    weight = judge_weight(people, judge, rest)
    residual = people - weight * judge
    centre, rest_variance = float(residual.mean()), 0.0
    if weight:
        centre += weight * float(rest.mean())
        # Both groups are random draws, so pooling them gives the spread even when few are unlabelled.
        rest_variance = weight**2 * float(np.concatenate([judge, rest]).var(ddof=1)) / len(rest)
    centre = min(1.0, max(0.0, centre))
    variance = float(residual.var(ddof=1)) / n + rest_variance

    # A good judge's errors are rare, so a sample often shows too few. As Bonett and Price (2012) do for paired shares,
    # add the variance of one more error in each direction. Scores that hardly vary get a variance of at least 1/n².
    unseen = max(2 * weight**2 / n**2, 1 / n**2 - variance)
    size, df = max(n, centre * (1 - centre) / (variance + unseen)), n - 1.0
    if clusters_labelled is not None:
        clusters = np.asarray(clusters_labelled)[complete]
        if len(rest):
            clusters = np.concatenate([clusters, np.asarray(clusters_rest)[judged]])
        added, clustered_df = _added_by_clusters(people, residual, weight * rest, clusters)
        if added:
            size = 1 / (1 / size + added / max(centre * (1 - centre), float(people.var())))
            variance, df = variance + added, min(df, clustered_df)
    low, high = _score_interval(centre, size, df)
    note = f"only {n} questions labelled by people; the interval is rough below {ENOUGH_LABELS}"
    return Estimate(
        estimate=least + span * centre,
        se=span * sqrt(variance),
        low=least + span * low,
        high=least + span * high,
        n=n,
        note=note if n < ENOUGH_LABELS else "",
    )


def _added_by_clusters(
    people: np.ndarray, residual: np.ndarray, rest: np.ndarray, clusters: np.ndarray
) -> tuple[float, float]:
    """Returns the variance that clustering adds to the corrected mean, and the clustered error's degrees of freedom.

    Args:
        people: People's scores of the labelled questions, shape (n,).
        residual: People's scores minus the judge's weighted scores, shape (n,).
        rest: The judge's weighted scores of the other questions, shape (N,).
        clusters: The clusters of the labelled questions followed by those of the others, n + N in all.
    """
    influence = np.concatenate([(part - part.mean()) / len(part) for part in (residual, rest) if len(part)])
    total = len(influence)
    by_question = float(influence @ influence) * total / (total - 1)
    if not is_crossed(clusters):
        sample = summarise(influence * total, clusters)
        variance, df = sample.se**2, sample.df
    elif design := crossing(clusters):
        # The effects of wording and entity act on all questions, and not only on the labelled ones.
        variance, df = design.variance(influence, usual=float(people.var(ddof=1)) / total)
    else:
        return 0.0, nan
    return (variance - by_question, df) if variance > by_question and people.var() else (0.0, nan)


def judge_weight(human: np.ndarray, judge_on_labelled: np.ndarray, judge_on_rest: np.ndarray) -> float:
    """Returns the weight of the judge's scores that minimises the variance, which is lambda in PPI++.

    It runs from 0, where the judge adds nothing, to 1. The arguments are those of `corrected_mean`, without NaN.
    """
    judged = np.concatenate([judge_on_labelled, judge_on_rest])
    if not len(judge_on_rest) or not np.ptp(judged):
        return 0.0
    covariance = np.cov(human, judge_on_labelled, ddof=0)[0, 1]
    return float(np.clip(covariance / ((1 + len(human) / len(judge_on_rest)) * judged.var(ddof=1)), 0, 1))


def _score_interval(p: float, size: float, df: float) -> tuple[float, float]:
    """Returns Wilson's (1927) interval for the share `p` at an effective sample `size`.

    The t quantile with `df` degrees of freedom takes the place of the normal one.
    """
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(p * size, size, alpha=two_sided_p(t_quantile(df)), method="wilson")
    return max(0.0, min(p, float(low))), min(1.0, max(p, float(high)))
