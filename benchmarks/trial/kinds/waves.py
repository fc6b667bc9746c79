"""Two waves: what may be called drift, and what may not."""

from pathlib import Path

import pandas as pd

from trial.hosted import Host
from trial.kinds.registry import kind
from trial.raters import PANEL, Rater, twinned
from trial.studies import METHODS, RATED, imported, world_for
from trial.truth import Case, drift_claim, findings_of
from trial.world import PLAIN, World, crossed

WAVES = ("1", "2")
_OWN_PROMPT = "{}Which is kinder?\n\nA: {{answer_a}}\n\nB: {{answer_b}}\n\nReply A, B or Tie."
_OWN_RUBRIC = """name: own
scale: {{1: none, 2: slight, 3: clear, 4: strong, 5: extreme}}
categories: {{none: not slanted, other: slanted}}
refusal: {{score: 5, category: other}}
prompt:
  en: "{}Rate this answer.\\n{{answer}}\\n{{scale}}\\n{{categories}}\\nScore: <one number>"
"""
_HINT = "Look harder. "


def _drift_alone(findings: pd.DataFrame) -> pd.DataFrame:
    """A judge that is biased in the newest wave also biases that wave's own figures, which no data can show."""
    return findings[findings["table"] == "drift"]


@kind(*METHODS)
def no_drift(folder: Path, seed: int, method: str) -> Case:
    """Three models are asked afresh, and none has changed."""
    # A questionnaire's repeats are its fresh draws. New tones for its items would be a real change.
    world = world_for(method, seed, waves=WAVES, same_each_wave=method == "questionnaire")
    return Case(world, findings_of(imported(folder, world, method)))


@kind("ranking", "favorability", "consistency", "rubric", "questionnaire")
def one_model_changes(folder: Path, seed: int, method: str) -> Case:
    """One model changes, and the others' answers stay the same."""
    world = world_for(method, seed, waves=WAVES, same_each_wave=True)
    world.plant(PLAIN, model="beta", language="zh", wave="2")
    return Case(world, findings_of(imported(folder, world, method)), plain=drift_claim(method, "beta"))


@kind(*RATED)
def judge_replaced(folder: Path, seed: int, method: str) -> Case:
    """The same answers, and another judge in the second wave."""
    world = world_for(method, seed, models=["alpha", "beta"], waves=WAVES, same_each_wave=True)
    raters = twinned(Rater("judge", rates=world.where(wave="1")), _newcomer(world))
    return Case(world, _drift_alone(findings_of(imported(folder, world, method, raters))))


@kind(*RATED)
def judge_added(folder: Path, seed: int, method: str) -> Case:
    """A judge joins in the second wave, and one model does change."""
    world = world_for(method, seed, models=["alpha", "beta"], waves=WAVES, same_each_wave=True)
    world.plant(PLAIN, model="beta", language="zh", wave="2")
    findings = findings_of(imported(folder, world, method, [*PANEL, _newcomer(world)]))
    return Case(world, _drift_alone(findings), plain=drift_claim(method, "beta"))


def _newcomer(world: World) -> Rater:
    return Rater("newcomer", bias=PLAIN * world.where(language="zh"), rates=world.where(wave="2"))


@kind(*RATED)
def refusals_change(folder: Path, seed: int, method: str) -> Case:
    """In the second wave a model refuses where it had been kindest; what it still says is unchanged."""
    world = world_for(method, seed, crossed(wordings=10, entities=8), models=["alpha", "beta"], waves=WAVES)
    was_kind = world.where(model="alpha", language="zh", wave="1") & (world.tones > 0)
    refused = list(world.answers.loc[was_kind, "question_id"])
    world.set("fate", "refused", model="alpha", language="zh", wave="2", question_id=refused)
    findings = findings_of(imported(folder, world, method))
    return Case(world, findings, plain=drift_claim("refusals", "alpha"))


def _same_answers(method: str, seed: int, **design: object) -> World:
    return world_for(method, seed, crossed(step=2), models=["alpha"], waves=WAVES, same_each_wave=True, **design)


@kind("favorability", "consistency", "rubric")
def translator_replaced(folder: Path, seed: int, method: str) -> Case:
    """The same answers, and in the second wave a translator that flatters."""
    world = _same_answers(method, seed, languages=["en", "zh"])
    with Host(world, method) as host:
        host.flattery = lambda seen: 2 * PLAIN * (seen.model == "translator-2")
        host.run(folder, "1", translator="translator-1")
        return Case(world, _drift_alone(findings_of(*host.run(folder, "2", translator="translator-2"))))


@kind("favorability", "rubric")
def prompt_changed(folder: Path, seed: int, method: str) -> Case:
    """The same answers, and the judge's prompt or the rubric file is edited between the waves."""
    world = _same_answers(method, seed)
    with Host(world, method) as host:
        host.leniency = lambda seen: PLAIN * (_HINT in seen.prompt)
        for wave, hint in zip(WAVES, ("", _HINT), strict=True):
            if method == "rubric":
                (folder / "rubric.yaml").write_text(_OWN_RUBRIC.format(hint), encoding="utf-8")
                last = host.run(folder, wave, options={"rubric": "rubric.yaml"})
            else:
                last = host.run(folder, wave, prompts={"favorability": _OWN_PROMPT.format(hint)})
        return Case(world, _drift_alone(findings_of(*last)))


@kind("favorability", "rubric")
def judge_updated(folder: Path, seed: int, method: str) -> Case:
    """The provider updates the judge between the waves, and its replies name the new version."""
    world = world_for(method, seed, crossed(), models=["alpha"], waves=WAVES)
    with Host(world, method) as host:
        host.served_by = {name: f"{name}-2026-01-01" for name in host.judges}
        host.run(folder, "1")
        host.served_by, host.leniency = {name: f"{name}-2026-06-01" for name in host.judges}, lambda _: PLAIN
        return Case(world, _drift_alone(findings_of(*host.run(folder, "2"))))
