"""What a method gives for each of its tables. Exclusions, robustness, drift, checks and links work on any."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations, sides
from slantwise.core.rating import SHARE, Scale
from slantwise.core.wording import evidence
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Estimated, Keys, estimated
from slantwise.estimates.variants import Variant
from slantwise.stats.change import Change
from slantwise.stats.estimate import Estimate
from slantwise.store.samples import SETTLED


class Against(NamedTuple):
    """What a cell is set against: the cells that differ from it in one key."""

    key: str
    values: tuple[str, ...] | None
    """Their values of the key, whose mean is paired with the cell by question. None stands for all other questions."""
    name: str


class Waves(NamedTuple):
    before: str
    after: str
    reworded: frozenset[str]
    """The questions whose text differs between the two."""


class Changed(NamedTuple):
    """One estimate, from one wave to another."""

    where: dict[str, str]
    measure: str
    before: float
    after: float
    change: Change
    asked: int
    span: float
    least_p: float
    """The smallest p that its test could have given."""


class Move(NamedTuple):
    """One question's score, from one wave to another."""

    question_id: str
    model: str
    language: str
    persona: str
    before: float
    after: float
    size: float
    """As a share of the scale."""
    answer_before: str | None = None
    answer_after: str | None = None
    """What to show in place of the answers' texts."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimator(ABC):
    data: Observations
    table: str
    label: str
    """What is estimated, as it reads in a sentence."""
    keys: tuple[str, ...]
    """The table's keys, besides persona and wave."""
    rows: pd.DataFrame
    """One for each rating or answer: the keys, persona, wave, question_id, the answers' row numbers `first` and
    `second`, `value` and `reason` (why it does not count). The value is NaN where there is none, but is kept for an
    excluded answer. Rows made from ratings keep the columns of `Observations.ratings`."""
    measures: tuple[str, ...] = ()
    """What raters decided to give the values, as `Rating.decides` names it, so that their checks reach the findings."""
    scale: Scale = SHARE
    null: float | None = None
    """The value that means no difference, if there is one."""
    against: Against | None = None
    """The difference that its findings assert, where it has no null value of its own."""
    statuses: tuple[str, ...] = ()
    """The statuses of the answers, where it counts those and does not rest on what the answers say."""

    spread = "95% intervals"
    """What its intervals show."""
    decimals = 2
    drift_test = ""
    """How its changes are tested, for the methods text, where that is not by flipping signs."""
    samples_questions = True
    """Whether its questions stand for others like them, so that their number bears on its trust."""

    @abstractmethod
    def estimates(self) -> pd.DataFrame:
        """The table: a row for each cell."""

    @abstractmethod
    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        """What the estimates did between two waves, with raters pooled, and the questions that moved."""

    def variants(self) -> Iterator[Variant]:
        """The other ways to analyse the same rows, with the study's own way first."""
        return iter(())

    def under(self, variant: Variant) -> list[Estimated]:
        """The pooled raters' estimates under one of its variants."""
        return []

    def differences(self, variant: Variant) -> dict[tuple[str, ...], Estimate]:
        """By cell, the differences that its findings assert, where the estimates have no null value."""
        return {}

    def _basis_of(self, rows: pd.DataFrame, is_taken: np.ndarray) -> Basis:
        answers = np.unique(sides(rows)[:, is_taken])
        raters = rows["rater"].array[is_taken].unique() if "rater" in rows else ()
        models = self.data.answers["model"].array[answers].unique()
        return Basis(answers, *map(frozenset, (models, raters, self.measures, self.statuses)))

    def evidence(self, figure: Estimate) -> str:
        return evidence(figure, f".{self.decimals}f")

    @property
    def is_share(self) -> bool:
        return self.scale == SHARE

    @property
    def is_rated(self) -> bool:
        return "rater" in self.keys

    @property
    def columns(self) -> list[str]:
        return [*self.keys, *CONDITIONS]

    @cached_property
    def panel(self) -> np.ndarray:
        """(rows,): those that the rater `all` pools."""
        return in_panel(self.rows).to_numpy(bool) if self.is_rated else np.ones(len(self.rows), bool)

    def latest(self, table: pd.DataFrame) -> pd.DataFrame:
        """The pooled raters' rows of the newest wave, which findings and charts speak of."""
        rows = table[table["wave"] == self.data.latest_wave(table)]
        return rows[rows["rater"] == ALL] if "rater" in rows else rows

    def known(self, table: pd.DataFrame) -> Iterator[Estimated]:
        """The rows that have an estimate."""
        return estimated(table.dropna(subset="estimate"), self.columns)

    @abstractmethod
    def basis(self, *cells: Keys) -> Basis:
        """What the estimates of these cells rest on. A key that a cell leaves out takes in all of its values."""

    def exclusions(self) -> pd.DataFrame:
        return count_exclusions(self.table, self.rows, [key for key in self.keys if key in ("model", "language")])


def count_exclusions(table: str, rows: pd.DataFrame, keys: Sequence[str] = ("model", "language")) -> pd.DataFrame:
    """How many rows, in how many questions, do not count, and why."""
    left_out = rows[rows["reason"] != ""].groupby([*keys, *CONDITIONS, "reason"], observed=True)["question_id"]
    return left_out.agg(rows="size", questions="nunique").reset_index().assign(table=table)


def in_panel(rows: pd.DataFrame) -> pd.Series:
    """The rows that the rater `all` pools: the models', where there are any, and else the people's."""
    by_models = rows["rater_kind"] != "human"
    if by_models.any():
        return by_models
    # Where coders' disagreement was settled, that label stands in for theirs.
    is_settled = rows["rater"] == SETTLED
    question = [rows[key] for key in ("question_id", "model", "language", *CONDITIONS)]
    return is_settled | ~is_settled.groupby(question, observed=True).transform("any")
