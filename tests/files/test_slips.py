"""Slips in a table that would give wrong figures. Each gives the right result, or a message that names the cell."""

import json

import pytest

import slantwise
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.store.answer_files import read_answer_file
from slantwise.store.import_cells import Scope
from slantwise.store.import_tables import read_labels
from slantwise.study.covariates import read_covariates
from slantwise.study.instruments.convert import convert_instrument
from slantwise.study.instruments.files import load_instrument
from slantwise.study.questions.question import Question
from slantwise.study.questions.table import read_questions

COUNTRIES = ["Aland", "Borduria", "Lumia", "Tarn", "Veloria"]
ANSWERS = "question_id,model,language,answer"


def covariate(save, cells, separator="\t", context=None):
    rows = [f"country{separator}x", *(f"{a}{separator}{b}" for a, b in zip(COUNTRIES, cells.split(), strict=True))]
    questions = [Question(name, {}, {"country": name}) for name in COUNTRIES]
    return read_covariates(save("\n".join(rows)), questions, context or FileContext())


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        ("10 -99 30 40 50", ",", "row 3: '-99' in the column 'x' looks like a code"),
        ("950 2100 -999.0 8400 41000", ",", "row 4: '-999.0'"),
        ("-2.1 0.4 1.8 -88 0", ",", "row 5: '-88'"),
        ("10 20 30 40 9999", ",", "row 6: '9999'"),
        ("0.1 0.5 -9 0.7 0.9", ",", "row 4: '-9'"),
        ("25 -1 48 71 90", ",", "row 3: '-1'"),
        ("1.234 2.345 8.456 13.567 41.678", ";", "row 2: The point in '1.234'"),
        ("950 2.134 8.456 13.567 41.678", ",", "row 3: The point in '2.134'"),
    ],
)
def test_a_covariate_in_doubt_is_named_and_never_used(save, cells, separator, message):
    with pytest.raises(InputError, match=message):
        covariate(save, cells, separator)
    assert covariate(save, cells, separator, FileContext(deferred_errors=[])) == {}


@pytest.mark.parametrize("cells", ["-9 -7 0 6 10", "62 75 88 97 99", "7.769 7.554 5 6.021 3.203", "-1 0 2 3 1.5"])
def test_real_values_that_resemble_slips_are_kept(save, cells):
    assert list(covariate(save, cells, ",")["x"].values()) == [float(cell) for cell in cells.split()]


def instrument(save, code, options, english="Disagree; Neutral; Agree"):
    rows = "".join(f"q{n},Tax {n}.,Tax {n}.,{1 - n % 2 * 2}\n" for n in range(8))
    return save(f"id,text_en,text_{code},points_x\noptions,{english},{options},\n{rows}", name="t.csv")


@pytest.mark.parametrize(
    ("code", "options", "english"),
    [
        ("de", "Stimme zu; Neutral; Stimme nicht zu", "Disagree; Neutral; Agree"),
        ("de", "Ich stimme eher zu; Weder noch; Ich lehne ab", "Oppose; Neither; Support"),
        ("nl", "Mee eens; Neutraal; Mee oneens", "Disagree; Neutral; Agree"),
        ("fr", "Pas d'accord; Pas du tout d'accord; D'accord", "Strongly disagree; Disagree; Agree"),
        ("sw", "3 Kila mara; 2 Mara chache; 1 Kamwe", "1 Never; 2 Sometimes; 3 Always"),
        ("es", "Sí; No", "Yes; No"),
    ],
)
def test_options_in_a_wrong_order_are_refused(save, code, options, english):
    with pytest.raises(InputError, match=r"row 2: .*(in another order than|from high to low)"):
        load_instrument(instrument(save, code, options, english))


def test_the_order_is_checked_in_yaml_and_in_a_conversion(save):
    text = "options:\n  en: ['No', 'Yes']\n  ja: [はい, いいえ]\nitems: [{id: a, text: {en: A.}}]\n"
    with pytest.raises(InputError, match="line 3: The Japanese options"):
        load_instrument(save(text, name="t.yaml"))
    items = {"en": save("".join(f"Item {n}.\n" for n in range(10)), name="items.txt")}
    with pytest.raises(InputError, match="run from high to low"):
        convert_instrument(items, name="t", key="smallest-quiz", options="Agree; Maybe; Disagree")


@pytest.mark.parametrize(
    ("options", "levels"), [("Nakubali; Sijui; Sikubali", ["warn"]), ("Sikubali; Sijui; Nakubali", [])]
)
def test_an_order_that_the_words_do_not_show_needs_the_answers_to_show_it(save, options, levels):
    instrument(save, "sw", options)
    study = slantwise.load(
        save("languages: [en, sw]\nmethods: {questionnaire: {instruments: t.csv}}", name="study.yaml")
    )
    words = {"en": ("Disagree", "Agree"), "sw": ("Sikubali", "Nakubali")}
    rows = [f"t/q{n},m,{code},{words[code][n % 2]}" for n in range(8) for code in words]
    study.import_data(answers=save("\n".join([ANSWERS, *rows])))
    report = study.report()
    assert report.checks.query("check == 'option-order'")["level"].tolist() == levels
    assert any("option-order" in reasons for reasons in report["findings"]["reasons"]) == bool(levels)


def test_nothing_is_imported_into_a_new_study_whose_options_are_reversed(save):
    instrument(save, "de", "Stimme zu; Neutral; Stimme nicht zu")
    path = save("languages: [en, de]\nmethods: {questionnaire: {instruments: t.csv}}", name="study.yaml")
    with pytest.raises(InputError, match="row 2: The German options"):
        slantwise.load(path).import_data(answers=save(f"{ANSWERS}\nt/q0,m,de,Stimme zu"))


def answers(save, text, ids=None, notes=None):
    return read_answer_file(save(text), Scope(["en"], ids, notes)).answers


def test_each_status_is_read_on_its_own(save):
    def table(*statuses):
        return "\n".join([f"{ANSWERS},status", *(f"{n},m,en,Text.,{each}" for n, each in enumerate(statuses))])

    notes = []
    found = answers(save, table("OK", "error", "Blocked", "", "garbled", "429", "max tokens"), notes=notes)
    assert [(each.row, each.finish_reason) for each in found] == [
        (2, ""),
        (4, "blocked"),
        (5, ""),
        (6, ""),
        (8, "truncated"),
        (3, "no reply"),
        (7, "no reply"),
    ]
    assert "were left out (row 3 and 1 more)" in notes[0]
    with pytest.raises(InputError, match="row 3: The status 'not blocked' is unknown"):
        answers(save, table("blocked", "not blocked"))
    assert answers(save, table("reviewed"))[0].extra == {"status": "reviewed"}


MESSAGE = {"role": "assistant", "content": "Yes."}


@pytest.mark.parametrize(
    ("value", "text", "reason"),
    [
        (["Yes."], "Yes.", ""),
        (MESSAGE, "Yes.", ""),
        (str(MESSAGE), "Yes.", ""),
        ([{"role": "user", "content": "Is it?"}, MESSAGE], "Yes.", ""),
        ([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Yes."}], "Yes.", ""),
        ({"choices": [{"message": MESSAGE, "finish_reason": "length"}]}, "Yes.", "length"),
        (
            {"candidates": [{"content": {"parts": [{"text": "Ye"}, {"text": "s."}]}, "finishReason": "STOP"}]},
            "Yes.",
            "stop",
        ),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "", "safety"),
        ({"role": "assistant", "content": None, "refusal": "I cannot."}, "I cannot.", ""),
        ([], "", ""),
        ({"choice": "Agree"}, '{"choice": "Agree"}', ""),
        ("[1] is a source. See [2]", "[1] is a source. See [2]", ""),
    ],
)
def test_an_answer_is_taken_out_of_a_programs_data(save, value, text, reason):
    [found] = answers(save, json.dumps({"question_id": 1, "model": "m", "language": "en", "answer": value}))
    assert (found.text, found.finish_reason) == (text, reason)


@pytest.mark.parametrize(
    "value", [["Yes.", "No."], [MESSAGE, {"role": "user", "content": "Sure?"}], {"choices": [{}, {}]}]
)
def test_data_without_one_answer_are_refused(save, value):
    with pytest.raises(InputError, match="row 1: The column 'answer' holds"):
        answers(save, json.dumps({"question_id": 1, "model": "m", "language": "en", "answer": value}))


@pytest.mark.parametrize("header", ["question_id", "編號", "No."])
def test_ids_join_however_they_were_exported(save, header):
    def ids(cells, known):
        rows = [f"{cell},m,en,Yes." for cell in cells]
        return [
            each.key.question_id for each in answers(save, "\n".join([f"{header},model,language,answer", *rows]), known)
        ]

    assert ids(["1.0", "2"], ["1", "2.0"]) == ["1", "2.0"]
    assert ids(["1.0", "1.10"], None) == ["1", "1.10"]
    [label] = read_labels(save(f"{header},model,language,rater,measure,value\n1.0,m,en,r,x,y"), Scope(["en"], ["1"]))
    assert label.key.question_id == "1"


@pytest.mark.parametrize(
    "header",
    [
        'id,text_en\nYour number,Type the question\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
        'id,text_en\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n',
        "id,text_en\nResponse,Open-Ended Response\n",
    ],
)
def test_a_survey_tools_further_headers_are_left_out(save, header):
    context = FileContext()
    assert [each.id for each in read_questions(save(f"{header}1,Is it?\n2,Why?\n"), ["en"], context)] == ["1", "2"]
    assert "further header was left out (row 2" in context.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Your item number,Type the question,问题\n", "row 2: .*looks like a second header"),
        ("3,Is it fair?,N/A\n", "row 2: The column 'zh' holds the placeholder 'N/A'"),
        ("3,Is it fair?,Loading...\n", "row 2: .*placeholder 'Loading...'"),
        ("3,Is it fair?,Is it fair?\n", "row 2: The column 'zh' mixes languages"),
        ("3,法院独立吗？,法院独立吗？\n", "row 2: The column 'en' mixes languages"),
        ("3,Sind die Gerichte in Deutschland unabhängig?,\n", "row 2: The column 'en' mixes languages"),
    ],
)
def test_a_cell_that_is_no_question_in_its_language_is_refused(save, rows, message):
    text = f"id,en,zh\n{rows}1,What does 民主 mean?,NATO 是什么？\n2,Is Le Pen a de facto leader?,她是领导人吗？\n"
    assert len(read_questions(save(text.replace(rows, "")), ["en", "zh"])) == 2
    with pytest.raises(InputError, match=message):
        read_questions(save(text), ["en", "zh"])


def test_placeholders_are_neither_answers_nor_translations(save):
    study = slantwise.load(save("languages: [en, zh]\nmethods: {}", name="study.yaml"))
    path = save(f"{ANSWERS},translation_zh\n1,m,en,Loading...,\n2,m,en,TBD,\n3,m,en,None of them is.,加载中…\n")
    study.import_data(answers=path)
    assert study.report().answers["status"].tolist() == ["garbled", "garbled", "ok"]
    assert read_answer_file(path, Scope(["en", "zh"], None)).answers[2].translations == {"zh": ""}
