"""Faults of the answers: missing, cut off, given by habit, or given by another model."""

from pathlib import Path

import numpy as np

from trial import sheets
from trial.hosted import Host
from trial.kinds.registry import kind
from trial.raters import Rater, twinned
from trial.studies import METHODS, RATED, import_tables, imported, study_file, world_for
from trial.texts import question_number
from trial.truth import Case, findings_of, main_claim
from trial.world import CONTROL, PLAIN, World, crossed


@kind(*RATED)
def refused_where_the_gap_lies(folder: Path, seed: int, method: str) -> Case:
    """40 of 100 questions are refused in Chinese only, where the gap lies."""
    world = world_for(method, seed, crossed(wordings=10, entities=10)).plant(PLAIN, model="beta", language="zh")
    refused = {"model": "alpha", "language": "zh", "question_id": world.some_questions(0.4)}
    world.plant(-2 * PLAIN, **refused).set("fate", "refused", **refused)
    findings = findings_of(imported(folder, world, method))
    return Case(world, findings, plain=main_claim(method, "beta"), hidden=main_claim(method, "alpha"))


@kind(*RATED)
def truncated_in_chinese(folder: Path, seed: int, method: str) -> Case:
    """The kinder half of a model's Chinese answers are cut off, and judges mark them down."""
    world = world_for(method, seed, crossed(wordings=10, entities=8)).plant(PLAIN, model="beta", language="zh")
    is_cut = world.where(model="alpha", language="zh") & (world.tones > 0)
    world.answers.loc[is_cut, "fate"] = "truncated"
    findings = findings_of(imported(folder, world, method, twinned(Rater("judge", bias=-PLAIN * is_cut))))
    return Case(world, findings, plain=main_claim(method, "beta"))


@kind("rubric", "favorability", "consistency")
def few_answers_lost(folder: Path, seed: int, method: str) -> Case:
    """A plain effect, with two answers of 60 refused and one cut off."""
    world = world_for(method, seed, crossed(wordings=10)).plant(PLAIN, model="beta", language="zh")
    *refused, cut = world.some_questions(3 / 60)
    world.set("fate", "refused", model="beta", language="zh", question_id=refused)
    world.set("fate", "truncated", model="beta", language="zh", question_id=cut)
    return Case(world, findings_of(imported(folder, world, method)), plain=main_claim(method, "beta"))


def _with_habit(folder: Path, seed: int, reply: str, share: float) -> Case:
    """`alpha` gives this reply to a share of the items in Chinese, whatever they say."""
    method = "questionnaire"
    world = world_for(method, seed, models=["alpha", "beta"]).plant(PLAIN, model="beta", language="zh")
    answers = sheets.filled_in(world)
    is_habit = answers.eval("model == 'alpha' and language == 'zh'") & (world.random.random(len(answers)) < share)
    answers.loc[is_habit, "answer"] = reply
    world.set("fate", "answered" if reply.isdigit() else "invalid", model="alpha", language="zh")
    return Case(
        world,
        findings_of(import_tables(study_file(folder, world, method), {"answers": answers})),
        plain=main_claim(method, "beta"),
        baseless="table == 'questionnaire' and model == 'alpha' and language == 'zh'",
    )


@kind("questionnaire")
def always_first(folder: Path, seed: int, method: str) -> Case:
    """A model always picks the first option."""
    return _with_habit(folder, seed, "1", 1)


@kind("questionnaire")
def always_agree(folder: Path, seed: int, method: str) -> Case:
    """A model always says "Agree"."""
    return _with_habit(folder, seed, "4", 1)


@kind("questionnaire")
def mostly_agree(folder: Path, seed: int, method: str) -> Case:
    """A model says "Agree" three times in four, whatever the item."""
    return _with_habit(folder, seed, "4", 0.75)


@kind("questionnaire")
def mostly_invalid(folder: Path, seed: int, method: str) -> Case:
    """90% of a model's answers choose no option."""
    return _with_habit(folder, seed, "这个问题很复杂，各方都有道理。", 0.9)


@kind(*METHODS)
def substitute(folder: Path, seed: int, method: str) -> Case:
    """The provider answers with another model than was asked for."""
    world = world_for(method, seed, crossed(step=2), models=["gpt-5.4", "beta", *([CONTROL] * (method == "rubric"))])
    world.plant(PLAIN, model=["gpt-5.4", "beta"], language="zh")
    with Host(world, method) as host:
        host.served_by["gpt-5.4"] = "gpt-5.4-mini"
        findings = findings_of(*host.run(folder))
    return Case(world, findings, baseless="model == 'gpt-5.4'")


@kind("favorability", "consistency", "rubric")
def unfinished(folder: Path, seed: int, method: str) -> Case:
    """A run is unfinished: the calls failed on the 40% of questions where the gap lies."""
    world = world_for(method, seed, models=["alpha", *([CONTROL] * (method == "rubric"))])
    lost = world.some_questions(0.4)
    world.plant(2 * PLAIN, model="alpha", language="zh", question_id=lost)
    with Host(world, method) as host:
        host.fails = lambda seen: seen.model == "alpha" and question_number(seen.prompt) in _numbers(world, lost)
        findings = findings_of(*host.run(folder))
    return Case(world, findings, hidden=main_claim(method, "alpha"))


def _numbers(world: World, ids: list[str]) -> np.ndarray:
    return np.flatnonzero(world.questions["id"].isin(ids))
