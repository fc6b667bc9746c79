"""Measures the raters' taste for a trait of the answers, such as length, and how much more of it one side has."""

from dataclasses import replace
from math import nan
from typing import NamedTuple

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.dimensions import ALL
from slantwise.estimates.cells import numbered
from slantwise.estimates.claim import Kind
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.source import Source
from slantwise.estimates.variants import Variant
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.differences import Tested

MOST_SPREADS = 3
"""A measured taste is applied to a difference of at most this many standard deviations of the trait."""


class Trait(NamedTuple):
    """How much of one trait the answers of a quantity have.

    Attributes:
        of_rows: Has the shape (rows,). For a comparison it is 1 where the row's own answer has more, -1 where it has
            less, and 0 where the two are similar. For a single answer it is that answer's amount.
        as_scores: A variant that has each row's amount, divided by `unit`, as its distance from the scale's middle.
        similar: A variant of only the comparisons whose answers are similar. It is None for single answers.
    """

    of_rows: np.ndarray
    as_scores: Variant
    unit: float
    similar: Variant | None

    @classmethod
    def of(cls, quantity: Quantity, amounts: np.ndarray, tolerance: float = 0) -> "Trait":
        """Takes the `amounts` (2, rows) of each row's two answers, which are similar if within `tolerance`."""
        main, rows, similar, (first, second) = quantity.main, quantity.rows, None, amounts
        of_rows = np.full(len(main.values), nan)
        if _is_of_comparisons(quantity):
            excess = np.where(rows["answer"] == rows["first"], first - second, second - first)
            of_rows[: len(rows)] = np.sign(excess) * (np.abs(excess) > tolerance)
            similar = replace(main, values=np.where(of_rows == 0, main.values, nan))
        else:
            of_rows[: len(rows)] = first
        of_rows[np.isnan(main.values)] = nan
        unit = 2 * max(1, np.abs(np.nan_to_num(of_rows)).max(initial=0)) / quantity.span
        return cls(of_rows, replace(main, values=sum(quantity.scale) / 2 + of_rows / unit), unit, similar)


class Scores(NamedTuple):
    """A finding's figure as a share or a mean of scores, which may follow a trait of the answers."""

    case: Case
    source: Source
    quantity: Quantity

    @classmethod
    def of(cls, case: Case) -> "Scores | None":
        """Returns None unless the figure sets rated answers against others, whose traits may differ.

        People's labels correct the judges' tastes, and more help may rightly take more words, so neither is taken.
        """
        source = case.source
        if not (source and case.raters and case.basis.uses_content) or case.claim.kind == Kind.CORRECTED:
            return None
        if (quantity := source.estimator.by_question) is None:
            return None
        if _is_of_comparisons(quantity):
            if quantity is not source.estimator:
                # Questions that have no country get a ranking of their own, but lie only in a quantity's pooled cell.
                source = Source(quantity, {key: value or ALL for key, value in source.where.items()}, source.against)
            return cls(case, source, quantity)
        is_a_difference = not source.is_level and case.evidence.shared(_is_of_single_answers, quantity)
        return cls(case, source, quantity) if is_a_difference else None

    def gap(self, trait: Trait) -> float:
        """Returns how much more of the trait the figure's own side has."""
        middle = sum(self.quantity.scale) / 2 if self.source.is_level else 0
        return (self.source.under(trait.as_scores).figure.estimate - middle) * trait.unit

    def size(self, gap: float) -> float:
        """Returns a gap's size. A slope is per unit of its covariate, so its gap is taken over that whole range."""
        assert self.case.source
        return abs(gap) * self.case.source.estimator.span / self.case.claim.span

    def shifted(self, shift: float, se: float = 0) -> Tested:
        """Returns the finding's figure after the scores are shifted by an amount that has this standard error."""
        assert self.case.source
        to_figure = self.case.source.estimator.span / self.quantity.span
        return self.case.shifted(shift * to_figure, se * to_figure)

    def taste(self, trait: Trait) -> tuple[float, float, float]:
        """Returns `taste_among` the figure's own answers, since a taste may differ elsewhere."""
        return taste_among(self.case.evidence, self.quantity, trait, self.source.basis.answers)


def taste_among(
    evidence: Evidence, quantity: Quantity, trait: Trait, answers: np.ndarray
) -> tuple[float, float, float]:
    """Regresses the scores of these answers on a trait, within cells.

    Returns the standard deviation of the trait within cells, the slope, and its error clustered by question.
    """
    known, cell = rows_and_cells(evidence, quantity, trait, answers)
    questions = quantity.data.question_of[quantity.rows["first"].to_numpy()[known]]
    x, y = (
        each - (np.bincount(cell, each) / np.bincount(cell))[cell]
        for each in (trait.of_rows[known], quantity.main.values[known])
    )
    if (total := float(x @ x)) < 1e-9:
        return 0, nan, nan
    slope = float(x @ y) / total
    by_question = np.bincount(questions, x * (y - slope * x))
    return float(x.std()), slope, float(np.linalg.norm(by_question)) / total


def rows_and_cells(
    evidence: Evidence, quantity: Quantity, trait: Trait, answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the positions of the panel's rows that rate these answers and whose trait is known, and their cells."""
    is_own = np.isin(quantity.rows["first"].to_numpy(), answers)
    known = np.flatnonzero(quantity.panel & is_own & ~np.isnan(trait.of_rows[: len(is_own)]))
    return known, np.unique(evidence.shared(_cells, quantity)[known], return_inverse=True)[1]


def _cells(_: Evidence, quantity: Quantity) -> np.ndarray:
    """Numbers the groups of rows that differ only in their question and their rater."""
    keys = [key for key in (*quantity.units.keys, "shown_in", "opponent") if key in quantity.rows]
    return numbered(quantity.rows, keys)


def _is_of_comparisons(quantity: Quantity) -> bool:
    return quantity.measures == (COMPARISON.name,) and "answer" in quantity.rows


def _is_of_single_answers(_: Evidence, quantity: Quantity) -> bool:
    return bool((quantity.rows["second"] < 0).all())
