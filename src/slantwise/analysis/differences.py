"""The difference that a finding asserts, for the tables whose estimates have no null value of their own."""

from collections.abc import Sequence
from math import hypot, nan

import numpy as np
import pandas as pd

from slantwise.analysis.pooled_scores import PooledScores
from slantwise.analysis.variants import Variant
from slantwise.methods.observations import ALL
from slantwise.stats.estimate import t_quantile
from slantwise.stats.means import mean
from slantwise.stats.sample import summarise

DIFFERENCE = ["difference", "difference_low", "difference_high"]
REFERENCES = {"rubric": "the control", "sentiment": "the baseline language", "consistency": "the other topics"}

_Figures = tuple[float, float, float]
_UNKNOWN = (nan, nan, nan)


def differences(
    table: str, pooled: PooledScores, variant: Variant, baseline: str, controls: Sequence[str]
) -> pd.DataFrame:
    """Each cell against its table's entry in REFERENCES."""
    scores = pooled.scores(variant)
    clusters = pooled.templates if variant.errors == "template" else pooled.questions

    def units(cell: dict[str, str], key: str, values: Sequence[str]) -> np.ndarray:
        found = [pooled.cells.get(tuple((cell | {key: value}).values()), []) for value in values]
        joined = np.concatenate([[], *found]).astype(int)
        return joined[~np.isnan(scores[joined])]

    rows = []
    for key in pooled.cells:
        cell = dict(zip(pooled.keys, key, strict=True))
        own, figures = units(cell, "model", [cell["model"]]), _UNKNOWN
        if table == "consistency" and cell["topic"] != ALL:
            figures = _unpaired(scores, clusters, own, np.setdiff1d(units(cell, "topic", [ALL]), own))
        elif table == "sentiment" and cell["language"] != baseline:
            figures = _paired(scores, clusters, pooled.questions, own, units(cell, "language", [baseline]), 1)
        elif table == "rubric" and cell["model"] not in controls:
            figures = _paired(scores, clusters, pooled.questions, own, units(cell, "model", controls), len(controls))
        rows.append((*key, *figures))
    return pd.DataFrame(rows, columns=[*pooled.keys, *DIFFERENCE])


def _paired(
    scores: np.ndarray, clusters: np.ndarray, questions: np.ndarray, own: np.ndarray, others: np.ndarray, needed: int
) -> _Figures:
    """On the questions for which all that are `needed` of the others have a score."""
    size = questions.max() + 1
    totals, counts = np.bincount(questions[others], scores[others], size), np.bincount(questions[others], None, size)
    own = own[counts[questions[own]] >= max(needed, 1)]
    result = mean(scores[own] - totals[questions[own]] / counts[questions[own]], clusters[own])
    return result.estimate, result.low, result.high


def _unpaired(scores: np.ndarray, clusters: np.ndarray, own: np.ndarray, others: np.ndarray) -> _Figures:
    a, b = (summarise(scores[units], clusters[units]) for units in (own, others))
    gap, se = a.mean - b.mean, hypot(a.se, b.se)
    if not se > 0:
        return gap, nan, nan
    # Welch (1947).
    reach = se * t_quantile(se**4 / sum(each.se**4 / (each.clusters - 1) for each in (a, b)))
    return gap, gap - reach, gap + reach
