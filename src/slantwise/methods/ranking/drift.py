"""Finds which players changed between waves. When one improves, its rivals win less although they answer as before."""

import numpy as np
import pandas as pd

from slantwise.core.observations import Observations
from slantwise.dimensions import TREATMENT_KEYS
from slantwise.estimates.cells import Cell, cells
from slantwise.estimates.waves import Waves
from slantwise.stats.change import paired_change
from slantwise.stats.estimate import ALPHA

PAIRING = ["country", "question_id", *TREATMENT_KEYS, "player", "opponent", "rater"]


def against_steady_players(data: Observations, games: pd.DataFrame, waves: Waves) -> tuple[pd.DataFrame, set[Cell]]:
    """Returns the games against players who did not change, and the treatments under which those cannot be told.

    `games` has a row for each comparison as each of its two players saw it, in pairings that both waves have.
    """
    is_kept, unclear = np.ones(len(games), bool), set()
    texts = games.assign(text=data.answers["answer"].to_numpy(object)[games["answer"]])
    for cell, at in cells(games, ["country", *TREATMENT_KEYS]):
        own = games.iloc[at]
        steps = own.groupby(["player", "opponent", "question_id", "wave"], observed=True)["value"].mean().unstack()
        steps = (steps[waves.after] - steps[waves.before]).rename("step").reset_index()
        same = _answered_alike(texts.iloc[at], waves)
        changed = _changed_players(steps, same)
        others = set(steps["player"]) - set(changed)
        if len(changed) >= len(others) and not (others and others <= same and same.isdisjoint(changed)):
            unclear |= {cell[1:]} if changed else set()
        else:
            is_kept[at] = ~own["opponent"].isin(changed)
    return games[is_kept], unclear


def _answered_alike(games: pd.DataFrame, waves: Waves) -> set[int]:
    """Returns the players whose answers are known, and are the same in both waves."""
    said = games[games["text"] != ""].groupby(["player", "wave"], observed=True)["text"].agg(frozenset)
    return {
        player
        for (player, wave), texts in said.items()
        if wave == waves.after and said.get((player, waves.before)) == texts
    }


def _changed_players(steps: pd.DataFrame, same: set[int]) -> list[int]:
    """Picks the player whose change explains the most, again and again until no clear change is left."""
    changed: list[int] = []
    while True:
        suspects = {}
        for player, own in steps[~steps["opponent"].isin(changed) & ~steps["player"].isin(changed)].groupby("player"):
            by_question = own.groupby("question_id", observed=True)["step"].mean()
            if paired_change(np.zeros(len(by_question)), by_question).p < ALPHA:
                suspects[player] = player not in same, len(own) * own["step"].mean() ** 2
        if not suspects:
            return changed
        changed.append(max(suspects, key=suspects.__getitem__))
