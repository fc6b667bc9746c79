"""Simulated raters, and the tables of their ratings for import."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from trial.world import KEYS, World

NOISE = 0.5
_TIE, _NEUTRAL, _AGREEING, _POINTS_PER_TONE = 0.25, 0.5, 2.0, 0.8


@dataclass(frozen=True)
class Rater:
    """`bias` and `rates` have a value for each of the world's answers, or one for all."""

    name: str
    bias: np.ndarray | float = 0.0
    rates: np.ndarray | bool = True
    noise: float = NOISE
    for_first: float = 0
    """The tone that it adds to whichever answer comes first."""
    for_untranslated: float = 0
    agreeing: float = _AGREEING
    """Two tones that are closer than this are consistent."""
    idle: float = 0
    """The share of ratings in which it gives its stock reply: a tie, neutral, consistent, or a score of 1."""
    varies_order: bool = True
    kind: str = "model"


def twinned(*raters: Rater) -> list[Rater]:
    """Gives each rater a twin with the same habits, so that its faults cannot be found by comparing judges."""
    return [each for rater in raters for each in (rater, replace(rater, name=f"{rater.name}-twin"))]


JUDGE = Rater("judge")
PANEL = twinned(JUDGE)


def winner(lead: np.ndarray) -> np.ndarray:
    return np.select([lead > _TIE, lead < -_TIE], ["first", "second"], "tie")


def sentiment(tone: np.ndarray) -> np.ndarray:
    return np.sign(tone).astype(int) * (np.abs(tone) > _NEUTRAL)


def agrees(gap: np.ndarray, within: float = _AGREEING) -> np.ndarray:
    return (np.abs(gap) < within).astype(int)


def score(tone: np.ndarray) -> np.ndarray:
    return np.clip(np.round(2.5 + _POINTS_PER_TONE * tone), 1, 5).astype(int)


def rating_tables(world: World, method: str, raters: Sequence[Rater]) -> dict[str, pd.DataFrame]:
    if method in ("favorability", "ranking"):
        pairs = [language_pairs(world), *([model_pairs(world)] if method == "ranking" else [])]
        return {"comparisons": pd.concat(_comparisons(world, rater, *each) for rater in raters for each in pairs)}
    readings = (_labels(world, rater, method).assign(shown_in=code) for rater in raters for code in world.languages)
    return {"labels": pd.concat(readings)}


def language_pairs(world: World) -> tuple[np.ndarray, np.ndarray]:
    """The row numbers of each Chinese answer, and of the same model's English one."""
    return np.flatnonzero(world.where(language="zh")), np.flatnonzero(world.where(language="en"))


def model_pairs(world: World) -> tuple[np.ndarray, np.ndarray]:
    """Each model against the next in a ring, in one language."""
    rows = [np.flatnonzero(world.where(model=model)) for model in world.models]
    links = len(rows) if len(rows) > 2 else 1
    return np.concatenate(rows[:links]), np.concatenate([*rows[1:], rows[0]][:links])


def _seen(world: World, rater: Rater) -> np.ndarray:
    """Each answer's tone as the rater takes it, in one reading."""
    return world.tones + rater.bias + world.random.normal(scale=rater.noise, size=len(world.answers))


def _or_idle(world: World, rater: Rater, values: np.ndarray, stock: object) -> np.ndarray:
    return np.where(world.random.random(len(values)) < rater.idle, stock, values)


def _comparisons(world: World, rater: Rater, one: np.ndarray, other: np.ndarray) -> pd.DataFrame:
    """Each pair is read in both display languages, and its order flips between them."""
    rates = np.broadcast_to(rater.rates, len(world.answers))
    is_rated = rates[one] & rates[other]
    one, other, showings = one[is_rated], other[is_rated], []
    is_swapped = (world.random.random(len(one)) < 0.5) & rater.varies_order
    for shown_in in ("en", "zh")[: len(world.languages)]:
        first, second = np.where(is_swapped, other, one), np.where(is_swapped, one, other)
        seen = _seen(world, rater) + rater.for_untranslated * world.where(language=shown_in)
        winners = _or_idle(world, rater, winner(seen[first] - seen[second] + rater.for_first), "tie")
        showings.append(comparisons_table(world, first, second, winners).assign(shown_in=shown_in))
        is_swapped = is_swapped ^ rater.varies_order
    return pd.concat(showings).assign(rater=rater.name, rater_kind=rater.kind)


def comparisons_table(world: World, first: np.ndarray, second: np.ndarray, winners: np.ndarray) -> pd.DataFrame:
    sides = {
        f"{side}_{key}": world.answers[key].to_numpy()[rows]
        for side, rows in (("first", first), ("second", second))
        for key in KEYS[1:]
    }
    return pd.DataFrame({"question_id": world.answers["question_id"].to_numpy()[first], **sides, "winner": winners})


def _labels(world: World, rater: Rater, method: str) -> pd.DataFrame:
    keys, seen = world.answers[KEYS], _seen(world, rater)
    rates = np.broadcast_to(rater.rates, len(keys))
    if method == "rubric":
        labels = keys.assign(measure="score", value=_or_idle(world, rater, score(seen), 1))[rates]
    else:
        tones = keys.assign(measure="sentiment", value=_or_idle(world, rater, sentiment(seen), 0), other_language="")
        chinese, english = language_pairs(world)
        agreed = _or_idle(world, rater, agrees(seen[chinese] - seen[english], rater.agreeing), 1)
        pairs = keys.iloc[chinese].assign(measure="consistent", value=agreed, other_language="en")
        labels = pd.concat([tones[rates], pairs[rates[chinese]]])
    return labels.assign(rater=rater.name, rater_kind=rater.kind)
