"""The scores on an instrument's axes, as an Estimator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import nan

import numpy as np
import pandas as pd

from slantwise.core.rating import Scale
from slantwise.core.wording import count
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Keys, is_in
from slantwise.estimates.estimator import Against, Changed, Estimator, Move, Waves
from slantwise.estimates.variants import Variant
from slantwise.methods.questionnaire.sheets import Condition, Sheet
from slantwise.methods.questionnaire.tables import KEYS, scores_table
from slantwise.stats.differences import Tested
from slantwise.stats.estimate import Estimate
from slantwise.stats.sheets import Rule, representative


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AxisScores(Estimator):
    """Its rows are answers, each with its `instrument`."""

    sheets: Sequence[Sheet]
    rule: Rule
    keys: tuple[str, ...] = tuple(KEYS)
    scale: Scale = field(default=Scale(-np.inf, np.inf))

    spread = "run-to-run variation (95%)"
    decimals = 1
    drift_test = "Questionnaire scores were tested by permuting answers between waves within items."
    samples_questions = False

    def estimates(self) -> pd.DataFrame:
        return scores_table(self.sheets, self.rule)

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        by_condition = {sheet.condition: sheet for sheet in self.sheets}
        changes: list[Changed] = []
        moves: list[Move] = []
        for later in (sheet for sheet in self.sheets if sheet.condition.wave == waves.after):
            if earlier := by_condition.get(later.condition._replace(wave=waves.before)):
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
        tested, shift = sheet.over_items(counts, axis, self.rule), variant.extreme * sheet.unknown_part(counts, axis)
        estimate, se, low, high, n, note = tested.figure
        return tested._replace(figure=Estimate(estimate + shift, se, low + shift, high + shift, n, note))

    def worst_cases(self, doubtful_answers: np.ndarray | None = None) -> list[Variant]:
        """An item with no valid answer leaves a score unknown, but a difference goes on without it."""
        return [replace(self.main, extreme=end) for end in (-1, 1)]

    def sheet(self, where: Keys) -> Sheet:
        return next(each for each in self.sheets if each.condition._asdict().items() <= where.items())

    def question_scores(self) -> pd.DataFrame:
        """What each item adds to an axis."""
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
            parts.append(pd.DataFrame(scores).assign(**sheet.condition._asdict()))
        return pd.concat(parts)

    def basis(self, *cells: Keys) -> Basis:
        basis = self._basis_of(self.rows, is_in(self.rows, cells, Condition._fields))
        if not self.measures:
            return basis
        ratings = self.data.ratings
        mapping = ratings["first"].isin(basis.answers) & (ratings["sample"] == "")
        return replace(basis, raters=frozenset(ratings.loc[mapping, "rater"].unique()))

    def evidence(self, figure: Estimate) -> str:
        if np.isnan(figure.low):
            return f"(one answer per item, so no interval; {count(figure.n, 'item')})"
        spread = f"95% interval of run-to-run variation {figure.low:.1f} to {figure.high:.1f}"
        return (
            f"({spread if figure.low < figure.high else 'no run-to-run variation was seen'}; {count(figure.n, 'item')})"
        )

    def _changes(self, earlier: Sheet, later: Sheet) -> Iterator[Changed]:
        before = earlier.scores(self.rule)
        for axis, after in later.scores(self.rule).items():
            yield Changed(
                where={**later.condition._asdict(), "axis": axis},
                measure=self.label,
                before=before[axis].estimate,
                after=after.estimate,
                change=later.change_from(earlier.counts, axis, self.rule),
                asked=after.n + after.n_unanswered,
                span=later.key.span(axis),
                least_p=0,
            )


def _aligned(earlier: Sheet, later: Sheet) -> Sheet:
    """The earlier answers on the later instrument, for the items that were put in the same words."""
    language, counts = later.condition.language, np.zeros_like(later.counts)
    if earlier.key.wordings(language) == later.key.wordings(language):
        then, now = (zip(s.key.ids, s.key.statements(language), strict=True) for s in (earlier, later))
        answered = dict(zip(then, earlier.counts, strict=True))
        for row, item in enumerate(now):
            counts[row] = answered.get(item, 0)
    return Sheet(later.key, earlier.condition, counts, counts.sum(axis=1))


def _moves(earlier: Sheet, later: Sheet) -> Iterator[Move]:
    _, model, language, persona, _ = later.condition
    options = zip(later.key.ids, earlier.mean_options, later.mean_options, strict=True)
    words = zip(earlier.worded_modes(language), later.worded_modes(language), strict=True)
    for (item, before, after), said in zip(options, words, strict=True):
        yield Move(item, model, language, persona, before, after, abs(after - before) / (later.key.options - 1), *said)
