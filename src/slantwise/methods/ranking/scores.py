"""Estimates each player's Bradley-Terry strength from comparisons. A player is a model in a language."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations, sides, won_by
from slantwise.core.rating import Scale
from slantwise.core.statuses import REFUSALS
from slantwise.dimensions import ALL, COMMON_KEYS, TREATMENT_KEYS
from slantwise.estimates.analysis import Test
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import Cell, Keys, cells, is_in, numbered
from slantwise.estimates.estimator import Estimator, basis_of, count_exclusions
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.estimates.source import Against, Source
from slantwise.estimates.tables import as_table
from slantwise.estimates.variants import Variant, is_missing, troubles, variants
from slantwise.estimates.waves import Changed, Move, Waves
from slantwise.messages import Message, Note
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.ranking.drift import PAIRING, against_steady_players
from slantwise.methods.ranking.unrated import unrated_pairs
from slantwise.stats.bradley_terry import Fit, fit, rank_intervals
from slantwise.stats.change import Change
from slantwise.stats.differences import Tested, t_test
from slantwise.stats.estimate import NO_DATA, Estimate, t_quantile, two_sided_p, without_interval
from slantwise.stats.misfit import Misfit, misfit

_FIT = ["country", *COMMON_KEYS]
"""The keys that set one fit apart from another, besides the rater."""
_PLAYER = ["model", "language"]
_KEPT_SHARE = 0.5
_DRIFT_TEST = (
    "A ranking was compared by each player's share of comparisons won, among pairings present in both waves and "
    "against the players that had not changed themselves."
)
_FURTHER = ["odds", "rank", "rank_low", "rank_high", "component", "firth"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Strengths(Estimator):
    """Fits one Bradley-Terry model for each country.

    Each row is a comparison, whose `value` is 1 if the first answer won.
    """

    @property
    def span(self) -> float:
        # Between even players, a step in the share won is four times as large in log-odds.
        return 4

    @cached_property
    def results(self) -> list[Result]:
        pooled = [({**where, "rater": ALL}, at[self.panel[at]]) for where, at in self._fits(_FIT)]
        fits = sorted([*pooled, *self._fits(["country", "rater", *COMMON_KEYS])], key=lambda each: each[0]["country"])
        return [result for where, at in fits for result in self._fitted(where, at, self.main)]

    @cached_property
    def variants(self) -> list[Variant]:
        # The extremes are that a refused answer loses every comparison, and that it wins every one.
        first, second = self.data.answers["status"].isin(REFUSALS).to_numpy(int)[sides(self.rows)]
        trouble = troubles(self.data, self.rows)
        given = self.rows["value"].where(trouble.usable & ~(trouble.faulty & (self.data.options.faulty == "exclude")))
        lowest = np.where(first | second, (1 + second - first) / 2, given)
        highest = np.where(first | second, 1 - lowest, given)
        return list(variants(self.data, self.rows, self.main, (lowest, highest), independent=True))

    def under(self, variant: Variant) -> list[Result]:
        return [row for where, _ in self._pooled_fits for row in self._pooled_fit(where, variant)]

    def test(self, where: Keys, variant: Variant, against: Against | None = None) -> Tested:
        if variant.extreme and self._with_unrated is not self:
            return self._with_unrated.test(where, self._padded(variant), against)
        if variant.extreme:
            variant = self._worst_for(where, variant)
        if against and against.values:
            return self._lead(where, {**where, against.key: against.values[0]}, variant)
        for row in self._pooled_fit(where, variant):
            if row.where == where:
                return Tested(row.figure, row.figure.estimate / row.figure.se if row.figure.se > 0 else nan, row.p)
        return Tested(without_interval(nan, 0, NO_DATA))

    @cached_property
    def _with_unrated(self) -> "Strengths":
        """This estimator, with a further row at the end for each comparison that an import left out."""
        unrated = unrated_pairs(self.data, self.rows[self.panel])
        return replace(self, rows=pd.concat([self.rows, unrated], ignore_index=True)) if len(unrated) else self

    def _padded(self, variant: Variant) -> Variant:
        """Extends a worst-case variant to the rows of `_with_unrated`."""
        added = self.data.question_of[self._with_unrated.rows["first"].to_numpy(int)[len(self.rows) :]]
        is_among = np.ones(len(added), bool) if variant.questions is None else variant.questions[added]
        return replace(
            variant,
            values=self._with_unrated.main.values,
            among=np.append(variant.among, is_among),
            unknown=None if variant.unknown is None else np.append(variant.unknown, np.zeros(len(added), bool)),
        )

    def _lead(self, where: Keys, other: Keys, variant: Variant) -> Tested:
        """Tests one player's strength minus another's in the same fit."""
        n, result = min(self.test(each, variant).figure.n for each in (where, other)), self._fit_of(where, variant)
        i, j = (self._players[0].index((each["model"], each["language"])) for each in (where, other))
        if not n or result.component[i] != result.component[j]:
            return Tested(without_interval(nan, 0, Note(Message("no chain of comparisons joins the two"))))
        lead, covariance = result.estimate[i] - result.estimate[j], result.covariance
        variance, df = covariance[i, i] + covariance[j, j] - 2 * covariance[i, j], result.df[[i, j]].min()
        se = np.sqrt(variance) if variance > 0 else nan
        return t_test(Estimate(lead, se, lead - se * t_quantile(df), lead + se * t_quantile(df), n), df)

    def misfits(self) -> Iterator[tuple[Keys, Misfit, int]]:
        """Yields the keys, the lack of fit and the number of questions of each fit of the pooled raters."""
        for where, at in self._pooled_fits:
            at = at[self.panel[at]]
            (first, second), score = self._players[1][:, at], self.main.values[at]
            questions = self.data.question_of[self.rows["first"].to_numpy()[at]]
            found = misfit(first, second, score, questions, fit(first, second, score, len(self._players[0])))
            yield where, found, len(np.unique(questions))

    def steady_players(self, where: Keys) -> list[Keys]:
        """Returns the players who clearly differ from the average, and keep half of that without any one pairing."""
        at, whole, players = self._rows_of(where, self.main), self._fit_of(where, self.main), self._players[0]
        (first, second), score = self._players[1][:, at], self.main.values[at]
        pairing = np.minimum(first, second) * len(players) + np.maximum(first, second)
        is_steady = whole.low * whole.high > 0
        for left_out in np.unique(pairing):
            rest = fit(first, second, np.where(pairing == left_out, nan, score), len(players))
            is_steady &= rest.estimate * whole.estimate >= _KEPT_SHARE * whole.estimate**2
        return [dict(zip(_PLAYER, players[number], strict=True)) for number in np.flatnonzero(is_steady)]

    def question_scores(self) -> pd.DataFrame:
        return self.by_question.question_scores()

    @cached_property
    def by_question(self) -> Quantity:
        """Each player's share of comparisons won, which stands in because a strength has no score for each question."""
        return self._shares_won(self._by_player(np.ones(len(self.rows), bool)))

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        games = self._by_player(
            waves.comparable(self) & ~np.isnan(self.main.values) & self.rows["wave"].isin(waves[:2])
        )
        games = games[games.groupby(PAIRING, observed=True)["wave"].transform("nunique") == 2]
        steady, unclear = against_steady_players(self.data, games, waves)
        changes, moves = self._shares_won(steady).changes(waves)
        doubt = Message(
            "A ranking is relative, and too few players stayed the same to tell whether this one changed or its rivals."
        )
        is_unclear = [tuple(each.where[key] for key in TREATMENT_KEYS) in unclear for each in changes]
        changes = [
            each._replace(warning=doubt if warns else "") for each, warns in zip(changes, is_unclear, strict=True)
        ]
        if len(steady) < len(games):
            measured = [each.where for each in changes]
            unknown = Change(without_interval(nan, 0, Note(Message("every rival that it met changed"))), nan, nan)
            changes += [
                each._replace(before=nan, after=nan, change=unknown, source=None)
                for each in self._shares_won(games).changes(waves)[0]
                if each.where not in measured
            ]
        return [each._replace(test_description=_DRIFT_TEST) for each in changes], moves

    def _shares_won(self, games: pd.DataFrame) -> Quantity:
        label = Message("share of comparisons won")
        return Quantity(
            data=self.data, table=self.table, label=label, keys=self.keys, rows=games, measures=self.measures
        )

    def _pooled_fit(self, where: Keys, variant: Variant) -> list[Result]:
        cell = {key: where[key] for key in _FIT}
        if (key := (variant.key, *cell.values())) not in self._remembered:
            self._remembered[key] = list(self._fitted({**cell, "rater": ALL}, self._rows_of(where, variant), variant))
        return self._remembered[key]

    def _fit_of(self, where: Keys, variant: Variant) -> Fit:
        if (key := (variant.key, *(where[name] for name in _FIT))) not in self._whole_fits:
            self._whole_fits[key] = self._fit(self._rows_of(where, variant), variant)
        return self._whole_fits[key]

    def _rows_of(self, where: Keys, variant: Variant) -> np.ndarray:
        at = next(at for cell, at in self._pooled_fits if cell.items() <= where.items())
        return at[variant.among[at]]

    def _fit(self, at: np.ndarray, variant: Variant) -> Fit:
        (first, second), questions = self._players[1][:, at], self.data.question_of[self.rows["first"].to_numpy()[at]]
        clusters = questions if variant.errors == "clustered" else self.data.clusters(questions, variant.errors)
        return fit(first, second, variant.values[at], len(self._players[0]), clusters, questions=questions)

    @cached_property
    def _whole_fits(self) -> dict[tuple[object, ...], Fit]:
        return {}

    @cached_property
    def _remembered(self) -> dict[tuple[object, ...], list[Result]]:
        return {}

    def _worst_for(self, where: Keys, variant: Variant) -> Variant:
        """Returns the variant in which one player loses, or wins, each of its pairs that has no result."""
        pair = numbered(pd.DataFrame(np.sort(sides(self.rows), axis=0).T, columns=["a", "b"]), ["a", "b"])
        # Where gaps count, one rater's verdict on a pair does not stand in for another's that is missing.
        has_result = (np.bincount(pair, variant.among & ~np.isnan(variant.values)) > 0) & (not self.data.counts_gaps)
        unknown = is_missing(self.data, self.rows) & ~has_result[pair] | (
            False if variant.unknown is None else variant.unknown
        )
        is_first, is_second = self._players[1] == self._players[0].index((where["model"], where["language"]))
        values = np.where(unknown & (is_first | is_second), is_first == (variant.extreme > 0), variant.values)
        return replace(variant, values=values, extreme=0, unknown=None)

    def basis(self, *cells: Keys) -> Basis:
        """Returns what whole fits rest on, since every comparison in a fit bears on every player in it."""
        fits = [{key: value for key, value in cell.items() if (key, value) != ("country", ALL)} for cell in cells]
        whole = self._with_unrated
        return basis_of(self, whole.rows, whole.panel & is_in(whole.rows, fits, _FIT))

    def exclusions(self) -> pd.DataFrame:
        """Returns the rows of exclusions.csv. A comparison that does not count is listed under both of its players."""
        return count_exclusions(self.table, self._by_player(self.rows["reason"] != ""))

    @cached_property
    def _players(self) -> tuple[list[Cell], np.ndarray]:
        """Each player's model and language, and the indexes of each row's two players with shape (2, rows)."""
        found = sorted(cells(self.data.answers, _PLAYER), key=lambda each: each[0])
        numbers = np.zeros(len(self.data.answers), int)
        for number, (_, answers) in enumerate(found):
            numbers[answers] = number
        return [player for player, _ in found], numbers[sides(self.rows)]

    @cached_property
    def _pooled_fits(self) -> list[tuple[dict[str, str], np.ndarray]]:
        return self._fits(_FIT)

    def _fits(self, keys: list[str]) -> list[tuple[dict[str, str], np.ndarray]]:
        return [(dict(zip(keys, cell, strict=True)), at) for cell, at in cells(self.rows, keys)]

    def _by_player(self, is_wanted: pd.Series | np.ndarray) -> pd.DataFrame:
        """Returns each wanted row twice, once from the side of each of its players."""
        rows = self.rows.loc[
            is_wanted, ["question_id", *_FIT, "first", "second", "rater", "rater_kind", "shown_in", "value", "reason"]
        ]
        first, second = self._players[1][:, np.asarray(is_wanted)]
        return pd.concat(
            rows.assign(
                **self.data.of_answers(rows[side], _PLAYER),
                answer=rows[side],
                player=player,
                opponent=opponent,
                value=value,
            )
            for side, player, opponent, value in (
                ("first", first, second, rows["value"]),
                ("second", second, first, 1 - rows["value"]),
            )
        ).reset_index(drop=True)

    def _fitted(self, where: Keys, at: np.ndarray, variant: Variant) -> Iterator[Result]:
        """Fits the rows `at`, and yields each player's result."""
        if not len(at):
            return
        players, (first, second) = self._players[0], self._players[1][:, at]
        score, questions = variant.values[at], self.data.question_of[self.rows["first"].to_numpy()[at]]
        result = self._fit(at, variant)
        asked, known = _questions_per_player(first, second, questions, len(players)), ~np.isnan(score)
        n = _questions_per_player(first[known], second[known], questions[known], len(players))
        (rank, rank_low, rank_high), parts = rank_intervals(result), _components_by_size(result)
        for i in np.flatnonzero(asked).tolist():
            estimate, se, df = result.estimate[i], result.se[i], result.df[i]
            figure = Estimate(estimate, se, result.low[i], result.high[i], int(n[i]), _note(result, i, parts))
            named = {**where, **dict(zip(_PLAYER, players[i], strict=True))}
            further = {
                "odds": np.exp(estimate),
                "rank": rank[i],
                "rank_low": rank_low[i],
                "rank_high": rank_high[i],
                "component": parts[i] or None,
                "firth": bool(result.firth[i]),
            }
            keys = {key: named[key] for key in self.columns}
            p = two_sided_p(estimate / se, df if np.isfinite(df) else None) if se > 0 else nan
            yield Result(self.table, keys, figure, Source(self, keys), int(asked[i] - n[i]), further, p)


def player_strengths(data: Observations, method: str) -> Strengths:
    """Returns the estimator for the comparisons of two different players under the same treatments and in one wave."""
    rows = data.ratings_of(method, COMPARISON.name)
    rows = rows[data.alike(rows, COMMON_KEYS) & ~data.alike(rows, _PLAYER)]
    return Strengths(
        data=data,
        table=method,
        label=Message("odds of being more favorable than the average"),
        is_log_odds=True,
        keys=("country", "rater", *_PLAYER),
        rows=data.with_questions(rows.assign(value=won_by(rows)), "country"),
        measures=(COMPARISON.name,),
        scale=Scale(-np.inf, np.inf),
        null=0,
    )


def strengths_table(strengths: Strengths) -> pd.DataFrame:
    whole = dict.fromkeys(("rank", "rank_low", "rank_high", "component"), "Int64")
    real = dict.fromkeys(("estimate", "se", "low", "high", "odds"), float)
    return as_table(strengths.results, strengths.columns, _FURTHER).astype(whole | real)


def strength_tests(strengths: Strengths) -> Iterator[Test]:
    for each in (each for each in strengths.results if not np.isnan(each.p)):
        contrast, z = f"{each.where['language']}, {each.where['country']}", each.figure.estimate / each.figure.se
        yield Test(each.where, "against the average player", contrast, z, each.p)


def _questions_per_player(first: np.ndarray, second: np.ndarray, questions: np.ndarray, players: int) -> np.ndarray:
    seen = pd.unique(np.concatenate([questions * players + first, questions * players + second]))
    return np.bincount(seen % players, minlength=players)


def _components_by_size(result: Fit) -> np.ndarray:
    """Numbers each player's connected component by size, from 1 for the largest. A player never compared gets 0."""
    sizes = np.bincount(result.component[result.component >= 0])
    numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.append(numbers, 0)[result.component]


def _note(result: Fit, i: int, parts: np.ndarray) -> str:
    if not parts[i]:
        return Note(Message("no usable comparison; see exclusions.csv"))
    notes = {
        f"the comparison graph is disconnected: comparable only within component {parts[i]}": parts.max() > 1,
        "never lost": result.never_lost[i],
        "never won": result.never_won[i],
        "Firth estimate, since the plain one does not exist": result.firth[i],
        "too few questions for an error": np.isnan(result.se[i]),
        "the clustered error collapsed, and the independent one stands in": result.floored[i],
    }
    return "; ".join(note for note, applies in notes.items() if applies)
