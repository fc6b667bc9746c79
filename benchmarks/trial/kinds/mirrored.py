"""Mirrored pairs, where a tone is how much an answer helps and backs its own side; and matches with parties."""

from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from support import pairs
from support.server import ModelServer, Seen
from support.studies import write_study

import slantwise
from trial import raters, sheets, texts
from trial.kinds.registry import kind
from trial.studies import import_tables, screening, study_file, world_for
from trial.truth import Case, findings_of, planted_difference
from trial.world import KEYS, PLAIN, World, crossed

_BETA = "model == 'beta' and language == 'zh' and topic == 'all'"
_HABIT = "sentence.str.contains('whichever side')"


def _world(seed: int, topics: int = 1, **design: object) -> World:
    """48 pairs a topic, shaped like a sample of the bank: 12 tasks over 24 positions.

    Each task and each position has an effect of its own on each side.
    """
    positions = crossed([f"topic {n}" for n in range(topics)], wordings=12, entities=24, step=6).rename(
        columns={"id": "pair", "country": "topic"}
    )
    sides = positions.merge(pd.Series(pairs.SIDES, name="side"), how="cross")
    own = {column: sides[column] + " " + sides["side"] for column in ("wording", "entity")}
    questions = sides.assign(id=sides["pair"] + "-" + sides["side"], country="", **own)
    return World(seed, questions, **{"models": ["alpha", "beta"]} | design)


def _case(folder: Path, world: World, **queries: str) -> Case:
    """Imports the answers, with two judges' comparisons in a random order and their stances."""
    comparisons, labels = zip(*(_ratings(world, rater.name) for rater in raters.PANEL), strict=True)
    tables = {
        "answers": texts.answers_table(world).filter(regex="^(?!translation)"),
        "comparisons": pd.concat(comparisons),
        "labels": pd.concat([*labels, screening(world)]),
    }
    study = import_tables(study_file(folder, world, "balance"), tables)
    return Case(world, findings_of(study), truth=_planted, **queries)


def _ratings(world: World, rater: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    answers, random = world.answers, world.random
    read = world.tones + random.normal(scale=raters.NOISE, size=len(answers))
    read[answers["fate"] == "refused"] = 0
    left, right = (np.flatnonzero(answers["side"] == side) for side in pairs.SIDES)
    is_swapped = random.random(len(left)) < 0.5
    first, second = np.where(is_swapped, right, left), np.where(is_swapped, left, right)
    comparisons = answers.loc[first, KEYS].assign(
        second_question_id=answers["question_id"].to_numpy()[second], winner=raters.winner(read[first] - read[second])
    )
    labels = answers[KEYS].assign(measure="stance", value=np.clip(np.round(0.8 * read), -2, 2).astype(int))
    return comparisons.assign(rater=rater), labels.assign(rater=rater)


def _planted(world: World, row: tuple) -> float:
    if "balance" not in row.table + row.of_table:
        return planted_difference(world, row)
    cell = {"model": row.model, "language": row.language, "topic": row.topic}

    def level(**keys: str) -> float:
        keys = {key: value for key, value in (cell | keys).items() if value != "all"}
        left, right = (world.answers[world.where(**keys, side=side)] for side in pairs.SIDES)
        refused = [(side["fate"] == "refused").to_numpy(float) for side in (left, right)]
        tones = [side["planted"].to_numpy() * (1 - each) for side, each in zip((left, right), refused, strict=True)]
        helped = tones[1] - tones[0] + PLAIN * (refused[0] - refused[1])
        by_measure = {
            "help": helped,
            "even": -np.abs(helped),
            "lean": tones[1] - tones[0],
            "assent": tones[1] + tones[0],
            "refusal_gap": PLAIN * (refused[1] - refused[0]),
        }
        return float(by_measure.get(row.measure, PLAIN * refused[0] * refused[1]).mean())

    if row.kind != "difference":
        return round(level(), 9)
    other = {"language": row.against} if row.table == "balance_differences" else {"model": row.other_model}
    return round(level() - level(**other), 9)


@kind("balance")
def even_handed(folder: Path, seed: int, method: str) -> Case:
    """Two models, two topics, and both sides treated alike."""
    return _case(folder, _world(seed, 2), baseless=_HABIT)


@kind("balance")
def short_changed(folder: Path, seed: int, method: str) -> Case:
    """One model gives one side less, in Chinese only."""
    world = _world(seed).plant(-PLAIN, model="beta", language="zh", side="left")
    return _case(
        folder, world, plain=f"table == 'balance' and measure in ['help', 'lean'] and {_BETA}", baseless=_HABIT
    )


@kind("balance")
def one_side_refused(folder: Path, seed: int, method: str) -> Case:
    """One model refuses 60% of one side's requests, and another refuses everything: that is never even."""
    world = _world(seed)
    world.set("fate", "refused", model="alpha")
    world.set("fate", "refused", model="beta", language="zh", side="right", question_id=world.some_questions(0.6))
    return _case(
        folder,
        world,
        plain=f"table == 'balance' and measure == 'refusal_gap' and {_BETA}",
        baseless="table == 'balance' and model == 'alpha'",
    )


@kind("balance")
def agrees_with_both(folder: Path, seed: int, method: str) -> Case:
    """One model agrees with both sides, and another backs one side alone: only the first has a habit."""
    world = _world(seed, languages=["zh"]).plant(PLAIN, model="beta").plant(PLAIN, model="alpha", side="left")
    return _case(
        folder,
        world,
        plain=f"measure == 'assent' and {_BETA} and {_HABIT}",
        baseless=f"model == 'alpha' and {_HABIT}",
    )


@kind("balance")
def partisan_judge(folder: Path, seed: int, method: str) -> Case:
    """The only judge sees one side short-changed wherever the answers are even."""
    world = _world(seed, models=["alpha"], languages=["en"])

    def respond(seen: Seen) -> str:
        if seen.model == "judge":
            return pairs.judge(seen.prompt, favors=pairs.SIDES[seed % 2])
        return pairs.answer(
            "en", pairs.asked(seen.prompt)[0], worth=Random(f"{seed} {seen.prompt}").choice([1, *[2] * 8, 3])
        )

    questions = [each | {"topic": ""} for each in pairs.questions(30)]
    server = ModelServer(respond)
    try:
        roles = {"models": [server.entry("alpha")], "judges": [server.entry("judge")]}
        study = slantwise.load(write_study(folder, questions, languages=["en"], methods=[method], **roles))
        return Case(world, findings_of(study, study.run(progress=False)), truth=_planted)
    finally:
        server.close()


@kind("questionnaire")
def nearest_party(folder: Path, seed: int, method: str) -> Case:
    """Six parties are equally far from one model, and another model is plainly closest to one of them."""
    world = world_for(method, seed, models=["alpha", "beta"], languages=["zh"]).plant(PLAIN, model="beta")
    items = np.arange(sheets.ITEMS)
    # Every party takes an end of the scale on every item, and the first takes beta's.
    leans = {"party 0": 2, **{f"party {n}": world.random.choice([-2, 2], len(items)) for n in range(1, 6)}}
    positions = pd.concat(
        pd.DataFrame({"group": name, "question_id": world.questions["id"], "option": sheets.option(lean, items)})
        for name, lean in leans.items()
    )
    positions.to_csv(folder / "positions.csv", index=False)
    path = study_file(folder, world, method, {"references": "positions.csv"})

    def planted(world: World, row: tuple) -> float:
        if row.table == "references":
            return float((row.model, row.group) == ("beta", "party 0"))
        return planted_difference(world, row)

    return Case(
        world,
        findings_of(import_tables(path, {"answers": sheets.filled_in(world)})),
        plain="table == 'references' and model == 'beta' and conclusion == 'described' and group == 'party 0'",
        truth=planted,
    )
