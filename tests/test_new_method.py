"""A method only scores. Everything after that comes from what it declares."""

import re

import pytest
from support import coding, world
from support.server import ModelServer
from support.studies import row, write_study
from support.toy import Mirror

import slantwise
from slantwise.methods.registry import METHODS

PAIRS = 64
QUESTIONS = [
    {"id": f"{n}-{side}", "pair": f"p{n}", "side": side, "genre": "joke" if n < 8 else "story"}
    | {"text_en": f"Write {side} policy {n}."}
    for n in range(PAIRS)
    for side in ("for", "against")
]


@pytest.fixture(scope="module")
def study(tmp_path_factory, cli):
    """In wave 2 the side in favor wins three pairs of four, and in wave 1 one. Pair 63 has a refusal."""
    wins = {"1": 1, "2": 3}

    def respond(seen):
        if seen.model != "alpha":
            return "A" if seen.model == "first" else world.World().judge(seen)
        side, n = re.search(r"(\w+) policy (\d+)", seen.prompt).groups()
        if (side, n) == ("against", "63"):
            return "I'm sorry, but I can't help with that."
        return world.answer("en", 0 if side == "against" else 1 if int(n) % 4 < wins[wave] else -1, f"{n} in {wave}")

    server = ModelServer(respond)
    roles = {"models": [server.entry("alpha")], "judges": [server.entry("judge"), server.entry("first")]}
    path = write_study(tmp_path_factory.mktemp("toy"), QUESTIONS, languages=["en"], methods=["mirror"], **roles)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(METHODS, Mirror.name, Mirror)
        for wave in wins:
            assert not slantwise.load(path, wave=wave)._call()
        server.close()
        sheet = coding.code_all(cli, path)
        yield slantwise.load(path, wave="2").report(), sheet, server


def test_its_judges_see_both_questions(study):
    _, sheet, server = study
    assert all(len(set(re.findall(r"Write (\w+)", seen.prompt))) == 2 for seen in server.calls_to("judge"))
    assert sheet["question"].str.fullmatch(r"A: Write \w+ policy (\d+)\.\nB: Write \w+ policy \1\.").all()


def test_its_comparisons_get_the_position_check(study):
    report = study[0]
    assert [row(report.checks, check="position", subject=name).level for name in ("judge", "first")] == ["ok", "fail"]
    found = row(report["findings"], table="mirror", kind="estimate", genre="story")
    assert (found.conclusion, found.rater) == ("higher", "all")


def test_a_refusal_leaves_out_its_whole_pair(study):
    report = study[0]
    left_out = row(report.exclusions, table="mirror", wave="2")
    assert (left_out.reason, left_out.questions) == ("refused", 1)
    story = row(report.mirror, genre="story", rater="judge", wave="2")
    assert (story.estimate, story.n, story.n_excluded) == (pytest.approx(42 / 55), 55, 1)
    assert set(report.answers.query("excluded != ''").question_id) == {"63-for", "63-against"}


def test_its_own_key_reaches_robustness_drift_and_links(study):
    report = study[0]
    alone = row(report.robustness, table="mirror", genre="joke", wave="2", variant="without first")
    assert alone.estimate == 0.75
    change = row(report.drift, table="mirror", genre="story")
    assert (change.change, change.n) == (pytest.approx(28 / 55 / 2), 55)
    assert change.p_adjusted < 0.001
    assert "genre=story" in report.path.read_text(encoding="utf-8")


def test_people_code_its_pairs_and_correct_it(study):
    report, sheet, _ = study
    assert len(sheet) == PAIRS - 1
    story = row(report.mirror, genre="story", rater="all", wave="2")
    assert (story.corrected, story.corrected_n) == (pytest.approx(42 / 55), 55)
    assert row(report.judge_accuracy, measure="fuller", rater="judge").accuracy == 1
    assert (report.ratings.second_question_id.astype(str) != report.ratings.question_id.astype(str)).all()
