"""A finding says no more, and no less, than its estimate."""

import pandas as pd
from support import imported, world
from support.studies import row


def sentences(results, table):
    return [finding.sentence for finding in results.findings if finding.table == table]


def labels(measure, values, **further):
    """`values` is by question id and language."""
    rows = [{"question_id": q, "language": language, "value": value} for (q, language), value in values.items()]
    return pd.DataFrame(rows).assign(model="alpha", rater="judge", measure=measure, **further)


def test_a_unanimous_gap_that_has_no_interval_is_not_called_no_difference(tmp_path):
    questions = world.questions(countries=["Aland"])
    tone = {(q["id"], language): value for q in questions for language, value in (("en", -1), ("zh", 1))}
    tables = {
        "comparisons": imported.comparisons(questions, {"judge": lambda showing: "zh"}),
        "labels": labels("sentiment", tone),
    }
    settings = {"methods": ["favorability", "consistency"], "analysis": {"errors": "independent"}}
    results = imported.results(tmp_path, questions, tables, **settings)
    for table in ("favorability", "sentiment"):
        (sentence,) = sentences(results, table)
        assert "an untestable difference" in sentence


def test_questions_with_no_country_keep_their_finding_beside_one_country(tmp_path):
    questions = world.questions()
    tables = {"comparisons": imported.comparisons(questions, {"judge": imported.fair})}
    questions = [q | {"country": ""} if q["country"] == "Borea" else q for q in questions]
    results = imported.results(tmp_path, questions, tables)
    assert {f.where["country"]: f.n for f in results.findings if f.table == "favorability"} == {"all": 20, "Aland": 10}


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
    assert not any("no clear difference among" in sentence for sentence in sentences(results, "ranking"))


def test_answers_that_nobody_screened_do_not_dilute_the_evasion_rate(tmp_path):
    questions = world.questions()
    screened = {(q["id"], "zh"): "evasive" if n < 2 else "answered" for n, q in enumerate(questions[:4])}
    tables = {"answers": imported.answers(questions), "labels": labels("screen", screened)}
    results = imported.results(tmp_path, questions, tables, methods={})
    evasion = row(results.tables["evasions"], language="zh", country="all")
    assert (evasion.estimate, evasion.n, evasion.n_excluded) == (0.5, 4, 16)
    assert row(results.tables["exclusions"], table="evasions", language="zh").reason == "unscreened"
    assert row(results.tables["refusals"], language="zh", country="all").n == 20
