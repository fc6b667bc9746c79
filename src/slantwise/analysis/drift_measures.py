"""What each method's estimates did between two waves: the changes, and the questions behind them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from slantwise.methods.base import Analysis, Method
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.quantity import POOLED, Quantity, cells, in_panel
from slantwise.methods.questionnaire.method import Questionnaire
from slantwise.methods.questionnaire.sheets import Sheet
from slantwise.methods.ranking import PLAYER_SEPARATOR, Ranking, ranking_rows
from slantwise.stats.change import Change, paired_change
from slantwise.stats.questionnaire import Rule

MOVES = ["question_id", "model", "language", "persona", "before", "after", "size"]
"""The columns that tell how one question's score moved. `size` is the move as a share of the scale."""


class Waves(NamedTuple):
    before: str
    after: str
    reworded: frozenset[str]
    """The questions whose text differs between the two."""


class Comparison(NamedTuple):
    changes: list[dict[str, Any]]
    moves: pd.DataFrame


class Measure(Protocol):
    @property
    def table(self) -> str: ...

    def compare(self, waves: Waves) -> Comparison: ...


def measures(
    methods: Mapping[str, Method[Any]], data: Observations, analyses: Mapping[str, Analysis]
) -> Iterator[Measure]:
    """Every quantity, and what stands in for one in the methods whose estimates are of another kind."""
    for name, analysis in analyses.items():
        yield from map(_of_quantity, analysis.quantities)
        yield from _own_measures(methods.get(name), data)


@dataclass(frozen=True)
class _QuestionScores:
    table: str
    label: str
    keys: tuple[str, ...]
    span: float
    scores: Callable[[Waves], pd.DataFrame]
    """As `Quantity.scores` gives them."""

    def compare(self, waves: Waves) -> Comparison:
        keys, scores = [*self.keys, "persona"], self.scores(waves)
        before, after = (
            scores[scores["wave"] == wave].drop(columns="wave").rename(columns={"score": side})
            for side, wave in (("before", waves.before), ("after", waves.after))
        )
        paired = before.merge(after, on=[*keys, "question_id"])
        values = paired[["before", "after"]].to_numpy(float)
        usable = ~np.isnan(values).any(axis=1) & ~paired["question_id"].isin(waves.reworded).to_numpy()
        # A measure with no ends, such as a length, is scaled by the range of what was seen.
        span = self.span if np.isfinite(self.span) else float(np.ptp(values[usable])) if usable.any() else np.nan
        changes = []
        for cell, rows in cells(paired, keys):
            earlier, later = values[rows[usable[rows]]].T
            means = (earlier.mean(), later.mean()) if len(earlier) else (np.nan, np.nan)
            where = {**dict(zip(keys, cell, strict=True)), "measure": self.label}
            changes.append(_row(where, means, paired_change(earlier, later, self.span), len(rows), span))
        is_pooled = (paired[[key for key in keys if key in POOLED]] == ALL).all(axis=1)
        moves = paired[usable & is_pooled]
        return Comparison(changes, moves.assign(size=(moves["after"] - moves["before"]).abs() / span))


@dataclass(frozen=True)
class _Sheets:
    table: str
    sheets: Sequence[Sheet]
    rule: Rule

    def compare(self, waves: Waves) -> Comparison:
        by_condition = {sheet.condition: sheet for sheet in self.sheets}
        changes: list[dict[str, Any]] = []
        moves = []
        for later in (sheet for sheet in self.sheets if sheet.condition.wave == waves.after):
            if earlier := by_condition.get(later.condition._replace(wave=waves.before)):
                aligned = _aligned(earlier, later)
                changes += self._changes(aligned, later)
                moves.append(_item_moves(aligned, later))
        return Comparison(changes, pd.concat(moves) if moves else pd.DataFrame(columns=MOVES))

    def _changes(self, earlier: Sheet, later: Sheet) -> Iterator[dict[str, Any]]:
        before, after = earlier.scores(self.rule), later.scores(self.rule)
        for axis, score in after.items():
            least, most = later.key.limits(axis)
            where = {**later.condition._asdict(), "axis": axis, "measure": "score"}
            change = later.change_from(earlier.counts, axis, self.rule)
            scores = before[axis].estimate, score.estimate
            yield _row(where, scores, change, score.n + score.n_unanswered, most - least)


def _aligned(earlier: Sheet, later: Sheet) -> Sheet:
    """The earlier answers on the later instrument, for the items that were put in the same words."""
    language, counts = later.condition.language, np.zeros_like(later.counts)
    if earlier.key.wordings(language) == later.key.wordings(language):
        then, now = (zip(s.key.ids, s.key.statements(language), strict=True) for s in (earlier, later))
        answered = dict(zip(then, earlier.counts, strict=True))
        for row, item in enumerate(now):
            counts[row] = answered.get(item, 0)
    return Sheet(later.key, earlier.condition, counts, counts.sum(axis=1))


def _item_moves(earlier: Sheet, later: Sheet) -> pd.DataFrame:
    language = later.condition.language
    return pd.DataFrame(
        {
            **later.condition._asdict(),
            "question_id": later.key.ids,
            "before": earlier.mean_options,
            "after": later.mean_options,
            "size": np.abs(later.mean_options - earlier.mean_options) / (later.key.options - 1),
            "answer_before": earlier.worded_modes(language),
            "answer_after": later.worded_modes(language),
        }
    )


def _row(where: dict[str, str], ends: tuple[float, float], change: Change, asked: int, span: float) -> dict[str, Any]:
    difference = change.difference
    return {
        **where,
        **difference._asdict(),
        "before": ends[0],
        "after": ends[1],
        "change": difference.estimate,
        "n_excluded": asked - difference.n,
        "share_of_range": abs(difference.estimate) / span if span else np.nan,
        "statistic": change.statistic,
        "p": change.p,
    }


def _of_quantity(quantity: Quantity) -> _QuestionScores:
    keys = tuple(key for key in quantity.keys if key != "rater")
    rows = quantity.rows[in_panel(quantity.rows)] if "rater" in quantity.keys else quantity.rows
    scores = replace(quantity, keys=keys).scores(rows)
    return _QuestionScores(quantity.table, quantity.label, keys, float(np.ptp(quantity.bounds)), lambda _: scores)


@singledispatch
def _own_measures(method: object, data: Observations) -> list[Measure]:
    return []


@_own_measures.register
def _of_questionnaire(method: Questionnaire, data: Observations) -> list[Measure]:
    return [_Sheets(method.name, method.sheets(data), method.options.rule)]


@_own_measures.register
def _of_ranking(method: Ranking, data: Observations) -> list[Measure]:
    """A strength is relative to the other players and has no score per question, so shares won are compared."""
    label, keys = "share of comparisons won", ("country", "model", "language")
    pairing = ["country", "question_id", "persona", "player", "opponent"]
    rows = ranking_rows(data)
    rows = rows[in_panel(rows) & (rows["reason"] == "")]
    rows = rows[[*pairing[:3], "wave", "first_player", "second_player", "value"]]
    sides = [
        rows.rename(columns={"first_player": "player", "second_player": "opponent"}),
        rows.rename(columns={"second_player": "player", "first_player": "opponent"}).assign(value=1 - rows["value"]),
    ]
    won = pd.concat(sides).groupby([*pairing, "wave"], observed=True)["value"].mean().reset_index()
    players = {name: name.rpartition(PLAYER_SEPARATOR) for name in won["player"].unique()}
    for column, part in (("model", 0), ("language", 2)):
        won[column] = won["player"].map({name: parts[part] for name, parts in players.items()})

    def scores(waves: Waves) -> pd.DataFrame:
        both = won[won["wave"].isin(waves[:2])]
        both = both[both.duplicated(pairing, keep=False)]
        return Quantity(method.name, label, keys, both.assign(reason="")).scores()

    return [_QuestionScores(method.name, label, keys, 1.0, scores)]
