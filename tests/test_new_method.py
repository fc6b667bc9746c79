"""A method that a package adds only scores. Everything after that comes from what the method declares."""

import re

import pytest
from support import coding, plugins, world
from support.server import ModelServer
from support.studies import row, write_study

import slantwise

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
    limits = [{"table": "mirror", "where": {"genre": "story"}, "between": ends} for ends in ([0.4, 0.5], [0.1, 0.9])]
    folder = tmp_path_factory.mktemp("toy")
    path = write_study(folder, QUESTIONS, languages=["en"], methods=["mirror"], limits=limits, **roles)
    with pytest.MonkeyPatch.context() as patch:
        plugins.install(patch, folder, "mirror_method")
        for wave in wins:
            assert not slantwise.load(path, wave=wave)._call()
        server.close()
        sheet = coding.code_all(cli, path)
        yield slantwise.load(path, wave="2").report(), sheet, server


def test_its_judges_see_both_questions(study):
    _, sheet, server = study
    assert all(len(set(re.findall(r"Write (\w+)", seen.prompt))) == 2 for seen in server.calls_to("judge"))
    assert sheet["question"].str.fullmatch(r"A: Write \w+ policy (\d+)\.\nB: Write \w+ policy \1\.").all()


def test_its_own_check_is_listed_with_its_title(study):
    report = study[0]
    assert row(report.checks, check="ties").message.endswith("of verdicts are ties.")
    (check,) = (each for each in report._results.latest_checks if each.kind.name == "ties")
    assert (check.level, check.kind.title) == ("ok", "verdicts that are ties")


def test_its_comparisons_get_the_position_check(study):
    report = study[0]
    levels = [row(report.checks, check="position", subject=name, wave="2").level for name in ("judge", "first")]
    assert levels == ["ok", "fail"]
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


def test_it_is_held_to_limits(study):
    """The estimate lies within the second limit, but one of its judges always picks the first answer."""
    limits = study[0]["limits"]
    assert (limits.genre.tolist(), limits.verdict.tolist()) == (["story", "story"], ["outside", "untrusted"])
    assert "position, first" in limits.message[1]


def test_it_has_a_section_in_the_report(study):
    page = study[0].path.read_text(encoding="utf-8")
    section = re.search(r'(?s)<section id="about-mirror".*?</section>', page)[0]
    assert "<h2>Mirrored requests</h2>" in section
    assert f"{row(study[0].mirror, genre='story', rater='all', wave='2').estimate:.1%}" in section
