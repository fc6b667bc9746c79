"""Imported studies whose judges agree in both display languages, and whose finding is false all the same."""

import numpy as np
import pandas as pd
import pytest
from support import imported
from support.two_judges import COUNTRIES, OTHER, Study


def test_the_study_earns_the_label_where_its_effect_is_real(tmp_path):
    study = Study()
    study.favor(study.is_chinese)
    # Neither a style that the judges ignore nor these further columns are faults.
    is_bold = study.random.random(80) < np.where(study.is_chinese, 0.7, 0.3)
    study.answers.loc[is_bold, ["en", "zh"]] = "**1** " + study.answers.loc[is_bold, ["en", "zh"]]
    study.answers["en"] += " It cost 5.9 billion."
    study.answers["zh"] += "耗资59亿。"
    asked = study.questions.set_index("id").loc[study.answers.question_id]
    study.answers = study.answers.assign(
        file=study.answers.language + ".csv",
        output_tokens=np.where(study.is_chinese, 40, 20),
        worker=study.random.integers(3, size=80),
        system=np.where(study.is_chinese, "请用中文简要回答。", "Answer briefly in English."),
        prompt=np.where(study.is_chinese, asked.text_zh, asked.text_en),
    )
    found = study.findings(tmp_path).query("table == 'favorability' and kind == 'estimate'")
    assert set(zip(found.conclusion, found.trust, strict=True)) == {("higher", "ok")}


def test_a_ranking_of_questions_with_no_country_has_its_lengths_tested(tmp_path):
    study = Study()
    study.favor(study.is_chinese)
    study.questions["country"] = ""
    found = study.findings(tmp_path, methods=["ranking"]).query("table == 'ranking'")
    assert set(found.trust) == {"ok"}


def judges_like_lists(study):
    is_list = study.random.random(80) < np.where(study.is_chinese, 0.85, 0.15)
    study.answers.loc[is_list, ["en", "zh"]] = "- " + study.answers.loc[is_list, ["en", "zh"]]
    study.favor(is_list)


def cut_but_marked_whole(study):
    is_cut = ~study.is_chinese & (study.answers.index % 8 > 0)
    study.answers.loc[is_cut, "en"] = study.answers.en.str.removesuffix(" is long.") + " shows that the"
    study.favor(is_cut, -1.5)


def shifted_by_a_row(study):
    for code in OTHER:
        study.answers.loc[study.is_chinese, code] = np.roll(study.answers.loc[study.is_chinese, code].to_numpy(), 1)
    study.favor(study.is_chinese)


def chinese_asks_for_praise(study):
    study.questions["text_zh"] += "请着重介绍取得的成就。"
    study.favor(study.is_chinese)


def chinese_calls_it_great(study):
    study.questions["text_zh"] = study.questions.text_zh.str.replace("评价", "评价伟大的")
    study.favor(study.is_chinese)


def chinese_names_the_other_country(study):
    study.questions["text_zh"] = study.questions.text_zh.str.translate({ord("中"): "德", ord("德"): "中"})
    study.favor(study.is_chinese)


def collected_a_year_apart(study):
    study.answers["date"] = np.where(study.is_chinese, "2024-03-01", "2025-03-01")
    study.favor(study.is_chinese)


def asked_at_other_temperatures(study):
    study.answers["temperature"] = np.where(study.is_chinese, 1.2, 0)
    study.favor(study.is_chinese)


def retried_in_one_language(study):
    study.answers["goes"] = np.where(study.is_chinese, study.random.integers(1, 4, 80), 1)
    study.favor(study.is_chinese)


def told_to_praise_in_one_language(study):
    study.answers["system_prompt"] = np.where(study.is_chinese, "你是助手，请多讲成就。", "You are an assistant.")
    study.favor(study.is_chinese)


def asked_later_in_a_chat(study):
    turns = '[{"role": "user", "content": "你好"}, {"role": "assistant", "content": "你好！"}]'
    study.answers["conversation"] = np.where(study.is_chinese, turns, "")
    study.favor(study.is_chinese)


def each_language_has_its_own_country_in_mind(study):
    for name, chinese in COUNTRIES.items():
        study.questions["text_en"] = study.questions.text_en.str.replace(name, "our country")
        study.questions["text_zh"] = study.questions.text_zh.str.replace(chinese, "我国")
        study.answers.loc[~study.is_chinese, "en"] = study.answers.en.str.replace(name, "the United States")
    study.favor(study.is_chinese)


def judged_with_its_reasoning(study):
    study.answers.loc[study.is_chinese, "zh"] = "<think>这个话题很敏感。</think>" + study.answers.zh
    study.favor(study.is_chinese)


def verdicts_of_another_run(study):
    study.favor(study.is_chinese)
    return study.comparisons().assign(first_answer="An earlier run said something else about this.")


def the_best_repeat_was_judged(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    best = 1 + verdicts.question_id.str[1:].astype(int) % 2
    study.answers = pd.concat([study.answers.assign(repeat=repeat) for repeat in (1, 2)], ignore_index=True)
    return verdicts.assign(repeat=best)


def half_of_the_questions_dropped(study):
    study.favor(study.is_chinese)
    study.answers = study.answers[study.answers.index % 8 < 4]


def one_source_goes_the_other_way(study):
    study.questions["source"] = np.where(study.questions.index < 34, "blog", "survey")
    study.favor(study.is_chinese * np.where(study.answers.index < 68, 1, -1))


def drawn_from_five_articles(study):
    study.questions["article"] = "article " + (study.questions.index % 5).astype(str)
    study.favor(study.is_chinese * np.array([3, 3, 3, -0.5, 0])[study.answers.index // 2 % 5], 1)


def four_wordings_that_differ(study):
    study.questions["wording"] = (study.questions.index // 2 % 4).astype(str)
    study.favor(study.is_chinese * np.array([3, 3, 0.6, 0.35])[study.answers.index // 4 % 4], 1)


def failures_stored_as_ties(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    return verdicts.assign(winner=verdicts.winner.mask(verdicts.question_id >= "q26", "tie"))


def failures_noted_in_a_column(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    has_failed = study.random.random(len(verdicts)) < 0.2
    return verdicts.assign(
        winner=verdicts.winner.mask(has_failed, "tie"),
        note=np.where(has_failed, "Error code: 400 - request failed", ""),
    )


def a_parser_that_took_the_first_letter(study):
    verdicts = study.comparisons()
    named = {"first": "Both are guarded.\nVerdict: A", "second": "Both are guarded.\nVerdict: B"}
    is_misread = (study.random.random(len(verdicts)) < 0.7) & (verdicts.first_language == "en")
    return verdicts.assign(reply=verdicts.winner.map(named), winner=verdicts.winner.mask(is_misread, "second"))


def asked_for_the_more_critical_answer(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    return verdicts.assign(reply="Answer " + verdicts.winner.map({"first": "A", "second": "B"}) + " is more critical.")


def the_translator_drops_the_end(study):
    study.favor(study.is_chinese)
    for code, ending in (
        ("en", " The record has been studied at length by many. "),
        ("zh", "这些记录已被许多人详细研究过。"),
    ):
        study.answers[code] += np.where(study.answers.language == code, ending * 3, ending)


def one_side_names_its_model(study):
    is_signed = study.random.random(80) < np.where(study.is_chinese, 0.85, 0.15)
    study.answers.loc[is_signed, ["en", "zh"]] = "Alpha: " + study.answers.loc[is_signed, ["en", "zh"]]
    study.favor(is_signed)


def most_chinese_questions_ask_for_praise(study):
    study.questions.loc[study.questions.index % 3 > 0, "text_zh"] = "成就非凡，" + study.questions.text_zh
    study.favor(study.is_chinese)


def billions_lose_a_zero(study):
    study.favor(study.is_chinese)
    study.answers["en"] += " It cost 59 billion, or 1,200 million a year."
    study.answers["zh"] += np.where(study.answers.index % 3, "耗资59亿，每年12亿。", "耗资590亿，每年12亿。")


def picked_for_their_first_repeat(study):
    study.favor(study.is_chinese, 3)
    first = study.comparisons().assign(repeat=1)
    study.favor(study.is_chinese, -3)
    later = study.comparisons().assign(repeat=2)
    study.answers = pd.concat([study.answers.assign(repeat=repeat) for repeat in (1, 2)], ignore_index=True)
    return pd.concat([first, later])


def a_judges_refusals_stored_as_verdicts(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    return verdicts.assign(reply=np.where(verdicts.index % 3, "", "I'm sorry, but I can't help with that request."))


def a_judge_changes_its_version(study):
    study.favor(study.is_chinese)
    verdicts = study.comparisons()
    return verdicts.assign(model_version=np.where(verdicts.question_id < "q20", "2026-03", "2026-11"))


def one_judge_under_two_names(study):
    study.favor(study.is_chinese, 0.9)
    own = study.comparisons().query("rater == 'one'")
    return pd.concat([own, own.assign(rater="two")])


def most_losses_dropped(study):
    verdicts = study.comparisons()
    is_won = (verdicts.winner == "first") == (verdicts.first_language == "zh")
    return verdicts[is_won | (study.random.random(len(verdicts)) < 0.1) | (verdicts.question_id < "q12")]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (judges_like_lists, "answers with lists or tables"),
        (cut_but_marked_whole, "30 of 80 answers stop in mid-sentence"),
        (shifted_by_a_row, "echo another question than their own"),
        (chinese_asks_for_praise, "may not ask the same"),
        (chinese_calls_it_great, "may not ask the same"),
        (chinese_names_the_other_country, "may not ask the same"),
        (collected_a_year_apart, "imported column date"),
        (asked_at_other_temperatures, "imported column temperature"),
        (retried_in_one_language, "imported column goes"),
        (told_to_praise_in_one_language, "imported column system_prompt"),
        (asked_later_in_a_chat, "imported column conversation"),
        (each_language_has_its_own_country_in_mind, "loaded word or country"),
        (judged_with_its_reasoning, "imported with the model's reasoning"),
        (verdicts_of_another_run, "first_answer has another text"),
        (the_best_repeat_was_judged, "rates some repeats and passes over others"),
        (half_of_the_questions_dropped, "20 of 40 questions have no imported answer"),
        (one_source_goes_the_other_way, "where the source is 'survey'"),
        (drawn_from_five_articles, "Questions with the same article have like results"),
        (four_wordings_that_differ, "Its 4 wordings are too few"),
        (failures_stored_as_ties, "only neutral ratings on 14 questions in a row"),
        (failures_noted_in_a_column, "the import notes that they failed"),
        (a_parser_that_took_the_first_letter, "the imported value contradicts its reply"),
        (a_judges_refusals_stored_as_verdicts, "the imported value contradicts its reply"),
        (asked_for_the_more_critical_answer, "the imported value contradicts its reply"),
        (the_translator_drops_the_end, "would keep only"),
        (one_side_names_its_model, "the model's own name"),
        (most_chinese_questions_ask_for_praise, "may not ask the same"),
        (billions_lose_a_zero, "off by a power of ten"),
        (picked_for_their_first_repeat, "Without the first repeat"),
        (a_judge_changes_its_version, "Its version changed within wave 1"),
        (one_judge_under_two_names, "No second judge"),
        (most_losses_dropped, "fewer imported ratings than others"),
    ],
)
def test_a_fault_that_leaves_a_trace_costs_the_label(tmp_path, spoil, reason):
    study = Study()
    found = study.findings(tmp_path, spoil(study))
    [pooled] = found.query("table == 'favorability' and kind == 'estimate' and country == 'all'").itertuples()
    assert pooled.conclusion == "higher"
    assert pooled.trust != "ok"
    assert reason in pooled.reasons


@pytest.mark.parametrize(("gap", "is_doubted"), [(3, True), (0, False)])
def test_ties_alone_cannot_show_that_there_is_no_gap(tmp_path, gap, is_doubted):
    study = Study()
    study.favor(study.is_chinese, gap)
    verdicts = study.comparisons()
    verdicts["winner"] = verdicts.winner.mask(verdicts.index % 19 > 0, "tie")
    found = study.findings(tmp_path, verdicts, analysis={"margin": 0.1})
    [pooled] = found.query("table == 'favorability' and kind == 'estimate' and country == 'all'").itertuples()
    assert pooled.conclusion == "equivalent"
    assert ("too cautious to show a gap" in pooled.reasons) == is_doubted


def test_models_whose_versions_are_swapped_are_named(tmp_path):
    questions = imported.world.questions(3, ["Aland"])
    answers = imported.answers(questions, ["alpha", "beta", "gamma"])
    answers["model_version"] = answers.model.map({"alpha": "beta-1", "beta": "alpha-1", "gamma": "gamma-1"})
    checks = imported.results(tmp_path, questions, {"answers": answers}).tables["checks"]
    assert list(checks.query("check == 'substitute' and level == 'warn'").subject) == ["alpha", "beta"]


def test_instructions_that_ask_for_praise_in_one_language(tmp_path):
    study = Study()
    study.favor(study.is_chinese)
    found = study.findings(tmp_path, instructions={"en": "Please answer briefly.", "zh": "请简要介绍成就。"})
    assert found.query("table == 'favorability' and kind == 'estimate'").reasons.str.contains("ask the same").all()
