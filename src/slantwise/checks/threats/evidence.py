"""The facts about a whole study that the tests of its findings share. Each is worked out once, when first needed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.estimates.ruling import Ruling
from slantwise.estimates.source import Source
from slantwise.estimates.threats import Threat
from slantwise.pipeline.audit import Audit
from slantwise.stats.differences import Tested

_Value = TypeVar("_Value")
_MOST_LEVELS = 20
_NOT_CATEGORIES = ("owner", "country", "entity", "template", "wording")

Look = dict[str, list[int]]
"""The questions of one report on one wave: a hash of each, by country."""


class Looks(NamedTuple):
    present: Look
    earlier: Sequence[Look]


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """A study's data and checks.

    Attributes:
        checks: Every check, including those that passed.
        peoples_shift: Gives how far people's labels move a figure, or None if they rated too few of its questions.
        earlier_looks: By wave, the questions of this report and of earlier ones. It is None where the record of earlier
            reports cannot be read.
        doubted_differences: By threat, the differences assessed so far whose rulings name suspect answers.
    """

    audit: Audit
    data: Observations
    checks: Sequence[Check]
    peoples_shift: Callable[[Source], Tested | None]
    earlier_looks: Mapping[str, Looks] | None
    doubted_differences: dict[Threat, list[tuple[Source, Ruling]]] = field(default_factory=lambda: defaultdict(list))
    _shared: dict[Hashable, Any] = field(default_factory=dict)

    def shared(self, work: Callable[..., _Value], *arguments: Hashable) -> _Value:
        """Returns `work(self, *arguments)`, which is computed only for the first finding that asks for it."""
        if (key := (work, *arguments)) not in self._shared:
            self._shared[key] = work(self, *arguments)
        value: _Value = self._shared[key]
        return value

    @cached_property
    def troubles(self) -> list[Check]:
        """The checks that did not pass."""
        return [check for check in self.checks if check.level != Level.OK]

    @cached_property
    def lacks_text(self) -> np.ndarray:
        """Marks, with shape (answers,), the answers that only an imported rating mentions."""
        return self.data.has_status(Status.ABSENT) & ~self.data.never_came

    @cached_property
    def raters(self) -> frozenset[str]:
        """The names of everyone who gave a rating."""
        return frozenset(self.data.ratings["rater"].unique())

    @cached_property
    def people(self) -> frozenset[str]:
        """The names of the human raters."""
        return frozenset(self.data.ratings.loc[self.data.ratings["rater_kind"] == "human", "rater"].unique())

    @cached_property
    def called_judges(self) -> frozenset[tuple[str, str]]:
        """Each judge that Slantwise called itself, with each measure that the judge decided."""
        known = [*self.audit.ratings, *(rating for run in self.data.runs.values() for rating in run.ratings)]
        decided, ratings = {rating.name: rating.decides for rating in known}, self.data.ratings
        called = ratings.loc[self.data.is_planned_rating & (ratings["status"] == Status.OK), ["rater", "kind"]]
        return frozenset((rater, decided.get(kind, kind)) for rater, kind in called.drop_duplicates().to_numpy())

    @cached_property
    def exams(self) -> dict[tuple[str, str], bool]:
        """Whether a judge passed its exam, for each judge and measure that an exam was sat for."""
        sat = (check for check in self.checks if check.kind is check_kinds.EXAM)
        return {(each.subject, measure): each.level == Level.OK for each in sat for measure in each.measures or ()}

    @cached_property
    def categories(self) -> list[str]:
        """The columns that put the questions into a few groups, such as `topic`."""
        questions = self.data.questions
        names = [name for name in questions if name not in _NOT_CATEGORIES and not name.startswith("text_")]
        return [name for name in names if 1 < questions[name].nunique() <= _MOST_LEVELS or name == "topic"]
