"""Change between two waves, after minus before. Without drift they are exchangeable, so tests permute."""

from math import inf, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.estimate import ALPHA, Estimate, two_sided_p, without_interval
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
    difference: Estimate
    statistic: float
    p: float


def can_reject(least_p: ArrayLike) -> np.ndarray:
    """Tarone's (1990) rule: which of a family's tests, given the least p (n,) of each, could pass its correction.

    The others only make the correction harsher for the rest. NaN is no test.
    """
    least = np.asarray(least_p, dtype=float)
    size = next(k for k in range(1, len(least) + 2) if (least <= ALPHA / k).sum() <= k)
    return least <= ALPHA / size


def paired_change(before: ArrayLike, after: ArrayLike, span: float = inf) -> Change:
    """The change in the mean of scores (n,) on a scale that has this span, over those scored in both waves.

    The interval is the paired t. The test is Fisher's (1935) sign-flip test, which holds for 0/1 scores and
    few questions; its statistic is McNemar's z, extended to changes of any size.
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


def sheet_change(
    counts_before: ArrayLike,
    counts_after: ArrayLike,
    points: ArrayLike,
    scale: float,
    rule: Rule = "mode",
    seed: int = 0,
) -> Change:
    """The change on one axis of an answer sheet, over its items answered in both waves; all are (items, options).

    The interval is run-to-run variation. The test permutes answers between waves within items, and its
    statistic is the z of the mean-answer score under either rule: permuted modes swing so widely that even
    a complete reversal of three items would pass for chance. A mode score counts as changed only if it moved
    the same way as the answers.
    """
    worth = np.asarray(points, dtype=float) * scale
    before, after = np.asarray(counts_before, dtype=np.int64), np.asarray(counts_after, dtype=np.int64)
    bears = np.ptp(worth, axis=1) > 0
    usable = bears & before.any(axis=1) & after.any(axis=1)
    n, left_out = int(usable.sum()), int((bears & ~usable).sum())
    if not n:
        return Change(without_interval(nan, 0, "no item has a valid answer in both waves"), nan, nan)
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
    """How often flipping the signs of changes (m,), none of them zero, gives a sum this far from zero."""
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
    """(z, p) of the change in the mean-answer score; the arrays are (items, options)."""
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
    # Besag and Clifford (1991): draw on only while p may be small, as Holm's correction needs it to be.
    hits = draws = 0
    while hits < _ENOUGH_HITS and draws < _BATCH * _MOST_BATCHES:
        permuted = sum(
            generator.multivariate_hypergeometric(pooled[item], late[item], _BATCH) @ effect[item] for item in varies
        )
        hits += int((np.abs(permuted) >= abs(observed) - _ROUNDING).sum())
        draws += _BATCH
    return observed / sqrt(variances.sum()), (hits + 1) / (draws + 1)
