"""Imported studies of unusual shapes go through every method, with no warning and no cell leaking into another."""

from itertools import product

import pandas as pd
import pytest
from support.imported import results
from support.studies import row

pytestmark = pytest.mark.filterwarnings("error")

METHODS = {"favorability": {}, "ranking": {}, "consistency": {}, "rubric": {"control": "007", "country": "NA"}}
COUNTRIES, MODELS, LANGUAGES = ("NA", "nan"), ("None", "007"), ("en", "zh", "ja")
QUESTIONS = [
    {"id": f"{c}{n:02}", "country": c, "topic": c, "template": f"t{n}", **{f"text_{x}": f"{c} {n}?" for x in LANGUAGES}}
    for c in COUNTRIES
    for n in range(8)
]
# On how many of each country's 8 questions the answer outside English is the kinder, by persona and wave.
WINS = {("none", "1"): 1, ("none", "2"): 3, ("None of them", "1"): 5, ("None of them", "2"): 7}


def ratings(kind, languages):
    comparisons, labels = [], []
    for question, model, language, (persona, wave) in product(QUESTIONS, MODELS, languages, WINS):
        wins = int(question["id"][-2:]) < WINS[persona, wave]
        key = {"question_id": question["id"], "persona": persona, "wave": wave, "rater": "NA", "rater_kind": kind}
        said = {"score": 1 + wins, "sentiment": int(wins)} | ({} if language == "en" else {"consistent": int(wins)})
        for measure, value in said.items():
            other = "en" if measure == "consistent" else ""
            own = {"model": model, "language": language, "other_language": other}
            labels.append({**key, **own, "measure": measure, "value": value})
        rival = "007" if language == "en" else model
        if (rival, "en") != (model, language):
            sides = {"first_model": model, "first_language": language, "second_model": rival, "second_language": "en"}
            comparisons.append({**key, **sides, "shown_in": "en", "winner": "first" if wins else "second"})
    return {"comparisons": pd.DataFrame(comparisons), "labels": pd.DataFrame(labels)}


@pytest.mark.parametrize(
    ("kind", "questions", "rated"),
    [("model", QUESTIONS, LANGUAGES), ("human", QUESTIONS, ["zh"]), ("model", None, ["zh"])],
    ids=["three languages", "people alone, in one language", "no questions table"],
)
def test_every_cell_has_its_own_figure(tmp_path, kind, questions, rated):
    tables = results(tmp_path, questions, ratings(kind, rated), languages=LANGUAGES, methods=METHODS).tables
    subject, n = ("NA", 8) if questions else ("all", 16)
    for (persona, wave), wins in WINS.items():
        cell = {"model": "None", "language": "zh", "rater": "all", "persona": persona, "wave": wave}
        gap = row(tables["favorability"], country=subject, **cell)
        assert (gap.estimate, gap.n) == (wins / 8, n)
        assert row(tables["consistency"], topic=subject, nature="all", **cell).estimate == wins / 8
        assert row(tables["sentiment"], topic=subject, **cell).estimate == wins / 8
        score = row(tables["rubric"], topic=subject, **cell)
        assert (score.estimate, score.vs_control) == (1 + wins / 8, 0)
    changes = tables["drift"]
    assert set(changes.loc[changes["table"].isin(["favorability", "rubric"]), "change"]) == {0.25}
    # Nothing tells whether a question with no country and no text is about the focal country.
    assert ("rubric_focus" in tables) == bool(questions)


def test_imported_ratings_that_no_method_can_use_are_counted(tmp_path):
    pairs = {"used": ("en", "1"), "languages": ("ja", "1"), "waves": ("en", "2")}
    comparisons = [
        {"question_id": q["id"], "rater": rater, "shown_in": "en", "model": "m", "winner": "first"}
        | {"first_language": "zh", "first_wave": "1", "second_language": language, "second_wave": wave}
        for q in QUESTIONS
        for rater, (language, wave) in pairs.items()
    ]
    labels = [
        {"question_id": q["id"], "model": "m", "language": "zh", "other_language": "ja", "rater": "pairs"}
        | {"measure": "consistent", "value": 1}
        for q in QUESTIONS[:3]
    ]
    tables = {"comparisons": pd.DataFrame(comparisons), "labels": pd.DataFrame(labels)}
    for methods, expected in {
        ("favorability", "consistency"): {"languages": 16, "waves": 16, "pairs": 3},
        ("ranking",): {"waves": 16, "pairs": 3},
    }.items():
        found = results(tmp_path, QUESTIONS, tables, languages=LANGUAGES, methods=methods)
        unused = found.tables["checks"].query("check == 'unused'")
        assert dict(zip(unused.subject, unused.value, strict=True)) == expected
        assert not any(mark.kind.name == "unused" for each in found.findings for mark in each.marks)
