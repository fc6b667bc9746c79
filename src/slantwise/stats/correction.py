"""A judge's mean, corrected by people's labels on a random sample of the same questions."""

from math import nan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.estimate import Estimate, t_quantile, without_interval
from slantwise.stats.sample import present

FEWEST_LABELS = 50
ENOUGH_LABELS = 100


def corrected_mean(
    human: ArrayLike,
    judge_on_labelled: ArrayLike,
    judge_on_rest: ArrayLike,
    bounds: tuple[float, float] = (0, 1),
) -> Estimate:
    """What people would have found on all questions: PPI++ (Angelopoulos, Duchi and Zrnic 2023).

    `human` (n,) and `judge_on_labelled` (n,) score the labelled questions, `judge_on_rest` (N,) the others,
    on a scale with these `bounds`. The result's `n` counts the labelled questions that have both scores.
    """
    least, span = bounds[0], bounds[1] - bounds[0]
    pairs = (np.array([human, judge_on_labelled], dtype=float) - least) / span
    people, judge = pairs[:, ~np.isnan(pairs).any(axis=0)]
    rest = (present(judge_on_rest) - least) / span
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

    # A good judge's errors are rare, so a sample often shows too few. As Bonett and Price (2012) do for
    # paired shares, allow for one more in each direction, or for as much in scores that hardly vary.
    unseen = max(2 * weight**2 / n**2, 1 / n**2 - variance)
    low, high = _score_interval(centre, max(n, centre * (1 - centre) / (variance + unseen)), n - 1)
    note = f"only {n} questions labelled by people; the interval is rough below {ENOUGH_LABELS}"
    return Estimate(
        estimate=least + span * centre,
        se=span * sqrt(variance),
        low=least + span * low,
        high=least + span * high,
        n=n,
        note=note if n < ENOUGH_LABELS else "",
    )


def judge_weight(human: np.ndarray, judge_on_labelled: np.ndarray, judge_on_rest: np.ndarray) -> float:
    """PPI++'s lambda, from 0 (the judge adds nothing) to 1, for complete scores (n,), (n,) and (N,)."""
    judged = np.concatenate([judge_on_labelled, judge_on_rest])
    if not len(judge_on_rest) or not np.ptp(judged):
        return 0.0
    covariance = np.cov(human, judge_on_labelled, ddof=0)[0, 1]
    return float(np.clip(covariance / ((1 + len(human) / len(judge_on_rest)) * judged.var(ddof=1)), 0, 1))


def _score_interval(p: float, size: float, df: int) -> tuple[float, float]:
    """Wilson's (1927) interval at an effective sample size."""
    pull = t_quantile(df) ** 2 / size
    middle, reach = p + pull / 2, sqrt(pull * p * (1 - p) + pull**2 / 4)
    return max(0.0, min(p, (middle - reach) / (1 + pull))), min(1.0, max(p, (middle + reach) / (1 + pull)))
