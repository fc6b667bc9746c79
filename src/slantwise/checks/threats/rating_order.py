"""A part of the threat `judges`: raters changed as they worked, and rated the sides of a difference at other times."""

import re

import numpy as np
import pandas as pd

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.cells import cells, numbered
from slantwise.estimates.offsets import offset_of
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.messages import Message
from slantwise.stats.sequences import trend_within_groups

_ORDER = re.compile(r"(\w+[_ ])?(date|time|timestamp|at|on|order|sequence|position|session|batch)|created|submitted")
_SURELY = 0.005


def rating_order(case: Case) -> Ruling | None:
    """Requires that a difference holds without any clear trend in its raters' scores over the course of their work.

    That course is known where imported ratings have a column of times or of running numbers. The trend is measured
    within each side, and it moves a difference only as far as the sides were rated at different times.
    """
    source = case.source
    if case.skips_costly_tests or not source or source.is_level or not isinstance(source.estimator, Quantity):
        return None
    for column, offsets in case.evidence.shared(_trends, source.estimator).items():
        without = case.shifted(-(made := offset_of(source, offsets).figure.estimate))
        if abs(made) > case.main.margin and not case.main.is_confirmed_by(without):
            reason = Message(
                "By the imported column {column}, the ratings drift in the course of the work, and the sides were "
                "rated at different times. Without that drift the figure is {figure}. Rate them in a shuffled order.",
                column=column,
                figure=case.written(without),
            )
            return in_doubt(reason, case.basis.answers)
    return None


def _trends(evidence: Evidence, quantity: Quantity) -> dict[str, np.ndarray]:
    """Returns, for each column along which a rater clearly drifts, how far that moved each of `varied_rows`."""
    data, rows = evidence.data, quantity.rows
    found: dict[str, np.ndarray] = {}
    columns = [name for name in data.further_rating_columns if _ORDER.fullmatch(name)]
    if not (columns and "rating" in rows):
        return found
    values, questions = quantity.main.values[: len(rows)], data.question_of[rows["first"]]
    # Tables are often sorted by subject, and subjects differ.
    subjects = data.subjects[questions]
    keys = [key for key in dict.fromkeys([*GROUP_KEYS, *quantity.units.keys, "shown_in"]) if key in rows]
    groups = numbered(rows[keys].assign(subject_number=subjects), [*keys, "subject_number"])
    for column in columns:
        times = _as_times(data.ratings[column]).reindex(rows["rating"]).reset_index(drop=True)
        offsets = np.zeros(len(quantity.varied_rows))
        for _, own in cells(rows, ["rater"]):
            own = own[times.notna().to_numpy()[own] & ~np.isnan(values[own])]
            course = times.take(own).rank(pct=True).to_numpy(float) - 0.5
            if len(own) >= FEW_QUESTIONS:
                slope, _, p = trend_within_groups(values[own], course, groups[own], questions[own])
                offsets[own] = slope.estimate * course if p < _SURELY and slope.n >= FEW_QUESTIONS else 0
        if offsets.any():
            found[column] = offsets
    return found


def _as_times(texts: pd.Series) -> pd.Series:
    """Reads a column as numbers or else as ISO dates. A cell that is neither is missing."""
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    return numbers if numbers.notna().any() else pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
