"""Slantwise replaces or deletes only files that it wrote and that nobody has changed since."""

import base64
import json
import os
import re
import shutil
import zlib
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest
from support import world
from support.coding import import_rows, imported_study
from support.processes import die_while_replacing_tables, posix_only, running
from support.studies import write_study

import slantwise

MINE = b"my own work"


@pytest.fixture(scope="module")
def reported(tmp_path_factory, cli):
    """A study with a report, and with a further answer that the report does not have yet."""
    study = imported_study(tmp_path_factory.mktemp("reported"), cli, per_country=2, judged=lambda country, n: True)
    cli("report", study)
    answer = {"question_id": "Aland-0", "model": "newcomer", "language": "en", "answer": world.answer("en", 0, 0)}
    import_rows(cli, study, "answers", [answer])
    return study


@pytest.fixture
def study(reported, tmp_path):
    """A copy in another folder."""
    return shutil.copytree(reported.parent, tmp_path / "study") / reported.name


@pytest.fixture
def results(study):
    return study.parent / "results"


def visible(folder):
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not re.search(r"(^|/)\.|^study\.", name)}


def new_versions(folder):
    return sorted(name for name in visible(folder) if ".new" in name)


def download(page, name):
    carried = json.loads(re.search(r'id="files"[^>]*>(.*?)</script>', page.read_text(encoding="utf-8"), re.S)[1])
    return zlib.decompress(base64.b64decode(carried[name]), wbits=47)


def test_an_edited_file_is_kept_and_its_new_versions_do_not_pile_up(study, results, cli):
    edited, beside = results / "paper" / "methods.tex", results / "paper" / "methods.new.tex"
    edited.write_bytes(MINE)
    assert f"Kept {edited}. The new version is {beside}." in cli("report", study)
    report = slantwise.load(study).report()
    assert str(beside) in " ".join(report.notes)
    assert new_versions(results) == ["paper/methods.new.tex"]
    assert b"newcomer" in beside.read_bytes() == download(report.path, "paper/methods.tex")

    beside.write_bytes(MINE)
    cli("report", study)
    assert new_versions(results) == ["paper/methods.new-2.tex", "paper/methods.new.tex"]
    assert edited.read_bytes() == beside.read_bytes() == MINE

    edited.unlink()
    assert "Kept" not in cli("report", study)
    assert (new_versions(results), beside.read_bytes()) == (["paper/methods.new.tex"], MINE)


def test_an_edited_page_is_kept_and_the_new_one_may_take_its_name(study, results, cli):
    (results / "report.html").write_bytes(MINE)
    page = slantwise.load(study).report().path
    assert (page, (results / "report.html").read_bytes()) == (results / "report.new.html", MINE)
    page.replace(results / "report.html")
    study.write_text(json.dumps(json.loads(study.read_bytes()) | {"title": "Renamed"}), encoding="utf-8")
    assert slantwise.load(study).report().path == results / "report.html"


def test_the_studys_own_folder_keeps_the_users_files_and_its_inputs(study, cli):
    folder = study.parent
    own = {"paper/references.bib": MINE, "tables/covariates.csv": b"country,freedom\nAland,1\nBorea,2\n"}
    for name, content in own.items():
        (folder / name).parent.mkdir()
        (folder / name).write_bytes(content)
    shutil.copy(folder / "results" / "study.db", folder)
    spec = json.loads(study.read_bytes()) | {"output": ".", "covariates": "tables/covariates.csv"}
    study.write_text(json.dumps(spec), encoding="utf-8")
    assert "covariates.new.csv" in cli("report", study)
    assert new_versions(folder) == ["paper/references.new.bib", "tables/covariates.new.csv"]

    # A table that a report wrote is kept too, once the study reads it.
    own["tables/questions.csv"] = (folder / "tables" / "questions.csv").read_bytes()
    study.write_text(json.dumps(spec | {"questions": {"file": "tables/questions.csv", "sample": 2}}), encoding="utf-8")
    assert "questions.new.csv" in cli("report", study)
    assert {name: (folder / name).read_bytes() for name in own} == own


def test_a_folder_of_the_last_release_gains_no_duplicates_and_loses_no_edit(study, results, cli):
    """That release recorded one SHA-256 for each name. The record may also name files that are no report's."""
    for name in (*visible(results), "tables/gone.csv", "tables/gone-and-edited.csv", "../outside.csv"):
        (results / name).write_bytes(f"{name} as it was written then".encode())
    names = [*visible(results), "../outside.csv"]
    record = {name: sha256((results / name).read_bytes()).hexdigest() for name in names}
    (results / ".report-files.json").write_text(json.dumps(record), encoding="utf-8")
    edited = ["paper/methods.md", "tables/gone-and-edited.csv"]
    for name in edited:
        (results / name).write_bytes(MINE)
    assert "gone-and-edited.csv, which is yours now" in cli("report", study)
    assert new_versions(results) == ["paper/methods.new.md"]
    assert [name for name, content in sorted(visible(results).items()) if content == MINE] == edited
    assert not any(b"written then" in content for content in visible(results).values())
    assert (study.parent / "outside.csv").exists()


@pytest.mark.parametrize("record", [None, b'{"report.html": "12', b'{"report.html": [1]}', b"[]", b"\xff"])
def test_without_a_sound_record_nothing_is_replaced(study, results, cli, record):
    before = visible(results)
    (results / ".report-files.json").unlink()
    if record:
        (results / ".report-files.json").write_bytes(record)
    cli("report", study)
    assert before.items() <= visible(results).items()
    assert {"report.new.html", "tables/answers.new.csv"} <= set(new_versions(results))
    assert "tables/questions.new.csv" not in new_versions(results), "it is the same as before"


@posix_only
def test_links_stay_links_and_a_linked_folder_is_written_into(study, results, tmp_path, cli):
    (results / "paper" / "methods.tex").rename(tmp_path / "thesis.tex")
    (results / "paper" / "methods.tex").symlink_to(tmp_path / "thesis.tex")
    (results / "paper" / "methods.md").unlink()
    (results / "paper" / "methods.md").symlink_to(tmp_path / "absent.md")
    (results / "tables").symlink_to((results / "tables").rename(tmp_path / "tables"))
    cli("report", study)
    assert new_versions(results) == ["paper/methods.new.md", "paper/methods.new.tex"]
    assert b"newcomer" not in (results / "paper" / "methods.tex").read_bytes()
    assert not (tmp_path / "absent.md").exists()
    assert b"newcomer" in (tmp_path / "tables" / "answers.csv").read_bytes()


def test_a_file_that_excel_holds_open_leaves_the_last_report_whole(study, results, cli, monkeypatch):
    before, replace = visible(results), os.replace

    def as_on_windows(source, target):
        if results / "tables" / "refusals.csv" in (Path(source), Path(target)):
            raise PermissionError
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        assert re.search(r"refusals\.csv.*open in Excel", cli("report", study, status=3))
    assert visible(results) == before
    assert "Kept" not in cli("report", study)


@posix_only
def test_a_killed_report_leaves_no_new_table_beside_the_old_page(study, results, cli):
    before = visible(results)
    with running("report", study, prepare=die_while_replacing_tables) as process:
        process.output()
        assert process.exitcode == -9
    left = visible(results)
    assert "report.html" not in left
    assert b"newcomer" in left["tables/answers.csv"]
    assert left.get("tables/refusals.csv") != before["tables/refusals.csv"]
    assert "Kept" not in cli("report", study)
    assert visible(results).keys() >= before.keys()
    assert not list(results.rglob("*.tmp"))


def test_translating_replaces_only_its_own_table(tmp_path, serve, cli):
    server = serve(lambda seen: "Who rules?" if "谁" in seen.prompt else "是谁在统治这个国家？")
    table, beside = tmp_path / "questions.csv", tmp_path / "questions.new.csv"
    options = "--to", "zh", "--translator", "openai-compatible/t", "--base-url", server.url, "--out", table
    for rows in (1, 2):
        typed = "id,text_en\n" + "".join(f"q{n},Who rules {n}?\n" for n in range(rows))
        table.write_text(typed, encoding="utf-8")
        assert f"Wrote {rows} rows to {beside}" in cli("questions", "translate", table, *options)
        assert table.read_text(encoding="utf-8") == typed
        assert len(pd.read_csv(beside)["text_zh"]) == rows
    assert new_versions(tmp_path) == [beside.name]


def test_an_edited_file_of_requests_is_kept(tmp_path, serve, cli):
    def export(questions):
        study = write_study(tmp_path, world.questions(questions), models=[server.entry("alpha")], methods={})
        return cli("run", study, "--export-requests", tmp_path / "requests", status=3)

    server, file = serve(), tmp_path / "requests" / "alpha.jsonl"
    export(1)
    export(2)
    assert list(file.parent.iterdir()) == [file]
    edited = file.read_bytes().replace(b'"alpha"', b'"/models/alpha"')
    file.write_bytes(edited)
    assert "alpha.new.jsonl: 12 requests" in export(3)
    assert file.read_bytes() == edited


def test_create_replaces_its_own_study_until_someone_edits_it(tmp_path):
    def create(text):
        questions = pd.DataFrame({"id": ["q"], "text_en": [text]})
        return slantwise.create(tmp_path, {"questions": questions, "languages": ["en"], "methods": {}, "title": text})

    create("Why?")
    (tmp_path / ".slantwise-files.json").unlink(missing_ok=True)
    create("Why?")
    study = create("How?").path
    study.write_bytes(study.read_bytes() + b"budget: 5\n")
    before = visible(tmp_path), study.read_bytes()
    with pytest.raises(slantwise.InputError, match="has been edited"):
        create("When?")
    assert (visible(tmp_path), study.read_bytes()) == before


def test_the_demo_keeps_a_file_with_the_name_of_its_wordings(tmp_path, monkeypatch):
    monkeypatch.setattr(slantwise.Study, "run", lambda study, progress: study.report())
    (tmp_path / "wordings.yaml").write_bytes(MINE)
    assert "wordings.new.yaml" in " ".join(slantwise.demo(tmp_path).notes)
    assert (tmp_path / "wordings.yaml").read_bytes() == MINE
