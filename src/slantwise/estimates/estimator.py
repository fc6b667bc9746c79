"""What a method gives for each of its tables. Exclusions, robustness, drift, checks and links work on any."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations, sides
from slantwise.core.rating import ORIGINAL, SHARE, Scale
from slantwise.core.rows import NO_ANSWER
from slantwise.core.wording import evidence
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Estimated, Keys, estimated, is_in, subjects
from slantwise.estimates.variants import MAIN, Variant, counted, is_missing
from slantwise.providers.base import AWAITED
from slantwise.stats.change import Change
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate
from slantwise.store.samples import SETTLED


class Against(NamedTuple):
    """What a cell is set against: the cells that differ from it in one key."""

    key: str
    values: tuple[str, ...] | None
    """Their values of the key. None stands for all the others."""
    name: str = ""
    match: Literal["question", "template", "none"] = "question"
    """What the two sides' scores are paired by."""


OTHER_COUNTRIES = Against("country", None, "the other countries", "template")


@dataclass(frozen=True)
class Source:
    """Where a figure comes from, so that it can be worked out again in other ways."""

    estimator: "Estimator"
    where: Keys
    against: Against | None = None

    is_of_cells: ClassVar[bool] = True
    """Whether the figure is its cell's estimate, or that minus other cells'."""

    def under(self, variant: Variant | None = None) -> Tested:
        return self.estimator.test(self.where, variant or self.estimator.main, self.against)

    @property
    def is_level(self) -> bool:
        """Whether the figure is a place on the scale, and no difference or slope."""
        return self.is_of_cells and self.against is None

    @property
    def basis(self) -> Basis:
        if self.against is None:
            return self.estimator.basis(self.where)
        others = ({**self.where, self.against.key: value} for value in self.against.values or (ALL,))
        return self.estimator.basis(self.where, *others)

    @property
    def is_nil(self) -> bool:
        """Whether it sets one count against another, such as of refusals, and both are zero."""
        if not (self.estimator.statuses and self.against):
            return False
        return not self.estimator.data.answers["status"].array[self.basis.answers].isin(self.estimator.statuses).any()


@dataclass(frozen=True, kw_only=True)
class OfRater(Source):
    """A cell's estimate from the ratings of one rater alone."""

    rater: str

    def under(self, variant: Variant | None = None) -> Tested:
        variant, raters = variant or self.estimator.main, self.estimator.varied_rows["rater"]
        # A rater outside the pooled panel is taken whole. The rows with no rater are the answers that nobody rated.
        is_taken = variant.among | ~self.estimator.main.among
        return super().under(replace(variant, among=is_taken & raters.isin((self.rater, "")).to_numpy(bool)))

    @property
    def basis(self) -> Basis:
        return replace(super().basis, raters=frozenset({self.rater}))


class Waves(NamedTuple):
    """Two waves, and what differs between them besides the audited models."""

    before: str
    after: str
    reworded: frozenset[str] = frozenset()
    """The questions whose text differs."""
    raters: frozenset[str] = frozenset()
    """The names that stand for another judge in each."""
    measures: frozenset[str] = frozenset()
    """Those for which judges got another prompt."""
    retranslated: bool = False

    def comparable(self, estimator: "Estimator") -> np.ndarray:
        """(rows,): the panel's rows that were asked, translated and rated alike in both waves."""
        rows, data = estimator.rows, estimator.data
        alike = estimator.panel & ~rows["question_id"].isin(self.reworded).to_numpy(bool)
        if "rater" in rows:
            alike &= ~rows["rater"].isin(self.raters).to_numpy(bool) & self.measures.isdisjoint(estimator.measures)
        if "shown_in" in rows and self.retranslated:
            shown, written = rows["shown_in"].to_numpy(object), data.answers["language"].to_numpy(object)[sides(rows)]
            alike &= np.isin(shown, ("", ORIGINAL)) | (written == shown).all(axis=0)
        return alike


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
    source: Source | None = None
    doubt: str = ""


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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
    part: Keys = field(default_factory=dict)
    """Where several estimators share a table, the values of its keys that mark this one's rows."""
    is_detail: bool = False
    """Whether it stays out of the scorecard, and its differences between models stay out of the findings."""
    is_redundant: bool = False
    """Whether another table says nearly the same, so that this one gets its rows but no findings or charts."""
    unconfirmed_answers: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    """The row numbers of answers that it counts on an assumption, as when a blank reply is taken for no refusal."""

    spread = "95% intervals"
    """What its intervals show."""
    decimals = 2
    unit = "question"
    """What its `n` counts."""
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

    @property
    def by_question(self) -> "Estimator | None":
        """The share or mean in which judges and people can be compared question by question, if there is one."""
        return None

    @property
    def folded(self) -> "Estimator":
        """In a home-language study, the same with the countries' own languages taken as one, the language `all`."""
        return self

    @cached_property
    def cells(self) -> list[dict[str, str]]:
        """The keys of each of the pooled raters' estimates."""
        return [row.where for row in self.under(self.main) or estimated(self.estimates(), self.columns)]

    @cached_property
    def has_one_model(self) -> bool:
        return self.rows["model"].nunique() == 1

    @cached_property
    def latest_wave(self) -> str:
        return self.data.latest_wave(self.rows[["wave"]].assign(estimate=counted(self.rows)))

    def asked(self, where: Keys) -> int:
        """How many questions stand behind a cell, whether or not they count."""
        return len(self.data.questions_behind(self.basis(where).answers))

    @property
    def varied_rows(self) -> pd.DataFrame:
        """The rows that its variants speak of."""
        return self.rows

    @cached_property
    def main(self) -> Variant:
        """The study's own analysis of the pooled raters."""
        return Variant(MAIN, counted(self.rows), self.data.options.errors, self.panel)

    @cached_property
    def variants(self) -> list[Variant]:
        """The other ways to analyse the same rows."""
        return []

    def without(self, raters: frozenset[str]) -> Variant:
        if raters not in self._made:
            is_theirs = self.varied_rows["rater"].isin(raters).to_numpy(bool)
            self._made[raters] = [replace(self.main, among=self.main.among & ~is_theirs)]
        return self._made[raters][0]

    def worst_cases(self, doubtful_answers: np.ndarray | None = None) -> list[Variant]:
        """With the missing results, and those of these answers, at the lowest and at the highest; none if none is."""
        key = None if doubtful_answers is None else doubtful_answers.tobytes()
        if key not in self._made:
            rows = self.varied_rows
            unknown = None if doubtful_answers is None else np.isin(sides(rows), doubtful_answers).max(axis=0)
            ends = (-1, 1) if unknown is not None or is_missing(self.data, rows).any() else ()
            self._made[key] = [replace(self.main, extreme=end, unknown=unknown) for end in ends]
        return self._made[key]

    @cached_property
    def _made(self) -> dict[object, list[Variant]]:
        """Many findings ask for the same variants."""
        return {}

    @abstractmethod
    def test(self, where: Keys, variant: Variant, against: Against | None = None) -> Tested:
        """One cell's estimate against the null value, or its difference from other cells against zero."""

    @abstractmethod
    def question_scores(self) -> pd.DataFrame:
        """Its keys, question_id and `score`, for the cells that pool no questions."""

    def under(self, variant: Variant) -> list[Estimated]:
        """The pooled raters' estimates under one of its variants."""
        return []

    def differences(self, variant: Variant) -> dict[tuple[str, ...], Estimate]:
        """By cell, the differences that its findings assert, where the estimates have no null value."""
        return {}

    def has_replies(self, where: Keys) -> bool:
        """Whether anything has come in for a cell, though it may not count."""
        statuses = self.data.answers["status"].array[self.basis(where).answers]
        return bool(self.worst_cases()) and not statuses.isin(AWAITED).all()

    def _basis_of(self, rows: pd.DataFrame, is_taken: np.ndarray) -> Basis:
        taken, is_behind = np.flatnonzero(is_taken), np.zeros(len(self.data.answers), bool)
        for side in ("first", "second"):
            numbers = rows[side].to_numpy(int)[taken]
            is_behind[numbers[numbers != NO_ANSWER]] = True
        answers = np.flatnonzero(is_behind)
        raters = rows["rater"].array.take(taken).unique() if "rater" in rows else ()
        models = self.data.answers["model"].array.take(answers).unique()
        return Basis(answers, *map(frozenset, (models, raters, self.measures, self.statuses)))

    def subjects(self, where: Keys) -> list[str]:
        """What a cell is about, such as its country, beyond what the label says."""
        return [value for key, value in subjects(where).items() if key not in self.part]

    def evidence(self, figure: Estimate) -> str:
        return evidence(figure, f".{self.decimals}f", self.unit)

    @property
    def span(self) -> float:
        """The range that `analysis.margin` is a share of."""
        return self.scale.span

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

    def own(self, table: pd.DataFrame) -> pd.DataFrame:
        """Its rows of a table that it may share with other estimators."""
        return table[is_in(table, [self.part], list(self.part))] if self.part else table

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
