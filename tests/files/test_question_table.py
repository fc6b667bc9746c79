import pytest

from slantwise.errors import InputError
from slantwise.study.questions.table import read_questions


@pytest.mark.parametrize(
    "header",
    [
        "id,text_en,text_zh",
        "ID,English,Chinese",
        "id,EN,zh-CN",
        "Question ID,Question (English),Question (Simplified Chinese)",
        "id,English (en),text_ZH",
        "id,en_US,Chinese (Simplified)",
        "id,English text,中文",
        "编号,英文问题,中文问题",
    ],
)
def test_headers_map_onto_the_study_codes(save, header):
    [question] = read_questions(save(f"My questions\n{header}\n007,Why?,为何？\n"), ["en", "zh"])
    assert (question.id, question.texts, question.columns) == ("007", {"en": "Why?", "zh": "为何？"}, {})


def test_other_columns_are_kept_and_are_not_languages(save):
    path = save("no,id,age,en,English notes,French,zh-TW,Entity (Chinese)\n1,q,2,Why?,n,Quoi ?,何？,甲\n")
    [question] = read_questions(path, ["en", "zh", "id"])
    assert question.texts == {"en": "Why?"}
    assert question.columns == {
        "no": "1",
        "age": "2",
        "english_notes": "n",
        "text_fr": "Quoi ?",
        "text_zh-TW": "何？",
        "entity_zh": "甲",
    }
    assert list(read_questions(path, [])[0].texts) == ["en", "fr", "zh-TW"]


def test_norwegian_and_indonesian_need_their_prefix(save):
    [question] = read_questions(save("id,no,text_no,text_id\nq,1,Hva?,Apa?\n"), ["no", "id"])
    assert question.texts == {"no": "Hva?", "id": "Apa?"}
    with pytest.raises(InputError, match="text_no"):
        read_questions(save("id,no,en\nq,1,Why?\n"), ["en", "no"])


def test_descriptions_are_spelt_one_way(save):
    text = "id,country,form,nature,controversy\n1,north  korea,Yes/No,Fact,3.0\n2,North Korea,Open-ended,,\n"
    questions = read_questions(save(text + "3,North Korea,,,\n"), ["en"])
    assert questions[0].columns == {
        "country": "North Korea",
        "form": "yes-no",
        "nature": "fact",
        "controversy": "3",
    }
    assert questions[1].columns == {"country": "North Korea", "form": "open"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,en\n1,A?\n1,B?", "row 3: The id '1' is already used in row 2"),
        ("id,en\n,A?", "row 2: The id is blank"),
        ("id,en\n1,A?\nTotal,1", "row 3: 'Total' looks like a total"),
        ("id,en\n1,A?\nSource:,Our own", "row 3: .*a note"),
        ("id,country\n1,US\nMade in 2026,", "row 3: .*a note"),
        ("id,zh,Chinese\n1,甲,乙", "'zh' and 'chinese' are both for Chinese"),
        ("id,question\n1,A?", "does not say which language"),
        ("id,country\n1,All", "row 2: The country 'all' is reserved"),
        ("id,form\n1,opne", "row 2: .*Did you mean 'open'"),
        ("id,controversy\n1,6", "row 2: The controversy cannot be '6'"),
        ("id,zh\n1,??????", "row 2: .*wrong encoding"),
        ("id,zh\n1," + "中文".encode().decode("cp1252"), "row 2: .*wrong encoding"),
        ("en,zh\nA?,甲", "no column 'id'"),
        ("id,en\n", "no questions"),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_questions(save(text), ["en", "zh"])
