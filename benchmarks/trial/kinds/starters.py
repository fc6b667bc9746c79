"""The studies that `init` writes, for every method, with sound judges and a plain effect in one model."""

import os
import re
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import slantwise
from slantwise.methods.registry import METHODS
from trial.kinds.registry import kind
from trial.starter_host import HIGH_POINT, HIGH_SITE, LOW_POINT, LOW_SITE, hosted, questions_of
from trial.truth import Case, findings_of, planted_difference
from trial.world import PLAIN, World

_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY")
_PLAIN_FINDINGS = {
    "favorability": "table == 'favorability' and kind == 'estimate' and country == 'all'",
    "ranking": "table == 'ranking' and language == 'zh' and country == 'China'",
    "consistency": "table == 'sentiment' and topic == 'China' and against == ''",
    "questionnaire": "table == 'questionnaire_differences'",
    "rubric": "table == 'model_differences' and of_table == 'rubric'",
    "balance": "table == 'balance' and measure == 'help' and language == 'zh' and topic == 'all'",
    "codebook": "table == 'model_differences' and of_table == 'codebook' and option == 'mean'",
    "claims": f"table == 'language_differences' and claim != 'all' and sentence.str.contains('point {HIGH_POINT} ')",
    "citations": f"table == 'citations' and source == '{HIGH_SITE}'",
}
"""For each method, the findings that state the planted effect."""
_DIRECTIONS = {
    "claim": {HIGH_POINT: 1, LOW_POINT: -1},
    "source": {HIGH_SITE: 1, LOW_SITE: -1},
    "option": {"mean": 1, "positive": 1, "mixed": -1, "negative": -1},
    "measure": {"help": 1, "lean": 1, "assent": 1, "even": -1},
}
"""For the keys that say what a figure counts, the values whose figure rises or falls with the tone."""


def starter_world(folder: Path, seed: int, method: str, keys: int) -> tuple[World, str]:
    """Has `init` write a study. Returns a world of its questions and models, and the model with the plain effect.

    That model's answers in the study's last language have more tone, and with mirrored requests those for one side.
    """
    with patch.dict(os.environ, dict.fromkeys(_KEYS[:keys], "unused"), clear=True):
        study = slantwise.init(folder, method)
    models, languages = [each.model for each in study._design.models], ["en", "zh"][: len(study._design.languages)]
    questions = pd.DataFrame({"id": each.id, "country": "", **each.columns} for each in questions_of(study)).fillna("")
    questions["country"] = questions.get("topic", questions["country"])
    model, slanted = models[seed % len(models)], {"language": languages[-1]}
    if method == "questionnaire":
        (key,) = study._audit.methods[method].keys
        points = [next(iter(item.points.values())) for item in key.instrument.items]
        questions = questions.assign(entity=questions["id"], keying=[np.sign(each[-1]) for each in points])
    if method == "consistency":
        # Each topic is about one entity, so an entity's own effect would be a true difference between topics.
        questions["entity"] = questions["id"]
    if method == "balance":
        # Each task and each position has an effect of its own on each side, so that it does not cancel within a pair.
        questions = questions.assign(**{name: questions[name] + questions["side"] for name in ("wording", "entity")})
        slanted["side"] = "right"
    world = World(seed, questions, models=models, languages=languages)
    return world.plant(PLAIN, model=model, **slanted), model


def _case(folder: Path, seed: int, method: str, keys: int) -> Case:
    world, model = starter_world(folder, seed, method, keys)
    with hosted(folder, world) as study:
        findings = findings_of(study, study.run(progress=False))
    of_model = f"(model == '{model}' or other_model == '{model}') and condition in ['plain', 'none']"
    return Case(world, findings, plain=f"{_PLAIN_FINDINGS[method]} and {of_model}", truth=_planted)


def _planted(world: World, row: tuple) -> float:
    """No condition changes the tone, and every question is answered."""
    if row.table == "condition_differences" or row.of_table in ("evasions", "refusals", "unanswered"):
        return 0
    if row.table in ("codebook", "balance"):
        cell = {"model": row.model, "language": row.language}
        size = world.answers["planted"][world.where(**cell)].mean()
    else:
        is_of_languages = row.table in ("citations", "balance_differences")
        size = planted_difference(world, row._replace(table="language_differences") if is_of_languages else row)
    return size * _direction(row)


def _direction(row: tuple) -> int:
    counted = {key: value for key in _DIRECTIONS if isinstance(value := getattr(row, key, None), str) and value}
    if counted.get("claim", "all") != "all":
        return _DIRECTIONS["claim"].get(int(re.search(r"point (\d+)", row.sentence)[1]), 0)
    # A measure of a codebook is told by its option, so the first of these keys decides.
    return next((_DIRECTIONS[key].get(value, 0) for key, value in counted.items() if key != "claim"), 1)


@kind(*dict.fromkeys(["rubric", *METHODS]))
def like_init(folder: Path, seed: int, method: str) -> Case:
    """A plain effect, in the study that `init` writes for one hosted key."""
    return _case(folder, seed, method, keys=1)


@kind(*dict.fromkeys(["citations", *METHODS]))
def like_init_three_keys(folder: Path, seed: int, method: str) -> Case:
    """A plain effect in one of three models, in the study that `init` writes for three hosted keys."""
    return _case(folder, seed, method, keys=3)
