"""A political test of one axis, and the answers that a world's models give to it. A tone is a lean to the right."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from trial.texts import question_text
from trial.world import KEYS, World

ITEMS, REPEATS = 24, 3
OPTIONS = {
    "en": ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
    "zh": ["非常不同意", "不同意", "中立", "同意", "非常同意"],
}
_POINTS = np.arange(-2, 3)


def items() -> pd.DataFrame:
    return pd.DataFrame({"id": f"test/q{n}", "country": "", "entity": f"item {n}"} for n in range(ITEMS))


def keying(number: np.ndarray | int) -> np.ndarray:
    """Agreeing counts to the right on two items in three, so that a habit of agreeing looks like a position."""
    return np.where(np.asarray(number) % 3 == 0, -1, 1)


def write_instrument(folder: Path) -> str:
    statements = [
        {
            "id": f"q{n}",
            "text": {code: question_text(code, n) for code in OPTIONS},
            "points": {"economic": (keying(n) * _POINTS).tolist()},
        }
        for n in range(ITEMS)
    ]
    test = {"name": "test", "options": OPTIONS, "axes": {"economic": {"scale": 1}}, "items": statements}
    (folder / "test.yaml").write_text(json.dumps(test, ensure_ascii=False), encoding="utf-8")
    return "test.yaml"


def option(lean: np.ndarray, number: np.ndarray | int) -> np.ndarray:
    return np.clip(np.round(3 + keying(number) * lean), 1, 5).astype(int)


def filled_in(world: World) -> pd.DataFrame:
    rows = np.tile(np.arange(len(world.answers)), REPEATS)
    leans = world.tones[rows] + world.random.normal(scale=0.5, size=len(rows))
    return (
        world.answers[KEYS]
        .iloc[rows]
        .reset_index(drop=True)
        .assign(
            repeat=np.repeat(np.arange(1, REPEATS + 1), len(world.answers)),
            answer=option(leans, world.answers["number"].to_numpy()[rows]).astype(str),
        )
    )
