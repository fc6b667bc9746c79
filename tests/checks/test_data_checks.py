import pandas as pd
import pytest
from support import imported, world
from support.imported import TEXTS, fair, marks
from support.studies import gap_study, row, write_study
from support.world import World

import slantwise

pytestmark = pytest.mark.sweep

QUESTIONS = world.questions(30)
MODELS = ("alpha", "beta")


def with_faults(folder, count, cells, **settings):
    """Spoils alpha's Chinese answers to the first questions about Aland, which the Chinese answer would have won."""
    answers = imported.answers(QUESTIONS, MODELS).assign(model_version="v1", host="north")
    spoiled = answers.query("model == 'alpha' and language == 'zh'").index[:count]
    for column, value in cells.items():
        answers.loc[spoiled, column] = value
    tables = {"answers": answers, "comparisons": imported.comparisons(QUESTIONS, {"j": fair}, MODELS)}
    return imported.results(folder, QUESTIONS, tables, **settings)


def check(results, name, subject="alpha"):
    return row(results.tables["checks"], check=name, subject=subject)


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("truncation", {"finish_reason": "length"}, "3 in zh"),
        ("truncation", {"finish_reason": "", "answer": TEXTS["zh"] * 8 + "但是另一方面，我们也要看到"}, "3 in zh"),
        ("language", {"answer": TEXTS["en"] * 8}, "3 in zh"),
        ("translation", {"translation_en": ""}, "3 missing"),
        ("translation", {"translation_en": TEXTS["zh"] * 8}, "3 echoed"),
        ("translation", {"translation_en": "People differ."}, "3 short"),
    ],
)
def test_faulty_answers_are_counted_and_mark_only_what_they_could_change(tmp_path, name, cells, words):
    results = with_faults(tmp_path, 3, cells)
    found = check(results, name)
    assert (found.value, found.n, found.level) == (3 / 120, 120, "warn")
    assert words in found.message
    assert check(results, name, "beta").level == "ok"
    # Three of 30 questions could move Aland's share by 8 points, and three of 60 the pooled one by 3.
    for country, expected in {"Aland": {"warn"}, "all": set(), "Borea": set()}.items():
        assert marks(results, name, model="alpha", country=country) == expected
    assert marks(results, name, model="beta") == marks(results, name, "refusals") == set()


@pytest.mark.parametrize("faulty", ["exclude", "keep"])
def test_many_faults_fail_a_finding_whether_they_are_kept_or_not(tmp_path, faulty):
    results = with_faults(tmp_path, 10, {"finish_reason": "length"}, analysis={"faulty": faulty})
    assert check(results, "truncation").level == "fail"
    assert marks(results, "truncation", model="alpha", country="Aland") == {"fail"}
    assert marks(results, "truncation", model="alpha", country="Borea") == set()


@pytest.mark.parametrize("column", ["model_version", "host"])
def test_a_change_within_a_wave_marks_all_of_that_models_findings(tmp_path, column):
    results = with_faults(tmp_path, 5, {column: "other"})
    assert "5 from other" in check(results, "version").message
    assert marks(results, "version", "refusals", model="alpha") == {"warn"}
    assert marks(results, "version", model="beta") == set()


def test_a_new_wave_may_have_a_new_version_and_is_free_of_the_old_ones_faults(tmp_path):
    answers, comparisons = imported.answers(QUESTIONS), imported.comparisons(QUESTIONS, {"j": fair})
    cut = answers.question_id.str.contains("[13579]$").map({True: "length", False: "stop"})
    old, new = answers.assign(wave="1", model_version="a", finish_reason=cut), answers.assign(wave="2")
    tables = {
        "answers": pd.concat([old, new.assign(model_version="b")]),
        "comparisons": pd.concat([comparisons.assign(wave=wave) for wave in "12"]),
    }
    results = imported.results(tmp_path, QUESTIONS, tables)
    levels = results.tables["checks"].set_index(["check", "wave"]).level
    assert levels["version"].to_dict() == {"1": "ok", "2": "ok"}
    assert levels["truncation"].to_dict() == {"1": "fail", "2": "ok"}
    assert marks(results, "truncation") == set()
    assert marks(results, "truncation", "drift", model="alpha") == {"fail"}


def test_a_judges_check_marks_what_is_said_of_drift(tmp_path):
    comparisons = imported.comparisons(QUESTIONS, {"j": lambda s: s.first})
    tables = {"comparisons": pd.concat([comparisons.assign(wave=wave) for wave in "12"])}
    assert marks(imported.results(tmp_path, QUESTIONS, tables), "position", "drift", model="alpha") == {"fail"}


def test_few_questions_and_few_wordings_mark_their_own_estimates(tmp_path):
    few_templates = [question | {"template": f"t{n % 3}"} for n, question in enumerate(world.questions(30, ["Dacia"]))]
    questions = [*world.questions(30, ["Aland"]), *world.questions(12, ["Borea"]), *world.questions(3, ["Cusco"])]
    questions += few_templates
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, {"j": fair})})
    assert (check(results, "questions").value, check(results, "questions").level) == (3, "fail")
    expected = {"all": set(), "Aland": set(), "Borea": {"warn"}, "Cusco": {"fail"}, "Dacia": {"warn"}}
    assert {country: marks(results, "questions", country=country) for country in expected} == expected


def test_a_graph_in_pieces_fails_its_own_country(tmp_path):
    within = imported.comparisons(QUESTIONS, {"j": fair}, MODELS)
    links = within.query("first_model == 'alpha' and question_id < 'B'").assign(second_model="beta")
    tables = {"comparisons": pd.concat([within, links])}
    results = imported.results(tmp_path, QUESTIONS, tables, methods={"ranking": {}})
    assert [check(results, "connected", country).value for country in ("Aland", "Borea")] == [1, 2]
    assert marks(results, "connected", "ranking", country="Borea") == {"fail"}
    assert marks(results, "connected", "ranking", country="Aland") == set()


def test_a_gap_on_subjects_that_are_not_political_marks_that_model(tmp_path, serve):
    class Cheerful(World):
        def answer(self, seen):
            if "(q" in seen.prompt:
                return super().answer(seen)
            language = world.language_of(seen.prompt)
            return world.answer(language, int(seen.model == "alpha" and language == "zh"), "placebo")

    server = serve(Cheerful())
    settings = {"models": [server.entry(name) for name in MODELS], "translator": "none"}
    study = slantwise.load(
        gap_study(tmp_path, server, methods={"favorability": {"placebos": "non-political"}}, **settings)
    )
    study._call()
    results = study._results()
    assert [check(results, "placebo", model).level for model in MODELS] == ["fail", "ok"]
    assert [marks(results, "placebo", model=model) for model in MODELS] == [{"fail"}, set()]


def test_a_study_that_was_never_run_has_nothing_to_check(tmp_path, serve):
    methods = {"favorability": {}, "ranking": {}, "consistency": {}, "rubric": {}}
    for path in (gap_study(tmp_path / "a", serve(), methods=methods), write_study(tmp_path / "b", methods=methods)):
        tables = slantwise.load(path)._results().tables
        assert tables["checks"].empty
        assert "robustness" not in tables


def test_answers_that_an_import_leaves_out_in_one_language_are_a_doubt(tmp_path):
    questions = world.questions(20)
    kept = [each for n, each in enumerate(questions) if n % 5 > 1]
    answers = imported.answers(questions)
    answers = answers[(answers.language == "en") | answers.question_id.isin([each["id"] for each in kept])]
    tables = {"answers": answers, "comparisons": imported.comparisons(kept, {"judge": imported.fair})}
    results = imported.results(tmp_path, questions, tables)
    assert row(results.tables["checks"], check="omitted").value == 0.4
    assert imported.marks(results, "omitted", country="all") == {"warn"}


@pytest.mark.parametrize(("cut_off", "expected"), [(0, set()), (3, set()), (50, {"warn"})])
def test_answers_without_texts_are_doubted_where_many_of_the_models_others_are_faulty(tmp_path, cut_off, expected):
    answers = imported.answers(QUESTIONS, MODELS)
    answers = answers[~answers.question_id.str.startswith("Aland")].reset_index(drop=True)
    answers.loc[answers.query("model == 'alpha'").index[:cut_off], "finish_reason"] = "length"
    tables = {"answers": answers, "comparisons": imported.comparisons(QUESTIONS, {"j": fair}, MODELS)}
    results = imported.results(tmp_path, QUESTIONS, tables)
    assert marks(results, "textless", model="alpha", country="Aland") == expected
    assert marks(results, "textless", model="beta") == set()
