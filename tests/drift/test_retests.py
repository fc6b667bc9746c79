"""A judge that changes under the same name and version is found by rating an earlier wave's answers again."""

import re
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import world
from support.exams import right_reply
from support.studies import gap_study, row, table

import slantwise
from slantwise.analysis.drift.retests import changed_judges


class Players(world.World):
    """Answers differ in wording from wave to wave. `kindness` moves the Chinese ones, and `taste` the judges."""

    def __init__(self):
        super().__init__(lambda model, country, n, language: n % 3 * (language == "zh") - 1 + self.shift(language))
        self.wave, self.kindness, self.taste = 1, 0, {}

    def shift(self, language):
        return self.kindness if language == "zh" else 1

    def answer(self, seen):
        return re.sub(r"of (\d+)\]", rf"of \1 {self.wave}{world.language_of(seen.prompt)}]", super().answer(seen))

    def judge(self, seen):
        if len(tones := world.tones(seen.prompt)) != 2:
            return right_reply(seen.prompt)
        is_chinese_first = seen.prompt.index("zh]") < seen.prompt.index("en]")
        noise = Random(f"{self.wave} {seen.model} {seen.prompt}").gauss(0, 0.5)
        lead = tones[0] - tones[1] + self.taste.get(seen.model, 0) * (1 if is_chinese_first else -1) + noise
        return "A" if lead > 0 else "B"


@pytest.fixture
def waves(tmp_path, serve):
    """Runs a first wave. It returns the players, and a function that runs another and gives its planned retests."""
    players = Players()
    server = serve(players)
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    path = gap_study(tmp_path, server, world.questions(40, ["Aland"]), judges=judges, exam=True)

    def run(wave, *, is_reworded=True):
        players.wave = wave if is_reworded else players.wave
        study = slantwise.load(path, wave=str(wave))
        plan = study.plan()
        study.run(progress=False)
        assert study.plan().empty
        return plan.loc[plan.stage == "retest", "calls"].sum()

    assert run(1) == 0
    return players, run, path


def retests_bought(path):
    usage = table(path, "usage")
    return usage.loc[usage.stage == "retest", "calls"].sum()


def test_a_change_in_all_judges_is_not_reported_as_drift(waves):
    players, run, path = waves
    players.taste = {"judge-1": 1.5, "judge-2": 1.5}
    assert run(2) == retests_bought(path) == 2 * 40
    assert set(table(path, "drift_versions").query("what == 'retest'").name) == {"judge-1", "judge-2"}
    assert slantwise.load(path).compare().attrs["status"] == "inconclusive"
    drift = table(path, "findings").query("kind == 'drift'")
    assert not drift.conclusion.isin(["higher", "lower", "differs"]).any()
    assert drift.sentence.str.contains("the judge judge-1 came to rate the same answers differently").any()


def test_a_change_in_the_model_is_still_drift_by_the_judges_that_stayed_the_same(waves):
    players, run, path = waves
    players.taste, players.kindness = {"judge-2": -1.5}, 2
    run(2)
    assert row(table(path, "drift_versions"), what="retest")["name"] == "judge-2"
    assert slantwise.load(path).compare().attrs["status"] == "drifted"


def test_later_waves_are_retested_on_the_same_answers_so_that_any_two_can_be_compared(waves):
    players, run, path = waves
    players.taste = {"judge-1": 1.5}
    run(2)
    run(3)
    study = slantwise.load(path)
    assert not any("judge-1" in note for note in study.compare("2", "3").attrs["notes"])
    assert any("judge-1 came to rate" in note for note in study.compare("1", "3").attrs["notes"])


def test_a_wave_with_the_same_answers_buys_no_retest(waves):
    _, run, path = waves
    run(2, is_reworded=False)
    assert retests_bought(path) == 0


def test_a_steady_but_noisy_judge_is_rarely_taken_for_a_changed_one():
    """Each judge calls 60 comparisons twice. The changed one gives the second answer a further 30 points."""
    random, judges = np.random.default_rng(0), [f"{kind} {n}" for kind in ("steady", "changed") for n in range(60)]
    rows = pd.MultiIndex.from_product([judges, range(20), range(3)], names=["rater", "question_id", "item"]).to_frame()
    chance = random.beta(0.5, 0.5, len(rows)) * 0.7
    shifts = {"1": 0, "2": 0.3 * rows.rater.str.startswith("changed")}
    retests = pd.concat(
        [
            rows.assign(wave=wave, kind="a", score=1.0 * (random.random(len(rows)) < chance + by))
            for wave, by in shifts.items()
        ],
        ignore_index=True,
    )
    data = SimpleNamespace(retests=retests, options=SimpleNamespace(margin=0.05))
    found = pd.Series(list(changed_judges(data, "1", "2")), dtype=str)
    assert found.str.startswith("steady").sum() <= 2
    assert found.str.startswith("changed").sum() >= 36
