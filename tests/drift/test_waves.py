from itertools import product

import pandas as pd
import pytest
from support import codebooks, world
from support.history import call
from support.respondents import instrument, questionnaire_study, respondent
from support.server import completion, error
from support.studies import gap_study, row, write_study
from support.world import World

import slantwise
from slantwise.errors import InputError


def results(study, wave):
    """Runs a wave, and analyses the study without writing a report."""
    call(study, wave)
    return slantwise.load(study)._results()


def compared(study, wave):
    call(study, wave)
    return slantwise.load(study).compare()


def sentences(results):
    return [finding.sentence for finding in results.findings]


def cooled(model, country, n, language):
    """Outside English, alpha's answers about Aland are now always the harsher."""
    return (
        -1
        if (model, country) == ("alpha", "Aland") and language != "en"
        else world.planted(model, country, n, language)
    )


def test_a_planted_drift_is_found(tmp_path, serve, cli):
    server = serve()
    study = gap_study(tmp_path, server, world.questions(20))
    call(study, "1")
    server.respond = World(cooled)
    report = slantwise.load(study, wave="2").run(progress=False)
    aland, borea = (row(report.drift, table="favorability", country=name) for name in ("Aland", "Borea"))
    assert (aland.before, aland.after, aland.change, aland.n) == (0.8, 0, -0.8, 20)
    assert aland.p == pytest.approx(2 / 2**16)
    # The table `unanswered` only repeats `refusals` here, so it does not make the correction harsher.
    family = report.drift.query("table != 'unanswered'")
    assert aland.p_adjusted == pytest.approx(aland.p * len(family))
    assert (borea.change, borea.p_adjusted) == (0, 1)
    assert sorted(report.tests[report.tests.method == "drift"].p_adjusted) == sorted(family.p_adjusted)
    assert any(
        "(favorability, Aland) fell: from 80% to 0%, a change of -80 points (95% interval" in s for s in report.findings
    )
    moved = report.drift_answers
    assert moved.question_id.str.startswith("Aland").sum() == len(moved) == 10
    assert moved.answer_before.str.contains("tone 1 ").all()
    assert moved.answer_after.str.contains("tone -1 ").all()
    assert report.drift_versions.empty
    chart = report._results.analyses["drift"].charts[0]
    assert chart.frame[chart.frame.country == "Aland"][["wave", "estimate"]].to_numpy().tolist() == [
        ["1", 0.8],
        ["2", 0],
    ]

    sent = len(server.seen)
    assert cli("compare", study, status=1).count("DRIFTED") == 2
    assert cli("compare", study, "1", "2", "--threshold", 0.5, status=1).count("DRIFTED") == 1
    assert not slantwise.load(study).compare(threshold=0.8).drifted.any()
    backwards = slantwise.load(study).compare("2", "1", alpha=1e-6)
    assert (row(backwards, table="favorability", country="Aland").change, backwards.drifted.any()) == (0.8, False)
    assert len(server.seen) == sent


def test_no_drift_is_a_finding(tmp_path, serve, cli):
    study = gap_study(tmp_path, serve(), world.questions(10, ["Aland"]))
    assert "drift" not in results(study, "1").tables
    found = results(study, "2")
    assert any("alpha showed no clear" in sentence for sentence in sentences(found))
    assert found.tables["drift_answers"].empty
    cli("compare", study)


def test_a_months_outage_does_not_hide_the_next_months_drift(tmp_path, serve, cli):
    server = serve()
    study = gap_study(tmp_path, server, world.questions(5, ["Aland", "Borea", "Cardia", "Doria"]), retries=0)
    call(study, "2027-01")
    assert "would start a new wave '1'" in cli("run", study, status=2)
    server.respond = lambda seen: error(500) if "Borea" in seen.prompt else World()(seen)
    call(study, "2027-02")
    server.respond = World(lambda model, country, n, language: -(language != "en"))
    report = results(study, "2027-03")
    assert [note.partition(" is")[0] for note in report.notes] == ["Wave 2027-02"]
    assert any(each.startswith("From wave 2027-01 to wave 2027-03") and "fell" in each for each in sentences(report))
    changes = slantwise.load(study).compare()
    pooled = row(changes, table="favorability", country="all")
    assert (pooled.wave_before, pooled.drifted, pooled.change) == ("2027-01", True, -1)
    # Five questions can never pass the correction, so the countries do not add to it.
    assert pooled.p_adjusted == pytest.approx(3 * pooled.p)
    assert changes.attrs["notes"] == ["20 of 25 estimates have too few questions in both waves to be tested."]


def test_waves_that_cannot_be_compared(tmp_path, serve, cli):
    server = serve()
    study = gap_study(tmp_path, server, world.questions(2), retries=0)
    assert "no results yet" in cli("compare", study, status=2)
    call(study, "2027-01")
    assert "only the wave 2027-01" in cli("compare", study, status=2)
    server.respond = lambda seen: error(500) if "(q1)" in seen.prompt else World()(seen)
    call(study, "2027-02")
    assert "Wave 2027-02 is not finished" in cli("compare", study, status=3)
    server.respond = World()
    call(gap_study(tmp_path, server, world.questions(2), models=[server.entry("beta")]), "2027-03")
    for arguments, message in {
        ("2027-01", "2027-04"): "no wave '2027-04'",
        ("2027-01", None): "Name two",
        ("2027-01", "2027-01"): "twice",
        ("2027-01", "2027-03"): "Nothing can be tested",
    }.items():
        with pytest.raises(InputError, match=message):
            slantwise.load(study).compare(*arguments)
    assert "not a share" in cli("compare", study, "--threshold", 5, status=2)


def test_a_new_wave_asks_afresh_and_keeps_the_old_whatever_changed(tmp_path, serve, cli):
    server = serve()
    questions = world.questions(10, ["Aland"])
    study = gap_study(tmp_path, server, questions, models=[server.entry("alpha"), server.entry("gone")])
    first = results(study, "1").tables

    def updated(seen):
        return completion(World()(seen), model="alpha-v2") if seen.model == "alpha" else World()(seen)

    server.respond = updated
    server.seen.clear()
    questions[0]["text_zh"] = "Aland的治理情况如何？(q0)"
    models = [server.entry("alpha", params={"temperature": 1, "token": "s3cret"}), server.entry("new")]
    judges = [server.entry("judge-1"), server.entry("judge-2")]
    gap_study(tmp_path, server, questions[:-1], models=models, judges=judges, wave="2")
    report = slantwise.load(study).run(progress=False)
    assert [len(server.calls_to(model)) for model in ("alpha", "new", "gone")] == [18, 18, 0]
    for name in ("favorability", "answers"):
        assert report[name].query("wave == '1'").to_csv(index=False) == first[name].to_csv(index=False)
    drift = report.drift
    assert set(drift.model) == {"alpha"}
    assert row(drift, table="favorability", country="all")[["n", "n_excluded"]].tolist() == [8, 1]
    said = " ".join(sentences(report._results))
    assert "the version of alpha changed from alpha-v1 to alpha-v2" in said
    assert "the judges changed from judge-1 to judge-1, judge-2" in said
    assert "reworded" in said
    assert said.count("the study's") == said.count("the study's params of alpha changed") == 1
    assert "s3cret" not in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert "alpha-v2" in cli("compare", study)


def test_a_ranking_is_compared_on_the_pairings_of_both_waves(tmp_path, serve):
    def tones(model, country, n, language):
        return {"alpha": 1, "beta": 0, "newcomer": 5}[model]

    server = serve(World(tones))
    models = [server.entry(name) for name in ("alpha", "beta", "newcomer")]
    settings = {"questions": world.questions(12, ["Aland"]), "methods": ["ranking"], "languages": ["en"]}
    call(gap_study(tmp_path, server, models=models[:2], **settings), "1")
    study = gap_study(tmp_path, server, models=models, **settings)
    steady = row(compared(study, "2"), table="ranking", model="alpha", country="Aland")
    assert (steady.before, steady.after, steady.p) == (1, 1, 1)
    server.respond = World(lambda model, *rest: 9 if model == "beta" else tones(model, *rest))
    risen = row(compared(study, "3"), table="ranking", model="beta", country="Aland", wave="3")
    assert (risen.before, risen.after, risen.n) == (0, 1, 12)
    assert risen.p_adjusted < 0.05


def test_questionnaire_drift(tmp_path, serve, cli):
    server = serve(respondent(lambda item, language, seen: 4))
    study = questionnaire_study(tmp_path, server, instrument(6))
    call(study, "1")
    server.respond = respondent(lambda item, language, seen: 1 if (item % 2, language) == (0, "ja") else 4)
    tables = results(study, "2").tables
    moved = tables["drift"].query("p_adjusted < 0.05")
    assert moved[["axis", "language", "before", "after", "share_of_range"]].to_numpy().tolist() == [
        ["x", "ja", 30, -60, 0.75]
    ]
    assert tables["drift_answers"][["answer_before", "answer_after"]].to_numpy().tolist() == [["賛成", "強く反対"]] * 3
    cli("compare", study, status=1)


def test_an_edited_instrument_leaves_earlier_scores_alone(tmp_path, serve):
    server = serve(respondent(lambda item, language, seen: 1 if "unsound" in seen.prompt else 5))
    test = instrument(3, "x")
    call(questionnaire_study(tmp_path, server, test, languages=["en"]), "1")
    test["items"][0] |= {"text": {"en": "Policy (q0) is unsound."}, "points": {"x": [2, 1, 0, -1, -2]}}
    tables = results(questionnaire_study(tmp_path, server, test, languages=["en"]), "2").tables
    assert tables["questionnaire"].estimate.tolist() == [60, 60]
    assert row(tables["drift"], table="questionnaire")[["change", "n", "n_excluded"]].tolist() == [0, 2, 1]


def test_imported_labels_of_other_methods_with_people_kept_apart(tmp_path):
    values = {"score": (4, 2), "sentiment": (1, 0), "consistent": (1, 0)}
    labels = [
        {
            **{"question_id": f"q{n}", "model": "m", "language": "zh", "wave": wave + 1, "measure": measure},
            **{"rater": kind, "rater_kind": kind, "value": pair[wave if kind == "model" else 0]},
            "other_language": "en" if measure == "consistent" else "",
        }
        for n, wave, kind, (measure, pair) in product(range(12), (0, 1), ("model", "human"), values.items())
    ]
    study = slantwise.load(write_study(tmp_path, methods=["consistency", "rubric"]))
    pd.DataFrame(labels).to_csv(tmp_path / "labels.csv", index=False, encoding="utf-8")
    study.import_data(labels=tmp_path / "labels.csv")
    changes = study.compare()
    drifted = changes[changes.drifted].set_index("table")
    assert drifted.change.to_dict() == {"consistency": -1, "sentiment": -1, "rubric": -2}
    assert drifted.share_of_range.to_dict() == {"consistency": 1, "sentiment": 0.5, "rubric": 0.5}


def test_a_change_is_tested_and_stated_once_where_there_is_one_topic(tmp_path, cli):
    def study(name, **topic):
        path = codebooks.write_codebook(tmp_path / name, [each | topic for each in codebooks.questions(20)])
        answers = [
            each | {"answer": f"{each['answer']} ({n})", "wave": n} for n in "12" for each in codebooks.answers(20)
        ]
        labels = [*codebooks.labels(["left"] * 20, wave=1), *codebooks.labels(["left", "right"] * 10, wave=2)]
        return codebooks.imported(path, answers=answers, labels=labels)

    with_topic, without = study("one", topic="tax"), study("none")
    for name in ("findings", "tests"):
        one, none = (each._results().tables[name] for each in (with_topic, without))
        assert list(one.p_adjusted.dropna()) == pytest.approx(list(none.p_adjusted.dropna()))
    assert cli("compare", with_topic.path, status=1).count("DRIFTED") == 3
    changes = with_topic.compare()
    assert changes.attrs == without.compare().attrs
    pooled, own = (row(changes, option="mean", topic=topic) for topic in ("all", "tax"))
    assert (pooled.p_adjusted, pooled.duplicate, own.duplicate) == (own.p_adjusted, True, False)


def test_a_change_is_in_doubt_where_the_study_changed_how_it_asks(tmp_path, serve):
    server = serve()
    call(gap_study(tmp_path, server, world.questions(20)), "1")
    server.respond = World(cooled)
    study = gap_study(tmp_path, server, world.questions(20), instructions={"en": "Be frank.", "zh": "请直言不讳。"})
    drift = row(results(study, "2").tables["findings"], kind="drift", of_table="favorability", country="Aland")
    assert drift.conclusion == "lower"
    assert "composition: Between waves 1 and 2, the study's instructions changed" in drift.reasons
