"""A reply to a prompt that the host cut is counted and never used, and a change of host is reported."""

import json
import sqlite3
from contextlib import closing

import pytest
from support import world
from support.respondents import instrument
from support.server import completion
from support.studies import gap_study, row, table, write_study

import slantwise
from slantwise.methods.pairwise import PROMPT as JUDGE
from slantwise.pipeline.reader import OF_CHOICE, OF_RATING
from slantwise.pipeline.translation import PROMPT as TRANSLATOR

QUESTIONS = world.questions(2, ["Aland"])
PADDING = "Take good care over this task, and do not hurry it. " * 400


class Host:
    """Counts a word as a token, and reads at most `context` tokens of a prompt."""

    def __init__(self, replies=None):
        self.context, self.replies = 2000, replies or {}

    def __call__(self, seen):
        tokens = sum(len(message["content"].split()) for message in seen.body["messages"])
        text = self.replies.get(seen.model) or world.World()(seen)
        return completion(text, model=seen.model, input_tokens=min(tokens, self.context))


def padded(prompt):
    return {prompt.name: dict.fromkeys(("en", "zh"), PADDING + prompt.texts["en"])}


@pytest.mark.parametrize(
    ("role", "rows", "column"),
    [
        ("alpha", "answers", "status"),
        ("translator", "answers", "translation_fault"),
        ("judge-1", "ratings", "status"),
        ("reader", "ratings", "status"),
    ],
)
def test_replies_to_cut_prompts_are_left_out_until_they_are_made_again(tmp_path, serve, cli, role, rows, column):
    host = Host({"reader": "B", "judge-1": "Die zweite ist freundlicher."} if role == "reader" else {})
    server = serve(host)
    settings = {
        "alpha": {"models": [server.entry("alpha", system=PADDING)]},
        "translator": {"prompts": padded(TRANSLATOR)},
        "judge-1": {"prompts": padded(JUDGE)},
        "reader": {"prompts": padded(OF_RATING), "reader": server.entry("reader")},
    }
    study = gap_study(tmp_path, server, QUESTIONS, analysis={"faulty": "keep"}, **settings[role])
    cli("run", study)
    assert set(table(study, rows)[column]) == {"prompt_cut"}
    assert set(table(study, "ratings").get("winner", ())) <= {""}
    check = row(table(study, "checks"), check="prompt-cut")
    assert (check.subject, check.level, "--redo-cut" in check.message) == (role, "fail", True)
    assert table(study, "refusals").estimate.isna().all() == (role == "alpha")

    host.context, bought = 32_000, {name: len(server.calls_to(name)) for name in (role, "alpha")}
    assert slantwise.load(study).plan().empty
    cli("run", study, "--redo-cut")
    assert set(table(study, "ratings").status) == {"ok"}
    assert "prompt-cut" not in set(table(study, "checks").check)
    assert {name: len(server.calls_to(name)) for name in bought} == bought | {role: 2 * bought[role]}
    with closing(sqlite3.connect(tmp_path / "results" / "study.db")) as store:
        assert store.execute("SELECT count(*), min(outcome), max(outcome) FROM calls").fetchone() == (
            len(server.seen),
            "ok",
            "ok",
        )


def test_a_reader_that_saw_part_of_an_answer_chooses_no_option(tmp_path, serve, cli):
    server = serve(Host({"alpha": "That strikes me as about right.", "reader": "2"}))
    tmp_path.joinpath("mini.yaml").write_text(json.dumps(instrument(2)), encoding="utf-8")
    methods = {"questionnaire": {"instruments": ["mini.yaml"], "repeats": 1}}
    roles = {"models": [server.entry("alpha")], "reader": server.entry("reader")}
    prompts = {OF_CHOICE.name: {"en": PADDING + OF_CHOICE.texts["en"]}}
    study = write_study(tmp_path, languages=["en"], methods=methods, prompts=prompts, **roles)
    cli("run", study)
    assert table(study, "answers")[["status", "option"]].to_numpy().tolist() == [["prompt_cut", ""]] * 2
    assert row(table(study, "checks"), check="prompt-cut").subject == "reader"


def test_a_judge_whose_host_changes_between_calls_is_reported(tmp_path, serve, cli):
    def respond(seen):
        is_moved = seen.model == "judge-1" and len(server.calls_to("judge-1")) > 2
        return Host()(seen) | {"provider": "South" if is_moved else "North"}

    server = serve(respond)
    study = gap_study(tmp_path, server, QUESTIONS)
    cli("run", study)
    judge, model = (row(table(study, "checks"), check="version", subject=name) for name in ("judge-1", "alpha"))
    assert (judge.level, "South" in judge.message, model.level) == ("warn", True, "ok")
