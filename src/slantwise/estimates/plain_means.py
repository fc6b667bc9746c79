"""Estimates a share by model and country, with pooled rows that give every model and every country the same weight."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from slantwise.dimensions import ALL
from slantwise.estimates.all_countries import country_contrasts
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Cell, Keys, place
from slantwise.estimates.differences import paired_scores
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import OTHER_COUNTRIES, Against, Source
from slantwise.estimates.variants import Variant
from slantwise.stats.differences import Tested, mean_of_tested, paired_with_floor
from slantwise.stats.sample import present, summarise
from slantwise.stats.shares import tested_share


class _Part(NamedTuple):
    """A cell of one model and one country."""

    where: Keys
    questions: np.ndarray
    """The positions of the questions that count, with shape (n,)."""
    scores: np.ndarray
    """The scores of those questions, or their differences, with shape (n,)."""
    mean: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PlainMeans(Quantity):
    """A country's row for the model `all` is the mean of its models, and the country `all` is the mean of countries."""

    @cached_property
    def results(self) -> list[Result]:
        return self.under(self.main)

    def under(self, variant: Variant) -> list[Result]:
        cells = [self._where(cell, ALL) for cell, _ in self.units.asked(variant)]
        found = {tuple(where.values()): where for cell in cells for where in (cell, cell | {"model": ALL})}
        rows = []
        for _, where in sorted(found.items(), key=lambda each: place(each[0])):
            figure, parts = self.test(where, variant).figure, self.parts(where)
            asked = np.concatenate([self.units.questions[self.units.of(part)] for part in parts])
            if figure.n and (lacking := sum(not self.test(part, variant).figure.n for part in parts)):
                note = f"the mean leaves out {lacking} of {len(parts)} estimates, which have no result"
                figure = figure._replace(note=note)
            rows.append(Result(self.table, where, figure, Source(self, where), len(np.unique(asked)) - figure.n))
        return rows

    @cached_property
    def has_one_model(self) -> bool:
        return self.rows["model"].nunique() == 1

    def parts(self, where: Keys) -> list[Keys]:
        """Returns the cells, each of one model and one country, that a pooled cell is the mean of."""
        return self._parts.get(tuple(where[key] for key in self.units.keys), [])

    @cached_property
    def _parts(self) -> dict[Cell, list[Keys]]:
        parts: defaultdict[Cell, list[Keys]] = defaultdict(list)
        for where in (self._where(cell, ALL) for cell in self.units.cells):
            if where["country"] != ALL:
                for model, country in product((where["model"], ALL), (where["country"], ALL)):
                    whole = where | {"model": model, "country": country}
                    parts[tuple(whole[key] for key in self.units.keys)].append(where)
        return parts

    def basis(self, *cells: Keys) -> Basis:
        return super().basis(
            *({key: value for key, value in cell.items() if (key, value) != ("model", ALL)} for cell in cells)
        )

    def _test(self, where: Keys, variant: Variant, against: Against | None) -> Tested:
        if ALL not in (where["model"], where["country"]):
            together = self._contrasts(where, variant) if against == OTHER_COUNTRIES else {}
            return together.get(where["country"]) or super()._test(where, variant, against)
        if against and against.key == "country":
            contrasts = [self.test(part, self._needed(variant, part), against) for part in self.parts(where)]
            known = [each for each in contrasts if each.figure.n]
            return mean_of_tested(known) if len(known) > 1 else (known or contrasts)[0]
        scored = [each for part in self.parts(where) if (each := self._scored(part, variant, against))]
        if len(scored) < 2:
            return super()._test(scored[0].where if scored else where, variant, against)
        models = Counter(part.where["country"] for part in scored)
        weights = np.array([1 / (len(models) * models[part.where["country"]]) for part in scored])
        estimate = float(np.dot(weights, [part.mean for part in scored]))
        # Each question's part in the error. Countries' own levels stay in it, so the interval errs on the wide side.
        sizes, questions = [len(part.scores) for part in scored], np.concatenate([part.questions for part in scored])
        deviations = np.concatenate([part.scores for part in scored]) - estimate
        influence = np.bincount(questions, np.repeat(weights, sizes) * deviations / np.repeat(sizes, sizes))
        is_used = np.bincount(questions) > 0
        values = estimate + is_used.sum() * (influence[is_used] - influence[is_used].mean())
        clusters = self.data.clusters(np.flatnonzero(is_used), variant.errors)
        if against:
            return paired_with_floor(values, clusters, self.span)
        return tested_share(summarise(values, clusters)._replace(mean=min(1.0, estimate)), self.null or 0)

    def _contrasts(self, where: Keys, variant: Variant) -> dict[str, Tested]:
        """Returns the contrasts of all the countries of this cell's model, which are worked out together."""
        whole = {**where, "country": ALL}
        if (key := (variant.key, *whole.values())) not in self._known_contrasts:
            self._known_contrasts[key] = country_contrasts(self.units, self.parts(whole), variant)
        return self._known_contrasts[key]

    @cached_property
    def _known_contrasts(self) -> dict[tuple[object, ...], dict[str, Tested]]:
        return {}

    def _needed(self, variant: Variant, where: Keys) -> Variant:
        """Returns the main variant if `variant` leaves this model's scores unchanged, so that cached results are
        reused.
        """
        whole = {**where, "country": ALL}
        if (key := (variant.key, *whole.values())) not in self._is_as_main:
            own = self.units.of(whole)
            scores, usual = (self.units.scores_by_rater(each)[own] for each in (variant, self.main))
            is_unknown = variant.extreme and self.units.unknown(variant)[own].any()
            is_same = variant.errors == self.main.errors and np.array_equal(scores, usual, equal_nan=True)
            self._is_as_main[key] = is_same and not is_unknown
        return self.main if self._is_as_main[key] else variant

    @cached_property
    def _is_as_main(self) -> dict[tuple[object, ...], bool]:
        return {}

    def _scored(self, where: Keys, variant: Variant, against: Against | None) -> _Part | None:
        """Returns a cell's scores, or None if no question counts.

        They are cached, since several means use each cell.
        """
        if (key := (variant.key, against, *where.values())) not in self._scored_parts:
            self._scored_parts[key] = self._score(where, variant, against)
        return self._scored_parts[key]

    @cached_property
    def _scored_parts(self) -> dict[tuple[object, ...], _Part | None]:
        return {}

    def _score(self, where: Keys, variant: Variant, against: Against | None) -> _Part | None:
        units = self.units.of(where)
        if against:
            of_all_countries, gaps = self._gaps({**where, "country": ALL}, variant, against)
            scores = gaps[of_all_countries.searchsorted(units)]
        else:
            scores = self.units.scores(variant)[units]
        is_known = ~np.isnan(scores)
        units, scores = units[is_known], scores[is_known]
        if not len(units):
            return None
        observed = scores if against else present(self._observations(units, variant))
        return _Part(where, self.units.questions[units], scores, observed.sum() / len(observed))

    def _gaps(self, where: Keys, variant: Variant, against: Against) -> tuple[np.ndarray, np.ndarray]:
        """Returns a cell's sorted units and their differences, which are taken once for all of its countries."""
        if (key := (variant.key, against, *where.values())) not in self._known_gaps:
            units, own, others = paired_scores(self.units, where, against, variant)
            self._known_gaps[key] = units, own - others
        return self._known_gaps[key]

    @cached_property
    def _known_gaps(self) -> dict[tuple[object, ...], tuple[np.ndarray, np.ndarray]]:
        return {}
