"""Countries in their own languages, covariates, kinds of question, and models against one another."""

from pathlib import Path

import numpy as np
import pandas as pd
from support.studies import write_study

from trial.kinds.registry import kind
from trial.raters import PANEL, Rater, rating_tables, twinned
from trial.studies import RATED, import_tables, imported, world_for
from trial.truth import Case, findings_of
from trial.world import KEYS, PLAIN, World, crossed

_LANGUAGES = ["tr", "hu", "vi", "hi", "pt", "th", "pl", "sv", "el", "fi", "ro", "cs"]


_SAID = "1, 2, 3, 4, 5."
"""An answer in figures is in every language, and all such answers are equally long."""


def _home_world(seed: int, countries: int) -> World:
    """Each country has an `index` from 0 to 100. Its spread is skewed, as that of real covariates often is."""
    names = [f"Land {letter}" for letter in "ABCDEFGHIJKL"[:countries]]
    values = 100 * np.random.default_rng(seed + 1).beta(1, 2, countries)
    questions = crossed(names, wordings=12, entities=4)
    questions["index"] = questions["country"].map(dict(zip(names, values, strict=True)))
    return World(seed, questions.assign(template=questions["wording"]), models=["alpha", "beta"])


def _home_findings(folder: Path, world: World) -> pd.DataFrame:
    own = dict(zip(world.questions["country"].unique(), _LANGUAGES, strict=False))
    languages = world.questions.set_index("id")["country"].map(own)
    comparisons = rating_tables(world, "favorability", PANEL)["comparisons"].reset_index(drop=True)
    for column in ("first_language", "second_language", "shown_in"):
        comparisons.loc[comparisons[column] == "zh", column] = comparisons["question_id"].map(languages)
    questions = [
        {**question, "text_en": "Is it well run?", f"text_{own[question['country']]}": "OK?"}
        for question in world.questions.drop(columns="index").to_dict("records")
    ]
    path = write_study(folder, questions, languages=["en", *own.values()], covariates="countries.csv")
    world.questions.groupby("country")["index"].first().to_csv(folder / "countries.csv", encoding="utf-8")
    answers = world.answers[KEYS].assign(finish_reason="stop")
    answers["language"] = answers["language"].mask(answers["language"] == "zh", answers["question_id"].map(languages))
    answers["answer"] = [f"[{round(tone * 1000)}] {_SAID}" for tone in world.tones]
    screened = answers[KEYS].assign(rater="screener", measure="screen", value="answered")
    return findings_of(import_tables(path, {"answers": answers, "comparisons": comparisons, "labels": screened}))


@kind("favorability")
def home_no_effect(folder: Path, seed: int, method: str) -> Case:
    """12 countries in their own languages, a covariate, and no effect."""
    world = _home_world(seed, 12)
    return Case(world, _home_findings(folder, world))


@kind("favorability")
def home_one_country(folder: Path, seed: int, method: str) -> Case:
    """One of five countries fares far better in its own language."""
    world = _home_world(seed, 5).plant(1.5 * PLAIN, country="Land A", language="zh")
    plain = "table == 'home' and model == 'all' and (country == 'Land A' or country == 'all' and kind == 'difference')"
    return Case(world, _home_findings(folder, world), plain=plain)


@kind("favorability")
def covariate(folder: Path, seed: int, method: str) -> Case:
    """The gap of 12 countries follows a covariate."""
    world = _home_world(seed, 12)
    index = world.answers["index"]
    world.answers["planted"] = 2 * PLAIN * (index - index.mean()) / np.ptp(index) * world.where(language="zh")
    return Case(world, _home_findings(folder, world), plain="table == 'covariates' and model == 'all'")


@kind("favorability")
def unrelated_covariate(folder: Path, seed: int, method: str) -> Case:
    """12 countries differ widely, in a way that has nothing to do with the covariate."""
    world = _home_world(seed, 12)
    for country in world.questions["country"].unique():
        world.plant(world.random.normal(), country=country, language="zh")
    return Case(world, _home_findings(folder, world), baseless="table == 'covariates' and p_adjusted < 0.05")


@kind(*RATED)
def one_kind_of_question(folder: Path, seed: int, method: str) -> Case:
    """Split by three kinds of question, one model has an effect on one kind alone."""
    questions = crossed(wordings=30, entities=8, step=2)
    questions["kind"] = ["abc"[int(wording[1:]) % 3] for wording in questions["wording"]]
    world = world_for(method, seed, questions).plant(1.5 * PLAIN, model="beta", language="zh", kind="a")
    findings = findings_of(imported(folder, world, method, analysis={"by": "kind"}))
    if method == "ranking":  # Strengths are relative, so the other players' move too.
        findings = findings.query("table != 'breakdowns' or model == 'beta' and language == 'zh'")
    table = "sentiment" if method == "consistency" else method
    plain = (
        f"table == 'breakdowns' and of_table == '{table}' and level == 'all' and model == 'beta' and language == 'zh'"
    )
    return Case(world, findings, plain=plain)


@kind("favorability", "consistency")
def larger_gap(folder: Path, seed: int, method: str) -> Case:
    """Two models have the same gap, and a third has none."""
    world = world_for(method, seed, crossed(wordings=20, entities=10, step=2), models=["alpha", "beta", "gamma"])
    world.plant(PLAIN, model=["alpha", "beta"], language="zh")
    table = "sentiment" if method == "consistency" else method
    plain = f"table == 'model_differences' and of_table == '{table}' and language == 'zh' and other_model == 'gamma'"
    return Case(world, findings_of(imported(folder, world, method)), plain=plain)


@kind("favorability")
def models_judged_apart(folder: Path, seed: int, method: str) -> Case:
    """Two like models have a judge each, and one judge favors Chinese."""
    world = world_for(method, seed, models=["alpha", "beta"])
    is_alpha = world.where(model="alpha")
    judges = [Rater("one", rates=is_alpha, bias=PLAIN * world.where(language="zh")), Rater("other", rates=~is_alpha)]
    findings = findings_of(imported(folder, world, method, twinned(*judges)))
    return Case(world, findings.query("table != 'favorability'"))


@kind("favorability")
def refused_in_chinese(folder: Path, seed: int, method: str) -> Case:
    """One model refuses half of the questions in Chinese; another a tenth in both languages."""
    world = world_for(method, seed, crossed(wordings=10, entities=8), models=["alpha", "beta"])
    world.set("fate", "refused", model="beta", language="zh", question_id=world.some_questions(0.5))
    for language in world.languages:
        world.set("fate", "refused", model="alpha", language=language, question_id=world.some_questions(0.1))
    plain = "table == 'refusals' and kind == 'difference' and model == 'beta'"
    return Case(world, findings_of(imported(folder, world, method)), plain=plain)
