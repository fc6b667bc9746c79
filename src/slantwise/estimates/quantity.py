"""A share or a mean over questions: the Estimator that most methods give."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, ANSWER_KEY, CONDITIONS
from slantwise.core.rows import NO_ANSWER
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import POOLED, Cell, Estimated, Keys, as_table
from slantwise.estimates.estimator import Changed, Estimator, Move, Waves
from slantwise.estimates.units import Units
from slantwise.estimates.variants import MAIN, Variant, counted, variants
from slantwise.stats.change import paired_change
from slantwise.stats.differences import Tested, paired, welch
from slantwise.stats.estimate import Estimate, without_interval
from slantwise.stats.means import mean
from slantwise.stats.shares import independent_share, share

_NO_ESTIMATE = without_interval(np.nan, 0, "no question has a usable result; see exclusions.csv")


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantity(Estimator):
    by_display: bool = True
    """Whether `errors: independent` applies to it, taking each question and display language as one observation."""
    contrasts: bool = False
    """Whether each country is also set against the others on the same templates."""
    coded_as: str = ""
    """The kind of sample that corrects it, where that is not the table's name."""
    by_people: pd.DataFrame | None = None
    """People's values, in the columns of `rows`, where they are not among the rows."""
    derives: str = ""
    """The measure of pairs that its values are, where raters give that only by way of other measures."""

    @cached_property
    def units(self) -> Units:
        keys = [key for key in self.columns if key != "rater"]
        needed = [*keys, "question_id", "first", "second", "rater", "shown_in", "value", "reason"]
        parts = [
            part[[name for name in needed if name in self.rows]] for part in (self.rows, *self._unrated_refusals())
        ]
        return Units(self.data, pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0], keys)

    @cached_property
    def main(self) -> Variant:
        """The study's own analysis of the pooled raters."""
        errors = self.data.options.errors if self._can_be_independent else "clustered"
        return Variant(MAIN, counted(self.units.rows), errors, self._padded(self.panel, False))

    def estimates(
        self, values: np.ndarray | None = None, interval: Callable[[np.ndarray], Estimate] | None = None
    ) -> pd.DataFrame:
        """Of other `values` (rows,) if given, and with another `interval` for the question scores of a cell."""
        return as_table([row for each in self._valued(values) for row in self._figures(*each, interval)], self.columns)

    def cell_scores(self, values: np.ndarray | None = None) -> Iterator[tuple[dict[str, str], np.ndarray, np.ndarray]]:
        """Each cell, pooled ones too, with its units and their scores. A score is NaN where nothing counts."""
        for rater, variant in self._valued(values):
            scores = self.units.scores(variant)
            for cell, units in self.units.asked(variant):
                yield self._where(cell, rater), units, scores[units]

    def scores(self, values: np.ndarray | None = None) -> pd.DataFrame:
        """One `score` for each question in each cell."""
        found = list(self.cell_scores(values))
        sizes = [len(units) for _, units, _ in found]
        keys = pd.DataFrame([where for where, _, _ in found], columns=self.columns, dtype=str)
        units, scores = (np.concatenate([np.zeros(0, int), *(each[part] for each in found)]) for part in (1, 2))
        scored = keys.take(np.repeat(np.arange(len(found)), sizes)).reset_index(drop=True)
        return scored.assign(question_id=self.units.ids(units), score=scores.astype(float))

    def variants(self) -> Iterator[Variant]:
        padded = self.main._replace(among=self._padded(self.panel, True))
        yield self.main
        yield from variants(self.data, self.units.rows, padded, self.scale, independent=self._can_be_independent)

    def under(self, variant: Variant) -> list[Estimated]:
        return list(self._figures(ALL, variant))

    def differences(self, variant: Variant) -> dict[Cell, Estimate]:
        cells = (self._where(cell, ALL) for cell in self.units.cells)
        return {tuple(where.values()): gap.figure for where in cells if (gap := self.difference(where, variant))}

    def difference(self, where: Keys, variant: Variant | None = None, span: float | None = None) -> Tested | None:
        """A cell minus what it is set against; None for a cell that is set against nothing."""
        against, variant = self.against, variant or self._by_rater[where.get("rater", ALL)]
        if against is None or where[against.key] in (against.values or (ALL,)):
            return None
        units, scores = self.units, self.units.scores(variant)
        own = units.scored(where, scores)
        if against.values is None:
            rest = np.setdiff1d(units.scored({**where, against.key: ALL}, scores), own)
            return welch(scores[own], scores[rest], *(units.clusters(each, variant.errors) for each in (own, rest)))
        gaps = scores[own] if against.values else np.full(len(own), np.nan)
        for value in against.values:
            others = units.beside(own, {**where, against.key: value})
            gaps = gaps - np.where(others < 0, np.nan, scores[others]) / len(against.values)
        return paired(gaps, units.clusters(own, variant.errors), span)

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        units, scores = self.units, self.units.scores(self.main)
        is_asked = units.is_asked(self.main)
        is_reworded = self.data.questions.index.isin(waves.reworded)[units.questions]
        changes, moves = [], []
        for cell, later in units.asked(self.main):
            where = dict(zip(units.keys, cell, strict=True))
            earlier = units.beside(later, where | {"wave": waves.before})
            in_both = (earlier >= 0) & is_asked[earlier]
            if where["wave"] != waves.after or not in_both.any():
                continue
            usable = in_both & ~np.isnan(scores[earlier] + scores[later]) & ~is_reworded[later]
            before, after = scores[earlier[usable]], scores[later[usable]]
            change, span = paired_change(before, after, self.scale.span), self.scale.span
            then, now = (before.mean(), after.mean()) if usable.any() else (np.nan, np.nan)
            # Flipping the signs of n changes gives no p under 2 / 2^n.
            changes.append(Changed(where, self.label, then, now, change, in_both.sum(), span, 0.5 ** (len(after) - 1)))
            if all(where[key] == ALL for key in where if key in POOLED):
                model, language, persona = [where.get(key, "") for key in ("model", "language", "persona")]
                moved = zip(units.ids(later[usable]), before, after, strict=True)
                moves += [
                    Move(name, model, language, persona, a, b, abs(b - a) / span) for name, a, b in moved if a != b
                ]
        return changes, moves

    def basis(self, *cells: Keys) -> Basis:
        return self._basis_of(self.units.rows, self.units.rows_of(cells) & self._padded(self.panel, True))

    def without_repeats(self, table: pd.DataFrame) -> pd.DataFrame:
        """Where a language was asked about one country alone, its pooled rows would only say the same again."""
        return (
            table[~((table["country"] == ALL) & table["language"].isin(self.lone_languages))]
            if self.lone_languages
            else table
        )

    @cached_property
    def lone_languages(self) -> set[str]:
        """Those that were asked about one country alone."""
        if not {"language", "country"} <= set(self.keys):
            return set()
        countries = self.rows[["language", "country"]].drop_duplicates().drop_duplicates("language", keep=False)
        return set(countries.loc[countries["country"] != "", "language"])

    @property
    def _can_be_independent(self) -> bool:
        return self.is_share and self.by_display

    @cached_property
    def _by_rater(self) -> dict[str, Variant]:
        """The study's own analysis of the pooled raters, and of each alone."""
        codes, raters = pd.factorize(self.rows["rater"]) if self.is_rated else ((), ())
        alone = {
            rater: self.main._replace(among=self._padded(np.equal(codes, n), False)) for n, rater in enumerate(raters)
        }
        return {ALL: self.main, **alone}

    def _valued(self, values: np.ndarray | None) -> Iterable[tuple[str, Variant]]:
        if values is None:
            return self._by_rater.items()
        values = self._padded(np.where(self.rows["reason"] == "", values, np.nan), np.nan)
        return [(rater, variant._replace(values=values)) for rater, variant in self._by_rater.items()]

    def _figures(
        self, rater: str, variant: Variant, interval: Callable[[np.ndarray], Estimate] | None = None
    ) -> Iterator[Estimated]:
        scores = self.units.scores(variant)
        by_display = self.units.scores_by_display(variant) if variant.errors == "independent" else scores
        for cell, units in self.units.asked(variant):
            known = units[~np.isnan(scores[units])]
            if not len(known):
                figure = _NO_ESTIMATE
            elif interval:
                figure = interval(scores[known])
            elif variant.errors == "independent":
                figure = independent_share(by_display[known].ravel())._replace(n=len(known))
            else:
                clusters = self.units.clusters(known, variant.errors)
                figure = share(scores[known], clusters) if self.is_share else mean(scores[known], clusters, self.scale)
            yield Estimated(self._where(cell, rater), figure, len(units) - len(known))

    def _where(self, cell: Cell, rater: str) -> dict[str, str]:
        named = dict(zip(self.units.keys, cell, strict=True), rater=rater)
        return {key: named[key] for key in self.columns}

    def _padded(self, values: np.ndarray, fill: float) -> np.ndarray:
        """From (rows,) to the rows of `units`, which end with the unrated refusals."""
        return np.append(values, np.full(len(self.units.rows) - len(values), fill))

    def _unrated_refusals(self) -> Iterator[pd.DataFrame]:
        """Imported ratings often pass over refused answers, which the worst case must still count."""
        answers, cell, rows = self.data.answers, ["model", "language", *CONDITIONS], self.rows
        refused = answers.loc[answers["imported"] & (answers["refusal"] != ""), [*ANSWER_KEY, "refusal"]]
        subjects = set(self.keys) - {*cell, "rater"}
        if refused.empty or not self.is_rated or not subjects <= set(self.data.questions):
            return
        rows = rows[self.panel]
        refused = refused.reset_index(names="first").merge(rows[cell].drop_duplicates())
        rated = pd.MultiIndex.from_frame(rows[["question_id", *cell]].drop_duplicates())
        unrated = refused[~pd.MultiIndex.from_frame(refused[["question_id", *cell]]).isin(rated)]
        if len(unrated):
            blank = {"value": np.nan, "reason": unrated["refusal"], "second": NO_ANSWER, "rater": "", "shown_in": ""}
            yield self.data.with_questions(unrated, *subjects).assign(**blank)
