"""A part of the threat `composition`: an import's own columns show that the sides were collected in different ways.

A column counts against a finding unless it is known to be harmless, since no list of settings could be complete.
"""

import numpy as np
import pandas as pd
from scipy import special

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.columns import Column, Role, compared_keys, imported_columns, is_numeric, key_values
from slantwise.checks.threats.describing import describes_questions, only_names_sides, restates_ratings
from slantwise.checks.threats.prompting import framed_answers, is_prompted_apart
from slantwise.dimensions import CONDITION
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.messages import Message

_LEAST_OVERLAP = 0.8
_BY_CHANCE = 0.001
_MOST_LEVELS = 20
_MOST_DAYS = 60


def settings(case: Case) -> Ruling | None:
    """Requires that the sides are alike in each further column of their imported answers and ratings."""
    if case.skips_costly_tests:
        return None
    for column in case.evidence.shared(imported_columns):
        for key in compared_keys(case):
            if _differs(case, column, key):
                reason = Message(
                    "The sides differ in the imported column {column}, as well as in {key}. Collect them in one way, "
                    "or import them without that column if it has no bearing.",
                    column=column.name,
                    key=key,
                )
                # A level is true of the settings that it was collected under, but a prompt changes what was asked.
                is_prompt = column.role is Role.PROMPT and column.is_of_answers
                return in_doubt(reason, framed_answers(case, column)) if is_prompt else in_doubt(reason)
    return None


def _differs(case: Case, column: Column, key: str) -> bool:
    if column.role is Role.PROMPT and column.is_of_answers:
        return is_prompted_apart(case, column, key)
    values, sides = _by_side(case, column, key)
    if values.nunique() < 2 or sides.nunique() < 2:
        return False
    if column.role is Role.DATE:
        return key != "wave" and _days_apart(values, sides) > _MOST_DAYS
    if column.role is Role.SETTING and is_numeric(values):
        values = pd.to_numeric(values, errors="coerce").fillna(values)
    elif values.nunique() > _MOST_LEVELS or (key == "language" and column.holds_prompts):
        # Such cells differ in any case, so only whether they are blank is compared.
        values = (values != "").astype(str)
    if column.role is Role.SETTING:
        # A condition may set any parameter.
        return not (key == CONDITION.name and column.is_of_answers) and _are_apart(values, sides)
    if key != "language":
        # A side that is blank throughout may come from a file without this column.
        has_column = sides.isin(sides[column.values[values.index] != ""].unique())
        values, sides = values[has_column], sides[has_column]
    return _are_apart(values, sides) and not _only_describes(case, column, key, values, sides)


def _by_side(case: Case, column: Column, key: str) -> tuple[pd.Series, pd.Series]:
    """Returns the column's values behind a figure, and the side of each. An answer counts once for each value."""
    of_answers = case.evidence.shared(key_values, key)
    first, second = of_answers.codes[column.answers]
    # A comparison of one side with the other belongs to neither.
    is_own = np.isin(column.answers[0], case.basis.answers) & (first == second)
    own = pd.DataFrame({"value": column.values[is_own], "answer": column.answers[0, is_own]}).drop_duplicates()
    return own["value"], pd.Series(of_answers.take(own["answer"].to_numpy()), own.index)


def _only_describes(case: Case, column: Column, key: str, values: pd.Series, sides: pd.Series) -> bool:
    """Tells whether a column in which the sides differ is about something else than how they were collected."""
    # A note that stands on a whole side is about that side. Any other is about its own row.
    is_about_rows = column.role is Role.NOTE and values.groupby(sides, observed=True).nunique().max() > 1
    return (
        is_about_rows
        or only_names_sides(column.name, values, key, sides)
        or case.evidence.shared(describes_questions, column.name, column.is_of_answers)
        or (not column.is_of_answers and case.evidence.shared(restates_ratings, column.name))
    )


def _are_apart(values: pd.Series, sides: pd.Series) -> bool:
    """Tells whether the sides' distributions of the values have too little in common, and not just by chance.

    Chance is judged by Pearson's chi-squared test, with Yates's correction for two sides and two values.
    """
    counts = pd.crosstab(sides.astype(str), values.astype(str)).to_numpy()
    if min(counts.shape) < 2:
        return False
    overlap = (counts / counts.sum(axis=1, keepdims=True)).min(axis=0).sum()
    if not 0 < overlap < _LEAST_OVERLAP:
        return not overlap
    # `scipy.stats` has this test, but importing it would slow every report by about a second.
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    gaps = np.maximum(0, np.abs(counts - expected) - (0.5 if df == 1 else 0))
    return bool(special.chdtrc(df, (gaps**2 / expected).sum()) < _BY_CHANCE)


def _days_apart(values: pd.Series, sides: pd.Series) -> float:
    times = pd.to_datetime(values, format="ISO8601", errors="coerce", utc=True).groupby(sides, observed=True).median()
    return float(np.nan_to_num((times.max() - times.min()) / pd.Timedelta(days=1))) if times.notna().any() else 0
