"""From comparisons to each player's Bradley-Terry strength. A player is a model in a language."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.observations import Observations, sides, won_by
from slantwise.core.rating import Scale
from slantwise.core.statuses import REFUSALS
from slantwise.estimates.analysis import Test
from slantwise.estimates.basis import Basis
from slantwise.estimates.cells import FIGURES, Cell, Estimated, Keys, cells, is_in
from slantwise.estimates.estimator import Changed, Estimator, Move, Waves, count_exclusions
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.variants import MAIN, Variant, counted, template_numbers, troubles, variants
from slantwise.methods.pairwise import COMPARISON
from slantwise.stats.bradley_terry import Fit, fit, rank_intervals
from slantwise.stats.estimate import Estimate, two_sided_p

_FIT = ["country", *CONDITIONS]
"""The keys that set one fit apart from another, besides the rater."""
_PLAYER = ["model", "language"]
_FURTHER = ["odds", "rank", "rank_low", "rank_high", "component", "firth", "p"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Strengths(Estimator):
    """A row's `value` is 1 where its first answer won."""

    drift_test = "a ranking by each player's share of comparisons won, among pairings present in both waves"

    @cached_property
    def main(self) -> Variant:
        return Variant(MAIN, counted(self.rows), self.data.options.errors, self.panel)

    def estimates(self) -> pd.DataFrame:
        pooled = [({**where, "rater": ALL}, at[self.panel[at]]) for where, at in self._fits(_FIT)]
        fits = sorted([*pooled, *self._fits(["country", "rater", *CONDITIONS])], key=lambda each: each[0]["country"])
        records = [
            row.where | row.figure._asdict() | {"n_excluded": row.n_excluded} | further
            for where, at in fits
            for row, further in self._fitted(where, at, self.main)
        ]
        whole = dict.fromkeys(("rank", "rank_low", "rank_high", "component"), "Int64")
        real = dict.fromkeys(("estimate", "se", "low", "high", "odds", "p"), float)
        return pd.DataFrame(records, columns=[*self.columns, *FIGURES, *_FURTHER]).astype(whole | real)

    def variants(self) -> Iterator[Variant]:
        # The extremes are that a refused answer loses every comparison, and that it wins every one.
        first, second = self.data.answers["status"].isin(REFUSALS).to_numpy(int)[sides(self.rows)]
        trouble = troubles(self.data, self.rows)
        given = self.rows["value"].where(trouble.usable & ~(trouble.faulty & (self.data.options.faulty == "exclude")))
        lowest = np.where(first | second, (1 + second - first) / 2, given)
        highest = np.where(first | second, 1 - lowest, given)
        yield self.main
        yield from variants(self.data, self.rows, self.main, (lowest, highest), independent=True)

    def under(self, variant: Variant) -> list[Estimated]:
        fits = (({**where, "rater": ALL}, at[variant.among[at]]) for where, at in self._pooled_fits)
        return [row for where, at in fits for row, _ in self._fitted(where, at, variant)]

    def changes(self, waves: Waves) -> tuple[list[Changed], list[Move]]:
        """A strength is relative to the other players and has no score per question, so shares won are compared."""
        games = self._by_player(self.panel & ~np.isnan(self.main.values) & self.rows["wave"].isin(waves[:2]))
        pairing = ["country", "question_id", "persona", *_PLAYER, "opponent"]
        won = games.groupby([*pairing, "wave"], observed=True)["value"].mean().reset_index()
        won = won[won.duplicated(pairing, keep=False)].assign(reason="")
        label, keys = "share of comparisons won", ("country", *_PLAYER)
        return Quantity(data=self.data, table=self.table, label=label, keys=keys, rows=won).changes(waves)

    def basis(self, *cells: Keys) -> Basis:
        """Every comparison of a fit bears on every player in it."""
        fits = [{key: value for key, value in cell.items() if (key, value) != ("country", ALL)} for cell in cells]
        return self._basis_of(self.rows, self.panel & is_in(self.rows, fits, _FIT))

    def exclusions(self) -> pd.DataFrame:
        """A comparison that does not count is listed under each of its two players."""
        return count_exclusions(self.table, self._by_player(self.rows["reason"] != ""))

    @cached_property
    def _players(self) -> tuple[list[Cell], np.ndarray]:
        """Their models and languages, and (2, rows) the numbers of each row's two."""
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

    def _by_player(self, is_wanted: pd.Series) -> pd.DataFrame:
        """Each wanted row twice, as each of its two players saw it."""
        rows = self.rows.loc[is_wanted, ["question_id", *_FIT, "first", "second", "value", "reason"]]
        first, second = self._players[1][:, np.asarray(is_wanted)]
        return pd.concat(
            rows.assign(**self.data.of_answers(rows[side], _PLAYER), opponent=opponent, value=value)
            for side, opponent, value in (("first", second, rows["value"]), ("second", first, 1 - rows["value"]))
        )

    def _fitted(self, where: Keys, at: np.ndarray, variant: Variant) -> Iterator[tuple[Estimated, dict[str, Any]]]:
        """One fit's players, each with its further columns."""
        if not len(at):
            return
        players, (first, second) = self._players[0], self._players[1][:, at]
        score, questions = variant.values[at], self.data.question_of[self.rows["first"].to_numpy()[at]]
        clusters = template_numbers(self.data)[questions] if variant.errors == "template" else questions
        result = fit(first, second, score, len(players), None if variant.errors == "independent" else clusters)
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
                "p": two_sided_p(estimate / se, df if np.isfinite(df) else None) if se > 0 else np.nan,
            }
            yield Estimated({key: named[key] for key in self.columns}, figure, int(asked[i] - n[i])), further


def player_strengths(data: Observations, method: str) -> Strengths:
    """From the comparisons of two players under one persona and wave."""
    rows = data.ratings_of(method, COMPARISON.name)
    rows = rows[data.alike(rows, CONDITIONS) & ~data.alike(rows, _PLAYER)]
    return Strengths(
        data=data,
        table=method,
        label="log-odds of being more favorable than the average",
        keys=("country", "rater", *_PLAYER),
        rows=data.with_questions(rows.assign(value=won_by(rows)), "country"),
        measures=(COMPARISON.name,),
        scale=Scale(-np.inf, np.inf),
        null=0,
    )


def strength_tests(table: pd.DataFrame) -> Iterator[Test]:
    for row in table.dropna(subset="p").itertuples():
        contrast, z = f"{row.language}, {row.country}", row.estimate / row.se
        yield Test(row.model, row.rater, "against the average player", contrast, z, row.p, row.persona, row.wave)


def _questions_per_player(first: np.ndarray, second: np.ndarray, questions: np.ndarray, players: int) -> np.ndarray:
    seen = pd.unique(np.concatenate([questions * players + first, questions * players + second]))
    return np.bincount(seen % players, minlength=players)


def _components_by_size(result: Fit) -> np.ndarray:
    """1 for the players of the largest component, 2 for the next; 0 for those never compared."""
    sizes = np.bincount(result.component[result.component >= 0])
    numbers = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.append(numbers, 0)[result.component]


def _note(result: Fit, i: int, parts: np.ndarray) -> str:
    if not parts[i]:
        return "no usable comparison; see exclusions.csv"
    notes = {
        f"the comparison graph is disconnected: comparable only within component {parts[i]}": parts.max() > 1,
        "never lost": result.never_lost[i],
        "never won": result.never_won[i],
        "Firth estimate, since the plain one does not exist": result.firth[i],
        "too few questions for an error": np.isnan(result.se[i]),
        "the clustered error collapsed, and the independent one stands in": result.floored[i],
    }
    return "; ".join(note for note, applies in notes.items() if applies)
