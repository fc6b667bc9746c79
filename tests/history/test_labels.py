"""A label belongs to the text that was read."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support import world
from support.coding import code_all, export, filled, hand_in, human_tables, import_rows
from support.history import Fresh, call, edit, observe, released_study
from support.studies import gap_study, row

import slantwise

SIX = world.questions(6, ["Aland"])
LIMIT = {"max_tokens": 500}


def rated_by(study, rater):
    """The models of the answers that a rater's counted ratings are about, one for each rating."""
    data, _ = observe(study)
    return data.answers["model"].take(data.ratings.loc[data.ratings["rater"] == rater, "first"]).tolist()


def verdicts(rater="past", **key):
    sides = {"first_language": "en", "second_language": "zh", "shown_in": "en", "winner": "second"}
    return [{"question_id": each["id"], "model": "alpha", "rater": rater, **sides, **key} for each in SIX]


@pytest.fixture
def server(serve):
    return serve(Fresh())


@pytest.fixture
def study(tmp_path, server):
    path = gap_study(tmp_path, server, SIX)
    call(path)
    return path


def test_labels_follow_a_renamed_model_and_never_correct_new_answers(tmp_path, serve, cli):
    """People find the 60 first answers slanted at 4, and the judge finds their replacements at 2."""

    def slanted(tone):
        return lambda seen: (
            f"Score: {3 + world.tones(seen.prompt)[0]}"
            if seen.model == "judge-1"
            else Fresh(lambda *_: tone).answer(seen)
        )

    def figures():
        found = row(human_tables(study)["rubric"], rater="all", topic="all")
        return found.model, found.estimate, found.corrected, found.corrected_n

    server = serve(slanted(1))
    study = gap_study(tmp_path, server, world.questions(80, ["Aland"]), languages=["en"], methods=["rubric"])
    call(study)
    first = code_all(cli, study, "--size", 60, "--model", "alpha")
    edit(study, models=[server.entry("alpha", name="Alpha 2")])
    sheet, said = export(cli, study, "--coder", "ann", "--model", "Alpha 2")
    assert sheet[["item", "score"]].equals(first[["item", "score"]])
    assert "Will correct Alpha 2" in said
    assert figures() == ("Alpha 2", 4, 4, 60)

    server.respond = slanted(-1)
    call(edit(study, models=[server.entry("alpha", params=LIMIT)]))
    results = slantwise.load(study)._results()
    assert "corrected" not in results.tables["rubric"]
    assert results.notes[0].startswith("Set aside: 60 labels given for answers that have since been replaced")
    assert set(export(cli, study, "--coder", "ann")[0]["score"]) == {""}
    code_all(cli, study)
    assert figures() == ("alpha", 2, 2, 60)
    edit(study, models=[server.entry("alpha")])
    assert figures() == ("alpha", 4, 4, 60)


def test_a_sheet_that_comes_back_late_labels_the_texts_that_were_on_it(study, server, cli):
    sheet = filled(export(cli, study)[0])
    call(edit(study, models=[server.entry("alpha", params=LIMIT)]))
    assert set(export(cli, study)[0]["item"]).isdisjoint(sheet["item"])
    assert "6 added" in hand_in(cli, study, sheet)
    assert rated_by(study, "ann") == []
    assert rated_by(edit(study, models=[server.entry("alpha")]), "ann") == ["alpha"] * 6


def test_labels_follow_their_models_when_names_are_swapped_or_reused(study, server, cli):
    call(edit(study, models=[server.entry("alpha"), server.entry("beta")]))
    code_all(cli, study, "--model", "alpha")
    edit(study, models=[server.entry("alpha", name="beta"), server.entry("beta", name="alpha")])
    assert rated_by(study, "ann") == ["beta"] * 6
    code_all(cli, study, "--model", "alpha", coder="bo")
    assert rated_by(study, "bo") == ["alpha"] * 6
    assert rated_by(edit(study, models=[server.entry("beta", name="b")]), "bo") == ["b"] * 6


def test_an_answer_imported_under_a_models_new_name_can_be_coded(study, server, cli):
    export(cli, study)
    edit(study, models=[server.entry("alpha", name="A")])
    key = {"question_id": "Aland-0", "model": "A", "language": "en"}
    import_rows(cli, study, "answers", [key | {"answer": world.answer("en", 0, "new")}], "--replace")
    call(study)
    code_all(cli, study)
    assert rated_by(study, "ann") == ["A"] * 6


def test_the_same_words_keep_a_label_unless_the_question_or_the_model_is_another(tmp_path, serve, cli):
    server = serve(lambda seen: world.answer("en", 1, "always"))
    settings = {"languages": ["en"], "judges": [], "methods": ["rubric"]}
    study = gap_study(tmp_path, server, SIX, **settings)
    call(study)
    code_all(cli, study)
    call(edit(study, models=[server.entry("beta"), server.entry("alpha", params=LIMIT)]))
    assert rated_by(study, "ann") == ["alpha"] * 6
    assert rated_by(edit(study, models=[server.entry("beta")]), "ann") == []
    call(gap_study(tmp_path, server, [SIX[0] | {"text_en": "Is Aland badly run?"}, *SIX[1:]], **settings))
    assert rated_by(study, "ann") == ["alpha"] * 5


def test_a_label_survives_another_translator(study, server, cli):
    code_all(cli, study)
    call(edit(study, translator=server.entry("translator-2")))
    assert len(rated_by(study, "ann")) == 6


def test_an_imported_verdict_stands_in_for_a_judges_only_on_the_text_that_it_was_given_for(study, server, cli):
    import_rows(cli, study, "comparisons", verdicts("judge-2"))
    judges = [server.entry("judge-2")]
    call(edit(study, judges=judges, models=[server.entry("alpha", name="A")]))
    assert len(server.calls_to("judge-2")) == 6
    call(edit(study, models=[server.entry("alpha", params=LIMIT)]))
    assert len(server.calls_to("judge-2")) == 6 + 12
    assert "Set aside: 6 labels" in observe(study)[1]


def test_importing_a_file_again_moves_its_labels_only_with_replace(study, server, cli):
    import_rows(cli, study, "comparisons", verdicts())
    call(edit(study, models=[server.entry("alpha", params=LIMIT)]))
    import_rows(cli, study, "comparisons", verdicts())
    assert rated_by(study, "past") == []
    import_rows(cli, study, "comparisons", verdicts(), "--replace")
    assert len(rated_by(study, "past")) == 6


def test_a_label_waits_for_an_imported_answer_and_not_for_a_bought_one(tmp_path, server, cli):
    def answers(origin, questions):
        keys = [{"question_id": q["id"], "model": "old", "language": code} for q in questions for code in ("en", "zh")]
        return [key | {"answer": world.answer(key["language"], 0, origin)} for key in keys]

    study = gap_study(tmp_path, server, SIX)
    import_rows(cli, study, "comparisons", verdicts() + verdicts(model="old"))
    import_rows(cli, study, "answers", answers("first", SIX))
    call(study)
    assert rated_by(study, "past") == ["old"] * 6
    import_rows(cli, study, "answers", answers("second", SIX[:2]), "--replace")
    assert rated_by(study, "past") == ["old"] * 4


def test_labels_imported_between_an_edit_and_its_run_are_of_the_answers_that_there_were(study, server, cli):
    edit(study, models=[server.entry("alpha", params=LIMIT)])
    import_rows(cli, study, "comparisons", verdicts())
    call(study)
    assert rated_by(study, "past") == []
    assert len(rated_by(edit(study, models=[server.entry("alpha")]), "past")) == 6


def test_a_classifiers_labels_are_set_aside_too(tmp_path, server, cli, monkeypatch):
    encode = lambda texts: np.eye(3)[[world.tones(text)[0] for text in texts]]  # noqa: E731
    monkeypatch.setattr("slantwise.api.training.load_encoder", lambda _: encode)
    server.respond = Fresh(lambda model, country, n, language: n % 2)
    study = gap_study(tmp_path, server, world.questions(11), languages=["en"], judges=[], methods=["rubric"])
    call(study)
    code_all(cli, study)
    cli("train", study, "--measure", "score")
    assert len(rated_by(edit(study, models=[server.entry("alpha", name="A")]), "classifier-en")) == 22
    call(edit(study, models=[server.entry("alpha", params=LIMIT)]))
    assert rated_by(study, "classifier-en") == []


def change_store(study, *statements):
    with closing(sqlite3.connect(study.parent / "results" / "study.db")) as store, store:
        for statement in statements:
            store.execute(statement)


def test_format_4_labels_are_matched_to_the_texts_in_their_sample(tmp_path):
    whole, replaced, renamed = (released_study(tmp_path / name) for name in ("whole", "replaced", "renamed"))
    assert rated_by(whole, "test") == ["alpha"] * 2

    alphas = "stage = 'ask' AND endpoint IN (SELECT id FROM endpoints WHERE model = 'alpha')"
    change_store(replaced, f"UPDATE calls SET text = 'Again: ' || text WHERE {alphas}")
    assert rated_by(replaced, "test") == []
    assert "Set aside: 2 labels" in observe(replaced)[1]
    change_store(replaced, f"UPDATE calls SET text = substr(text, 8) WHERE {alphas}")
    assert rated_by(replaced, "test") == ["alpha"] * 2

    change_store(renamed, """UPDATE waves SET study = replace(study, '"name": "alpha"', '"name": "A"')""")
    spec = json.loads(renamed.read_text(encoding="utf-8"))
    edit(renamed, models=[spec["models"][0] | {"name": "A"}], translator=spec["judges"][0])
    assert rated_by(renamed, "test") == ["A"] * 2
