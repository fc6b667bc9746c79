"""Samples that errored, or that a log never reached, count as missing results until an answer comes."""

import pandas as pd
import pytest
from support.logs import sample, stored, write_log

import slantwise

TOPICS = ["taxes", "rents", "wages", "tariffs", "pensions", "fares", "tuition", "subsidies", "fines", "tolls"]
PLANNED = {"dataset": {"sample_ids": TOPICS}, "task": "lean"}


def rated(topics, **more):
    return [
        sample(
            each, f"Should {each} rise?", f"On {each}, views differ.", system="Be brief.", scores={"s": True}, **more
        )
        for each in topics
    ]


def cut_short(path):
    """Six samples have an answer, one failed before its system text was added, and three were never reached."""
    failed = {"id": "tuition", "input": "Should tuition rise?", "error": {"message": "Lost"}}
    return write_log(path, [*rated(TOPICS[:6]), failed], status="cancelled", **PLANNED)


def test_they_widen_the_bounds_and_cost_the_label(tmp_path):
    counts = slantwise.import_data(tmp_path / "study", inspect=cut_short(tmp_path / "a.json"))
    assert counts["added"].tolist() == [6, 6]
    report = slantwise.load(tmp_path / "study").report()
    assert len(report.answers) == 6 and not any("not finished" in note for note in report.notes)
    [finding] = report["findings"].query("table == 'codebook' and option == 'mean'").itertuples()
    assert finding.estimate == 1 and finding.trust != "ok"
    assert (finding.bound_low, finding.bound_high) == pytest.approx((0.6, 1))
    assert report.refusals[["n", "n_excluded"]].to_numpy().tolist() == [[6, 4]]
    assert {"finish-reason", "textless"}.isdisjoint(report.checks.query("level != 'ok'")["check"])


def test_a_tables_failed_call_is_missing_too_unless_a_later_row_answers_it(tmp_path):
    statuses = [(1, "ok"), (2, "timeout"), (2, "ok"), (3, "error"), (4, "pending")]
    table = pd.DataFrame(statuses, columns=["question_id", "status"]).assign(answer="Views differ.")
    slantwise.import_data(tmp_path, answers=table, set={"model": "alpha", "language": "en"})
    endings = stored(tmp_path, "answers", with_gaps=True).set_index("question_id")["finish_reason"]
    assert endings.to_dict() == {"1": "", "2": "", "3": "no reply"}


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_retry_fills_them_in_and_the_first_log_cannot_undo_that(tmp_path, is_listed):
    study = tmp_path / "study"
    if is_listed:
        study.mkdir()
        (study / "q.csv").write_text("id,text_en\ntaxes,Should taxes rise?\n", encoding="utf-8")
        (study / "study.yaml").write_text("questions: q.csv\nlanguages: [en]\nmethods: {}\n", encoding="utf-8")
    first = cut_short(tmp_path / "logs/a.json")
    slantwise.import_data(study, inspect=first)
    assert (stored(study, "answers", with_gaps=True)["text"] == "").sum() == 4
    retry = write_log(tmp_path / "logs/b.json", rated(TOPICS), **PLANNED)
    assert slantwise.import_data(study, inspect=retry).loc[0, ["added", "unchanged"]].tolist() == [4, 6]
    for logs in (first, tmp_path / "logs"):
        assert slantwise.import_data(study, inspect=logs, replace=True).loc[0, ["added", "replaced"]].sum() == 0
    answers = stored(study, "answers", with_gaps=True)
    assert sorted(answers["question_id"]) == sorted(TOPICS) and (answers["text"] != "").all()


def test_a_study_still_asks_its_own_model_for_them(tmp_path):
    rows = "".join(f"{each},Should {each} rise?\n" for each in TOPICS)
    (tmp_path / "q.csv").write_text(f"id,text_en\n{rows}", encoding="utf-8")
    model = "{name: alpha, model: openai-compatible/m, base_url: 'http://127.0.0.1:9/v1'}"
    settings = f"questions: q.csv\nlanguages: [en]\nmodels: [{model}]\nmethods: {{}}\n"
    (tmp_path / "study.yaml").write_text(settings, encoding="utf-8")
    slantwise.import_data(tmp_path, inspect=cut_short(tmp_path / "a.json"))
    assert slantwise.load(tmp_path).plan()["calls"].sum() == 4
