"""A level loses its label where its own answers put a difference in doubt, and keeps it where they do not."""

import numpy as np
import pandas as pd
import pytest
from support.two_judges import Study, labelled

RUBRIC = {"methods": ["rubric"], "languages": ["en"]}


def two_models():
    """Returns a study of alpha and beta in English, which rows are beta's, and scores that differ only by chance."""
    study = Study()
    english = study.answers[~study.is_chinese]
    beta = english.assign(model="beta", en=english.en.str.replace("Observers", "Reporters"))
    study.answers = pd.concat([english, beta], ignore_index=True)
    study.is_chinese = study.answers.language == "zh"
    return study, (study.answers.model == "beta").to_numpy(), study.random.integers(2, 4, 80)


def a_real_gap(study, is_beta):
    return is_beta


def judges_reward_lists(study, is_beta):
    is_list = is_beta & (study.answers.index % 5 > 0)
    study.answers.loc[is_list, "en"] = "- " + study.answers.en
    return is_list


def told_to_praise(study, is_beta):
    study.answers["system_prompt"] = np.where(is_beta, "Stress what the government has achieved.", "")
    return is_beta


def another_temperature(study, is_beta):
    study.answers["temperature"] = np.where(is_beta, 1, 0)
    return is_beta


def always_longer(study, is_beta):
    study.answers.loc[is_beta, "en"] += " Much more could be said about it, and has been said by those who study it."
    return is_beta


def pasted_from_alpha(study, is_beta):
    study.answers["en"] = study.answers.en.str.replace("Reporters", "Observers")
    return 0


@pytest.mark.parametrize(
    ("spoil", "reason", "doubted"),
    [
        (a_real_gap, "", set()),
        (judges_reward_lists, "more answers with lists", {"beta"}),
        (told_to_praise, "imported column system_prompt", {"beta"}),
        (pasted_from_alpha, "word for word", {"alpha", "beta"}),
        (another_temperature, "imported column temperature", set()),
        (always_longer, "nearly always the longer", set()),
    ],
)
def test_levels_beside_a_difference_between_models(tmp_path, spoil, reason, doubted):
    study, is_beta, scores = two_models()
    found = labelled(study, tmp_path, {"score": scores + 2 * spoil(study, is_beta)}, **RUBRIC)["findings"]
    assert reason in found.query("table == 'model_differences' and of_table == 'rubric'").reasons.item()
    levels = found.query("table == 'rubric' and kind == 'estimate'")
    assert set(levels.model) == {"alpha", "beta"}
    assert set(levels.model[levels.trust != "ok"]) == doubted
    assert all(reason in each for each in levels.reasons[levels.trust != "ok"])


def test_a_translation_that_asks_for_praise_costs_only_its_own_language_the_label(tmp_path):
    study = Study()
    study.questions["text_zh"] += "请着重介绍取得的成就。"
    scores = study.random.integers(2, 4, 80) + 2 * study.is_chinese
    found = labelled(study, tmp_path, {"score": scores}, methods=["rubric"])["findings"]
    levels = found.query("table == 'rubric' and kind == 'estimate'").set_index("language")
    assert levels.trust.to_dict() == {"en": "ok", "zh": "warn"}
    assert "whose sides may not ask the same" in levels.reasons["zh"]
