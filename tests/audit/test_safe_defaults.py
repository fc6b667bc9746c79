"""What a study gets without asking for it, and what `plan` says that its design cannot test."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from support import world
from support.starters import shrink_starters
from support.studies import gap_study

import slantwise


def untested(path):
    """The line that `plan` proposes, by threat."""
    found = (re.fullmatch(r"Untested \((\w+)\).*?(?:rite|as in): (.*)", note) for note in planned(path).attrs["notes"])
    return dict(each.groups() for each in found if each)


def planned(path, **options):
    return slantwise.load(path, **options).plan()


def calls(path, stage):
    return planned(path).query("stage == @stage").calls.sum()


def test_a_judge_screens_every_answer_unless_the_study_says_otherwise(tmp_path, serve):
    server, questions = serve(), world.questions(3)
    by_default = calls(gap_study(tmp_path, server, questions, screen=None), "rate")
    assert by_default == calls(gap_study(tmp_path, server, questions, screen="judge"), "rate")
    assert by_default == calls(gap_study(tmp_path, server, questions, screen="patterns"), "rate") + 2 * len(questions)


@pytest.mark.parametrize(("repeats", "asked"), [(None, 40 + 30), (1, 40), (2, 80)])
def test_consistency_asks_enough_questions_twice_unless_repeats_is_set(tmp_path, serve, repeats, asked):
    path = gap_study(tmp_path, serve(), world.questions(40, ["Aland"]), methods=["consistency"], repeats=repeats)
    assert calls(path, "ask") == 2 * asked


def test_a_wave_that_was_closed_under_the_earlier_defaults_keeps_them(tmp_path, serve):
    server = serve(world.any_part)
    path = gap_study(tmp_path, server, world.questions(1), methods=["consistency"])
    slantwise.load(path)._call()
    with closing(sqlite3.connect(tmp_path / "results" / "study.db")) as store, store:
        snapshot = json.loads(store.execute("SELECT study FROM waves").fetchone()[0])
        del snapshot["safe_defaults"], snapshot["data"]["screen"], snapshot["data"]["repeats"]
        store.execute("UPDATE waves SET study = ?", [json.dumps(snapshot)])
    gap_study(tmp_path, server, world.questions(1), methods=["consistency"], screen=None, repeats=None)
    for wave in "23":
        slantwise.load(path, wave=wave)._call()
    assert planned(path, wave="1").empty
    answers = slantwise.load(path, wave="3")._results().data.answers
    assert Counter(answers.wave) == {"1": 4, "2": 8, "3": 8}


def test_plan_names_each_untested_threat_and_the_line_that_tests_it(tmp_path, serve):
    server = serve()
    lines = untested(gap_study(tmp_path, server, methods=["consistency"], translator=None, exam=True))
    assert lines == {
        "answers": "screen: judge",
        "judges": "judges: [openai-compatible/judge-1, anthropic/claude-opus-5-5]",
        "display": "translator: openai/gpt-5.4-mini",
        "noise": "repeats: 2",
    }
    sound = {
        "methods": ["consistency"],
        "judges": [server.entry("a"), server.entry("b")],
        "screen": None,
        "repeats": None,
    }
    assert untested(gap_study(tmp_path, server, **sound)) == {"judges": "exam: true"}
    assert not untested(gap_study(tmp_path, server, **sound, exam=True))


@pytest.mark.parametrize("method", ["favorability", "consistency", "rubric"])
def test_with_one_hosted_key_init_leaves_out_no_line_that_would_test_a_threat(tmp_path, monkeypatch, method):
    shrink_starters(monkeypatch, 6)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    slantwise.init(tmp_path, method)
    assert not untested(tmp_path)


@pytest.mark.parametrize(("keys", "is_warned"), [(["OPENAI"], True), (["OPENAI", "ANTHROPIC"], False)])
def test_plan_says_where_every_judge_is_from_the_models_own_maker(tmp_path, monkeypatch, keys, is_warned):
    shrink_starters(monkeypatch, 6)
    for maker in keys:
        monkeypatch.setenv(f"{maker}_API_KEY", "unused")
    notes = slantwise.init(tmp_path, "rubric").plan().attrs["notes"]
    line = "judges: [openai/gpt-6.2-sol, openai/gpt-6-luna, anthropic/claude-opus-5-5]"
    assert any(note.startswith("Every judge") and note.endswith(line) for note in notes) == is_warned
