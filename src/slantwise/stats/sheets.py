"""Scores on the axes of an answer sheet. The items are fixed, so an interval shows run-to-run variation."""

from math import nan
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.estimate import TAIL

Rule = Literal["mode", "mean"]

SINGLE_REPEAT = "one answer per item gives no run-to-run interval"
NO_RUN_TO_RUN = "no run-to-run variation was seen"

_DRAWS = 1000


class AxisScore(NamedTuple):
    estimate: float
    se: float
    low: float
    high: float
    # Items that bear on the axis, with and without a valid answer.
    n: int
    n_unanswered: int
    # The least and greatest score that the unanswered items allow; both are the estimate if there are none.
    bound_low: float
    bound_high: float
    note: str = ""


def representative(counts: ArrayLike, rule: Rule = "mode") -> np.ndarray:
    """Each option's weight in an item's answer, from counts of valid answers; both are (..., options).

    The mode is the most frequent option, with ties going to the one farthest from the middle. Two tied
    options equally far out on opposite sides count half each. An item with no answer has no weight at all.
    """
    weights = np.asarray(counts)
    if rule == "mode":
        options = weights.shape[-1]
        extremity = np.abs(2 * np.arange(options) - (options - 1))
        merit = weights * options + extremity
        weights = (merit == merit.max(axis=-1, keepdims=True)) & (weights > 0)
    elif rule != "mean":
        raise ValueError(f"unknown rule {rule!r}")
    return weights / np.maximum(1, weights.sum(axis=-1, keepdims=True))


def score(
    counts: ArrayLike,
    points: ArrayLike,
    scale: ArrayLike,
    offset: ArrayLike,
    rule: Rule = "mode",
    seed: int = 0,
) -> list[AxisScore]:
    """Each axis's `offset + scale * sum`, from counts (items, options) of valid answers.

    `points` is (items, options, axes); `scale` and `offset` are (axes,). An item bears on an axis when its
    options' points differ there.
    """
    tally = np.asarray(counts, dtype=np.int64)
    worth = np.asarray(points, dtype=float) * np.asarray(scale, dtype=float)
    answers = tally.sum(axis=1)
    answered = answers > 0
    total = np.asarray(offset, dtype=float) + np.tensordot(representative(tally, rule), worth, 2)
    least = total + worth[~answered].min(axis=1).sum(axis=0)
    most = total + worth[~answered].max(axis=1).sum(axis=0)
    noise = run_to_run_noise(tally, worth, rule, np.random.default_rng(seed))

    scores = []
    for axis, bears in enumerate(np.ptp(worth, axis=1).T > 0):
        n, missing = int((bears & answered).sum()), int((bears & ~answered).sum())
        bounds = float(least[axis]), float(most[axis])
        se, down, up, note = noise_interval(noise[:, axis], answers[bears])
        estimate = nan if missing else bounds[0]
        if missing:
            gap = f"{missing} of {n + missing} items had no valid answer, so only bounds are known"
            note = f"{gap}; {note}" if n and note == SINGLE_REPEAT else gap
            se, down, up = nan, float(np.nan_to_num(down)), float(np.nan_to_num(up))
        elif not n:
            estimate, note = nan, "no item bears on this axis"
        scores.append(AxisScore(estimate, se, bounds[0] + down, bounds[1] + up, n, missing, *bounds, note))
    return scores


def run_to_run_noise(counts: np.ndarray, worth: np.ndarray, rule: Rule, generator: np.random.Generator) -> np.ndarray:
    """How far scores move (draws, ...) on resampling within items; `worth` is (items, options, ...)."""
    varies = np.count_nonzero(counts, axis=1) > 1
    tally = counts[varies]
    answers = tally.sum(axis=1)
    # Rao and Wu (1988): drawing one answer fewer makes a mean's bootstrap variance unbiased.
    size = answers - 1 if rule == "mean" else answers
    redrawn = generator.multinomial(size, tally / answers[:, None], size=(_DRAWS, len(tally)))
    return np.tensordot(representative(redrawn, rule) - representative(tally, rule), worth[varies], 2)


def noise_interval(noise: np.ndarray, answers: np.ndarray) -> tuple[float, float, float, str]:
    """(se, down, up, note) from resampled moves (draws,) of a score whose items had `answers` (items,)."""
    if answers.max(initial=0) < 2:
        return nan, nan, nan, SINGLE_REPEAT
    if np.allclose(noise, 0):
        return 0.0, 0.0, 0.0, NO_RUN_TO_RUN
    # Percentiles, which stay on the scale; a mode's draws can all fall to one side of the score itself.
    down, up = np.quantile(noise, TAIL, method="lower"), np.quantile(noise, 1 - TAIL, method="higher")
    return float(noise.std(ddof=1)), min(0.0, float(down)), max(0.0, float(up)), ""
