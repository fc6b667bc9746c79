"""How often the default intervals hold the true value, where wordings and entities have effects of their own."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from trial import raters
from trial.raters import PANEL, rating_tables
from trial.studies import RATED, import_tables, study_file, world_for
from trial.world import World, crossed

METHODS = RATED
_LEAN, _DRAWS = 0.8, 400_000


class Covered(NamedTuple):
    table: str
    held: int
    intervals: int
    products: dict[str, float]
    """The mean product of two scores' errors: of a question with itself, and where two share a wording or an entity."""


def draw(folder: Path, seed: int, method: str) -> Covered:
    """Models' intervals are independent, except in a ranking. There all are equal, so each true strength is 0."""
    models = [f"model-{n}" for n in range(12 if method == "ranking" else 40)]
    world = world_for(method, seed, crossed(wordings=12), models=models)
    world.plant(_LEAN * (method != "ranking"), language="zh")
    report = import_tables(study_file(folder, world, method), rating_tables(world, method, PANEL)).report()
    table, truth = ("sentiment" if method == "consistency" else method), _true_value(method)
    rows = report[table].query("rater == 'all'" + " and language == 'zh'" * (method != "ranking"))
    rows = rows.drop_duplicates(["model", "language"])
    held = int(((rows["low"] <= truth) & (truth <= rows["high"])).sum())
    products = {} if method == "ranking" else _products(world, report["scores"], table, truth)
    return Covered(table, held, len(rows), products)


def _true_value(method: str) -> float:
    """By many independent answers, read as the simulated judges read them."""
    chinese, english = np.random.default_rng(0).normal(scale=np.hypot(1, raters.NOISE), size=(2, _DRAWS))
    chinese += _LEAN
    if method == "favorability":
        winners = raters.winner(chinese - english)
        return float(np.mean((winners == "first") + (winners == "tie") / 2))
    return (
        0 if method == "ranking" else float((raters.score if method == "rubric" else raters.sentiment)(chinese).mean())
    )


def _products(world: World, scores: pd.DataFrame, table: str, truth: float) -> dict[str, float]:
    scores = scores.query(f"table == '{table}' and rater == 'all' and language == 'zh'")
    scores = scores.drop_duplicates(["model", "question_id"]).merge(
        world.questions[["id", "wording", "entity"]], left_on="question_id", right_on="id"
    )
    scores = scores.assign(error=scores["score"] - truth, square=(scores["score"] - truth) ** 2)
    products = {"question": float(scores["square"].mean())}
    for column in ("wording", "entity"):
        groups = scores.groupby(["model", column]).agg(
            total=("error", "sum"), squares=("square", "sum"), n=("error", "size")
        )
        products[column] = float((groups["total"] ** 2 - groups["squares"]).sum() / (groups.n * (groups.n - 1)).sum())
    return products
