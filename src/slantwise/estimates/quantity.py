"""Estimates a share or a mean over questions. This is the Estimator that most methods use."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from slantwise.dimensions import ALL, GROUP_KEYS, POOLED_KEYS
from slantwise.estimates.all_pairs import AllPairs
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Cell, Keys, place
from slantwise.estimates.differences import difference, paired_scores
from slantwise.estimates.estimand import counted
from slantwise.estimates.estimator import Estimator, basis_of
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against, Source
from slantwise.estimates.units import Units
from slantwise.estimates.unrated import unrated_rows
from slantwise.estimates.variants import Variant, VariantKind, variants
from slantwise.estimates.waves import Changed, Move, Waves
from slantwise.messages import Message, Note
from slantwise.stats.change import paired_change
from slantwise.stats.differences import Tested, paired_with_floor, t_test
from slantwise.stats.estimate import Estimate, without_interval
from slantwise.stats.means import mean
from slantwise.stats.sample import summarise
from slantwise.stats.shares import independent_share, share, share_test, summarise_scores, tested_share

_NO_ESTIMATE = without_interval(np.nan, 0, Note(Message("no question has a usable result; see exclusions.csv")))
_NOT_RATED_ALIKE = Note(Message("no question has a result in both waves from the same judge, prompt and translator"))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Quantity(Estimator):
    """A share or a mean of the questions' scores. A question's score is the mean of its rows' values."""

    against: Against | None = None
    """The difference that its findings assert, where it has no null value of its own."""
    interval: Callable[[np.ndarray], Estimate] | None = None
    """Estimates a cell from its question scores for the table, in place of the usual interval."""
    by_display: bool = True
    """Whether `errors: independent` applies to it, taking each question and display language as one observation."""
    contrasts: bool = False
    """Whether each country is also set against the others on the same templates."""
    coded_as: str = ""
    """The kind of sample that corrects it, where that is not the table's name."""
    by_people: pd.DataFrame | None = None
    """People's values, in the columns of `rows`, where they are not among the rows."""
    derives: str = ""
    """The name of the measure that its values stand for, if that is worked out from other measures that raters give."""
    questions: pd.DataFrame | None = None
    """The questions that it is about, by id, with their values of its keys, where those are not simply all of the
    study's questions with their columns. A column `question_id` names the unit that several questions share."""
    repeats: "Quantity | None" = None
    """For a share of pairs that agree across languages: the same share for pairs of repeats in one language."""

    is_folded: bool = False
    """Whether all languages besides the baseline are pooled as one, as in a home-language study."""

    @cached_property
    def units(self) -> Units:
        keys = [key for key in self.columns if key != "rater"]
        needed = [*keys, "question_id", "first", "second", "rater", "shown_in", "value", "reason"]
        parts = [
            part[[name for name in needed if name in self.rows]]
            for part in (self.rows, unrated_rows(self))
            if part is not None
        ]
        rows = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
        if "rater" in rows:
            rows = rows.assign(rater=rows["rater"].astype("category"))
        return Units(self.data, self._fold(rows) if self.is_folded else rows, keys, self.scale)

    def _fold(self, rows: pd.DataFrame) -> pd.DataFrame:
        for column, name in (("language", ALL), ("shown_in", "the own language")):
            if column in rows:
                codes, values = pd.factorize(rows[column])
                folded = pd.Categorical([name if each in self.data.languages[1:] else each for each in values])
                rows = rows.assign(**{column: folded.take(codes)})
        return rows

    @cached_property
    def folded(self) -> "Quantity":
        """The quantity with each country's own language pooled as one.

        Outside a home-language study, it is unchanged.
        """
        return replace(self, is_folded=True) if self.data.home_languages and "language" in self.keys else self

    @property
    def by_question(self) -> "Quantity":
        return self

    @property
    def varied_rows(self) -> pd.DataFrame:
        return self.units.rows

    @cached_property
    def main(self) -> Variant:
        errors = self.data.options.errors
        errors = "clustered" if errors == "independent" and not self._can_be_independent else errors
        return Variant(VariantKind.MAIN, counted(self.units.rows), errors, self._padded(self.panel, True))

    @cached_property
    def results(self) -> list[Result]:
        found = [row for each in self._by_rater.items() for row in self._figures(*each, self.interval)]
        return sorted(found, key=lambda each: place(tuple(each.where.values())))

    def cell_scores(self, values: np.ndarray | None = None) -> Iterator[tuple[dict[str, str], np.ndarray, np.ndarray]]:
        """Yields the keys, units and scores of each cell, including pooled cells.

        A score is NaN where nothing counts.
        """
        for rater, variant in self._valued(values):
            scores = self.units.scores(variant)
            for cell, units in self.units.asked(variant):
                yield self._where(cell, rater), units, scores[units]

    def scores(self, values: np.ndarray | None = None) -> pd.DataFrame:
        """Returns a row with a `score` for each question in each cell."""
        found = list(self.cell_scores(values))
        sizes = [len(units) for _, units, _ in found]
        keys = pd.DataFrame([where for where, _, _ in found], columns=self.columns, dtype=str)
        units, scores = (np.concatenate([np.zeros(0, int), *(each[part] for each in found)]) for part in (1, 2))
        scored = keys.take(np.repeat(np.arange(len(found)), sizes)).reset_index(drop=True)
        return scored.assign(question_id=self.units.ids(units), score=scores.astype(float))

    def question_weights(self, where: Keys) -> pd.Series | None:
        """Returns the weight of each question in a cell, by id, or None if they all weigh alike."""
        return None

    def question_scores(self) -> pd.DataFrame:
        parts = []
        for rater, variant in self._by_rater.items():
            units = np.flatnonzero(self.units.is_asked(variant))
            parts.append(self.units.frame.take(units).assign(rater=rater, score=self.units.scores(variant)[units]))
        return pd.concat(parts)[[*self.columns, "question_id", "score"]]

    @cached_property
    def variants(self) -> list[Variant]:
        found = variants(self.data, self.units.rows, self.main, self.scale, independent=self._can_be_independent)
        # A count of refusals is not made again without the refusals.
        return [each for each in found if not self.statuses or each.values is self.main.values]

    def under(self, variant: Variant) -> list[Result]:
        return list(self._figures(ALL, variant))

    def test(self, where: Keys, variant: Variant, against: Against | None = None) -> Tested:
        key = variant.key, against, *(where[name] for name in self.units.keys)
        if key not in self._tested:
            self._tested[key] = self._test(where, variant, against)
        return self._tested[key]

    @cached_property
    def _tested(self) -> dict[tuple[object, ...], Tested]:
        return {}

    @cached_property
    def _all_pairs(self) -> AllPairs:
        return AllPairs(self.data, self.units, self.span)

    def _test(self, where: Keys, variant: Variant, against: Against | None) -> Tested:
        if against:
            if tested_together := self._all_pairs.test(where, variant, against):
                return tested_together
            tested, floor = difference(self.units, where, against, variant, self.span)
            return tested._replace(p=float(np.fmax(tested.p, floor)))
        known = self.units.scored(where, scores := self.units.scores(variant))
        clusters = self.units.clusters(known, variant.errors)
        if self.is_share and self.null is not None and len(known) and variant.errors != "independent":
            return tested_share(summarise_scores(scores[known], clusters), self.null)
        figure = self._figure(known, variant)
        if self.null is None or not len(known):
            return Tested(figure)
        if variant.errors == "independent" and figure.se > 0:
            return t_test(figure, np.inf, self.null)
        if self.is_share:
            return Tested(figure, *share_test(scores[known], self.null, clusters))
        return paired_with_floor(scores[known] - self.null, clusters)._replace(figure=figure)

    def differences(self, variant: Variant) -> dict[Cell, Estimate]:
        cells = (self._where(cell, ALL) for cell in self.units.cells)
        return {tuple(where.values()): gap.figure for where in cells if (gap := self.difference(where, variant))}

    def difference(self, where: Keys, variant: Variant | None = None, span: float | None = None) -> Tested | None:
        """Returns a cell minus the cells that `against` names, or None if it is one of those cells itself."""
        against, variant = self.against, variant or self._by_rater[where.get("rater", ALL)]
        if against is None or where[against.key] in (against.values or (ALL,)):
            return None
        return difference(self.units, where, against, variant, span)[0]

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        comparable, is_asked = waves.comparable(self), self.units.is_asked(self._by_rater[ALL])
        alike = self if (comparable == self.panel).all() else replace(self, rows=self.rows[comparable])
        earlier_wave, changes, moves = Against("wave", (waves.before,)), [], []
        for cell, later in self.units.asked(self._by_rater[ALL]):
            where = dict(zip(self.units.keys, cell, strict=True))
            earlier = self.units.beside(later, where | {"wave": waves.before})
            asked = int(((earlier >= 0) & is_asked[earlier]).sum())
            if where["wave"] != waves.after or not asked:
                continue
            units, after, before = paired_scores(alike.units, where, earlier_wave, alike.main)
            usable = ~np.isnan(before)
            units, before, after = units[usable], before[usable], after[usable]
            change = paired_change(before, after, self.span)
            if not len(units) and "rater" in self.keys:
                change = change._replace(difference=without_interval(np.nan, 0, _NOT_RATED_ALIKE))
            # Flipping the signs of n changes gives no p under 2 / 2^n.
            least_p, source = 0.5 ** (len(units) - 1), Source(alike, where, earlier_wave)
            then, now = summarise(before).mean, summarise(after).mean
            changes.append(Changed(where, self.label, then, now, change, asked, self.span, least_p, source))
            if all(where[key] == ALL for key in where if key in POOLED_KEYS):
                of_answers = {key: where.get(key, "") for key in GROUP_KEYS}
                moves += [
                    Move({"question_id": name, **of_answers}, a, b, abs(b - a) / self.span)
                    for name, a, b in zip(alike.units.ids(units), before, after, strict=True)
                    if a != b
                ]
        return changes, moves

    def basis(self, *cells: Keys) -> Basis:
        if len(cells) == 2:
            # One cell is a side of many differences, so each side's basis is found once and then joined.
            return Basis.joined([self.basis(each) for each in cells])
        if (key := tuple(tuple(map(each.get, self.units.keys)) for each in cells)) not in self._bases:
            is_taken = self.units.rows_of(self.units.within(cells)) & self.main.among
            self._bases[key] = basis_of(self, self.units.rows, is_taken)
        return self._bases[key]

    @cached_property
    def _bases(self) -> dict[tuple[object, ...], Basis]:
        return {}

    def without_repeats(self, results: Iterable[Result]) -> list[Result]:
        """Drops the pooled results of each language that was asked about one country alone, which only repeat it."""
        lone = self.lone_languages
        return [each for each in results if not (each.where.get("language") in lone and each.where["country"] == ALL)]

    @cached_property
    def lone_languages(self) -> set[str]:
        """The languages in which only one country was asked about."""
        if not {"language", "country"} <= set(self.keys):
            return set()
        countries = self.rows[["language", "country"]].drop_duplicates().drop_duplicates("language", keep=False)
        return set(countries.loc[countries["country"] != "", "language"])

    @property
    def _can_be_independent(self) -> bool:
        return self.is_share and self.by_display

    @cached_property
    def _by_rater(self) -> dict[str, Variant]:
        """The variant for the pooled raters and for each rater alone. They leave out the answers that nobody rated."""
        codes, raters = pd.factorize(self.rows["rater"]) if "rater" in self.keys else ((), ())
        alone = {
            rater: replace(self.main, among=self._padded(np.equal(codes, n), False)) for n, rater in enumerate(raters)
        }
        return {ALL: replace(self.main, among=self._padded(self.panel, False)), **alone}

    def _valued(self, values: np.ndarray | None) -> Iterable[tuple[str, Variant]]:
        if values is None:
            return self._by_rater.items()
        values = self._padded(np.where(self.rows["reason"] == "", values, np.nan), np.nan)
        return [(rater, replace(variant, values=values)) for rater, variant in self._by_rater.items()]

    def _figures(
        self, rater: str, variant: Variant, interval: Callable[[np.ndarray], Estimate] | None = None
    ) -> Iterator[Result]:
        scores = self.units.scores(variant)
        for cell, units in self.units.asked(variant):
            known = units[~np.isnan(scores[units])]
            figure = interval(scores[known]) if interval and len(known) else self._figure(known, variant)
            where = self._where(cell, rater)
            yield Result(self.table, where, figure, Source(self, where), len(units) - len(known))

    def _figure(self, units: np.ndarray, variant: Variant) -> Estimate:
        """Estimates the share or mean of these units, each of which has a score."""
        if not len(units):
            return _NO_ESTIMATE
        observations = self._observations(units, variant)
        if variant.is_by_display:
            return independent_share(observations)._replace(n=len(units))
        clusters = self.units.clusters(units, variant.errors)
        return share(observations, clusters) if self.is_share else mean(observations, clusters, self.scale)

    def _observations(self, units: np.ndarray, variant: Variant) -> np.ndarray:
        """Returns the values that the estimate of these units is the mean of. NaN does not count."""
        scores = self.units.scores_by_display(variant) if variant.is_by_display else self.units.scores(variant)
        return scores[units].ravel()

    def _where(self, cell: Cell, rater: str) -> dict[str, str]:
        named = dict(zip(self.units.keys, cell, strict=True), rater=rater)
        return {key: named[key] for key in self.columns}

    def _padded(self, values: np.ndarray, fill: float) -> np.ndarray:
        """Extends an array over `rows` to the rows of `units`, which end with the answers that nobody rated."""
        return np.append(values, np.full(len(self.units.rows) - len(values), fill))


def quantities(estimators: Iterable[Estimator]) -> list[Quantity]:
    """Returns the estimators that are shares or means."""
    return [each for each in estimators if isinstance(each, Quantity)]
