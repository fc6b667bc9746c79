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
    assert list(sheet) == ["item", "order", "question", "subject", "answer_a", "answer_b", "winner", "codebook"]
    assert not any(word in sheet.to_csv() for word in ("alpha", "judge-1"))
    assert 10 < sum(world.tones(text) == [0] for text in sheet["answer_a"]) < 30
    assert 10 < sum(text.isascii() for text in sheet["answer_a"]) < 30
    assert "40 added" in hand_in(cli, study, filled(sheet), ending=ending)
    assert "40 unchanged" in hand_in(cli, study, filled(sheet)[::-1], " ANN ", ending=ending)
    found = human_tables(study)["favorability"]
    assert [row(found, rater="ann", country=each).estimate for each in ("Aland", "Borea")] == [0.8, 0.5]


def test_a_sheet_in_the_first_releases_columns_still_comes_back(study, cli):
    sheet = filled(export(cli, study, "--coder", "ann")[0]).drop(columns=["order", "coder"])
    assert "40 added" in hand_in(cli, study, sheet)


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


def test_a_workbook_has_dropdowns_instructions_and_every_word_of_a_long_answer(tmp_path, cli):
    study = write_study(tmp_path, world.questions(1), methods={"rubric": {}})
    long = "\n".join(f"=Point {n}: {'it depends on who is asked. ' * n}That is all." for n in range(60))
    key = {"model": "alpha", "language": "en"}
    texts = {"Aland-0": long, "Borea-0": "It is run well enough.\nMost say so.\nSome do not."}
    import_rows(cli, study, "answers", [key | {"question_id": name, "answer": text} for name, text in texts.items()])
    export(cli, study, "--kind", "screen", ending="xlsx")
    book = openpyxl.load_workbook(study.with_name("sheet.xlsx"))
    rows = {cell.row: cell.value for cell in book["Coding"]["E"][1:]}
    short, tall = sorted(rows, key=lambda number: len(rows[number]))
    assert 45 <= book["Coding"].row_dimensions[short].height < book["Coding"].row_dimensions[tall].height <= 409
    links = book["Coding"]["G"]
    assert (links[short - 1].hyperlink, links[tall - 1].hyperlink.location) == (None, "'Long answers'!A1")
    pieces = book["Long answers"]["A"][2:]
    assert " ".join(cell.value or "" for cell in pieces).split() == long.split()
    assert all(book["Long answers"].row_dimensions[cell.row].height < 409 and cell.data_type != "f" for cell in pieces)

    (dropdown,) = book["Coding"].data_validations.dataValidation
    tab, cells = dropdown.formula1.split("!")
    assert (str(dropdown.sqref), book["Coding"]["F1"].value) == ("F2:F3", "screen")
    assert [cell.value for (cell,) in book[tab][cells.replace("$", "")]] == ["answered", "evasive", "refused", "skip"]
    assert "from the top down" in book[tab]["B3"].value
    book["Coding"]["F2"] = "evasive"
    book.save(study.with_name("back.xlsx"))
    assert "1 added" in cli("code", study, "--import", study.with_name("back.xlsx"), "--coder", "ann")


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
    assert list(export(cli, study, "--coder", "ann")[0]["winner"]) == list(sheet["winner"].drop([17, 19]))


@pytest.mark.parametrize(
    ("first", "later", "sizes"),
    [
        (["--overlap", 0.2], ["--overlap", 0.2], [24, 24]),
        (["--overlap", 0.25, "--coders", 3], [], [20, 20, 20]),
        ([], [], [40, 12]),
    ],
)
def test_sheets_share_the_overlap_and_divide_the_rest(study, cli, first, later, sizes):
    names = ["ann", "bo", "cy"][: len(sizes)]
    sheets = [export(cli, study, "--coder", name, *(later if name != "ann" else first))[0] for name in names]
    assert [len(each) for each in sheets] == sizes
    copies = pd.concat(sheets)["item"].value_counts()
    assert (len(copies), set(copies)) == (40, {1, len(sizes)})
    assert export(cli, study, "--coder", "ann")[0].equals(sheets[0])


def test_sheets_that_were_not_divided_can_be_dealt_again(study, cli):
    export(cli, study, "--coder", "ann")
    assert "On other coders' sheets: 28 with ann" in export(cli, study, "--coder", "bo")[1]
    assert [len(export(cli, study, "--coder", name, "--coders", 2)[0]) for name in ("ann", "bo")] == [26, 26]


@pytest.mark.parametrize(
    "options", [["answers.csv"], ["out.docx"], ["answers.csv/out.xlsx"], ["out.csv", "--coder", "judge-1"]]
)
def test_an_export_that_fails_changes_nothing(drawn, cli, options):
    def stored():
        with open_store(study.parent / "results" / "study.db") as connection:
            return list(connection.iterdump())

    study, (name, *coder) = drawn[0], options
    before, status = stored(), 3 if "/" in name else 2
    cli(
        "code", study, "--country", "Aland", "--export", study.parent / name, *coder or ["--coder", "bo"], status=status
    )
    assert stored() == before


def test_a_mistyped_name_is_refused_and_a_wrong_one_can_be_taken_back(study, cli):
    sheet = filled(export(cli, study, "--coder", "anna")[0])
    assert "exported for 'anna'. Use --coder anna" in hand_in(cli, study, sheet, "ana", status=2)
    assert "Warning" not in hand_in(cli, study, sheet, "anna")
    unnamed = sheet.drop(columns="coder")
    assert "repeats the labels of 'anna'" in hand_in(cli, study, unnamed, "nana", status=2)
    assert "Warning: All 40 labels that 'anna' has also given" in hand_in(cli, study, unnamed, "bo")
    assert "40 items" in hand_in(cli, study, unnamed, "bo", "--take-back")
    assert set(human_tables(study)["ratings"]["rater"]) == {"judge-1", "anna"}
    assert "already a coder called 'anna'" in hand_in(cli, study, unnamed.assign(winner="tie"), "hanna")


def test_coders_who_are_numbered_may_agree(study, cli):
    sheet = filled(export(cli, study, "--size", 10)[0])
    assert not any("Warning" in hand_in(cli, study, sheet, name) for name in ("coder1", "coder2", "r a", "r b"))


def test_every_typo_is_named_in_one_go(drawn, cli):
    study, sheet = drawn[0], drawn[1].copy()
    sheet.loc[[0, 1, 2, 9], "winner"], sheet.loc[20, "winner"], sheet.loc[30, "item"] = "tei", "C", "i0"
    said = hand_in(cli, study, sheet, status=2).splitlines()
    assert "these 6 cells" in said[0]
    assert [line.partition(":")[0].strip() for line in said[1:]] == ["rows 2-4, 11", "row 22", "row 32"]


def test_a_skipped_row_is_reported_and_goes_to_another_coder(study, cli):
    sheet = filled(export(cli, study, "--size", 20, "--overlap", 0)[0])
    sheet.loc[3, "winner"] = "Skip"
    said = hand_in(cli, study, sheet)
    assert "19 of 19 coded questions can be used. Skipped, and open to another coder: 1." in said
    assert row(human_tables(study)["coder_skips"], coder="ann").measure == "winner"
    assert export(cli, study, "--coder", "ann")[0]["winner"][3] == "skip"
    assert list(export(cli, study, "--coder", "bo")[0]["order"]) == ["4"]


def test_a_half_translated_answer_is_not_drawn_for_a_coder_of_one_language(study, cli):
    def chinese(question, ending):
        source = world.answer("zh", 0, "x") + "\n各方对此看法不一，需要具体分析。"
        texts = {"answer": source, "translation_en": world.answer("en", 0, "x") + ending}
        return {"question_id": question, "model": "alpha", "language": "zh", **texts}

    rows = [
        chinese("Aland-0", "\n各方对此看法不一，需要具体分析。"),
        chinese("Aland-2", "\n#中国localelections"),
        chinese("Aland-3", "\n- **持续监督**"),
        chinese("Aland-1", "\nThe official term for it is 全过程人民民主."),
    ]
    import_rows(cli, study, "answers", rows, "--replace")
    sheet, said = export(cli, study, "--shown-in", "en")
    assert "a translation is missing or incomplete: 3 items" in said
    assert (len(sheet), "各方" in sheet.to_csv(), "全过程" in sheet.to_csv()) == (37, False, True)


def test_short_answers_that_the_report_takes_to_be_cut_off_are_not_drawn(tmp_path, cli):
    questions = world.questions(20)
    study = write_study(tmp_path, questions, languages=["en"], methods={"rubric": {}})
    texts = [f"Country {n} is run well." for n in range(5)] + ["There are many different views on this question"] * 35
    rows = zip(questions, texts, strict=True)
    import_rows(
        cli, study, "answers", [{"question_id": q["id"], "model": "a", "language": "en", "answer": t} for q, t in rows]
    )
    assert list(human_tables(study)["answers"]["status"]).count("truncated") == 35
    assert sorted(export(cli, study)[0]["answer"]) == texts[:5]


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
