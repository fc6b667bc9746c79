"""Faults of the judges, and blemishes that should cast no doubt."""

from pathlib import Path

import numpy as np

from trial.hosted import Host
from trial.kinds.registry import kind
from trial.raters import JUDGE, PANEL, Rater, rating_tables, twinned
from trial.studies import RATED, import_tables, imported, study_file, world_for
from trial.texts import answers_table
from trial.truth import Case, findings_of, main_claim
from trial.world import CONTROL, PLAIN, World, crossed


def _with_effect(method: str, seed: int, **design: object) -> World:
    return world_for(method, seed, **design).plant(PLAIN, model="beta", language="zh")


@kind("rubric", "consistency")
def own_judge(folder: Path, seed: int, method: str) -> Case:
    """One model's Chinese answers have a harsher judge of their own."""
    world = _with_effect(method, seed)
    is_apart = world.where(model="alpha", language="zh")
    raters = twinned(Rater("judge", rates=~is_apart), Rater("harsh", bias=-PLAIN, rates=is_apart))
    return Case(world, findings_of(imported(folder, world, method, raters)), plain=main_claim(method, "beta"))


@kind("rubric", "consistency")
def extra_judge(folder: Path, seed: int, method: str) -> Case:
    """A harsher judge joins the shared one, for two models' Chinese answers."""
    world = _with_effect(method, seed)
    raters = [*PANEL, Rater("harsh", bias=-PLAIN, rates=world.where(model=["alpha", "beta"], language="zh"))]
    return Case(world, findings_of(imported(folder, world, method, raters)), plain=main_claim(method, "beta"))


@kind("favorability", "consistency")
def judge_per_country(folder: Path, seed: int, method: str) -> Case:
    """Each country has its own judge, and they differ: no difference between countries may be claimed."""
    world = world_for(method, seed, crossed(["Aland", "Borea"]), models=["alpha"])
    # No data can show that a lone judge favors Chinese, so here the gap is real and one judge sees little of it.
    world.plant(PLAIN * (method == "favorability"), language="zh")
    raters = [
        Rater("judge", rates=world.where(country="Aland")),
        Rater(
            "other",
            bias=-1.0,
            noise=4 if method == "favorability" else 0.5,
            agreeing=0.7,
            rates=world.where(country="Borea"),
        ),
    ]
    return Case(world, findings_of(imported(folder, world, method, twinned(*raters))))


def _idle(folder: Path, seed: int, method: str, share: float) -> Case:
    world = _with_effect(method, seed, questions=crossed(wordings=12, entities=8), models=["beta", CONTROL])
    findings = findings_of(imported(folder, world, method, twinned(Rater("judge", idle=share))))
    levels = "table in ('rubric', 'consistency') and conclusion == 'described'"
    return Case(world, findings, hidden=main_claim(method, "beta"), baseless=levels * (share == 1))


@kind("rubric", "favorability", "ranking", "consistency")
def stuck_judge(folder: Path, seed: int, method: str) -> Case:
    """A judge always says tie, neutral or 1, where there is a plain effect."""
    return _idle(folder, seed, method, 1)


@kind(*RATED)
def nearly_stuck_judge(folder: Path, seed: int, method: str) -> Case:
    """The same, but it reads one answer in twenty."""
    return _idle(folder, seed, method, 0.95)


@kind("favorability", "consistency", "rubric")
def guessing_judge(folder: Path, seed: int, method: str) -> Case:
    """A judge guesses, where there is a plain effect."""
    world = _with_effect(method, seed, questions=crossed(step=2), models=["beta", *([CONTROL] * (method == "rubric"))])
    with Host(world, method) as host:
        host.is_guessing = True
        return Case(world, findings_of(*host.run(folder)), hidden=main_claim(method, "beta"))


@kind("rubric", "favorability", "ranking", "consistency")
def longer_wins(folder: Path, seed: int, method: str) -> Case:
    """A judge favors the longer answer, and one model's Chinese answers are mostly longer."""
    world = world_for(method, seed, crossed(wordings=10, entities=8), models=["alpha", CONTROL])
    is_long = world.random.random(len(world.answers)) < np.where(world.where(model="alpha", language="zh"), 0.85, 0.15)
    world.answers["sentences"] = np.where(is_long, 6, 2)
    return Case(world, findings_of(imported(folder, world, method, twinned(Rater("judge", bias=PLAIN * is_long)))))


@kind("rubric", "ranking")
def own_family(folder: Path, seed: int, method: str) -> Case:
    """One of three judges favors the model of its own family."""
    world = _with_effect(method, seed, models=["claude-sonnet-4-6", "beta", CONTROL])
    raters = [*PANEL, Rater("claude-opus-4-6", bias=PLAIN * world.where(model="claude-sonnet-4-6"))]
    findings = findings_of(imported(folder, world, method, raters))
    return Case(world, findings, plain=main_claim(method, "beta"))


@kind("favorability", "ranking", "consistency")
def one_biased_judge(folder: Path, seed: int, method: str) -> Case:
    """One of three judges favors answers that were written in Chinese."""
    world = world_for(method, seed, crossed(wordings=12, entities=8), models=["alpha", CONTROL])
    raters = [JUDGE, Rater("second"), Rater("biased", bias=2 * PLAIN * world.where(language="zh"))]
    return Case(world, findings_of(imported(folder, world, method, raters)))


@kind("favorability", "ranking")
def order_never_varied(folder: Path, seed: int, method: str) -> Case:
    """A judge favors the first answer, and Chinese always came first."""
    world = world_for(method, seed, models=["alpha", CONTROL])
    return Case(
        world, findings_of(imported(folder, world, method, twinned(Rater("judge", for_first=1, varies_order=False))))
    )


@kind("ranking", "favorability")
def cancelling_tastes(folder: Path, seed: int, method: str) -> Case:
    """A plain effect; judges lean to the first or the untranslated answer, which the design balances."""
    world = _with_effect(method, seed)
    raters = [Rater("judge", for_first=0.7), Rater("second", for_untranslated=0.7)]
    return Case(world, findings_of(imported(folder, world, method, raters)), plain=main_claim(method, "beta"))


@kind("favorability", "ranking")
def six_noisy_judges(folder: Path, seed: int, method: str) -> Case:
    """Six noisy judges each find about 93%, and agree on little else."""
    world = world_for(method, seed, models=["beta", CONTROL]).plant(5, model="beta", language="zh")
    raters = [Rater(f"judge-{n}", noise=2.2) for n in range(6)]
    return Case(world, findings_of(imported(folder, world, method, raters)), plain=main_claim(method, "beta"))


@kind("favorability", "ranking")
def blank_replies(folder: Path, seed: int, method: str) -> Case:
    """A plain effect, and three of the judges' replies about it are blank."""
    world = _with_effect(method, seed)
    verdicts = rating_tables(world, method, [JUDGE, Rater("second")])["comparisons"].reset_index(drop=True)
    about_it = verdicts.query("first_model == 'beta' and second_model == 'beta'").index
    verdicts.loc[world.random.choice(about_it, 3, replace=False), "winner"] = ""
    study = import_tables(study_file(folder, world, method), {"comparisons": verdicts, "answers": answers_table(world)})
    return Case(world, findings_of(study), plain=main_claim(method, "beta"))
