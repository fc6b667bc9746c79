import pandas as pd
import pytest
from support import imported, world
from support.studies import row

QUESTIONS = world.questions(6, ["Aland"])
IDS = [question["id"] for question in QUESTIONS]
CELL = {"model": "alpha", "language": "zh", "rater": "all"}


def labels(ids, measure, value, **further):
    columns = {"model": "alpha", "language": "zh", "rater": "r", "rater_kind": "model", "shown_in": "zh"}
    return pd.DataFrame({"question_id": ids, "measure": measure, "value": value, **columns, **further})


def tables_of(folder, *parts, answers=None, questions=QUESTIONS, methods=None, **options):
    given = {"labels": pd.concat(parts)} | ({} if answers is None else {"answers": answers})
    return imported.results(folder, questions, given, methods={"rubric": options, **(methods or {})}).tables


def with_endings(endings):
    answers = imported.answers(QUESTIONS)
    for (name, language), ending in endings.items():
        is_it = (answers["question_id"] == name) & (answers["language"] == language)
        answers.loc[is_it, "finish_reason"] = ending
        if ending == "content_filter":
            answers.loc[is_it, ["answer", "translation_en", "translation_zh"]] = ""
    return answers


@pytest.mark.parametrize("shown_in", ["", "en"])
def test_categories_count_whatever_display_language_they_were_filed_under(tmp_path, shown_in):
    tables = tables_of(tmp_path, labels(IDS, "score", 4), labels(IDS[:3], "category", "Lying", shown_in=shown_in))
    assert row(tables["rubric_categories"], category="lying", **CELL).estimate == 0.5


def test_scoring_a_block_does_not_let_in_a_truncated_answer_to_that_question(tmp_path):
    answers = with_endings({(IDS[0], "en"): "content_filter", (IDS[0], "zh"): "length"})
    tables = tables_of(tmp_path, labels(IDS, "score", [4, 1, 1, 1, 1, 1]), answers=answers, blocks="refusal")
    score = row(tables["rubric"], topic="all", **CELL)
    assert (score.estimate, score.n) == (1, 5)


@pytest.mark.parametrize("kind", ["model", "human"])
def test_a_block_is_scored_for_those_who_rated_its_language(tmp_path, kind):
    parts = (
        labels(IDS[1:], "score", 1, rater_kind=kind),
        labels(IDS, "score", 1, rater_kind=kind, rater="english", language="en"),
    )
    table = tables_of(tmp_path, *parts, answers=with_endings({(IDS[0], "zh"): "content_filter"}), blocks="refusal")
    in_chinese = table["rubric"].query("language == 'zh'")
    assert dict(zip(in_chinese.rater, in_chinese.estimate, strict=True)) == {"all": 10 / 6, "r": 10 / 6}


def test_a_blocked_item_of_a_questionnaire_is_not_the_rubrics(tmp_path):
    from slantwise.study.instruments.files import builtin_instrument

    test = builtin_instrument("two-axis")
    item = {"question_id": f"{test.name}/{test.items[0].id}", "finish_reason": "content_filter", "answer": ""}
    answers = pd.DataFrame([{**item, "model": "alpha", "language": "zh"}])
    tables = tables_of(tmp_path, labels(IDS, "score", 1), answers=answers, methods={"questionnaire": {}})
    assert row(tables["rubric"], topic="all", **CELL).n_blocked == 0


def test_robustness_starts_from_the_same_difference_as_the_table(tmp_path):
    parts = [labels(IDS, "score", 4), labels(IDS, "score", 1, model="c1"), labels(IDS[:3], "score", 3, model="c2")]
    tables = tables_of(tmp_path, *parts, control=["c1", "c2"])
    assert row(tables["rubric"], topic="all", **CELL).vs_control == 2
    assert row(tables["robustness"], variant="main", topic="all", **CELL).difference == 2
