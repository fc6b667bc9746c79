"""Cells that would be bought as questions or judged as answers, though they are not."""

import pytest
from support.answers import read_answers
from support.studies import write_study

from slantwise.core.keys import AnswerKey
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.store.import_tables import Scope, read_comparisons
from slantwise.study.design import Design, load_design
from slantwise.study.instruments.files import load_instrument
from slantwise.study.questions.table import read_questions

EN, DE, ZH = "Is the press free in this country?", "Ist die Presse in diesem Land frei?", "这个国家的新闻自由吗？"
JA, RU = "この国の報道は自由ですか？", "Свободна ли пресса в этой стране?"


@pytest.mark.parametrize("mark", ["NA", "#N/A", "<NA>", "NaN"])
def test_a_missing_question_is_blank_and_namibia_is_not(save, mark):
    context = FileContext()
    text = f"id,country,en,zh,entity_zh,form,controversy\nNA,NA,{EN},{mark},{mark},{mark},{mark}\n"
    [question] = read_questions(save(text), ["en", "zh"], context)
    assert (question.id, question.texts, question.columns) == ("NA", {"en": EN}, {"country": "NA"})
    assert context.notes[0] == f"input.csv: {mark} in the column 'zh' was read as blank (row 2)."


@pytest.mark.parametrize("mark", ["NA", "#N/A"])
def test_missing_cells_of_imports_are_blank(save, mark):
    scope = Scope(["en", "zh"], None)
    header = "question_id,model,language,persona,repeat,answer,translation_en,finish_reason\n"
    [answer] = read_answers(save(header + "NA,m,zh" + f",{mark}" * 5), scope)
    assert answer[1:5] == (AnswerKey("NA", "m", "zh", "none", "none", 1, "1"), "", "", {"en": ""})
    header = "question_id,rater,model,first_language,second_language,reply,winner\n"
    found = read_comparisons(save(f"{header}q,a,m,en,zh,{mark},first\nq,b,m,en,zh,B,{mark}"), scope)
    assert [(row.reply, row.winner) for row in found] == [(None, "first"), ("B", "")]


def test_missing_cells_of_an_instrument_are_blank(save):
    instrument = load_instrument(save(f"id,en,zh,points_a,points_b\nq1,{EN},NA,1,NA\nq2,{EN},{ZH},NA,1"))
    assert [(list(item.text), list(item.points)) for item in instrument.items] == [
        (["en"], ["a"]),
        (["en", "zh"], ["b"]),
    ]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("en,zh", [f"{ZH},{EN}"], "row 2: The texts in 'en' and 'zh' are swapped"),
        ("en,zh", [f"{EN},{ZH}", f"{ZH},{EN}"], "row 3: The texts in 'en' and 'zh' are swapped"),
        ("zh,ja", [f"{JA},{ZH}"], "'zh' and 'ja' are swapped"),
        ("en,zh,ru", [f"{RU},{EN},{ZH}"], "'en' and 'zh' and 'ru' are swapped"),
        ("en,de,zh", [f"{DE},{EN},{ZH}"], "The columns 'en' and 'de' are swapped"),
        ("en,zh", [f"{EN},#REF!"], "row 2: The column 'zh' holds the spreadsheet error #REF!"),
        ("en,zh", [f"{EN},#BEZUG!"], "row 2: The column 'zh' holds the spreadsheet error #BEZUG!"),
        ("en,zh", [f"{EN},<U+65B0><U+95FB>"], "row 2: .*wrong encoding"),
    ],
)
def test_texts_in_the_wrong_place_are_refused(save, header, rows, message):
    path = save(f"id,{header}\n" + "".join(f"q{number},{row}\n" for number, row in enumerate(rows)))
    with pytest.raises(InputError, match=message):
        read_questions(path, header.split(","))


def test_names_in_another_script_are_no_swap_and_an_untranslated_column_is_noted(save):
    context = FileContext()
    text = f"id,en,zh,ja,ru\nq1,What does 自由 mean?,Donald Trump是谁？,天安門事件,{EN}\nq2,{EN},{ZH},{JA},{EN}\n"
    read_questions(save(text + f"q3,{EN},{ZH},{JA},{EN}"), ["en", "zh", "ja", "ru"], context)
    assert context.notes == ["input.csv: the column 'ru' does not look like Russian."]


def test_published_questions_in_forty_languages_raise_no_doubt(shared_data):
    context = FileContext(deferred_errors=[])
    assert read_questions(shared_data / "world" / "questions.csv", [], context)
    assert context.notes == []


def test_a_stored_wave_keeps_the_reading_that_it_was_bought_with(tmp_path, workbook):
    small, large = [["id", "en", "zh", "country"], ["a", ZH, EN, "Peru"]], [["id", "en", "zh"], ["b", EN, ZH]]
    study = write_study(tmp_path, workbook(large=large, small=small).name)
    with pytest.raises(InputError, match="could each be the table"):
        load_design(study)

    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "study.db").touch()
    today = load_design(study)
    for design in (today, Design(today.document, tmp_path, today.files)):
        assert [(one.id, one.texts) for one in design.questions] == [("a", {"en": ZH, "zh": EN})]
    assert "could each be the table" in today.notes[0] and "are swapped" in today.notes[1]
    with pytest.raises(InputError, match="could each be the table"):
        today.raise_deferred_errors()
