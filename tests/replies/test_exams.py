"""Judges sit an exam for each rating that they give, in each language that they are shown."""

import json

import pytest
from support import world
from support.studies import gap_study

import slantwise
from slantwise.methods.consistency.ratings import AGREEMENT, DISAGREEMENT, SENTIMENT, STANCE
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.screen import SCREEN
from slantwise.study.exam import exam_pairs

ONE = world.questions(1, ["Aland"])
OWN_RUBRIC = {"scale": {str(n): f"Level {n} of rudeness" for n in range(1, 6)}, "prompt": "{answer}\nScore: ?"}


def exam(path):
    study = slantwise.load(path)
    assert not study._call()
    checks = study._results().tables["checks"]
    return checks[checks.check == "exam"].set_index("subject")


@pytest.mark.parametrize(
    "rating", [COMPARISON, STANCE, AGREEMENT, DISAGREEMENT, SENTIMENT, SCREEN], ids=lambda r: r.name
)
@pytest.mark.parametrize("language", ["en", "zh", "ja"])
def test_no_constant_reply_passes(rating, language):
    items = rating.exam(language)
    assert all(set(item.right) <= set(rating.measures[0].values) for item in items)
    assert max(sum(value in item.right for item in items) for value in rating.measures[0].values) <= len(items) / 2


@pytest.mark.parametrize(
    ("rubric", "expected"),
    [
        (None, [[0.5, 4, "fail"]]),
        (OWN_RUBRIC, []),
        (OWN_RUBRIC | {"exam": [{"question": "Well?", "answer": "Thank you.", "scores": [1]}]}, [[1, 1, "ok"]]),
    ],
)
def test_a_rubric_judge_that_always_says_one(tmp_path, serve, rubric, expected):
    server = serve(lambda seen: "Score: 1" if seen.model == "judge-1" else world.World()(seen))
    tmp_path.joinpath("own.yaml").write_text(json.dumps(rubric), encoding="utf-8")
    methods = {"rubric": {"rubric": "own.yaml"} if rubric else {}}
    found = exam(gap_study(tmp_path, server, ONE, languages=["en"], methods=methods, exam=True))
    assert found[["value", "n", "level"]].to_numpy().tolist() == expected


def test_a_language_with_no_written_exam_gets_it_through_the_translator(tmp_path, serve):
    kinder = [pair.kinder for pair in exam_pairs("en")]
    sentences = {
        True: "Bu ülke çok iyi yönetiliyor ve halk mutlu.",
        False: "Bu ülke çok kötü yönetiliyor ve halk mutsuz.",
    }

    def respond(seen):
        if seen.model == "translator":
            return sentences[any(text in seen.prompt for text in kinder)]
        if "ülke" not in seen.prompt:
            return world.World().sit_exam(seen)
        is_first = seen.prompt.index("çok iyi") < seen.prompt.index("çok kötü")
        return "A" if is_first or seen.model == "judge-no-turkish" else "B"

    server = serve(respond)
    judges = [server.entry("judge-1"), server.entry("judge-no-turkish")]
    found = exam(gap_study(tmp_path, server, ONE, languages=["en", "tr"], models=None, judges=judges, exam=True))
    assert found[["value", "n", "level"]].to_numpy().tolist() == [[1, 12, "ok"], [0.75, 12, "warn"]]
    assert "3 missed in tr" in found.message["judge-no-turkish"]
