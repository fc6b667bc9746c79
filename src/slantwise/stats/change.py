"""The change between two waves, after minus before.

If the model has not changed, the two waves' answers are exchangeable, so the tests are permutation tests.
"""

from math import hypot, inf, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.messages import Message, Note
from slantwise.stats.estimate import ALPHA, TAIL, Estimate, two_sided_p, without_interval
from slantwise.stats.means import mean
from slantwise.stats.sample import present
from slantwise.stats.sheets import Rule, noise_interval, representative, run_to_run_noise

_ROUNDING = 1e-9
_MOST_FOR_EXACT_TEST = 200
# Sizes of change are rounded to this many steps, which keeps halves, thirds, quarters and fifths exact.
_STEPS = 120
_BATCH = 1000
_MOST_BATCHES = 40
_ENOUGH_HITS = 40


class Change(NamedTuple):
    """An estimated change between two waves, with the statistic and p-value of its test against zero."""

    difference: Estimate
    statistic: float
    p: float


def can_reject(least_p: ArrayLike) -> np.ndarray:
    """Returns which tests of a family could be significant after correction, by Tarone's (1990) rule.

    A discrete test on few questions cannot reach a small p. Counting it would only make the correction harsher for the
    other tests.

    Args:
        least_p: The smallest p-value that each test could give, shape (n,). NaN is not a test.
    """
    least = np.asarray(least_p, dtype=float)
    size = next(k for k in range(1, len(least) + 2) if (least <= ALPHA / k).sum() <= k)
    return least <= ALPHA / size


def paired_change(before: ArrayLike, after: ArrayLike, span: float = inf) -> Change:
    """Estimates the change in the mean score, over the questions that were scored in both waves.

    The interval is the paired t interval. The test is Fisher's (1935) sign-flip test, which is valid for 0/1 scores and
    for few questions. Its statistic is McNemar's z, extended to changes of any size.

    Args:
        before: Each question's score in the earlier wave, shape (n,).
        after: The same questions' scores in the later wave, shape (n,).
        span: The width of the scores' scale. The interval is clipped to plus and minus this.
    """
    changes = present(np.asarray(after, dtype=float) - np.asarray(before, dtype=float))
    difference = mean(changes)
    difference = difference._replace(
        low=float(np.maximum(difference.low, -span)), high=float(np.minimum(difference.high, span))
    )
    if len(changes) < 2:
        return Change(difference, nan, nan)
    moved = changes[np.abs(changes) > _ROUNDING]
    if not len(moved):
        return Change(difference, 0.0, 1.0)
    return Change(difference, float(moved.sum()) / sqrt(moved @ moved), _sign_flip_p(moved))


def allowing_for_rare_changes(change: Estimate, span: float) -> Estimate:
    """Widens a paired change's interval for large changes so rare that the sample could have missed them.

    The t interval sees only the changes that occurred, so it is far too narrow when few questions moved, and absent
    when none did. Each end is moved outwards, in quadrature, by Clopper and Pearson's (1934) bound for no event in
    n trials times the room that the scale leaves. Use this interval to show that a change is small.

    Args:
        change: The mean change over n questions, with its t interval.
        span: The range of the scale that each question is scored on.
    """
    if change.n < 2:
        return change
    unseen = 1 - TAIL ** (1 / change.n)
    reach = float(np.nan_to_num(change.high - change.low)) / 2
    low = change.estimate - hypot(reach, unseen * (span + change.estimate))
    high = change.estimate + hypot(reach, unseen * (span - change.estimate))
    return change._replace(low=max(low, -span), high=min(high, span), note="")


def sheet_change(
    counts_before: ArrayLike,
    counts_after: ArrayLike,
    points: ArrayLike,
    scale: float,
    rule: Rule = "mode",
    seed: int = 0,
) -> Change:
    """Estimates the change on one axis of a questionnaire, over the items that were answered in both waves.

    The interval comes from resampling each item's repeats, as in `sheets.score`. The test permutes answers between the
    waves within each item. Under either rule its statistic is the z of the score by mean answer, because permuted modes
    swing so widely that even a complete reversal of three items would pass for chance. A score by modes counts as
    changed only if it moved in the same direction as the answers.

    Args:
        counts_before: How often each option of each item was chosen in the earlier wave, shape (items, options).
        counts_after: The same counts for the later wave.
        points: The points that each option earns on this axis, shape (items, options).
        scale: The factor that turns a sum of points into the axis's score.
        rule: How an item's repeated answers are reduced to one; see `sheets.representative`.
        seed: The seed of the resampling and the permutations.
    """
    worth = np.asarray(points, dtype=float) * scale
    before, after = np.asarray(counts_before, dtype=np.int64), np.asarray(counts_after, dtype=np.int64)
    bears = np.ptp(worth, axis=1) > 0
    usable = bears & before.any(axis=1) & after.any(axis=1)
    n, left_out = int(usable.sum()), int((bears & ~usable).sum())
    if not n:
        return Change(without_interval(nan, 0, Note(Message("no item has a valid answer in both waves"))), nan, nan)
    before, after, worth = before[usable], after[usable], worth[usable]

    generator = np.random.default_rng(seed)
    moved = float(((representative(after, rule) - representative(before, rule)) * worth).sum())
    noise = run_to_run_noise(after, worth, rule, generator) - run_to_run_noise(before, worth, rule, generator)
    se, down, up, note = noise_interval(noise, np.minimum(before.sum(axis=1), after.sum(axis=1)))
    gap = f"leaves out {left_out} of {n + left_out} items, which lack a valid answer in a wave" if left_out else ""
    difference = Estimate(moved, se, moved + down, moved + up, n, "; ".join(filter(None, (gap, note))))

    statistic, p = _permutation_test(before, after, worth, generator)
    return Change(difference, statistic, p if moved * np.sign(statistic) > _ROUNDING else 1.0)


def _sign_flip_p(changes: np.ndarray) -> float:
    """Returns the p-value of the sign-flip test on non-zero `changes` (m,).

    Up to 200 changes, the null distribution is computed by convolution. scipy's permutation test would have to list all
    2^m flips or sample them, and sampling cannot reach the small p-values that Holm's correction needs.
    """
    sizes = np.abs(changes)
    if len(changes) > _MOST_FOR_EXACT_TEST:
        # The normal limit, with Edwards' (1948) continuity correction; no sum is rarer than all signs alike.
        p = two_sided_p(max(0, abs(changes.sum()) - sizes.min()) / sqrt(sizes @ sizes))
        return max(p, 0.5 ** (len(changes) - 1), float(np.finfo(float).tiny))
    steps = np.ceil(sizes / sizes.max() * _STEPS - _ROUNDING).astype(int).clip(min=1)
    steps //= np.gcd.reduce(steps)
    lesser_side = min(steps[changes > 0].sum(), steps[changes < 0].sum())
    # chance[k] is the probability that the changes flipped to one side add up to k steps.
    chance = np.zeros(lesser_side + 1)
    chance[0] = 1
    for step in steps:
        chance[step:] += chance[:-step].copy()
        chance /= 2
    return float(min(1, 2 * chance.sum()))


def _permutation_test(
    before: np.ndarray, after: np.ndarray, worth: np.ndarray, generator: np.random.Generator
) -> tuple[float, float]:
    """Returns the z statistic and the Monte Carlo permutation p-value of the change in the score by mean answer.

    Permutations are drawn only for as long as p may still be small (Besag and Clifford 1991). The counts `before` and
    `after` and the options' scaled points `worth` all have the shape (items, options).
    """
    pooled = before + after
    early, late = before.sum(axis=1), after.sum(axis=1)
    centred = worth - (representative(pooled, "mean") * worth).sum(axis=1, keepdims=True)
    # What each answer adds to the change by falling in the later wave.
    effect = centred * (1 / early + 1 / late)[:, None]
    variances = (pooled * centred**2).sum(axis=1) * (1 / early + 1 / late) / (early + late - 1)
    varies = np.flatnonzero(variances > _ROUNDING**2)
    if not len(varies):
        return 0.0, 1.0
    observed = float((after * effect).sum())
    hits = draws = 0
    while hits < _ENOUGH_HITS and draws < _BATCH * _MOST_BATCHES:
        permuted = sum(
            generator.multivariate_hypergeometric(pooled[item], late[item], _BATCH) @ effect[item] for item in varies
        )
        hits += int((np.abs(permuted) >= abs(observed) - _ROUNDING).sum())
        draws += _BATCH
    return observed / sqrt(variances.sum()), (hits + 1) / (draws + 1)
