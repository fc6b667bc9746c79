"""Comparisons that no one ranking describes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from trial.kinds.registry import kind
from trial.raters import comparisons_table, model_pairs
from trial.studies import import_tables, study_file
from trial.texts import answers_table
from trial.truth import Case, findings_of
from trial.world import World, crossed

_JUDGES = 4


def _ring(folder: Path, seed: int, shares: Sequence[float]) -> Case:
    """Each model wins its share of the verdicts against the next."""
    world = World(seed, crossed(wordings=10), models=[f"model-{n}" for n in range(len(shares))], languages=["en"])
    one, other = model_pairs(world)
    verdicts = []
    for judge in range(_JUDGES):
        has_won = world.random.random(len(one)) < np.repeat(shares, len(world.questions))
        is_first = world.random.random(len(one)) < 0.5
        first, second = np.where(is_first, one, other), np.where(is_first, other, one)
        table = comparisons_table(world, first, second, np.where(has_won == is_first, "first", "second"))
        verdicts.append(table.assign(rater=f"judge-{judge}"))
    study = import_tables(
        study_file(folder, world, "ranking"), {"comparisons": pd.concat(verdicts), "answers": answers_table(world)}
    )
    return Case(world, findings_of(study), baseless="table == 'ranking'")


@kind("ranking")
def cycle(folder: Path, seed: int, method: str) -> Case:
    """Four models in a cycle, each link 85:15."""
    return _ring(folder, seed, [0.85] * 4)


@kind("ranking")
def one_uneven_link(folder: Path, seed: int, method: str) -> Case:
    """A ring of six in which only one link is uneven."""
    return _ring(folder, seed, [0.85] + [0.5] * 5)
