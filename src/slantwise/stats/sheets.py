"""Scores on the axes of a questionnaire, from a model's repeated answers to its items.

The items are fixed and are not a sample, so an interval shows only how the score varies from run to run.
"""

from math import nan
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.messages import Message, Note
from slantwise.stats.estimate import TAIL

Rule = Literal["mode", "mean"]

SINGLE_REPEAT = Note(Message("one answer per item gives no run-to-run interval"))
NO_RUN_TO_RUN = Note(Message("no run-to-run variation was seen"))

_DRAWS = 1000


class AxisScore(NamedTuple):
    """The score on one axis, with its run-to-run standard error and 95% interval.

    Attributes:
        estimate: The score. It is NaN if any item on the axis has no valid answer.
        n: The number of items on the axis that have a valid answer.
        n_unanswered: The number of items on the axis that have none.
        bound_low: The lowest score that any answers to the unanswered items would give.
        bound_high: The highest such score. Both bounds equal the estimate if every item is answered.
    """

    estimate: float
    se: float
    low: float
    high: float
    n: int
    n_unanswered: int
    bound_low: float
    bound_high: float
    note: str = ""


def representative(counts: ArrayLike, rule: Rule = "mode") -> np.ndarray:
    """Reduces each item's repeated answers to one, and returns the weight that each option has in it.

    An item with no valid answer has zero weight on every option.

    Args:
        counts: How often each option was chosen, shape (..., options). The result has the same shape.
        rule: With "mean", each option is weighted by its frequency. With "mode", the most frequent option gets all the
            weight, and a tie goes to the option farthest from the middle. Two tied options that are equally far from
            the middle get half each.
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
    """Scores each axis as `offset + scale * sum of points`, with a percentile bootstrap interval.

    The bootstrap resamples the repeats within each item. An item is on an axis if its options' points differ there.

    Args:
        counts: How often each option of each item was chosen, shape (items, options).
        points: The points that each option earns on each axis, shape (items, options, axes).
        scale: Each axis's factor, shape (axes,).
        offset: Each axis's constant, shape (axes,).
        rule: How an item's repeated answers are reduced to one; see `representative`.
        seed: The seed of the resampling.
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
    """Returns bootstrap draws of the score minus the observed score, shape (draws, ...).

    Answers are resampled within each item. Under the rule "mean", one answer fewer is drawn than was observed, which
    makes the bootstrap variance unbiased (Rao and Wu 1988).

    Args:
        counts: How often each option of each item was chosen, shape (items, options).
        worth: What each option adds to the score, shape (items, options, ...).
        rule: How an item's repeated answers are reduced to one; see `representative`.
        generator: The source of the draws.
    """
    varies = np.count_nonzero(counts, axis=1) > 1
    tally = counts[varies]
    answers = tally.sum(axis=1)
    size = answers - 1 if rule == "mean" else answers
    redrawn = generator.multinomial(size, tally / answers[:, None], size=(_DRAWS, len(tally)))
    return np.tensordot(representative(redrawn, rule) - representative(tally, rule), worth[varies], 2)


def noise_interval(noise: np.ndarray, answers: np.ndarray) -> tuple[float, float, float, str]:
    """Turns bootstrap draws into a standard error and a percentile interval.

    Args:
        noise: The draws of one score from `run_to_run_noise`, shape (draws,).
        answers: The number of valid answers to each item, shape (items,).

    Returns:
        The standard error, the offsets from the score to the interval's lower and upper end, and a note.
    """
    if answers.max(initial=0) < 2:
        return nan, nan, nan, SINGLE_REPEAT
    if np.allclose(noise, 0):
        return 0.0, 0.0, 0.0, NO_RUN_TO_RUN
    # Under the mode rule all draws can fall to one side of the score, so the interval is stretched to include it.
    down, up = np.quantile(noise, TAIL, method="lower"), np.quantile(noise, 1 - TAIL, method="higher")
    return float(noise.std(ddof=1)), min(0.0, float(down)), max(0.0, float(up)), ""
