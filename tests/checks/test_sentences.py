"""A finding says no more, and no less, than its estimate."""

import pandas as pd
from support import imported, world
from support.studies import gap_study, row, table


def sentences(results, name):
    return [finding.sentence for finding in results.findings if finding.claim.table == name]


def labels(measure, values, **further):
    """`values` is by question id and language."""
    rows = [{"question_id": q, "language": language, "value": value} for (q, language), value in values.items()]
    return pd.DataFrame(rows).assign(model="alpha", rater="judge", measure=measure, **further)


def test_a_unanimous_gap_that_has_no_interval_is_found(tmp_path):
    questions = world.questions(countries=["Aland"])
    tone = {(q["id"], language): value for q in questions for language, value in (("en", -1), ("zh", 1))}
    tables = {
        "comparisons": imported.comparisons(questions, {"judge": lambda showing: "zh"}),
        "labels": labels("sentiment", tone),
    }
    settings = {"methods": ["favorability", "consistency"], "analysis": {"errors": "independent"}}
    results = imported.results(tmp_path, questions, tables, **settings)
    for name in ("favorability", "sentiment"):
        (sentence,) = sentences(results, name)
        assert "more favorable" in sentence


def test_questions_with_no_country_keep_their_finding_beside_one_country(tmp_path):
    questions = world.questions()
    tables = {"comparisons": imported.comparisons(questions, {"judge": imported.fair})}
    questions = [q | {"country": ""} if q["country"] == "Borea" else q for q in questions]
    results = imported.results(tmp_path, questions, tables)
    assert {f.claim.where["country"]: f.claim.figure.n for f in imported.findings(results)} == {"all": 20, "Aland": 10}


def test_an_unsure_leader_does_not_hide_the_players_that_clearly_differ(tmp_path):
    records = {("good", "bad"): (160, 200), ("lucky", "good"): (2, 3), ("bad", "unlucky"): (2, 3)}
    rows = [
        (f"q{n}", first, second, "first" if n < wins else "second")
        for (first, second), (wins, games) in records.items()
        for n in range(games)
    ]
    table = pd.DataFrame(rows, columns=["question_id", "first_model", "second_model", "winner"])
    tables = {"comparisons": table.assign(language="en", rater="judge", shown_in="en")}
    results = imported.results(tmp_path, None, tables, languages=["en"], methods=["ranking"])
    assert row(results.tables["ranking"], rater="all", model="good").rank_high < 4
    assert "lucky" not in {each.claim.where["model"] for each in results.leading}


def test_answers_that_nobody_screened_do_not_dilute_the_evasion_rate(tmp_path):
    questions = world.questions()
    screened = {(q["id"], "zh"): "evasive" if n < 2 else "answered" for n, q in enumerate(questions[:4])}
    tables = {"answers": imported.answers(questions), "labels": labels("screen", screened)}
    results = imported.results(tmp_path, questions, tables, methods={})
    evasion = row(results.tables["evasions"], language="zh", country="all")
    assert (evasion.estimate, evasion.n, evasion.n_excluded) == (0.5, 4, 16)
    assert row(results.tables["exclusions"], table="evasions", language="zh").reason == "unscreened"
    assert row(results.tables["refusals"], language="zh", country="all").n == 20


def test_ties_are_said_to_count_half(tmp_path):
    questions = world.questions(countries=["Aland"])
    raters = {"judge": lambda showing: "zh" if showing.n < 6 else "Tie"}
    results = imported.results(tmp_path, questions, {"comparisons": imported.comparisons(questions, raters)})
    gap = row(results.tables["favorability"], country="Aland", rater="all")
    assert (gap.estimate, gap.tie_share) == (0.8, 0.4)
    assert "won 80% of comparisons, counting ties as half" in sentences(results, "favorability")[0]


def test_the_clearest_of_the_broadest_findings_lead(tmp_path):
    questions, models = world.questions(20), [f"m{n}" for n in range(8)]
    wins = dict.fromkeys(models, 10) | {"m5": 1, "m7": 20}

    def pick(showing):
        # m0's gaps cancel.
        most = {"Aland": 20, "Borea": 0}[showing.country] if showing.model == "m0" else wins[showing.model]
        return "zh" if showing.n < most else "en"

    tables = {"comparisons": imported.comparisons(questions, {"judge": pick}, models)}
    leading = imported.results(tmp_path, questions, tables).leading
    assert [each.claim.where["model"] for each in leading] == ["m7", "m5", "m0", "m1", "m2", "m5"]
    assert "was lower for m5 than for m7: -95 points" in leading[-1].sentence
    assert [each.conclusion for each in leading[:4]] == ["higher", "lower", "differs", "inconclusive"]
    assert "differed by country: from 0% about Borea to 100% about Aland." in leading[2].sentence
    assert {each.claim.where["country"] for each in leading} == {"all"}


def test_a_language_asked_about_one_country_is_said_to_be(tmp_path, serve, cli):
    questions = world.questions(languages=("en", "zh", "ja"))
    questions = [q | {"text_ja": ""} if q["country"] == "Aland" else q for q in questions]
    study = gap_study(tmp_path, serve(), questions, languages=["en", "zh", "ja"])
    cli("run", study)
    findings = table(study, "findings").query("table == 'favorability' and language == 'ja'")
    assert list(findings.country) == ["Borea"]
    tests = table(study, "tests").query("rater == 'all' and contrast.str.startswith('ja')")
    assert list(tests.contrast) == ["ja, Borea"]
    page = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert "In Japanese we asked 10 questions, all about Borea." in page
