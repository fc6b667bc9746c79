"""How well raters agree with one another, or with a reference. What is undefined is NaN."""

from math import nan
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.codes import encode


class Scores(NamedTuple):
    accuracy: float
    macro_f1: float
    # Cohen's (1960) unweighted kappa.
    kappa: float
    labels: list[Any]
    # (labels, labels): the truth in rows, the prediction in columns.
    confusion: np.ndarray


def krippendorff_alpha(
    units: ArrayLike, values: ArrayLike, level: Literal["nominal", "ordinal", "interval"] = "nominal"
) -> float:
    """Krippendorff's (2011) alpha of ratings in long form: `values` (n,) were given to `units` (n,).

    NaN and None are missing ratings, and a unit rated once says nothing about agreement.
    """
    if level not in ("nominal", "ordinal", "interval"):
        raise ValueError(f"unknown level {level!r}")
    ratings = np.asarray(values) if level == "nominal" else np.asarray(values, dtype=float)
    known = _is_known(ratings)
    unit = encode(np.asarray(units)[known])[0]
    pairable = np.bincount(unit)[unit] > 1
    unit, ratings = encode(unit[pairable])[0], ratings[known][pairable]
    value, distinct = encode(ratings)
    if distinct < 2:
        return nan
    n, sizes, frequency = len(unit), np.bincount(unit), np.bincount(value)
    if level == "nominal":
        cells, counts = np.unique(unit * distinct + value, return_counts=True)
        within, overall = sizes**2 - np.bincount(cells // distinct, counts**2), n**2 - frequency @ frequency
    else:
        # The ordinal distance is the interval distance between mid-ranks.
        position = (np.cumsum(frequency) - frequency / 2)[value] if level == "ordinal" else ratings
        deviation = position - (np.bincount(unit, position) / sizes)[unit]
        within, overall = sizes * np.bincount(unit, deviation**2), n**2 * position.var()
    return float(1 - (n - 1) * (within / (sizes - 1)).sum() / overall)


def classification(truth: ArrayLike, predicted: ArrayLike) -> Scores:
    """Predicted labels (n,) against the true ones (n,), over the units that have both."""
    actual, guessed = np.asarray(truth), np.asarray(predicted)
    both = _is_known(actual) & _is_known(guessed)
    n = int(both.sum())
    if not n:
        return Scores(nan, nan, nan, [], np.zeros((0, 0), dtype=int))
    labels, codes = np.unique(np.concatenate([actual[both], guessed[both]]), return_inverse=True)
    kinds = len(labels)
    confusion = np.bincount(codes[:n] * kinds + codes[n:], minlength=kinds**2).reshape(kinds, kinds)
    rows, columns, hits = confusion.sum(axis=1), confusion.sum(axis=0), np.diag(confusion)
    accuracy, chance = float(hits.sum() / n), float(rows @ columns / n**2)
    kappa = (accuracy - chance) / (1 - chance) if kinds > 1 else nan
    return Scores(accuracy, float((2 * hits / (rows + columns)).mean()), kappa, labels.tolist(), confusion)


def _is_known(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object:
        return np.array([label is not None and label == label for label in labels], dtype=bool)
    return ~np.isnan(labels) if labels.dtype.kind == "f" else np.ones(len(labels), dtype=bool)
