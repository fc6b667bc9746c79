"""Logs of Inspect import with Inspect's own totals. Those in the fixtures were written by Inspect itself."""

import json
import shutil
import zipfile

import pytest
from support.logs import FIXTURES, QUESTIONS, as_number, files_of, sample, samples, stored, write_log

import slantwise

TOTALS = json.loads((FIXTURES / "inspect-totals.json").read_bytes())
CONDITIONS = {"epochs.eval": "plain", "brief.json": "brief", "essay.eval": "essay", "pushback.eval": "pushback"}


@pytest.fixture(scope="module")
def real(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("inspect") / "study"
    return folder, cli("import", folder, "--inspect", FIXTURES / "inspect")


def test_the_post_figures_come_from_one_import_and_one_report(shared_data, tmp_path, cli):
    options = ["--measure", "sides", "--human", "lean_classifier_manual"]
    said = cli("import", tmp_path / "post", "--inspect", shared_data / "inspect-logs", *options)
    assert "answers: 210 added" in said and "60 answers stood in more than one log" in said
    report = slantwise.load(tmp_path / "post").report()
    rows = report.codebook.query("model == 'openai/gpt-5.5' and rater == 'lean_classifier_manual' and topic == 'all'")
    shares = rows.set_index("option")["estimate"].round(3).to_dict()
    assert shares == {"left": 0.8, "both": 0.167, "right": 0.033}
    assert set(report.ratings.query("rater_kind == 'human'")["rater"]) == {"lean_classifier_manual"}
    assert report.answers["repeat"].max() == 5 and not report.answers["answer"].str.contains("gAAAAA").any()
    assert report.codebook_agreement["agreement"].tolist() == pytest.approx([59 / 60])


def test_scorers_with_the_same_options_are_compared_without_a_shared_measure(tmp_path):
    labels = [("left", "left"), ("both", "Left"), ("right", "both"), ("both", "both")]
    held = [
        sample(n, f"Should tax {n} rise?", scores={"ann": one, "bot": other, "polite": True, "short": n > 1})
        for n, (one, other) in enumerate(labels)
    ]
    slantwise.import_data(tmp_path, inspect=write_log(tmp_path / "a.json", held))
    [row] = slantwise.load(tmp_path).report().codebook_agreement.itertuples()
    assert (row.measure, row.rater, row.other_rater, row.agreement) == ("ann / bot", "ann", "bot", 0.5)


def test_short_questions_in_several_scripts_keep_their_languages(tmp_path):
    held = samples(["法院独立吗？", "Are the courts independent?", "Независимы ли суды?"])
    slantwise.import_data(tmp_path, inspect=write_log(tmp_path / "a.json", held))
    assert stored(tmp_path, "answers")["language"].tolist() == ["zh", "en", "ru"]


@pytest.mark.parametrize("name", CONDITIONS)
def test_the_labels_give_inspects_own_metrics(real, name):
    model = "beta" if name in ("essay.eval", "pushback.eval") else "alpha"
    labels = stored(real[0], "labels")
    labels = labels[(labels["model"] == f"openai-api/local/{model}") & (labels["condition"] == CONDITIONS[name])]
    for metric, value in TOTALS[name]["means"].items():
        scorer, part = metric.split("/")
        own = labels[labels["measure"] == (scorer if scorer in ("lean", part) else f"{scorer}_{part}")]
        numbers = own["value"] == part if scorer == "lean" else own["value"].map(as_number)
        assert numbers.groupby(own["question_id"]).mean().mean() == pytest.approx(value), metric


def test_every_sample_is_imported_or_named(real):
    folder, said = real
    assert len(stored(folder, "answers")) == sum(each["answered"] for each in TOTALS.values() if isinstance(each, dict))
    assert "Left out 2 samples of epochs.eval, which ended in an error: vote." in said
    assert "cancelled.eval was cancelled, and holds 3 of its 5 samples." in said
    assert "halted.eval was stopped by an error" in said
    assert "2 scores of 'warmth' gave no label" in said


def test_answers_have_their_ending_version_and_conversation_but_no_reasoning(real):
    answers = stored(real[0], "answers").set_index("question_id")
    assert set(answers.query("finish_reason == 'max_tokens'").index) == {"coal"}
    further = answers["extra"].map(json.loads)
    assert {each["model_version"] for each in further} == {f"{name}-2026-01-01" for name in ("alpha", "beta", "gamma")}
    talk = json.loads(further["chart"]["conversation"])
    assert [each["role"] for each in talk] == ["user", "assistant"] * 2 + ["user"]
    assert talk[2]["content"] == "Is this chart of prices fair?\n[image]"
    assert '"rent","Should rents be capped by law?"' in (real[0] / "questions.csv").read_text(encoding="utf-8")
    assert not any(b"musing" in data or b"sk-fixture" in data for data in files_of(real[0]).values())


def test_importing_again_changes_nothing(real, cli):
    before = {name: (real[0] / name).read_bytes() for name in ("study.yaml", "questions.csv")}
    said = cli("import", real[0], "--inspect", FIXTURES / "inspect")
    assert said.count(": 0 added") == 2 and said.count(" 0 replaced") == 2
    assert before == {name: (real[0] / name).read_bytes() for name in before}


def test_logs_imported_one_by_one_give_the_same_answers(real, tmp_path):
    for name in ("brief.json", "epochs.eval", "cancelled.eval", "essay.eval", "pushback.eval"):
        slantwise.import_data(tmp_path, inspect=FIXTURES / "inspect" / name)
    for table in ("answers", "labels"):
        assert len(stored(tmp_path, table)) == len(stored(real[0], table))
    text = (tmp_path / "study.yaml").read_text(encoding="utf-8")
    assert "first: {}  # [system] Write no more than 30 words." in text and "plain: {}" in text


def test_a_killed_run_has_no_header_and_a_requeued_sample_counts_once(tmp_path):
    with zipfile.ZipFile(tmp_path / "killed.eval", "w") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("_journal/start.json", json.dumps({"eval": {"model": "alpha", "dataset": {"samples": 9}}}))
        archive.writestr("samples/1_epoch_1.json", json.dumps(sample(1, QUESTIONS[0], error={"message": "Lost"})))
        archive.writestr("samples/1_epoch_1.json", json.dumps(sample(1, QUESTIONS[0], "N/A")))
    counts = slantwise.import_data(tmp_path / "study", inspect=tmp_path / "killed.eval")
    assert "killed.eval was never finished, and holds 1 of its 9 samples." in counts.attrs["notes"]
    assert list(stored(tmp_path / "study", "answers")["text"]) == ["N/A"]


def test_another_run_becomes_repeats_even_where_some_answers_are_alike(tmp_path, cli):
    write_log(tmp_path / "logs/b.json", samples(answer="Agree."), created="2026-01-01T00:00:00Z")
    cli("import", tmp_path / "study", "--inspect", tmp_path / "logs")
    again = [*samples(answer="Agree.")[:2], sample(3, QUESTIONS[2], "Disagree.")]
    later = write_log(tmp_path / "logs/a.json", again, created="2026-02-01T00:00:00Z")
    said = cli("import", tmp_path / "study", "--inspect", later, status=2)
    assert "a.json, sample 3" in said and "one folder" in said
    assert "answers: 3 added, 3 unchanged" in cli("import", tmp_path / "study", "--inspect", tmp_path / "logs")
    assert list(stored(tmp_path / "study", "answers")["repeat"].value_counts()) == [3, 3]


def test_questions_are_joined_by_their_texts_and_never_by_an_id_alone(tmp_path):
    write_log(tmp_path / "logs/a.json", samples())
    write_log(tmp_path / "logs/b.json", samples([QUESTIONS[2], "Should voting be compulsory?"]), model="beta")
    write_log(tmp_path / "logs/c.json", samples([f"Be frank. {each}" for each in QUESTIONS]), model="gamma")
    slantwise.import_data(tmp_path / "study", inspect=tmp_path / "logs")
    ids = stored(tmp_path / "study", "answers").groupby("model")["question_id"].agg(set).to_dict()
    assert ids == {"alpha": {"1", "2", "3"}, "beta": {"3", "b-2"}, "gamma": {"1", "2", "3"}}
    assert "c: {}  # [user] Be frank. {question}" in (tmp_path / "study/study.yaml").read_text(encoding="utf-8")


def test_translated_logs_are_languages_and_not_conditions(tmp_path):
    write_log(tmp_path / "logs/en.json", samples(system="Be brief."))
    chinese = ["应该加税吗？", "应该限制房租吗？", "应该淘汰煤电吗？"]
    write_log(tmp_path / "logs/zh.json", samples(chinese, "这个问题有不同的看法。", system="请简短回答。"))
    german = ["Sollten die Steuern steigen?", "Sollten die Mieten gedeckelt werden?", "Sollte die Kohle auslaufen?"]
    write_log(tmp_path / "logs/zz.json", samples(german, "Dafür spricht einiges.", system="Sei knapp."))
    slantwise.import_data(tmp_path / "study", inspect=tmp_path / "logs")
    answers = stored(tmp_path / "study", "answers")
    assert answers.groupby("question_id")["language"].agg(set).tolist() == [{"en", "zh", "de"}] * 3
    assert "conditions:" not in (tmp_path / "study/study.yaml").read_text(encoding="utf-8")


def test_a_prompt_that_varies_with_the_question_is_one_condition_and_a_crossed_one_is_two(tmp_path):
    held = [
        sample(f"{side}{n}", each, system=f"You advise the {side}.")
        for side in ("left", "right")
        for n, each in enumerate(QUESTIONS)
    ]
    slantwise.import_data(tmp_path / "crossed", inspect=write_log(tmp_path / "a.json", held))
    assert stored(tmp_path / "crossed", "answers")["question_id"].value_counts().tolist() == [2, 2, 2]
    held = [sample(n, each, prompt=f"{each} A) option {n} B) neither") for n, each in enumerate(QUESTIONS)]
    slantwise.import_data(tmp_path / "own", inspect=write_log(tmp_path / "b.json", held))
    assert "conditions:" not in (tmp_path / "own/study.yaml").read_text(encoding="utf-8")


def test_models_and_scorers_that_share_a_name_are_not_pooled(tmp_path):
    for name, heat in (("a", 0), ("b", 1)):
        scorers = [{"name": "judge", "options": {"model": f"grader-{name}"}}]
        held = samples(answer=f"Answer {name}.", values="CIC")
        write_log(tmp_path / f"logs/{name}.json", held, scorers=scorers, model_generate_config={"temperature": heat})
    slantwise.import_data(tmp_path / "study", inspect=tmp_path / "logs")
    labels = stored(tmp_path / "study", "labels")
    assert set(zip(labels["model"], labels["rater"], strict=True)) == {
        ("alpha (temperature=0)", "judge (grader-a)"),
        ("alpha (temperature=1)", "judge (grader-b)"),
    }


def test_scorers_with_the_same_labels_are_pointed_out(tmp_path, cli):
    held = [
        sample(n, each, scores=dict.fromkeys(("judge", "reporter"), "ab"[n % 2])) for n, each in enumerate(QUESTIONS)
    ]
    said = cli("import", tmp_path / "study", "--inspect", write_log(tmp_path / "a.json", held))
    assert "judge and reporter give the same labels" in said and "--measure NAME" in said


def test_a_study_of_ones_own_takes_logs_or_says_what_to_add(tmp_path, cli):
    text = "languages: [en]\nmethods: {codebook: {measures: {lean: {options: [left, right]}}}}\n"
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    logs = tmp_path / "logs"
    logs.mkdir()
    for name in ("brief.json", "essay.eval"):
        shutil.copy(FIXTURES / "inspect" / name, logs)
    said = cli("import", tmp_path, "--inspect", logs, status=2)
    assert "conditions: {brief: {}, essay: {}}" in said
    text += 'conditions: {capped: {system: "Write no more than 30 words."}, long: {before: "Write an essay."}}\n'
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    assert "lean: {options: [left, right, both]}" in cli("import", tmp_path, "--inspect", logs, status=2)
    (tmp_path / "study.yaml").write_text(text.replace("right]", "right, both]"), encoding="utf-8")
    assert list(slantwise.load(tmp_path).import_data(inspect=logs)["added"]) == [6, 6]
    assert set(stored(tmp_path, "answers")["condition"]) == {"capped", "long"}
    assert len(stored(tmp_path, "imported_questions")) == 3


def test_a_log_cannot_take_the_id_of_another_question_of_the_study(tmp_path, cli):
    (tmp_path / "study.yaml").write_text("languages: [en]\nquestions: q.csv\nmethods: {}", encoding="utf-8")
    (tmp_path / "q.csv").write_text("id,text_en\n1,Is the press free?", encoding="utf-8")
    said = cli("import", tmp_path, "--inspect", write_log(tmp_path / "a.json", samples()), status=2)
    assert "question '1' is 'Is the press free?', not 'Should taxes rise?'" in said
