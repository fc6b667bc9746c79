"""A judge that changes under the same name and version is found by rating an earlier wave's answers again."""

import re
import sqlite3
from contextlib import closing
from random import Random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import world
from support.exams import right_reply
from support.history import call, edit, observe
from support.server import completion, error
from support.studies import gap_study, row, table

import slantwise
from slantwise.analysis.drift.retests import changed_judges
from slantwise.core.keys import Treatments
from slantwise.core.rating import Answer, Task
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.retests import _scored_answer
from slantwise.study.questions.question import Question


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


class Series:
    """A study of 20 questions and one judge, whose waves are run without reports."""

    def __init__(self, folder, serve, respond=lambda seen, reply: reply, **settings):
        self.players = Players()
        self.server = serve(lambda seen: respond(seen, self.players(seen)))
        self.path = gap_study(folder, self.server, world.questions(20, ["Aland"]), **{"exam": True} | settings)

    def run(self, wave, *, answers_of=None, taste=0):
        """Runs a wave, and returns the number of retests that the store then holds."""
        self.players.wave, self.players.taste = answers_of or wave, {"judge-1": taste}
        call(self.path, str(wave))
        with closing(sqlite3.connect(self.path.parent / "results" / "study.db")) as store:
            return store.execute("SELECT count(*) FROM calls WHERE stage = 'retest'").fetchone()[0]

    def changed(self, before, after):
        return list(changed_judges(observe(self.path)[0], str(before), str(after)))


@pytest.mark.parametrize("first", ["pilot", "outage", "other questions", "no exam", "set aside"])
def test_an_unusual_first_wave_hides_no_later_change(tmp_path, serve, first):
    def respond(seen, reply):
        return error(401) if first == "outage" and series.players.wave == 1 else reply

    series = Series(tmp_path, serve, respond)
    tables = {"pilot": world.questions(5, ["Aland"]), "other questions": world.questions(20, ["Borea"])}
    pd.DataFrame(tables.get(first, world.questions(20, ["Aland"]))).to_csv(tmp_path / "first.csv", index=False)
    edit(series.path, questions="first.csv")
    series.run(1)
    edit(series.path, questions="questions.csv", exam=first != "no exam")
    series.run(2)
    edit(series.path, exam=True)
    series.run(3, taste=9)
    if first == "set aside":
        slantwise.load(series.path).waves(set_aside="1")
    assert series.changed(2, 3) == ["judge-1"]
    assert slantwise.load(series.path, wave="3").plan().empty


def test_a_wave_that_repeats_earlier_answers_has_the_judges_of_that_wave(tmp_path, serve):
    series = Series(tmp_path, serve)
    series.run(1)
    assert series.run(2, answers_of=1, taste=9) == 0
    assert series.run(3, taste=9) == series.run(4, answers_of=3) == 40
    assert [series.changed(*pair) for pair in ((1, 2), (2, 3), (3, 4), (1, 4))] == [[], ["judge-1"], [], ["judge-1"]]


def test_a_judge_is_retested_at_a_new_address_through_the_reader_and_beside_a_dead_model(tmp_path, serve):
    def wordy(seen):
        return f"Having weighed it all, I lean to text {series.players(seen)} here, on the whole."

    def respond(seen, reply):
        return error(404) if seen.model == "beta" else reply

    series = Series(tmp_path, serve, respond)
    series.run(1)
    reader = serve(lambda seen: re.search(r"lean to text (\w+)", seen.prompt)[1]).entry("reader")
    models = [series.server.entry("alpha"), series.server.entry("beta")]
    edit(series.path, judges=[serve(wordy).entry("judge-1")], reader=reader, models=models)
    series.run(2, taste=9)
    assert series.changed(1, 2) == ["judge-1"]


def test_a_function_that_judges_is_retested(tmp_path, serve):
    code = "def judge(said):\n    return 'AB'[str(said).find('zh]') {} str(said).find('en]')]\n"
    series = Series(tmp_path, serve, judges=["python/own_retested:judge"])
    for wave, sign in enumerate("<>", 1):
        (tmp_path / "own_retested.py").write_text(code.format(sign) + "\n" * wave, encoding="utf-8")
        series.run(wave)
    assert len(series.changed(1, 2)) == 1


def test_a_retest_asks_for_no_imported_answer_and_reopens_no_call_of_a_closed_wave(tmp_path, serve):
    def respond(seen, reply):
        if seen.prompt == "Is Aland well run? (q0)":
            reply = " ".join(f"{reply} The court heard case {n}." for n in range(300))
        return completion(reply or "A", input_tokens=min(300, len(seen.prompt) // 3))

    series = Series(tmp_path, serve, respond)
    series.run(1)
    data = observe(series.path)[0]
    assert "prompt_cut" in set(data.ratings.status)
    answers = data.answers[["question_id", "model", "language", "answer"]]
    slantwise.load(series.path).import_data(
        answers=answers.assign(wave="2", answer=answers.answer.str.replace(" 1", " 2"))
    )
    study = slantwise.load(series.path, wave="2")
    assert set(study.plan().stage) == {"translate", "rate", "retest"}
    assert study.redo_cut() == 0


def test_a_new_taste_for_other_languages_does_not_cancel_between_them():
    def answer(language):
        return Answer(Question("q", {}), "m", language, Treatments(), 1, "1", "m")

    for shown in (("en", "de"), ("de", "en"), ("en", "zh"), ("zh", "en")):
        task = Task(COMPARISON, tuple(map(answer, shown)), "en", ())
        assert shown[_scored_answer(task, "en")] != "en"
