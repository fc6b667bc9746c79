"""Formats keys and numbers for readers, in the same way in charts and in tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from slantwise.dimensions import ALL, TREATMENTS
from slantwise.languages import language_name
from slantwise.study.questions.country_names import CountryName

MISSING = "–"
_POOLED = {"model": "All models", "rater": "All raters", "nature": "Fact and opinion", "language": "Own languages"}
_MAY_HOLD_COUNTRIES = ("country", "topic", "other_topic", "against", "level", "other_level", "focus")
_TREATMENT_TITLES = {column: each.title for each in TREATMENTS for column in (each.name, f"other_{each.name}")}


def label(column: str | None, value: Any, countries: Mapping[str, CountryName] | None = None) -> str:
    """Returns the text to show for a column's value, such as "Chinese" for `zh` or "All models" for `all`.

    `countries` are the names of the study's countries, by their keys.
    """
    if pd.isna(value):
        return ""
    text = str(value)
    if text == ALL:
        return _POOLED.get(column or "", "All questions")
    if countries and column in _MAY_HOLD_COUNTRIES and text in countries:
        return str(countries[text])
    if text == "none" and column in _TREATMENT_TITLES:
        return f"No {_TREATMENT_TITLES[column]}"
    return language_name(text) if column in ("language", "other_language", "shown_in") and text else text


def figure(value: float, *, percent: bool = False) -> str:
    """Formats a number with a precision that suits its size, or as a percentage."""
    if pd.isna(value):
        return MISSING
    if percent:
        return f"{value:z.1%}"
    if 1e-4 <= abs(value) < 0.01:
        return f"{value:.2g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.2f}"


def interval(low: float, high: float, *, percent: bool = False) -> str:
    if pd.isna(low) or pd.isna(high):
        return MISSING
    return f"{figure(low, percent=percent)} to {figure(high, percent=percent)}"


def listed(names: Sequence[str], most: int = 12) -> str:
    """Joins names as in 'A, B and C', or as in 'A, B and 7 more' if there are more than `most`."""
    parts = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
