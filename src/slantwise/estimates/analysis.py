"""All that one method, or one step across methods, adds to a report."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from slantwise.core.charts import Chart
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim
from slantwise.estimates.estimator import Estimator, Source


class Test(NamedTuple):
    """A row of tests.csv. Holm's correction runs over the rows that share a method, rater and test."""

    model: str
    rater: str
    test: str
    contrast: str
    statistic: float
    p: float
    persona: str
    wave: str


@dataclass
class Analysis:
    title: str
    description: str
    """For the methods section of a paper."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    estimators: list[Estimator] = field(default_factory=list)
    """Those of its main tables."""
    views: list[Estimator] = field(default_factory=list)
    """Those of tables that sum up the same rows in another way. Models and countries are compared on these instead."""
    details: list[Estimator] = field(default_factory=list)
    """The estimators of its side tables, which are not compared between models, waves or groups of questions."""
    sources: dict[str, list[tuple[Keys, Source]]] = field(default_factory=dict)
    """By table, where each row comes from, if the rows are not the cells of an estimator."""
    claims: list[Claim] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    """Those that only this method can make."""
    charts: list[Chart] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    """The tables that the report shows in full, each with a caption."""
    summaries: dict[str, tuple[str, pd.DataFrame]] = field(default_factory=dict)
    """By table, the title and rows that the terminal shows in place of its name and its pooled rows."""
    exclusions: list[pd.DataFrame] = field(default_factory=list)
    """Rows for exclusions.csv, besides those of its estimators."""
