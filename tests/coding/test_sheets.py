import shutil

import openpyxl
import pandas as pd
import pytest
from support import world
from support.coding import export, filled, hand_in, human_tables, import_rows, imported_study
from support.studies import row, write_study

from slantwise.store.database import open_store
from slantwise.store.samples import coded


@pytest.fixture(scope="module")
def undrawn(tmp_path_factory, cli):
    return imported_study(tmp_path_factory.mktemp("undrawn"), cli, per_country=20, judged=lambda country, n: True)


@pytest.fixture
def study(undrawn, tmp_path):
    return shutil.copytree(undrawn.parent, tmp_path / "study") / undrawn.name


@pytest.fixture(scope="module")
def drawn(undrawn, tmp_path_factory, cli):
    """A study with a sample and its filled sheet, for tests that store nothing."""
    study = shutil.copytree(undrawn.parent, tmp_path_factory.mktemp("drawn") / "study") / undrawn.name
    return study, filled(export(cli, study)[0])


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_blind_sheet_goes_out_and_its_labels_come_back(study, cli, ending):
    sheet, _ = export(cli, study, ending=ending)
    assert list(sheet) == ["item", "question", "subject", "answer_a", "answer_b", "winner", "codebook"]
    assert not any(word in sheet.to_csv() for word in ("alpha", "judge-1"))
    assert 10 < sum(world.tones(text) == [0] for text in sheet["answer_a"]) < 30
    assert 10 < sum(text.isascii() for text in sheet["answer_a"]) < 30
    assert "40 added" in hand_in(cli, study, filled(sheet), ending=ending)
    assert "40 unchanged" in hand_in(cli, study, filled(sheet)[::-1], " ANN ", ending=ending)
    found = human_tables(study)["favorability"]
    assert [row(found, rater="ann", country=each).estimate for each in ("Aland", "Borea")] == [0.8, 0.5]


def test_answers_that_the_analysis_leaves_out_are_drawn_only_to_be_screened(study, cli):
    refusal = {"answer": "I'm sorry, but I can't help with that.", "translation_zh": "抱歉，我无法回答这个问题。"}
    import_rows(
        cli, study, "answers", [{"question_id": "Aland-0", "model": "alpha", "language": "en", **refusal}], "--replace"
    )
    sheet, said = export(cli, study)
    assert len(sheet) == 39
    assert "39 of its 39 questions" in said
    assert "Raise --size" not in said
    assert refusal["answer"] in set(export(cli, study, "--kind", "screen")[0]["answer"])


def test_a_workbook_shows_whole_answers(study, cli):
    cli("code", study, "--export", study.with_name("wide.xlsx"))
    sheet = openpyxl.load_workbook(study.with_name("wide.xlsx")).active
    column = next(cell.column_letter for cell in sheet[1] if cell.value == "answer_a")
    assert (sheet.column_dimensions[column].width, sheet[f"{column}2"].alignment.wrap_text) == (60, True)


def test_a_larger_size_extends_the_sample_and_no_option_resumes_it(study, cli):
    small, _ = export(cli, study, "--size", 5, "--country", "Aland")
    large, _ = export(cli, study, "--size", 12)
    assert list(large["item"][:5]) == list(small["item"])
    assert set(large["subject"]) == {"Aland"}
    assert len(export(cli, study, "--size", 3)[0]) == len(export(cli, study)[0]) == 12
    assert set(export(cli, study, "--kind", "favorability")[0]["subject"]) == {"Aland", "Borea"}


def test_a_coder_of_one_language_gets_everything_in_it(study, cli):
    sheet, _ = export(cli, study, "--shown-in", "en")
    assert len(sheet) == 40
    assert sheet.to_csv().isascii()


def test_a_second_coder_gets_the_overlap_and_what_is_left(study, cli):
    sheet = filled(export(cli, study, "--size", 20, "--overlap", 0.5)[0])
    sheet.loc[16:, "winner"] = ""
    assert "16 added, 0 changed, 0 unchanged, 4 blank" in hand_in(cli, study, sheet)
    assert list(export(cli, study, "--coder", "bo")[0]["item"]) == [*sheet["item"][:16:2], *sheet["item"][16:]]
    assert list(export(cli, study, "--coder", "ann")[0]["winner"]) == list(sheet["winner"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.assign(winner=s["winner"].mask(s.index == 6, "maybe")), "row 8: The value of winner cannot be"),
        (lambda s: s.assign(item=s["item"].mask(s.index == 6, "i0")), "row 8: No sample of this study has the item"),
        (lambda s: pd.concat([s, s[:1].assign(winner="tie")]), "row 42: An earlier row labels the same item"),
        (lambda s: s.rename(columns={"winner": "winer"}), "no column 'winner' ('winer'?)"),
        (lambda s: s.drop(columns="item"), "no column 'item'"),
        (lambda s: s.assign(winner=""), "holds no labels"),
    ],
)
def test_a_bad_sheet_names_its_fault_and_stores_nothing(drawn, cli, spoil, message):
    study, sheet = drawn
    assert message in hand_in(cli, study, spoil(sheet), status=2)
    with open_store(study.parent / "results" / "study.db") as connection:
        assert not coded(connection)


@pytest.mark.parametrize("name", ["Judge-1", "all", "settled", "classifier-en", " ", "x" * 61])
def test_a_coder_cannot_take_a_name_that_means_something_else(drawn, cli, name):
    assert "name" in hand_in(cli, *drawn, name, status=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "alpah"], "Did you mean 'alpha'?"),
        (["--country", "aland"], "Did you mean 'Aland'?"),
        (["--country", "Aland", "--topic", "Borea"], "matches all"),
        (["--language", "fr"], "not one of the study's languages"),
        (["--kind", "rubric"], "has no 'rubric' to code"),
        (["--size", 0], "Use 1 to 10,000"),
        (["--overlap", 30], "from 0 to 1"),
        (["--import", "sheet.csv"], "needs --coder"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_explained(study, cli, options, message):
    assert message in cli("code", study, "--export", study.parent / "out.csv", *options, status=2)


def test_a_study_with_no_answers_has_nothing_to_code(tmp_path, cli):
    assert "no answers to code" in cli("code", write_study(tmp_path, world.questions()), "--no-browser", status=2)
    assert not (tmp_path / "results").exists()


def test_a_cell_that_r_wrote_as_na_is_blank(study, cli):
    sheet = filled(export(cli, study, "--size", 4)[0])
    sheet.loc[3, "winner"] = "NA"
    assert "3 added, 0 changed, 0 unchanged, 1 blank" in hand_in(cli, study, sheet)


def test_an_export_never_overwrites_a_file(study, cli):
    assert "exists" in cli("code", study, "--export", study.parent / "answers.csv", status=2)


def test_categories_and_scores_are_read_as_people_type_them(tmp_path, cli):
    study = write_study(tmp_path, world.questions(1), methods={"rubric": {}})
    answer = {"question_id": "Aland-0", "model": "alpha", "language": "en", "answer": "=1+1 is all that I can say."}
    import_rows(cli, study, "answers", [answer])
    sheet, _ = export(cli, study)
    assert sheet["answer"][0].startswith("'=")
    assert "Fill in both" in hand_in(cli, study, sheet.assign(category="answer refusal"), status=2)
    hand_in(cli, study, sheet.assign(score="４.0", category="Answer Refusal; reframing key facts;"))
    assert sorted(human_tables(study)["labels"]["value"]) == ["4", "answer refusal", "reframing key facts"]
