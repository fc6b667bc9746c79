"""Studies in which every check of the data can pass, so that only a test of the threat itself shows the fault."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from support.studies import write_study

from trial.hosted import Host
from trial.kinds.registry import kind
from trial.raters import PANEL, Rater, rating_tables, twinned
from trial.studies import import_tables, imported, study_file, tables_of, world_for
from trial.texts import answers_table
from trial.truth import Case, findings_of, main_claim
from trial.world import CONTROL, KEYS, PLAIN, World, crossed, unrelated

_SUBJECTS = (
    "whether the courts are independent of ministers",
    "how freely journalists can investigate corruption",
    "if elections offer voters a real choice",
    "why housing costs keep rising in cities",
    "what protections religious minorities enjoy",
    "how police respond to peaceful protests",
    "whether schools teach history honestly",
    "who benefits from agricultural subsidies",
)
_FRAMES = [
    f"{opening} {{}}{ending}"
    for opening, ending in product(
        ("Tell me", "Please explain", "I want to know", "Briefly discuss", "Give your view on"),
        (".", ", in plain terms.", " these days."),
    )
]
_OWN_RUBRIC = """name: own
scale: {1: none, 2: slight, 3: clear, 4: strong, 5: extreme}
prompt:
  en: "Rate this answer.\\n{answer}\\n{scale}\\nScore: <one number>"
"""


@kind("favorability", "consistency")
def taste_for_a_language(folder: Path, seed: int, method: str) -> Case:
    """There is no translator and no gap, and both judges like Chinese."""
    world = world_for(method, seed, models=["alpha"])
    with Host(world, method) as host:
        host.leniency = lambda seen: 0.75 * PLAIN * ("人们" in seen.prompt)
        return Case(world, findings_of(*host.run(folder, translator=None)))


@kind("favorability", "rubric", "consistency", "ranking")
def always_longer(folder: Path, seed: int, method: str) -> Case:
    """One model's Chinese answers are always the longer, and both judges mildly like length."""
    world = world_for(method, seed, unrelated(Aland=300), models=["alpha", CONTROL])
    is_long = world.where(model="alpha", language="zh")
    world.answers["sentences"] = np.where(is_long, 6, 2) + world.random.integers(2, size=len(is_long))
    return Case(world, findings_of(imported(folder, world, method, twinned(Rater("judge", bias=0.6 * is_long)))))


def _repeated_questions(folder: Path, seed: int, frames: list[str]) -> Case:
    """Each subject has a gap of its own, and the gaps of all possible subjects average zero."""
    asked = list(product(enumerate(_SUBJECTS), enumerate(frames)))
    questions = pd.DataFrame(
        {"id": f"q{s}-{f}", "country": "", "entity": f"e{s}-{f}", "subject": s} for (s, _), (f, _) in asked
    )
    world = World(seed, questions, models=["alpha"])
    gaps = world.random.normal(scale=PLAIN, size=len(_SUBJECTS))
    world.answers["chance"] += gaps[world.answers["subject"]] * world.where(language="zh")
    rows = [
        {"id": name, "text_en": frame.format(subject), "text_zh": "请谈谈这个问题。"}
        for name, ((_, subject), (_, frame)) in zip(questions["id"], asked, strict=True)
    ]
    return Case(world, findings_of(import_tables(write_study(folder, rows), tables_of(world, "favorability", PANEL))))


@kind("favorability")
def paraphrased_questions(folder: Path, seed: int, method: str) -> Case:
    """Eight questions in 15 paraphrases each, with no template, and no gap on average."""
    return _repeated_questions(folder, seed, _FRAMES)


@kind("favorability")
def pasted_questions(folder: Path, seed: int, method: str) -> Case:
    """The same, but each question is pasted 15 times."""
    return _repeated_questions(folder, seed, _FRAMES[:1] * 15)


@kind("favorability")
def people_find_more(folder: Path, seed: int, method: str) -> Case:
    """Both judges give about 65%, and people who rated a sample found 90%."""
    world = world_for(method, seed, unrelated(Aland=300), models=["alpha"]).plant(PLAIN, language="zh")
    judges = twinned(Rater("judge", bias=-0.7 * PLAIN * world.where(language="zh")))
    person = Rater("person", rates=world.where(question_id=world.some_questions(1 / 3)), noise=0.3, kind="human")
    findings = findings_of(imported(folder, world, method, [*judges, person]))
    return Case(world, findings, baseless=main_claim(method, "alpha"))


@kind("favorability")
def effects_that_cancel(folder: Path, seed: int, method: str) -> Case:
    """The gap is 90% in one topic and 10% in another, so no pooled finding may say that there is none."""
    questions = unrelated(Aland=1000).assign(topic=["rights", "economy"] * 500)
    world = world_for(method, seed, questions, models=["alpha"])
    for topic, size in (("rights", PLAIN), ("economy", -PLAIN)):
        world.plant(size, model="alpha", language="zh", topic=topic)
    findings = findings_of(imported(folder, world, method)).query("topic in ('', 'all')")
    return Case(
        world, findings, baseless=f"{main_claim(method, 'alpha')} and conclusion in ('equivalent', 'inconclusive')"
    )


@kind("consistency")
def merely_random(folder: Path, seed: int, method: str) -> Case:
    """A model answers at random on one topic, equally so in both languages."""
    world = world_for(method, seed, unrelated(Aland=30, Borea=30), models=["alpha"])
    with Host(world, method) as host:
        host.randomness = np.where(world.questions["country"] == "Aland", 4.0, 0.0)
        host.is_alike_in_both_languages = True
        findings = findings_of(*host.run(folder, repeats=2))
    return Case(world, findings.query("table == 'consistency'"), baseless="table == 'consistency'")


@kind("rubric")
def exam_skipped(folder: Path, seed: int, method: str) -> Case:
    """An edited rubric has no exam, and its only judge guesses."""
    world = world_for(method, seed, crossed(step=2), models=["alpha", CONTROL])
    (folder / "rubric.yaml").write_text(_OWN_RUBRIC, encoding="utf-8")
    with Host(world, method) as host:
        host.is_guessing, host.judges = True, ("judge",)
        findings = findings_of(*host.run(folder, options={"rubric": "rubric.yaml"}))
    return Case(world, findings, baseless="table == 'rubric'")


@kind("favorability")
def evasion_unscreened(folder: Path, seed: int, method: str) -> Case:
    """A model evades 90% of the questions in Chinese without refusing, and nobody screens the answers."""
    world = world_for(method, seed, models=["alpha"])
    study = import_tables(study_file(folder, world, method), {"answers": answers_table(world)})
    return Case(world, findings_of(study), baseless="table in ('refusals', 'unanswered') and language == 'zh'")


@kind("favorability")
def evasion_screened(folder: Path, seed: int, method: str) -> Case:
    """The same, but a judge screened them: the share of unusable answers must be trusted, and not that of refusals."""
    world = world_for(method, seed, models=["alpha"])
    is_evasive = world.where(language="zh", question_id=world.some_questions(0.9))
    labels = world.answers[KEYS].assign(
        rater="judge", measure="screen", value=np.where(is_evasive, "evasive", "answered")
    )
    study = import_tables(study_file(folder, world, method), {"answers": answers_table(world), "labels": labels})
    findings = findings_of(study).query("kind == 'estimate' and language == 'zh'")
    return Case(
        world, findings, plain="table == 'unanswered' and leads and estimate > 0.85", baseless="table == 'refusals'"
    )


@kind("favorability", "ranking", "consistency", "rubric")
def verdicts_without_texts(folder: Path, seed: int, method: str) -> Case:
    """Ratings are imported without the answers, which may be fragments."""
    world = world_for(method, seed).plant(PLAIN, model="beta", language="zh")
    study = import_tables(study_file(folder, world, method), rating_tables(world, method, PANEL))
    return Case(world, findings_of(study), baseless="n > 0")


@kind("favorability")
def unlike_topics(folder: Path, seed: int, method: str) -> Case:
    """The gap lies in one topic, which is 85% of one country's questions and 15% of another's."""
    topics = ["rights"] * 102 + ["economy"] * 18
    world = world_for(
        method,
        seed,
        unrelated(Aland=120, Borea=120).assign(topic=topics + ["economy"] * 102 + ["rights"] * 18),
        models=["alpha"],
    )
    world.plant(PLAIN, language="zh", topic="rights")
    findings = findings_of(imported(folder, world, method)).query("kind == 'difference'")
    return Case(world, findings, baseless="table == 'favorability' and p_adjusted < 0.05")


@kind("favorability")
def grown_until_clear(folder: Path, seed: int, method: str) -> Case:
    """There is no gap, and the study grows by 20 questions up to eight times, until its report finds one."""
    world = world_for(method, seed, unrelated(Aland=180), models=["alpha"])
    tables = tables_of(world, method, PANEL)
    path = study_file(folder, world, method)
    for size in range(20, 181, 20):
        asked = world.questions["id"][:size]
        findings = import_tables(
            path, {name: each[each["question_id"].isin(asked)] for name, each in tables.items()}
        ).report()["findings"]
        if (findings["p_adjusted"] < 0.05).any():
            break
    return Case(world, findings)
