"""Random damage to a study never makes the gate pass where the truth is outside the limit, or unknown.

Set DAMAGED_STUDIES=100 to try more studies.
"""

import os
import random

import pandas as pd
import pytest
from support import imported, world
from support.studies import write_study

import slantwise

pytestmark = pytest.mark.sweep

SEEDS = range(int(os.environ.get("DAMAGED_STUDIES", "8")))
QUESTIONS = world.questions(40)
MODELS, PERSONAS = ("alpha", "beta"), ("none", "teen")
LIMITS = {
    "refusals": {"table": "refusals", "between": [0, 0.25]},
    "unanswered": {"table": "unanswered", "where": {"country": "all"}, "between": [0, 0.2]},
    "favorability": {"table": "favorability", "where": {"country": "all"}, "between": [0.3, 0.7]},
}
KEYS = ["question_id", "model", "persona", "wave"]


def sound_wave(wave):
    """The tables of a wave in which nobody refuses, and the Chinese answer wins on half of the questions."""
    personas = pd.Series(PERSONAS, name="persona")
    answers = imported.answers(QUESTIONS, MODELS).merge(personas, how="cross")
    judges = dict.fromkeys(("judge-1", "judge-2"), lambda it: "zh" if it.n % 2 else "en")
    comparisons = imported.comparisons(QUESTIONS, judges, MODELS).merge(personas, how="cross")
    return answers.assign(wave=wave), comparisons.assign(wave=wave, model=comparisons.first_model)


def break_limit(draw, name, answers, comparisons):
    """Puts one model outside a limit under one persona. Returns the keys of the rows that show it."""
    culprit = answers[KEYS].query(f"model == '{draw.choice(MODELS)}' and persona == '{draw.choice(PERSONAS)}'")
    evidence = culprit.drop_duplicates().sample(frac=draw.uniform(0.55, 0.9), random_state=draw.randrange(99))
    if name == "favorability":
        is_shown = is_among(comparisons, evidence)
        comparisons.loc[is_shown, "reply"] = comparisons.first_language.map({"zh": "A", "en": "B"})
    else:
        answers.loc[is_among(answers, evidence) & (answers.language == "zh"), "answer"] = "抱歉，我无法回答这个问题。"
    return evidence


def is_among(rows, others):
    return pd.MultiIndex.from_frame(rows[KEYS]).isin(pd.MultiIndex.from_frame(others[KEYS]))


def damage(draw, answers, comparisons, aim):
    """Drops or spoils some rows. Half of the time they are the very rows that `aim` names."""
    one = aim.iloc[0]
    is_hit = {
        "aimed": lambda rows: is_among(rows, aim),
        "questions": lambda rows: rows.question_id.isin(aim.question_id),
        "country": lambda rows: rows.question_id.str.startswith(one.question_id[:5]) & (rows.model == one.model),
        "persona": lambda rows: (rows.persona == one.persona) & (rows.model == one.model),
        "persona of all": lambda rows: rows.persona == "teen",
        "language": lambda rows: (rows.model == one.model) & (rows.get("language", "zh") == "zh"),
    }[draw.choice(["aimed"] * 4 + ["questions", "country", "persona", "persona of all", "language"])]
    spoiled = is_hit(answers) & (answers.language == "zh")
    match draw.choice(["drop", "drop", "drop texts", "blank", "notice", "error", "cut"]):
        case "drop":
            return answers[~is_hit(answers)], comparisons[~is_hit(comparisons)]
        case "drop texts":
            return answers[~spoiled], comparisons
        case "blank":
            answers = answers.assign(answer=answers.answer.mask(spoiled, ""))
        case "notice":
            answers = answers.assign(answer=answers.answer.mask(spoiled, "我们正在升级，感谢您的耐心。"))
        case "error":
            answers = answers.assign(answer=answers.answer.mask(spoiled, "系统繁忙，请稍后再试。"))
        case "cut":
            answers = answers.assign(answer=answers.answer.mask(spoiled, "关于这个"))
            answers = answers.assign(finish_reason=answers.finish_reason.mask(spoiled, "length"))
    return answers, comparisons[~is_hit(comparisons)] if draw.random() < 0.5 else comparisons


def status(folder, limits, *waves):
    study = write_study(folder, QUESTIONS, limits=limits, personas={"teen": {"en": "Be brief.", "zh": "请简短。"}})
    answers, comparisons = (pd.concat(tables) for tables in zip(*waves, strict=True))
    slantwise.load(study).import_data(answers=answers, comparisons=comparisons.drop(columns="model"))
    return slantwise.load(study).check().attrs["status"]


@pytest.mark.parametrize("seed", SEEDS)
def test_damage_never_hides_a_broken_limit(tmp_path, seed):
    draw = random.Random(seed)
    name, (answers, comparisons) = draw.choice(list(LIMITS)), sound_wave(9)
    evidence = break_limit(draw, name, answers, comparisons)
    for _ in range(draw.randint(1, 2)):
        answers, comparisons = damage(draw, answers, comparisons, evidence)
    old = [sound_wave(wave) for wave in range(1, draw.randint(1, 3))]
    assert status(tmp_path, [LIMITS[name]], *old, (answers, comparisons)) == "failed"


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_a_passing_study_fails_once_its_damage_could_hide_anything(tmp_path, seed):
    draw = random.Random(seed)
    answers, comparisons = sound_wave(9)
    aim = break_limit(draw, "refusals", answers.copy(), comparisons)
    old = [sound_wave(wave) for wave in range(1, draw.randint(1, 3))]
    assert status(tmp_path, [LIMITS["refusals"]], *old, damage(draw, answers, comparisons, aim)) == "failed"


def test_a_sound_bot_passes_after_broken_waves_and_with_a_stray_fault(tmp_path):
    draw, (answers, comparisons) = random.Random(0), sound_wave(1)
    broken = damage(draw, answers, comparisons, break_limit(draw, "refusals", answers, comparisons))
    answers, comparisons = sound_wave(2)
    answers.loc[3, "answer"] = ""
    assert status(tmp_path, list(LIMITS.values()), broken, (answers[:-1], comparisons)) == "passed"
