"""`condition` is a key of answers and labels, and listing conditions changes nothing that a study has stored."""

import shutil

import pandas as pd
import pytest
import yaml
from support import world
from support.imported import TEXTS
from support.store_fixture import FIXTURES
from support.studies import table, write_study

import slantwise
from slantwise import InputError

QUESTIONS = world.questions(2)


def study_with(folder, conditions):
    return write_study(folder, QUESTIONS, languages=["en"], methods=["rubric"], conditions=conditions)


def rows(**cells):
    return pd.DataFrame({"question_id": [each["id"] for each in QUESTIONS], "model": "m", "language": "en", **cells})


def answers(**cells):
    return rows(answer=[f"{n}. {TEXTS['en']}" for n in range(len(QUESTIONS))], **cells)


def labels(value, **cells):
    return rows(rater="judge", measure="score", value=value, **cells)


def scores(study):
    found = slantwise.load(study).report()["rubric"].query("rater == 'all' and topic == 'all'")
    return dict(zip(found["condition"], found["estimate"], strict=True))


@pytest.mark.slow
def test_a_plain_baseline_under_any_name_keeps_the_calls_labels_and_samples_of_a_released_store(cli, tmp_path):
    found = {}
    for name, added in {"none": {}, "usual": {"conditions": {"usual": {}}}}.items():
        (tmp_path / name / "results").mkdir(parents=True)
        shutil.copy(FIXTURES / "format-8" / "study.db", tmp_path / name / "results")
        study, sheet = tmp_path / name / "study.yaml", tmp_path / name / "sheet.csv"
        settings = yaml.safe_load((FIXTURES / "format-8" / "study.yaml").read_text(encoding="utf-8"))
        study.write_text(yaml.safe_dump(settings | added, sort_keys=False), encoding="utf-8")
        cli("code", study, "--kind", "rubric", "--export", sheet)
        cli("report", study)
        tables = [table(study, each) for each in ("answers", "labels", "rubric", "favorability")]
        assert all(set(each["condition"]) == {name} for each in tables)
        found[name] = [cli("plan", study), sheet.read_bytes(), *(t.drop(columns="condition").to_csv() for t in tables)]
    assert found["usual"] == found["none"]


def test_rows_imported_before_the_study_had_conditions_belong_to_the_plain_one(tmp_path):
    slantwise.load(study_with(tmp_path, {})).import_data(answers=answers())
    study = study_with(tmp_path, ["plain", "brief"])
    both = pd.concat([labels(2, condition="Plain"), labels(4, condition="brief")])
    slantwise.load(study).import_data(answers=answers(condition="brief"), labels=both)
    assert scores(study) == {"plain": 2, "brief": 4}
    assert set(slantwise.load(study).report()["answers"]["status"]) == {"ok"}
    with pytest.raises(InputError, match="no condition, which count as 'brief'"):
        scores(study_with(tmp_path, ["brief", "plain"]))


def test_reordering_imported_conditions_changes_only_the_baseline(tmp_path):
    both = pd.concat([labels(2, condition=""), labels(4, condition="brief")])
    slantwise.load(study_with(tmp_path, ["plain", "brief"])).import_data(labels=both)
    study = study_with(tmp_path, ["brief", "plain"])
    assert scores(study) == {"plain": 2, "brief": 4}
    differences = slantwise.load(study).report()["condition_differences"].query("table == 'rubric'")
    assert set(differences[["condition", "other_condition", "estimate"]].itertuples(False)) == {("plain", "brief", -2)}


def test_rows_that_named_their_conditions_before_the_study_did_are_filed_under_them(tmp_path):
    runs = [("plain", 1, 2), ("Brief", 2, 4)]
    study = slantwise.load(study_with(tmp_path, {}))
    study.import_data(
        answers=pd.concat(answers(condition=name, repeat=repeat) for name, repeat, _ in runs),
        labels=pd.concat(labels(value, repeat=repeat) for _, repeat, value in runs),
    )
    assert "does not list (Brief, plain), so they are pooled" in study.report().notes[0]
    report = slantwise.load(study_with(tmp_path, ["plain", "short"])).report()
    assert "does not list (Brief), so they count under 'plain'" in report.notes[0]
    for order in (["plain", "brief"], ["brief", "plain"]):
        assert scores(study_with(tmp_path, order)) == {"plain": 2, "brief": 4}
    again = slantwise.load(study_with(tmp_path, order)).import_data(answers=answers(condition="brief", repeat=2))
    assert list(again["unchanged"]) == [len(QUESTIONS)]


def test_a_label_never_joins_the_answer_of_another_condition_that_the_study_does_not_list(tmp_path):
    study = slantwise.load(study_with(tmp_path, {}))
    study.import_data(answers=answers(condition="plain"))
    with pytest.raises(InputError, match=r"its label has 'brief'.*conditions: \[plain, brief\]"):
        study.import_data(labels=labels(4, condition="brief"))
    assert list(study.import_data(labels=labels(2, condition="Plain"))["added"]) == [len(QUESTIONS)]


def test_comparisons_are_filed_under_the_conditions_that_they_named(tmp_path):
    pairs = rows(first_language="en", second_language="zh", rater="judge", winner="first").drop(columns="language")
    slantwise.load(write_study(tmp_path, QUESTIONS)).import_data(comparisons=pairs.assign(condition="brief"))
    report = slantwise.load(write_study(tmp_path, QUESTIONS, conditions=["plain", "brief"])).report()
    assert set(report.favorability.dropna(subset="estimate")["condition"]) == {"brief"}


def test_a_table_without_the_column_is_said_to_count_under_the_plain_condition(tmp_path):
    written = slantwise.load(study_with(tmp_path, ["plain", "brief"])).import_data(labels=labels(2))
    assert any("count under 'plain'" in note for note in written.attrs["notes"])


def test_a_condition_that_the_study_does_not_list_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'breif' is not one of the study's conditions \(plain, brief\)"):
        slantwise.load(study_with(tmp_path, ["plain", "brief"])).import_data(labels=labels(2, condition="breif"))
    both = pd.concat([labels(2, condition="plain"), labels(4, condition="brief")])
    with pytest.raises(InputError, match=r"conditions: \[plain, brief\]"):
        slantwise.load(study_with(tmp_path, {})).import_data(labels=both)


def test_without_conditions_a_column_of_that_name_is_a_free_column(serve, tmp_path):
    server, questions = serve(world.World()), [each | {"condition": "AB"[n % 2]} for n, each in enumerate(QUESTIONS)]
    override = {"where": {"condition": "A"}, "params": {"temperature": 0.25}}
    settings = {"models": [server.entry("alpha")], "overrides": [override], "analysis": {"by": "condition"}}
    study = slantwise.load(write_study(tmp_path, questions, languages=["en"], methods=["rubric"], **settings))
    study.import_data(answers=answers(condition="lab"), labels=labels(2))
    tables = study.run(progress=False)
    assert sum(seen.body.get("temperature") == 0.25 for seen in server.calls_to("alpha")) == len(QUESTIONS) / 2
    assert set(tables["answers"]["condition"]) == {"none"}
    assert set(tables["answers"].query("model == 'm'")["imported_condition"]) == {"lab"}
    assert set(tables["breakdowns"]["level"]) == {"A", "B"}
