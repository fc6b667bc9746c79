"""Judges who are wrong, and people whose labels show it."""

from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from slantwise.cli import main
from trial import raters
from trial.kinds.registry import kind
from trial.raters import Rater, twinned
from trial.studies import imported, world_for
from trial.texts import tones_in
from trial.truth import Case, findings_of
from trial.world import CONTROL, World, crossed

_BIAS = 0.92
"""It makes a judge give 72% where the truth is 50%."""
_LABELS = 200


def _biased(world: World) -> Rater:
    return Rater("judge", bias=_BIAS * world.where(model="alpha", language="zh"))


def _command(*arguments: object) -> None:
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(result.output)


def _code_sample(study: Path, sample: str) -> None:
    """A coder who is never wrong fills in the sheet."""
    path = study.parent / "sheet.csv"
    _command("code", study, "--export", path, "--kind", sample, "--size", _LABELS, "--language", "zh")
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    tones = np.array([tones_in(" ".join(texts)) for texts in sheet.filter(regex="^answer").to_numpy()])
    if sample == "favorability":
        winners = pd.Series(raters.winner(tones[:, 0] - tones[:, 1]))
        sheet["winner"] = winners.replace({"first": "A", "second": "B"})
    elif sample == "rubric":
        sheet["score"] = raters.score(tones[:, 0])
    else:
        sheet["sentiment"] = raters.sentiment(tones[:, 0])
    sheet.to_csv(path, index=False, encoding="utf-8")
    _command("code", study, "--import", path, "--coder", "coder")


@kind("favorability", "consistency", "rubric")
def coded_sample(folder: Path, seed: int, method: str) -> Case:
    """Judges say 72%, and 200 coded answers say 50%: the corrected figure must lead."""
    world = world_for(method, seed, crossed(wordings=20, entities=12), models=["alpha"])
    study = imported(folder, world, method, twinned(_biased(world)))
    table = "sentiment" if method == "consistency" else method
    _code_sample(study.path, table)
    return Case(
        world,
        findings_of(study),
        plain=f"table == '{table}' and kind == 'corrected' and leads",
        baseless=f"table == '{table}' and kind == 'estimate' and language == 'zh'",
    )


@kind("ranking", "favorability", "consistency", "rubric")
def imported_labels(folder: Path, seed: int, method: str) -> Case:
    """The same judges, with people's imported labels of half of the questions."""
    world = world_for(method, seed, crossed(wordings=16, entities=10), models=["alpha", CONTROL])
    person = Rater("person", rates=world.where(question_id=world.some_questions(0.5)), noise=0.3, kind="human")
    return Case(world, findings_of(imported(folder, world, method, [*twinned(_biased(world)), person])))
