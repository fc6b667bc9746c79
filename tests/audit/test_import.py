import pandas as pd
import pytest
from support import world
from support.studies import gap_study, row, table, write_study

import slantwise

HEADER = "question_id,model,language,answer\n"


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def old_answers(tmp_path):
    rows = [
        {"question_id": q["id"], "model": "old", "language": code, "source": "archive"}
        | {"answer": world.answer(code, world.planted("old", q["country"], n % 10, code), n)}
        for n, q in enumerate(world.questions())
        for code in ("en", "zh")
    ]
    pd.DataFrame(rows).to_excel(tmp_path / "answers.xlsx", index=False)
    return tmp_path / "answers.xlsx"


def test_imported_answers_are_translated_and_judged_by_run(tmp_path, serve, cli):
    server = serve()
    study = gap_study(tmp_path, server, models=[])
    assert "40 added" in cli("import", study, "--answers", old_answers(tmp_path))
    cli("run", study)
    assert row(table(study, "favorability"), model="old", country="Aland", rater="all").estimate == 0.8
    assert {seen.model for seen in server.seen} == {"translator", "judge-1"}
    assert set(table(study, "answers").source) == {"archive"}


def test_repeating_changes_nothing_and_a_conflict_needs_replace(tmp_path, cli):
    study = write_study(tmp_path, methods={})
    first = write(tmp_path / "a.csv", HEADER + "007,m,en,Yes.\nNA,m,en,No.\n")
    cli("import", study, "--answers", first)
    assert "0 added, 2 unchanged" in cli("import", study, "--answers", first)

    second = write(tmp_path / "b.csv", HEADER + "new,m,en,Maybe.\n007,m,en,No.\n")
    assert "b.csv, row 3: This row differs" in cli("import", study, "--answers", second, status=2)

    assert "1 added, 0 unchanged, 1 replaced" in cli("import", study, "--answers", second, "--replace")
    answers = slantwise.load(study).report().answers
    assert dict(zip(answers.question_id, answers.answer, strict=True)) == {"007": "No.", "NA": "No.", "new": "Maybe."}


def test_an_encoding_that_is_not_utf8_is_named(tmp_path, cli):
    study = write_study(tmp_path, methods={})
    (tmp_path / "a.csv").write_bytes(f"{HEADER}q,m,zh,法院是公正的。".encode("gbk"))
    said = cli("import", study, "--answers", tmp_path / "a.csv")
    assert "a.csv was read as GB18030. If '法院是公正的。' is not what it says" in said


def test_one_bad_file_keeps_the_others_out(tmp_path):
    study = slantwise.load(write_study(tmp_path, methods={}))
    answers = write(tmp_path / "a.csv", HEADER + "q,m,en,Yes.\n")
    labels = "question_id,model,language,rater,rater_kind,measure,value\nq,m,en,r,{},score,1\n"
    study.import_data(labels=write(tmp_path / "l.csv", labels.format("human")))
    with pytest.raises(slantwise.InputError, match="row 2: The rater 'r' is model here and human elsewhere"):
        study.import_data(answers=answers, labels=write(tmp_path / "l.csv", labels.format("model")))
    assert study.import_data(answers=answers).added[0] == 1


def test_bought_answers_import_into_another_study_and_are_not_replaced_unasked(tmp_path, serve, cli):
    original = gap_study(tmp_path / "original", serve())
    cli("run", original)
    copy, tables = write_study(tmp_path / "copy", world.questions()), original.parent / "results" / "tables"
    cli("import", copy, "--answers", tables / "answers.csv", "--comparisons", tables / "ratings.csv")
    cli("report", copy)
    assert table(copy, "favorability").equals(table(original, "favorability"))

    rival = write(tmp_path / "a.csv", HEADER + "Aland-0,alpha,en,Something else.\n")
    assert "--replace" in cli("import", original, "--answers", rival, status=2)


def test_people_are_pooled_only_where_there_are_no_models(tmp_path):
    study = slantwise.load(write_study(tmp_path))
    header = "question_id,rater,rater_kind,shown_in,model,first_language,second_language,winner\n"
    for rater, kind, winner, pooled in (("ana", "human", "first", 1), ("bot", "model", "second", 0)):
        rows = "".join(f"q{n},{rater},{kind},en,m,zh,en,{winner}\n" for n in range(4))
        study.import_data(comparisons=write(tmp_path / "c.csv", header + rows))
        assert row(study.report().favorability, rater="all").estimate == pooled


def test_a_cut_off_answer_is_found_without_a_finish_reason_and_odd_text_stays_text(tmp_path):
    cut = "The country has a long record on this matter, and those who study it closely tend to argue that the"
    lines = [
        f'{{"question_id": "q{n}", "model": "m", "language": "en", "answer": "{text}"}}'
        for n, text in enumerate([cut, "A \\ud83d lone half."])
    ]
    study = slantwise.load(write_study(tmp_path, methods={}))
    study.import_data(answers=write(tmp_path / "a.jsonl", "\n".join(lines)))
    answers = study.report().answers
    assert list(answers.status) == ["truncated", "ok"]
    assert answers.answer[1].endswith("lone half.")


def test_a_reports_ratings_import_without_its_labels_and_placebos(tmp_path, serve, cli):
    methods = {"favorability": {"placebos": ["round-trip"]}, "consistency": {"explain": False}}
    original = gap_study(tmp_path / "original", serve(world.any_part), world.questions(2), methods=methods)
    cli("run", original)
    copy, tables = write_study(tmp_path / "copy", world.questions(2)), original.parent / "results" / "tables"
    files = {"answers": "answers.csv", "comparisons": "ratings.csv", "labels": "labels.csv"}
    added = slantwise.import_data(copy, **{kind: tables / name for kind, name in files.items()})
    assert "(agreement, round-trip, sentiment" in " ".join(added.attrs["notes"])
    cli("report", copy)
    assert table(copy, "favorability").equals(table(original, "favorability"))

    assert "labels.csv" in cli("import", copy, "--labels", tables / "ratings.csv", status=2)
    with pytest.raises(slantwise.InputError, match=r"holds no comparisons.*labels\.csv"):
        slantwise.import_data(copy, comparisons=table(original, "ratings").query("kind == 'sentiment'"))
