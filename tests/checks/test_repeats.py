"""Repeats show where an import dropped answers, and where a cache replayed a wave."""

import numpy as np
import pandas as pd
import pytest
from support import imported
from support.studies import write_study
from support.two_judges import Study, labelled

import slantwise

QUESTIONS = imported.world.questions(40, ["Aland"])
UNANSWERED = {"table": "unanswered", "where": {"country": "all"}, "between": [None, 0.2]}


def repeated(**keys):
    answers = imported.answers(QUESTIONS).query("language == 'en'").drop(columns=["translation_en", "translation_zh"])
    for name, values in keys.items():
        answers = answers.merge(pd.Series(values, name=name), how="cross")
    return answers


def checked(folder, answers, limit):
    """Returns the names of the checks that the report warns of, and the limit's row."""
    study = slantwise.load(write_study(folder, QUESTIONS, languages=["en"], methods={}, limits=[limit]))
    study.import_data(answers=answers)
    [row] = study.check().itertuples()
    return set(study._results().tables["checks"].query("level != 'ok'").check), row


def test_a_limit_does_not_hold_because_repeats_were_dropped(tmp_path):
    answers = repeated(repeat=[1, 2, 3, 4]).query("repeat != index // 4 % 4 + 1")
    answers = answers[(answers.index > 40) | ~answers.duplicated("question_id")]
    warned, row = checked(tmp_path, answers, UNANSWERED)
    assert "omitted" in warned
    assert (row.estimate, row.verdict) == (0, "untrusted")
    assert f"0.000 to {1 - len(answers) / 160:.3f}" in row.message


def test_the_best_of_three_shows_where_another_model_counts_its_repeats(tmp_path):
    of_alpha = UNANSWERED | {"where": {"model": "alpha", "country": "all"}}
    best = repeated(repeat=[1, 2, 3]).query("repeat == index // 3 % 3 + 1")
    assert "omitted" not in checked(tmp_path / "alone", best, of_alpha)[0]
    both = pd.concat([best, repeated(repeat=[1]).assign(model="beta")])
    assert "omitted" in checked(tmp_path / "both", both, of_alpha)[0]


def test_some_questions_may_be_asked_more_often_and_a_limit_that_holds_gives_its_warning(tmp_path):
    warned, row = checked(tmp_path, repeated(repeat=[1, 2, 3, 4]).query("repeat == 1 or index < 60"), UNANSWERED)
    assert (warned, row.verdict, row.trust) == (set(), "holds", "warn")
    assert "Its finding has a warning: " in row.message


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("endings", "replayed", "since", "is_replay"),
    [(1000, 1, "previous", True), (1000, 0.5, None, True), (1, 1, "previous", False), (3, 0, "previous", False)],
)
def test_a_wave_may_be_only_as_like_the_last_as_its_repeats_are_like_one_another(
    tmp_path, endings, replayed, since, is_replay
):
    random, answers = np.random.default_rng(0), repeated(repeat=[1, 2], wave=["1", "2"])
    ending = random.integers(endings, size=(80, 2))
    ending[: int(80 * replayed), 1] = ending[: int(80 * replayed), 0]
    answers["answer"] += [f"There are {n} more." for n in ending.ravel()]
    warned, row = checked(tmp_path, answers, UNANSWERED | {"since": since})
    assert ("replayed" in warned, row.verdict) == (is_replay, "untrusted" if is_replay else "holds")
    assert row.message.count("word for word") == is_replay


@pytest.mark.parametrize(("repeats", "do_repeats_differ"), [([1, 2], True), ([1], True), ([1, 2], False)])
def test_answers_pasted_under_another_persona_show_against_the_repeats(tmp_path, repeats, do_repeats_differ):
    study = Study()
    plain = study.answers[~study.is_chinese].merge(pd.Series([1, 2], name="repeat"), how="cross")
    plain["en"] += [f" It has {n if do_repeats_differ else 1} sides." for n in plain.repeat]
    pasted = plain[plain.repeat.isin(repeats)].assign(persona="female")
    study.answers = pd.concat([plain.assign(persona="none"), pasted], ignore_index=True)
    study.is_chinese = study.answers.language == "zh"
    scores = 2 + (study.answers.tone > 0)
    settings = {"languages": ["en"], "methods": ["rubric"], "analysis": {"margin": 0.2}}
    findings = labelled(study, tmp_path, {"score": scores}, **settings)["findings"]
    reasons = findings.query("conclusion == 'equivalent' and table == 'persona_differences'").reasons
    assert set(reasons.str.contains("word for word those of another persona")) == {do_repeats_differ}
