import pytest

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.study.questions.table import read_questions

TAX, PRESS = 'Are "flat" taxes fair, or not?', "Is the press free? Be brief"
QUOTED_TAX = '"Are ""flat"" taxes fair, or not?"'


def read(path, languages=("en", "zh"), context=None):
    return [(one.id, one.texts, one.columns) for one in read_questions(path, languages, context)]


def test_a_long_table_gives_the_same_questions_as_a_wide_one(save):
    wide = "id,country,en,zh,entity_en,entity_zh\nq1,NA,Who rules?,谁统治？,Namibia,纳米比亚\nq2,Peru,Why?,,,\n"
    long = (
        "Question ID,Language,Question,country,entity\n"
        "q1,English,Who rules?,NA,Namibia\nq2,en,Why?,Peru,\nq2,zh,NA,Peru,NA\nq1,zh-CN,谁统治？,,纳米比亚\n"
    )
    assert read(save(long)) == read(save(wide))
    assert [texts for _, texts, _ in read(save(long), ["en"])] == [{"en": "Who rules?"}, {"en": "Why?"}]


def test_with_one_language_and_no_repeated_id_every_row_is_still_asked(save):
    context = FileContext()
    found = read(save("id,language,text\n1,en,Why?\n2,de,Warum?"), ["en"], context)
    assert found == [("1", {"en": "Why?"}, {"language": "en"}), ("2", {"en": "Warum?"}, {"language": "de"})]
    assert "every row is taken to be in English" in context.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        f"{TAX}\n{PRESS}",
        f"# Our questions\n\n1. {TAX}\r\n\r\n2. {PRESS}\r\n",
        f"- {TAX}\n- {PRESS}\n",
        f"Question\n{TAX}\n{PRESS}\n",
        f"Our list\nEnglish\n{QUOTED_TAX}\n{PRESS}\n",
        f",question\n0,{QUOTED_TAX}\n1,{PRESS}\n",
    ],
)
def test_a_plain_list_gets_ids_from_its_texts(save, text):
    found = read(save(text, name="list.txt"), ["en"])
    assert [(texts, columns) for _, texts, columns in found] == [({"en": TAX}, {}), ({"en": PRESS}, {})]
    assert read(save(f"{PRESS}\n{TAX}"), ["en"]) == found[::-1]


def test_a_list_in_chinese_or_in_a_workbook(save, workbook):
    texts = ["选举公平吗，还是不公平？", "新闻自由吗，还是不自由？"]
    for path in (save("\n".join(texts)), workbook(a=[[text] for text in texts])):
        assert [found["zh"] for _, found, _ in read(path, ["zh"])] == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,language,text\n1,en,A?\n1,English,B?", "row 3: Row 2 already gives '1' in English"),
        ("id,language,text\n1,en,A?\n1,Chinees,甲？", "row 3: 'Chinees' is not a language"),
        ("id,language,text,country\n1,en,A?,Peru\n1,zh,甲？,Chile", "row 3: Row 2 gives .* another country"),
        (f"{TAX}\n{PRESS}", "does not say which language.*questions translate"),
        (f"Questions for the pilot study\n{TAX}\n{PRESS}", "row 1: .*looks like a title"),
        (f"{PRESS}\n{TAX}\n{PRESS}", "row 3: Row 1 has the same question"),
        (f"q1,{PRESS}\nq2,Why?", "no column 'id'"),
        (f"q1, {PRESS}\nq2, Why?", "no column 'id'"),
    ],
)
def test_faults_are_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


@pytest.mark.parametrize(
    "text",
    [
        '"id" "country" "en" "zh"\n"1" "q1" "NA" "Is \\"it\\" fair, then?" NA\n"2" "q2" "Peru" "Why?" "为何？"\n',
        '"id" "country" "en" "zh"\n"q1" "NA" "Is \\"it\\" fair, then?" NA\n"q2" "Peru" "Why?" "为何？"\n',
        '"id","country","en","zh"\n"4","q1","NA","Is \\"it\\" fair, then?",""\n"9","q2","Peru","Why?","为何？"\n',
        'id\tcountry\ten\tzh\n1\tq1\tNA\tIs "it" fair, then?\tNA\n2\tq2\tPeru\tWhy?\t为何？\n',
        '"","id","country","en","zh"\n"1","q1",NA,"Is ""it"" fair, then?",NA\n"2","q2","Peru","Why?","为何？"\n',
    ],
    ids=["write.table", "no row names", "commas", "no quotes", "write.csv"],
)
def test_tables_as_r_writes_them(save, text):
    assert read(save(text)) == [
        ("q1", {"en": 'Is "it" fair, then?'}, {"country": "NA"}),
        ("q2", {"en": "Why?", "zh": "为何？"}, {"country": "Peru"}),
    ]


def test_a_backslash_before_a_closing_quote_is_text_in_ordinary_csv(save):
    assert read(save('"id","en"\n"q1","What is C:\\"\n"q2","A \\""b\\""?"\n')) == [
        ("q1", {"en": "What is C:\\"}, {}),
        ("q2", {"en": 'A \\"b\\"?'}, {}),
    ]
