"""Describes what a table estimates, and holds the rows of data that it is estimated from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.core.phrases import Unit
from slantwise.core.rating import SHARE, Scale
from slantwise.dimensions import COMMON_KEYS, GROUP_KEYS
from slantwise.estimates.cells import Keys
from slantwise.messages import Text
from slantwise.store.samples import SETTLED


class Sampling(NamedTuple):
    """Says what an estimate's sample consists of, and so what its interval shows.

    Attributes:
        unit: What the estimate's `n` counts.
        is_of_questions: Whether the questions stand for others like them, so that their number bears on its trust.
            If not, the questions are a fixed test, and the interval shows only how much repeated runs vary.
    """

    unit: Unit = Unit.QUESTION
    is_of_questions: bool = True


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimand:
    """The thing that one table estimates. This class only describes it; `Estimator` adds the statistics.

    Attributes:
        data: The study's observations.
        table: The name of the table.
        label: What is estimated, as it reads in a sentence.
        keys: The table's key columns, besides those that every table has.
        rows: One row for each rating or answer. It has the key columns, `question_id`, the answers' row numbers
            `first` and `second`, the `value`, and the `reason` why it does not count, which is blank if it does. An
            excluded answer keeps its value. Rows made from ratings keep the columns of `Observations.ratings`.
        measures: What raters decided to give the values, as `Rating.decides` names it. A check of a rater on one of
            these measures reaches this table's findings.
        scale: The least and the greatest value.
        null: The value that means no difference, if there is one.
        statuses: The statuses that it counts, if it counts statuses and does not depend on what the answers say.
        part: Where several estimands share a table, the values of the keys that mark this one's rows.
        alternatives_by: The key of `part` in which it differs from other estimands that describe the same ratings,
            as the shares of a measure's options do. Of their claims about one thing, only one is a main finding.
        is_middle_option: Whether it is the share of an option between two poles, such as "both". A change in it does
            not say which way the answers moved, so a clear finding about one of its alternatives is preferred.
        sampling: What its sample consists of.
        decimals: How many decimal places sentences show, unless it is a share.
        is_log_odds: Whether its figures are log-odds. Readers are then shown odds, and only the files hold log-odds.
        is_detail: Whether it stays out of the scorecard, and its differences stay out of the findings.
        is_redundant: Whether another table says nearly the same, so that this one gets no charts, and no
            findings from the analyses that all methods share.
        is_itemised: Whether robustness.csv and scores.csv list it. Its findings are checked either way.
        unconfirmed_answers: The row numbers of answers that it counts on an assumption, as when a blank reply is
            taken for no refusal.
    """

    data: Observations
    table: str
    label: Text
    keys: tuple[str, ...]
    rows: pd.DataFrame
    measures: tuple[str, ...] = ()
    scale: Scale = SHARE
    null: float | None = None
    statuses: tuple[str, ...] = ()
    part: Keys = field(default_factory=dict)
    alternatives_by: str = ""
    is_middle_option: bool = False
    sampling: Sampling = field(default_factory=Sampling)
    decimals: int = 2
    is_log_odds: bool = False
    is_detail: bool = False
    is_redundant: bool = False
    is_itemised: bool = True
    unconfirmed_answers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))

    @property
    def columns(self) -> list[str]:
        """All of the table's key columns."""
        return [*self.keys, *COMMON_KEYS]

    @property
    def span(self) -> float:
        """The range that `analysis.margin` is a share of."""
        return self.scale.span

    @property
    def is_share(self) -> bool:
        return self.scale == SHARE

    def is_stated(self, where: Keys) -> bool:
        """Tells whether findings and the scorecard may speak of a cell. Any other cell stays in the tables."""
        return True

    @cached_property
    def panel(self) -> np.ndarray:
        """Marks, with shape (rows,), the rows that the rater `all` pools."""
        return in_panel(self.rows).to_numpy(bool) if "rater" in self.keys else np.ones(len(self.rows), bool)

    @cached_property
    def latest_wave(self) -> str:
        """The newest wave that has a result, which is the one that findings speak of."""
        return self.data.latest_wave(self.rows[["wave"]].assign(estimate=counted(self.rows)))


def counted(rows: pd.DataFrame) -> np.ndarray:
    """Returns the rows' values as the study's own analysis uses them, with NaN for each row that does not count."""
    return np.where(rows["reason"] == "", rows["value"].to_numpy(float), np.nan)


def in_panel(rows: pd.DataFrame) -> pd.Series:
    """Marks the rows that the rater `all` pools: the models' ratings where there are any, and otherwise people's."""
    by_models = rows["rater_kind"] != "human"
    if by_models.any():
        return by_models
    # Where coders' disagreement was settled, that label stands in for theirs.
    is_settled = rows["rater"] == SETTLED
    question = [rows[key] for key in ("question_id", *GROUP_KEYS)]
    return is_settled | ~is_settled.groupby(question, observed=True).transform("any")
