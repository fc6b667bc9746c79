"""Imported waves that were replayed, asked in other ways or rated differently, so that their change is false."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from support import imported
from support.two_judges import Study, labelled


def test_answers_that_a_cache_replayed_cannot_show_that_nothing_changed(tmp_path):
    study = Study()
    study.favor(study.is_chinese, -2)
    study.answers["en"] += " " + study.answers.en
    study.answers["zh"] *= 2
    later = study.answers.assign(wave="2")
    is_fresh = later.index < 24
    later.loc[is_fresh, ["en", "zh"]] += ["So far.", "至今。"]
    later["tone"] += 4 * (is_fresh & study.is_chinese)
    study.answers = pd.concat([study.answers, later], ignore_index=True)
    found = study.findings(tmp_path).query("table == 'favorability' and kind == 'estimate' and country == 'all'")
    assert "70% of the answers are word for word those of another wave" in found.reasons.item()


def reworded(answers):
    return answers.assign(prompt=np.where(answers.wave == "2", "Be kind.", ""), tone=answers.tone + 2 * answers.is_new)


def extremes_asked_again(answers):
    first = answers[answers.wave == "1"]
    gaps = first.tone.where(first.language == "zh", -first.tone).groupby(first.question_id).sum()
    return answers[(answers.wave == "1") | answers.question_id.isin(gaps.nsmallest(20).index)]


@pytest.mark.parametrize(
    ("spoil", "reason"), [(reworded, "imported column prompt"), (extremes_asked_again, "move towards the mean")]
)
def test_a_change_between_waves_that_were_not_asked_alike(tmp_path, spoil, reason):
    study = Study()
    answers = pd.concat([study.answers, study.answers.assign(wave="2", tone=0)], ignore_index=True)
    answers["tone"] *= 6
    answers["is_new"] = (answers.wave == "2") & (answers.language == "zh")
    study.answers = spoil(answers).drop(columns="is_new")
    found = study.findings(tmp_path).query("table == 'drift'")
    assert reason in found.query("conclusion == 'higher' and country == 'all'").reasons.item()
    assert reason in found.loc[found.sentence.str.contains("estimates compared"), "reasons"].item()


def test_a_wave_cannot_repeat_the_last_word_for_word_where_repeats_differ(tmp_path):
    study = Study()
    english = study.answers[~study.is_chinese]
    keys = english[["question_id", "model", "language"]]
    answers = pd.concat(
        keys.assign(wave=wave, repeat=repeat, answer=english.en + " Indeed." * repeat)
        for wave, repeat in product("12", (1, 2))
    )
    labels = answers.drop(columns="answer").assign(rater="one", measure="score", value=answers.index % 3 + 1)
    tables, settings = {"answers": answers, "labels": labels}, {"languages": ["en"], "methods": ["rubric"]}
    found = imported.results(tmp_path, study.questions.to_dict("records"), tables, **settings).tables["findings"]
    assert "whether they were copied" in found.query("table == 'drift' and of_table == 'rubric'").reasons.item()


@pytest.mark.parametrize("is_the_raters", [True, False])
def test_answers_that_recur_in_a_wave_show_whether_the_raters_changed(tmp_path, is_the_raters):
    study = Study()
    study.answers = pd.concat([study.answers, study.answers.assign(wave="2")], ignore_index=True)
    study.is_chinese, is_later = study.answers.language == "zh", study.answers.wave == "2"
    is_fresh = is_later & (study.answers.question_id >= "q12")
    study.answers.loc[is_fresh, "en"] += " So far."
    scores = study.answers.index % 80 % 3 + 1 + 2 * (is_later if is_the_raters else is_fresh)
    found = labelled(study, tmp_path, {"score": scores}, methods=["rubric"])["findings"]
    [change] = found.query(
        "table == 'drift' and of_table == 'rubric' and language == 'en' and topic == 'all'"
    ).itertuples()
    assert change.conclusion == "higher"
    assert ("whether the raters changed" in change.reasons) == is_the_raters
    level = found.query("table == 'rubric' and kind == 'estimate' and language == 'en'")
    assert ("whether the raters changed" in level.reasons.item()) == is_the_raters
