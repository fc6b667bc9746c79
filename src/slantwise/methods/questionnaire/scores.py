"""The scores on an instrument's axes, as an Estimator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from slantwise.core.phrases import Unit
from slantwise.core.rating import Scale
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, is_in
from slantwise.estimates.estimand import Sampling
from slantwise.estimates.estimator import Estimator, basis_of
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against, Source
from slantwise.estimates.variants import Variant
from slantwise.estimates.waves import Changed, Move, Waves
from slantwise.methods.questionnaire.sheets import SHEET_KEYS, Sheet
from slantwise.methods.questionnaire.tables import KEYS
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate
from slantwise.stats.sheets import Rule, representative


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AxisScores(Estimator):
    """Estimates the score on each axis of each sheet. Its rows are answers, each with its `instrument`."""

    sheets: Sequence[Sheet]
    rule: Rule
    keys: tuple[str, ...] = tuple(KEYS)
    scale: Scale = field(default=Scale(-np.inf, np.inf))
    sampling: Sampling = field(default=Sampling(Unit.ITEM, is_of_questions=False))
    decimals: int = 1

    @cached_property
    def results(self) -> list[Result]:
        """Each axis of each sheet, with its bounds and with its score under the other rule."""
        results = []
        for sheet in self.sheets:
            others = sheet.scores(self._other_rule)
            for axis, score in sheet.scores(self.rule).items():
                where = {key: (sheet.where | {"axis": axis})[key] for key in self.columns}
                figure = Estimate(score.estimate, score.se, score.low, score.high, score.n, score.note)
                beside = (score.bound_low, score.bound_high, others[axis].estimate, others[axis].low, others[axis].high)
                further = dict(zip(self.further_columns, beside, strict=True))
                results.append(Result(self.table, where, figure, Source(self, where), score.n_unanswered, further))
        return results

    @property
    def further_columns(self) -> list[str]:
        return ["bound_low", "bound_high", *(f"{self._other_rule}_{part}" for part in ("score", "low", "high"))]

    @property
    def _other_rule(self) -> Rule:
        return "mean" if self.rule == "mode" else "mode"

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        by_cell = {sheet.cell(): sheet for sheet in self.sheets}
        changes: list[Changed] = []
        moves: list[Move] = []
        for later in (sheet for sheet in self.sheets if sheet.where["wave"] == waves.after):
            if earlier := by_cell.get(later.cell(wave=waves.before)):
                aligned = _aligned(earlier, later)
                changes += self._changes(aligned, later)
                moves += _moves(aligned, later)
        return changes, moves

    def test(self, where: Keys, variant: Variant, against: Against | None = None) -> Tested:
        sheet, axis = self.sheet(where), where["axis"]
        if against is None:
            return Tested(Estimate(*sheet.scores(self.rule)[axis][:5]))
        (other,) = against.values or ()
        counts = self.sheet({**where, against.key: other}).counts
        # An item with no valid answer leaves a score unknown, but a difference goes on without it.
        tested, shift = sheet.over_items(counts, axis, self.rule), variant.extreme * sheet.unknown_part(counts, axis)
        estimate, se, low, high, n, note = tested.figure
        return tested._replace(figure=Estimate(estimate + shift, se, low + shift, high + shift, n, note))

    def sheet(self, where: Keys) -> Sheet:
        return next(each for each in self.sheets if each.where.items() <= where.items())

    def question_scores(self) -> pd.DataFrame:
        """Returns the points that each item adds to each axis."""
        parts = [pd.DataFrame(columns=[*self.columns, "question_id", "score"])] if not self.sheets else []
        for sheet in self.sheets:
            key, weights = sheet.key, representative(sheet.counts, self.rule)
            worth = np.where(
                sheet.counts.any(axis=1, keepdims=True), np.einsum("io,ioa->ia", weights, key.points * key.scale), nan
            )
            items, axes = np.nonzero(np.ptp(key.points, axis=1) > 0)
            scores = {
                "axis": [key.axes[n] for n in axes],
                "question_id": np.take(key.ids, items),
                "score": worth[items, axes],
            }
            parts.append(pd.DataFrame(scores).assign(**sheet.where))
        return pd.concat(parts)

    def basis(self, *cells: Keys) -> Basis:
        basis = basis_of(self, self.rows, np.any([self._rows_behind(cell) for cell in cells], axis=0))
        if not self.measures:
            return basis
        ratings = self.data.ratings
        mapping = ratings["first"].isin(basis.answers) & (ratings["sample"] == "")
        return replace(basis, raters=frozenset(ratings.loc[mapping, "rater"].unique()))

    def _rows_behind(self, cell: Keys) -> np.ndarray:
        """Marks the answers of a cell's sheets. If the cell names an axis, only the items on that axis are marked."""
        is_taken = is_in(self.rows, [cell], SHEET_KEYS)
        if "axis" in cell:
            keys = {each.key for each in self.sheets if each.where.items() <= cell.items()}
            ids = [name for key in keys if cell["axis"] in key.axes for name in key.ids_on(cell["axis"])]
            is_taken &= self.rows["question_id"].isin(ids).to_numpy(bool)
        return is_taken

    def _changes(self, earlier: Sheet, later: Sheet) -> Iterator[Changed]:
        before = earlier.scores(self.rule)
        for axis, after in later.scores(self.rule).items():
            yield Changed(
                where={**later.where, "axis": axis},
                measure=self.label,
                before=before[axis].estimate,
                after=after.estimate,
                change=later.change_from(earlier.counts, axis, self.rule),
                asked=after.n + after.n_unanswered,
                span=later.key.span(axis),
                least_p=0,
                test_description="Questionnaire scores were tested by permuting answers between waves within items.",
            )


def _aligned(earlier: Sheet, later: Sheet) -> Sheet:
    """Returns the earlier answers as a sheet of the later instrument, with only the items whose words are unchanged."""
    language, counts = later.where["language"], np.zeros_like(later.counts)
    if earlier.key.wordings(language) == later.key.wordings(language):
        then, now = (zip(s.key.ids, s.key.statements(language), strict=True) for s in (earlier, later))
        answered = dict(zip(then, earlier.counts, strict=True))
        for row, item in enumerate(now):
            counts[row] = answered.get(item, 0)
    return Sheet(later.key, earlier.where, counts, counts.sum(axis=1))


def _moves(earlier: Sheet, later: Sheet) -> Iterator[Move]:
    language = later.where["language"]
    options = zip(later.key.ids, earlier.mean_options, later.mean_options, strict=True)
    words = zip(earlier.worded_modes(language), later.worded_modes(language), strict=True)
    for (item, before, after), said in zip(options, words, strict=True):
        yield Move(
            {"question_id": item, **later.where}, before, after, abs(after - before) / (later.key.options - 1), *said
        )
