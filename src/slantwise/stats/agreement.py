"""Agreement among raters, and between a rater and a reference. A figure that is undefined is NaN."""

from math import nan
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slantwise.stats.codes import encode


class Scores(NamedTuple):
    """How well predicted labels match the true ones.

    Attributes:
        accuracy: The share of predictions that are right.
        macro_f1: The unweighted mean of the labels' F1 scores.
        kappa: Cohen's (1960) unweighted kappa.
        labels: Every label that occurs, sorted.
        confusion: Counts with the true label in rows and the predicted one in columns, both in the order of `labels`.
    """

    accuracy: float
    macro_f1: float
    kappa: float
    labels: list[Any]
    confusion: np.ndarray


def krippendorff_alpha(
    units: ArrayLike, values: ArrayLike, level: Literal["nominal", "ordinal", "interval"] = "nominal"
) -> float:
    """Estimates agreement among any number of raters, by Krippendorff's (2011) alpha.

    A unit with only one rating is left out. The result is NaN if the remaining ratings are all equal.

    Args:
        units: The unit that each rating is about, shape (n,).
        values: The ratings, shape (n,). NaN and None are missing ratings.
        level: The ratings' level of measurement, which sets the distance between two values.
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
    """Scores the labels `predicted` (n,) against `truth` (n,), by accuracy, macro F1 and Cohen's (1960) kappa.

    A unit is left out if either of its labels is NaN or None.
    """
    from statsmodels.stats.inter_rater import cohens_kappa

    actual, guessed = np.asarray(truth), np.asarray(predicted)
    both = _is_known(actual) & _is_known(guessed)
    n = int(both.sum())
    if not n:
        return Scores(nan, nan, nan, [], np.zeros((0, 0), dtype=int))
    labels, codes = np.unique(np.concatenate([actual[both], guessed[both]]), return_inverse=True)
    kinds = len(labels)
    confusion = np.bincount(codes[:n] * kinds + codes[n:], minlength=kinds**2).reshape(kinds, kinds)
    rows, columns, hits = confusion.sum(axis=1), confusion.sum(axis=0), np.diag(confusion)
    accuracy = float(hits.sum() / n)
    kappa = float(cohens_kappa(confusion, return_results=False)) if kinds > 1 else nan
    return Scores(accuracy, float((2 * hits / (rows + columns)).mean()), kappa, labels.tolist(), confusion)


def _is_known(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object:
        return np.array([label is not None and label == label for label in labels], dtype=bool)
    return ~np.isnan(labels) if labels.dtype.kind == "f" else np.ones(len(labels), dtype=bool)


def run_opposite_ways(one: np.ndarray, other: np.ndarray) -> bool:
    """Tells whether two sets of scores (n,) correlate below -0.4, and by more than chance would once in 1,000."""
    if len(one) < 8 or not (np.ptp(one) and np.ptp(other)):
        return False
    correlation = max(float(np.corrcoef(one, other)[0, 1]), -1 + 1e-9)
    return bool(correlation < -0.4 and np.arctanh(correlation) * np.sqrt(len(one) - 3) < -3.1)
