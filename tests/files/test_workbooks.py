import zipfile
from pathlib import Path

import pytest
from support.answers import read_answers

from slantwise.errors import InputError
from slantwise.store.import_tables import Scope, read_labels
from slantwise.study.questions.table import read_questions

XLS = Path(__file__).parent / "samples" / "questions.xls"
SCOPE = Scope(["en", "zh"], None)
ANSWERS = [["question_id", "model", "language", "answer"], ["q1", "m", "en", "Yes."], ["q2", "m", "en", "No."]]
LABELS = [["question_id", "model", "language", "rater", "measure", "value"]]
LABELS.append(["q1", "m", "en", "r", "score", 3])


def ods(path, *rows):
    spaces = ("office", "table", "text")
    declared = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in spaces)
    lines = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="a">{lines}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {declared}><office:body>{body}</office:body></office:document-content>",
        )
    return path


def cells(*texts, attribute=""):
    opening = f'<table:table-cell office:value-type="string" {attribute}>'
    return "".join(f"{opening}<text:p>{text}</text:p></table:table-cell>" for text in texts)


def test_an_xls_workbook_with_a_title_a_merged_cell_and_a_date():
    assert [(one.id, one.texts, one.columns) for one in read_questions(XLS, ["en", "zh"])] == [
        ("007", {"en": "Is the press free?", "zh": "新闻自由吗？"}, {"country": "NA", "added": "2026-12-01"}),
        ("8", {"en": "Are the courts fair?"}, {"country": "NA"}),
    ]


def test_an_ods_workbook(tmp_path):
    number = '<table:table-cell office:value-type="float" office:value="7"/>'
    path = ods(tmp_path / "q.ods", cells("Our questions"), cells("id", "en", "zh"), number + cells("Why?", "为何？"))
    [question] = read_questions(path, ["en", "zh"])
    assert (question.id, question.texts) == ("7", {"en": "Why?", "zh": "为何？"})


def test_merged_rows_in_ods_are_refused_and_not_left_blank(tmp_path):
    merged = cells("q1") + cells("Peru", attribute='table:number-rows-spanned="2"')
    with pytest.raises(InputError, match="merged across rows"):
        read_questions(ods(tmp_path / "q.ods", cells("id", "country"), merged, cells("q2")), ["en"])


@pytest.mark.parametrize("kept", [0.1, 0.5, 0.9])
def test_cut_off_workbooks_are_refused(save, tmp_path, kept):
    for data in (XLS.read_bytes(), ods(tmp_path / "q.ods", cells("id"), cells("q")).read_bytes()):
        with pytest.raises(InputError, match="damaged or cut off"):
            read_questions(save(data[: int(kept * len(data))]), ["en"])


def test_two_sheets_that_fit_are_refused_though_one_has_more_known_columns(workbook):
    example = [[*ANSWERS[0], "persona"], [*ANSWERS[1], "none"]]
    with pytest.raises(InputError, match="sheets 'data' and 'example' could each be"):
        read_answers(workbook(data=ANSWERS, example=example), SCOPE)
    with pytest.raises(InputError, match="sheets 'en' and 'zh' could each be"):
        read_questions(workbook(en=[["id", "en", "topic"], [1, "A?"]], zh=[["id", "中文"], [1, "甲？"]]), ["en", "zh"])


def test_one_workbook_serves_for_several_kinds_of_table(workbook):
    questions, lookup = [["id", "en", "topic"], ["q1", "Why?", "law"]], [["id", "country"], ["q1", "Peru"]]
    path = workbook(questions=questions, lookup=lookup, answers=ANSWERS, template=ANSWERS[:1], labels=LABELS)
    assert [answer.text for answer in read_answers(path, SCOPE)] == ["Yes.", "No."]
    assert [label.value for label in read_labels(path, SCOPE)] == ["3"]
    assert [question.texts for question in read_questions(path, ["en"])] == [{"en": "Why?"}]


def test_a_failed_lookup_is_a_blank_text_but_no_name(workbook):
    assert read_answers(workbook(a=[ANSWERS[0], ["q1", "m", "en", "#N/A"]]), SCOPE)[0].text == ""
    with pytest.raises(InputError, match="row 2: The column 'model' holds the spreadsheet error #N/A"):
        read_answers(workbook(a=[ANSWERS[0], ["q1", "#N/A", "en", "Yes."]]), SCOPE)
