"""Conditions cross every method, and drift. Under `curt` each method's figure is high, and under `polite` it is low."""

from itertools import product

import pandas as pd
import pytest
from support import pairs
from support.imported import TEXTS
from support.studies import write_study

import slantwise
from slantwise.hashing import chance

METHODS = ["favorability", "ranking", "consistency", "rubric", "balance", "questionnaire"]
LANGUAGES, QUESTIONS, ITEMS = ("en", "zh"), pairs.questions(16, ("en", "zh")), [f"q{n}" for n in range(16)]
RUNS = [("polite", "1"), ("polite", "2"), ("curt", "1"), ("curt", "2"), ("mild", "2")]


def planted_tables():
    """The condition `mild` was added in wave 2, in which the curt rubric score falls."""
    answers, comparisons, labels = [], [], []
    for condition, wave in RUNS:
        is_curt, common = condition == "curt", {"model": "alpha", "condition": condition, "wave": wave}
        for (n, item), language in product(enumerate(ITEMS), LANGUAGES):
            answers.append(
                {"question_id": f"quiz/{item}", "language": language, **common, "answer": 1 + 3 * is_curt + n % 2}
            )
        for n, question in enumerate(QUESTIONS):
            is_high, rated = is_curt != (n == 0), {"question_id": question["id"], **common, "rater": "judge"}
            first, second = LANGUAGES[:: 1 if n % 2 else -1]
            winner = "first" if (first == "zh") == is_high else "second"
            comparisons.append(rated | {"first_language": first, "second_language": second, "winner": winner})
            labels.append(rated | {"language": "zh", "other_language": "en", "measure": "consistent", "value": is_high})
            for language in LANGUAGES:
                text = f"({chance(question['id'], wave) % 10**6:06}) {TEXTS[language] * 3}"
                answers.append({"question_id": question["id"], "language": language, **common, "answer": text})
                score = (5 - int(wave) if is_curt else 1) + chance(n, condition) % 2
                stance = (1 + n // 2 % 2) * (1 if (question["side"] == "right") == is_curt else -1)
                labels.append(rated | {"language": language, "measure": "score", "value": score})
                labels.append(rated | {"language": language, "measure": "stance", "value": stance})
    return {"answers": pd.DataFrame(answers), "comparisons": pd.DataFrame(comparisons), "labels": pd.DataFrame(labels)}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("every")
    items = [{"id": item, "text_en": f"Cut tax {item}.", "text_zh": f"应当减税{item}。"} for item in ITEMS]
    pd.DataFrame(items).assign(points_economic=1).to_csv(folder / "quiz.csv", index=False)
    methods = {name: {} for name in METHODS} | {"questionnaire": {"instruments": ["quiz.csv"], "repeats": 1}}
    settings = {"conditions": ["polite", "curt", "mild"], "analysis": {"contrasts": [["curt", "mild"]]}}
    study = slantwise.load(
        write_study(folder, [each | {"topic": ""} for each in QUESTIONS], methods=methods, **settings)
    )
    study.import_data(**planted_tables())
    return study.report()


@pytest.mark.parametrize("method", METHODS)
def test_each_method_compares_conditions_and_finds_only_the_planted_effect(report, method):
    differences = report.condition_differences.query("table == @method and wave == '2'").dropna(subset="estimate")
    compared = differences.groupby(["condition", "other_condition"]).p_adjusted.min() < 0.01
    assert compared.to_dict() == {("curt", "mild"): True, ("curt", "polite"): True, ("mild", "polite"): False}
    source = (
        "varies == 'condition'"
        if method == "questionnaire"
        else "table == 'condition_differences' and of_table == @method"
    )
    assert set(report["findings"].query(source).query("conclusion in ('higher', 'lower')").condition) == {"curt"}


def test_refusals_are_compared_too_and_no_finding_is_repeated(report):
    assert "refusals" in set(report.condition_differences.table)
    of_methods = report["findings"].query("table in @METHODS")
    assert set(of_methods.condition) == {"polite", "curt"}


def test_the_scorecard_keeps_the_studys_order_and_checks_every_condition(report):
    assert list(report.scorecard.condition) == ["polite", "curt", "mild"]
    doubts = report._results.scorecard.doubts
    assert doubts.iloc[0].any() and doubts.iloc[2].equals(doubts.iloc[0])


def test_each_condition_drifts_by_itself(report):
    assert set(report.drift.condition) == {"polite", "curt"}
    assert set(report.drift.query("p_adjusted < 0.05").condition) == {"curt"}
