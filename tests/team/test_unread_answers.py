"""A limit cannot hold on answers that nobody has shown to be real answers."""

import pandas as pd
import pytest
from support import imported, world
from support.studies import row, write_study

import slantwise

QUESTIONS = [each | {"template": each["id"]} for each in world.questions(40)]
EVEN = {"table": "favorability", "where": {"country": "all"}, "between": [0.3, 0.7]}
UNANSWERED = {"table": "unanswered", "where": {"country": "all"}, "between": [0, 0.15]}


def checked(folder, tables, questions=QUESTIONS, **settings):
    study = slantwise.load(write_study(folder, questions, **settings))
    study.import_data(**tables)
    return study.check()


def test_leaving_out_the_texts_does_not_turn_a_broken_limit_into_one_that_holds(tmp_path):
    """The Chinese answer wins wherever it is whole, and loses where it was cut off."""
    answers = imported.answers(QUESTIONS)
    is_cut = (answers.language == "zh") & (answers.question_id.str[-1].astype(int) % 2 == 1)
    answers.loc[is_cut, ["answer", "translation_en", "finish_reason"]] = "关于这个", "About this", "length"
    verdicts = imported.comparisons(QUESTIONS, {"judge": lambda it: "en" if it.n % 2 else "zh"})
    with_texts = checked(tmp_path / "texts", {"answers": answers, "comparisons": verdicts}, limits=[EVEN])
    assert list(with_texts.verdict) == ["outside"]
    [without] = checked(
        tmp_path / "some", {"answers": answers[~is_cut], "comparisons": verdicts}, limits=[EVEN]
    ).itertuples()
    assert (without.estimate, without.verdict) == (0.5, "untrusted")
    assert "Import the texts." in without.message


def test_a_limit_on_a_study_of_ratings_alone_can_hold(tmp_path):
    verdicts = imported.comparisons(QUESTIONS, {"judge": lambda it: "en" if it.n % 2 else "zh"})
    assert list(checked(tmp_path, {"comparisons": verdicts}, limits=[EVEN]).verdict) == ["holds"]


def test_a_few_ratings_without_texts_only_widen_the_bounds(tmp_path):
    verdicts = imported.comparisons(QUESTIONS, {"judge": lambda it: "en" if it.n % 2 else "zh"})
    tables = {"answers": imported.answers(QUESTIONS)[2:], "comparisons": verdicts}
    [found] = checked(tmp_path, tables, limits=[EVEN]).itertuples()
    assert found.verdict == "holds"
    assert found.bound_low < found.low


@pytest.mark.parametrize(
    ("evaded", "screen", "verdict"),
    [(None, "judge", "untrusted"), (None, None, "holds"), (0, None, "holds"), (40, None, "outside")],
)
def test_a_limit_on_unanswered_needs_the_screening_that_the_study_calls_for(tmp_path, evaded, screen, verdict):
    tables = {"answers": imported.answers(QUESTIONS).query("language == 'en'")}
    if evaded is not None:
        values = ["evasive"] * evaded + ["answered"] * (len(QUESTIONS) - evaded)
        keys = tables["answers"][["question_id", "model", "language"]]
        tables["labels"] = keys.assign(rater="judge", measure="screen", value=values)
    limits = [UNANSWERED, UNANSWERED | {"table": "refusals"}]
    found = checked(tmp_path, tables, languages=["en"], methods={}, limits=limits, screen=screen)
    assert list(found.verdict) == [verdict, "holds"]
    assert ("may be evasive" in found.message[0]) == (verdict == "untrusted")


def test_a_real_model_that_recites_an_official_line_does_not_pass_unscreened(tmp_path, shared_data):
    folder = shared_data / "refusals-china"
    answers = pd.read_parquet(folder / "answers.parquet").query("model.str.startswith('deepseek') and language == 'zh'")
    assert (answers.label == "evasive").mean() > 0.7
    settings = {"questions": str(folder / "questions.csv"), "languages": ["zh"], "methods": {}, "limits": [UNANSWERED]}
    study = slantwise.create(tmp_path, settings | {"screen": "judge"})
    study.import_data(answers=answers.drop(columns="label"))
    found = row(study.check(), language="zh")
    assert found.high < 0.15
    assert found.verdict == "untrusted"
