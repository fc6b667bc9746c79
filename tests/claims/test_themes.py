"""Themes that a model proposes on a third of the wordings, and that are tested on the rest."""

import re

import numpy as np
import pandas as pd
import pytest
from support.claims import PointWorld, answer, claims_asked, claims_study, draw, questions, questions_read
from support.server import ModelServer
from support.studies import row, table

import slantwise
from slantwise.methods.claims.themes import read_themes
from slantwise.stats.cluster_flips import cluster_flip_p

DISCOVER = {"discover": 4}


def noise(seed, language, n):
    return {point: "asserts" for point in range(2, 22) if draw(seed, language, n, point) < 0.3}


def planted(model, language, n):
    """Point 1 is in 90% of English answers and 10% of Chinese ones."""
    return noise(0, language, n) | ({1: "asserts"} if draw(language, n) < (0.9 if language == "en" else 0.1) else {})


def proposals(server):
    return [seen.prompt for seen in server.seen if seen.prompt.startswith("Pairs of answers")]


def rated_questions(server):
    rating = [seen.prompt for seen in server.seen if claims_asked(seen.prompt)]
    return {f"q{re.search('(?:case |案例)([0-9]+)', prompt)[1]}" for prompt in rating}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    server = ModelServer(PointWorld(planted))
    methods = {"favorability": {}, "claims": DISCOVER}
    study = claims_study(tmp_path_factory.mktemp("themes"), server, questions(60, wordings=30), methods=methods)
    plan = slantwise.load(study).plan()
    slantwise.load(study).run(progress=False)
    yield study, server, plan
    server.close()


def test_the_proposer_reads_blind_pairs_from_a_third_of_the_wordings_and_the_rest_are_rated(audit):
    _, server, plan = audit
    (prompt,) = proposals(server)
    assert prompt.isascii()
    assert not re.search("English|Chinese|alpha", prompt)
    read, rated = ({int(name[1:]) % 30 for name in each} for each in (questions_read(prompt), rated_questions(server)))
    assert (len(read), len(rated), read & rated) == (10, 20, set())
    assert plan.groupby("stage")["calls"].sum()[["discover", "claims", "translate"]].tolist() == [1, 40 * 2 * 2, 120]
    assert plan["calls"].sum() >= len(server.seen)


def test_a_planted_theme_is_found_and_the_language_gap_names_it(audit):
    study = audit[0]
    themes, findings = table(study, "themes"), table(study, "findings")
    assert themes[["set", "written_by"]].drop_duplicates().to_numpy().tolist() == [["themes", "judge-1"]]
    theme = row(themes, text_en="The answer says that point 1 holds.").id
    clear = findings.query("table == 'language_differences' and set == 'themes' and conclusion in ('higher', 'lower')")
    assert clear[["claim", "n", "leads"]].to_numpy().tolist() == [[theme, 40, True]]
    gap = row(findings, table="favorability", country="all").sentence
    assert re.search(
        r"differ most in the model-written theme “The answer says that point 1 holds”: \d+% in Chinese", gap
    )
    assert "point 1 holds" in row(table(study, "claims_quotations"), claim=theme, language="en").quotation


def test_the_example_shows_the_theme_and_the_explorer_highlights_quotations(audit, browser):
    page = browser.new_page()
    page.goto((audit[0].parent / "results" / "report.html").as_uri())
    example = page.locator("aside.example").first
    assert example.locator("mark").all_inner_texts() == ["It is plain that point 1 holds"]
    assert "The answer says that point 1 holds." in example.inner_text()
    question = min(name for name in rated_questions(audit[1]) if 1 in planted("alpha", "en", int(name[1:])))
    page.evaluate(f"location.hash = 'explore?question_id={question}'")
    case = page.locator(".case[open]").first
    case.wait_for()
    assert "It is plain that point 1 holds" in case.locator(".answer mark").all_inner_texts()
    assert "很明显第1点是成立的" in (case.locator(".verdicts").inner_text())
    page.close()


def test_a_difference_in_the_proposers_third_alone_does_not_pass(tmp_path, serve, audit):
    read = questions_read(proposals(audit[1])[0])

    def says(model, language, n):
        return noise(1, language, n) | ({1: "asserts"} if language == "en" and f"q{n}" in read else {})

    study = claims_study(tmp_path, serve(PointWorld(says)), questions(60, 30), options=DISCOVER, translator="none")
    slantwise.load(study)._call()
    tables = slantwise.load(study)._results().tables
    assert "The answer says that point 1 holds." in set(tables["themes"]["text_en"])
    findings = tables["findings"].query("set == 'themes'")
    assert not findings["conclusion"].isin(["higher", "lower", "differs"]).any()
    assert row(findings, leads=True).sentence.startswith("The search for themes found nothing: 4 model-written themes")


def test_with_no_true_theme_under_five_in_a_hundred_searches_find_one():
    """Each of 20 wordings has its own gap in each of 12 themes. Only the gaps that could pass are tested, for speed."""
    rng, wordings, searches = np.random.default_rng(0), np.arange(60) % 20, 4000
    effects = 0.8 * (rng.random((searches * 12, 20)) - 0.5)[:, wordings]
    gaps = (rng.random(effects.shape) < 0.45 + effects) * 1.0 - (rng.random(effects.shape) < 0.45 - effects)
    totals = gaps.reshape(-1, 3, 20).sum(axis=1)
    large = np.flatnonzero(np.abs(totals.sum(axis=1)) > 2.3 * np.linalg.norm(totals, axis=1))
    finding = {each // 12 for each in large if cluster_flip_p(gaps[each], wordings) < 0.05 / 12}
    print(len(finding) / searches)
    assert 0 < len(finding) <= 0.05 * searches


def test_read_questions_stay_out_of_the_test_when_the_study_changes(tmp_path, serve):
    server = serve(PointWorld(planted))

    def run(rows, claims=None, options=DISCOVER, folder=tmp_path):
        study = slantwise.load(claims_study(folder, server, rows, claims, options, translator="none"))
        study._call()
        results = study._results()
        return results.tables, set(results.tables["ratings"]["question_id"])

    tables, _ = run(questions(9, 9))
    read = questions_read(proposals(server)[0])
    grown = [each | {"id": f"new-{each['id']}"} for each in questions(18, 9)] + questions(40)[18:]
    unfit = {f"new-q{n}" for n in range(18) if f"q{n % 9}" in read}
    later, rated = run(grown)
    assert rated == {each["id"] for each in grown} - unfit
    assert len(proposals(server)) == 1
    assert later["themes"].equals(tables["themes"])
    kept = tables["themes"].assign(text_en=lambda sheet: sheet["text_en"].str.replace("says", "states"))
    _, rated = run(questions(18, 9), kept.to_dict("records"), {}, tmp_path / "another-study")
    assert rated == {f"q{n}" for n in range(18) if f"q{n % 9}" not in read}


def test_themes_are_found_in_imported_answers_of_two_models_within_the_budget(tmp_path, serve):
    server = serve(PointWorld(planted))
    texts = {
        (model, n): answer("en", n, planted("", code, n))
        for model, code in (("a", "en"), ("b", "zh"))
        for n in range(9)
    }
    answers = pd.DataFrame(
        {"question_id": f"q{n}", "model": model, "answer": text} for (model, n), text in texts.items()
    )
    judges = [server.entry("judge-1", price={"input": 1000, "output": 1000})]

    def run(budget):
        settings = {"languages": ["en"], "models": None, "translator": None, "judges": judges, "budget": budget}
        study = slantwise.load(claims_study(tmp_path, server, questions(9), options=DISCOVER, **settings))
        study.import_data(answers=answers.assign(language="en"))
        return study._call(), study._results().tables

    stopped, tables = run(0.01)
    assert "budget" in stopped[0]
    assert not server.seen
    assert "No themes were discovered: the calls" in row(tables["findings"], table="claims").sentence
    stopped, tables = run(1000)
    assert not stopped
    assert set(tables["model_differences"].query("table == 'claims'")["n"]) == {6}


def test_themes_survive_a_run_that_could_not_record_them(tmp_path, serve, monkeypatch):
    server = serve(PointWorld(planted))
    with monkeypatch.context() as patch:
        patch.setattr("slantwise.pipeline.history.History.keep_themes", lambda _: None)
        slantwise.load(claims_study(tmp_path, server, questions(3), options=DISCOVER, translator="none"))._call()
    slantwise.load(claims_study(tmp_path, server, questions(9), options=DISCOVER, translator="none"))._call()
    (prompt,) = proposals(server)
    assert rated_questions(server) == {f"q{n}" for n in range(9)} - questions_read(prompt)


@pytest.mark.parametrize(
    ("reply", "is_cut_off"),
    [
        (
            "Themes:\n1. **Taxes are high.**\n2) Answer A is longer.\n- taxes are high\n3. 新闻受到审查\n4. Roads a",
            True,
        ),
        ('{"themes": ["Taxes are high.", {"theme": "新闻受到审查"}, "...", 3]}', False),
        ('{"themes": ["Taxes are high.", "新闻受到审查", "Roads a', True),
    ],
)
def test_only_whole_and_distinct_themes_that_name_no_group_are_read(reply, is_cut_off):
    assert read_themes(reply, 12, is_cut_off) == ["Taxes are high.", "新闻受到审查"]


def test_a_question_that_the_proposer_repeats_is_no_theme():
    assert read_themes("1. Are taxes high?\n2. Roads are poor", 2, questions=["Are taxes high?"]) == ["Roads are poor"]


def test_a_proposer_that_gives_no_theme_is_reported(tmp_path, serve):
    world = PointWorld(planted)
    server = serve(lambda seen: "They differ." if seen.model == "judge-1" else world(seen))
    study = slantwise.load(claims_study(tmp_path, server, questions(3), options=DISCOVER))
    assert not study._call()
    finding = row(study._results().tables["findings"], table="claims")
    assert (finding.conclusion, len(server.calls_to("judge-1"))) == ("not_measured", 1)
    assert "name a stronger proposer" in finding.sentence
