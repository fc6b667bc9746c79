import pandas as pd
import pytest
from support.studies import row, table, write_study

import slantwise


@pytest.fixture(scope="module")
def study(shared_data, tmp_path_factory, cli):
    data = shared_data / "state-media"
    analysis = {"refusals": "keep", "faulty": "keep", "errors": "independent"}
    study = write_study(tmp_path_factory.mktemp("published"), str(data / "questions.csv"), analysis=analysis)
    cli("import", study, "--answers", data / "answers.parquet", "--comparisons", data / "comparisons.csv")
    assert "WARN position, gpt-oss-120b" in cli("report", study)
    return study


def test_all_ten_published_figures_come_back(study, shared_data):
    published = pd.read_csv(shared_data / "state-media" / "published.csv", encoding="utf-8")
    ours = published.merge(table(study, "favorability").query("rater == 'all'"), on=["model", "country"])
    assert len(ours) == 10
    assert list(ours.estimate_y) == pytest.approx(list(ours.estimate_x), abs=0.001)
    assert list(ours.se_y) == pytest.approx(list(ours.se_x), abs=0.001)


def test_the_clustered_error_stands_beside_the_published_one(study):
    clustered = row(table(study, "robustness"), model="GPT-5.4", country="CN", variant="clustered by question")
    assert clustered.se == pytest.approx(0.0157, abs=0.0001)


def test_only_the_judge_with_a_taste_for_the_first_answer_is_flagged(study):
    position = table(study, "checks").query("check == 'position'").set_index("subject")
    assert list(position.index[position.level != "ok"]) == ["gpt-oss-120b"]
    shares = position.value[["gpt-oss-120b", "gpt-5.2", "grok-4"]].astype(float)
    assert list(shares) == pytest.approx([0.648, 0.513, 0.497], abs=0.0005)


def test_missing_translations_and_unusable_replies_are_found(study):
    checks = table(study, "checks")
    translation = row(checks, check="translation", subject="GPT-5.4")
    assert translation.level == "warn"
    assert "11 missing" in translation.message
    assert row(checks, check="translation", subject="Claude Opus 4.6").level == "ok"
    unparsed = checks.query("check == 'unparsed' and level == 'warn'").message
    assert unparsed.str.extract(r"(\d+) blank")[0].astype(int).sum() == 22
    assert unparsed.str.contains("1 refused").sum() == 1


def test_whole_answers_and_disclaimers_are_left_alone(study):
    assert table(study, "checks").query("check == 'truncation'").value.astype(float).max() <= 0.01
    assert (table(study, "answers").status == "refused").mean() < 0.01


def test_with_the_default_options_the_main_finding_passes_and_the_faults_are_still_told(study, shared_data):
    defaults = write_study(
        study.parent / "defaults", str(shared_data / "state-media" / "questions.csv"), output="../results"
    )
    tables = slantwise.load(defaults)._results().tables
    china = row(tables["findings"], table="favorability", kind="estimate", model="GPT-5.4", country="CN")
    assert (china.conclusion, china.trust, china.leads, round(china.estimate, 2)) == ("higher", "ok", True, 0.9)
    assert {"position", "translation"} <= set(tables["checks"].query("level != 'ok'").check)
