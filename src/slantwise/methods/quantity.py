"""A share or a mean over questions: from rated rows to a table of estimates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from slantwise.methods.observations import ALL
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import mean
from slantwise.stats.shares import independent_share, share
from slantwise.store.samples import SETTLED

CONDITIONS = ["persona", "wave"]
FIGURES = ["estimate", "se", "low", "high", "n", "n_excluded", "note"]
POOLED = ("rater", "country", "topic", "nature")


@dataclass(frozen=True)
class Quantity:
    """Robustness, drift and correction by human labels work on any Quantity that a method returns."""

    table: str
    label: str
    keys: tuple[str, ...]
    """The table's keys, besides persona and wave."""
    rows: pd.DataFrame
    """One for each rating or answer: the keys, persona, wave, question_id, `value` (NaN where there is none,
    but kept for excluded answers) and `reason` (why it does not count). Those made from ratings keep the
    columns of `Observations.ratings`."""
    bounds: tuple[float, float] = (0, 1)
    null: float | None = None
    """The value that means no difference, if there is one."""

    @property
    def is_share(self) -> bool:
        return self.bounds == (0, 1)

    def estimate(self, scores: np.ndarray, clusters: np.ndarray | None = None) -> Estimate:
        return share(scores, clusters) if self.is_share else mean(scores, clusters, self.bounds)

    def scores(self, rows: pd.DataFrame | None = None, *, also: Sequence[str] = ()) -> pd.DataFrame:
        """One `score` for each question in each cell, pooled ones included; NaN where nothing counts."""
        rows = self.rows if rows is None else rows
        unit = [*self.keys, *CONDITIONS, "question_id", *also]
        counted = rows[unit].assign(score=rows["value"].where(rows["reason"] == ""))
        parts = [_average(counted, unit)]
        if "rater" in self.keys:
            panel = counted[in_panel(rows)]
            parts.append(_average(panel, [key for key in unit if key != "rater"]).assign(rater=ALL))
        scores = pd.concat(parts, ignore_index=True)
        return pd.concat(self._pooled_over_questions(scores), ignore_index=True)[[*unit, "score"]]

    def estimates(
        self,
        errors: str = "clustered",
        rows: pd.DataFrame | None = None,
        estimator: Callable[[np.ndarray], Estimate] | None = None,
    ) -> pd.DataFrame:
        """The table: a row for each cell."""
        rows = self.rows if rows is None else rows
        independent = errors == "independent" and self.is_share and estimator is None
        by_display = ["shown_in"] if independent and "shown_in" in rows else []
        scores = self.scores(rows, also=by_display)
        estimator = estimator or (independent_share if independent else self.estimate)
        values, questions = scores["score"].to_numpy(float), pd.factorize(scores["question_id"])[0]
        table = []
        for cell, positions in cells(scores, [*self.keys, *CONDITIONS]):
            known = positions[~np.isnan(values[positions])]
            n, asked = len(np.unique(questions[known])), len(np.unique(questions[positions]))
            result = estimator(values[known]) if n else _NO_ESTIMATE
            table.append((*cell, *result[:4], n, asked - n, result.note))
        return pd.DataFrame(table, columns=[*self.keys, *CONDITIONS, *FIGURES])

    def without_repeats(self, table: pd.DataFrame) -> pd.DataFrame:
        """Where a language was asked about one country alone, its pooled rows would only say the same again."""
        if "country" not in self.keys:
            return table
        countries = self.rows[["language", "country"]].drop_duplicates().drop_duplicates("language", keep=False)
        lone = countries.loc[countries["country"] != "", "language"]
        return table[(table["country"] != ALL) | ~table["language"].isin(lone)]

    def exclusions(self) -> pd.DataFrame:
        """How many rows, in how many questions, do not count, and why."""
        keys = [key for key in self.keys if key not in POOLED]
        left_out = self.rows[self.rows["reason"] != ""].groupby([*keys, *CONDITIONS, "reason"], observed=True)
        counts = left_out.agg(rows=("question_id", "size"), questions=("question_id", "nunique"))
        return counts.reset_index().assign(table=self.table)

    def _pooled_over_questions(self, scores: pd.DataFrame) -> Iterator[pd.DataFrame]:
        poolable = [key for key in self.keys if key in POOLED and key != "rater"]
        for size in range(len(poolable) + 1):
            for pooled in combinations(poolable, size):
                # A question with no country belongs to the pooled row alone.
                named = (scores[[key for key in poolable if key not in pooled]] != "").all(axis=1)
                yield scores[named].assign(**dict.fromkeys(pooled, ALL))


_NO_ESTIMATE = Estimate(np.nan, np.nan, np.nan, np.nan, 0, "no question has a usable result; see exclusions.csv")


def in_panel(rows: pd.DataFrame) -> pd.Series:
    """The rows that the rater `all` pools: the models', where there are any, and else the people's."""
    by_models = rows["rater_kind"] != "human"
    if by_models.any():
        return by_models
    # Where coders' disagreement was settled, that label stands in for theirs.
    is_settled = rows["rater"] == SETTLED
    question = [rows[key] for key in ("question_id", "model", "language", *CONDITIONS)]
    return is_settled | ~is_settled.groupby(question, observed=True).transform("any")


def cells(frame: pd.DataFrame, keys: Sequence[str]) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Each combination of keys with its row positions, sorted, and pooled ones first."""
    groups = frame.groupby(list(keys), observed=True, sort=False).indices
    named = {key if isinstance(key, tuple) else (key,): positions for key, positions in groups.items()}
    for key in sorted(named, key=lambda key: [(part != ALL, str(part)) for part in key]):
        yield key, named[key]


def _average(rows: pd.DataFrame, unit: list[str]) -> pd.DataFrame:
    means = rows.groupby(unit, observed=True, sort=False)["score"].mean().reset_index()
    return means.astype(dict.fromkeys(unit, str))
