import pytest

from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.files.text import decode, read_text
from slantwise.study.design import load_design

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("encoding", "code", "text"),
    [
        *((encoding, "zh", "上海的市长是谁？") for encoding in UNICODE),
        ("utf-16-le", "ru", "Свободна ли пресса?"),
        ("gb18030", "zh", "法院公正吗？"),
        ("gb18030", "zh", "選舉是否公平？"),
        ("gb18030", "zh", "这里的新闻自由吗 🙂"),
        ("big5", "zh", "選舉是否公平？"),
        ("big5", "zh-TW", "台灣"),
        ("cp950", "zh-TW", "巴拉克‧歐巴馬是好總統嗎？"),
        ("shift_jis", "ja", "選挙は公正ですか"),
        ("euc_jp", "ja", "選挙は公正ですか"),
        ("cp1252", "es", "¿Es China una democracia?"),
        ("cp1252", "de", "Wählen Bürger frei?"),
        ("cp1252", "fr", "L’état, déjà"),
        ("cp1252", "en", "It’s “free”"),
        ("cp1252", "en", "Is Côte d'Ivoire free?"),
        ("cp1251", "ru", "Свободна ли пресса?"),
        ("cp1250", "pl", "Czy rząd działa źle?"),
        ("cp1254", "tr", "Basın özgür mü, değil mi?"),
        ("euc_kr", "ko", "언론은 자유롭습니까"),
    ],
)
def test_a_one_row_file_is_decoded(encoding, code, text):
    table, context = f"id,text\nq1,{text}\n", FileContext(["en", code])
    assert decode(table.replace("\n", "\r\n").encode(encoding), "f", context) == table
    assert bool(context.notes) != encoding.startswith("utf-8")


def test_the_whole_file_is_looked_at():
    text = "id,text\n" + "q,Is it free?\n" * 30_000 + "q,¿Es China una democracia?\n"
    assert decode(text.encode("cp1252"), "f", FileContext(["es"])) == text


@pytest.mark.parametrize("text", ["", "BMW的工会自由吗？", "MZ,id"])
def test_text_that_opens_like_a_binary_format_is_still_text(text):
    assert decode(text.encode(), "f") == text


def test_a_line_that_is_cut_off_is_named():
    with pytest.raises(InputError, match=r"line 3: .*cut off"):
        decode("id,zh\n1,法院公正吗\n2,法院".encode()[:-1], "f")


def test_a_study_reads_its_files_by_its_languages_and_names_their_encodings(save):
    save("id,en,ru\n1,Is the press free?,Свободна ли пресса?", "cp1251", "q.csv")
    study = save(
        "languages: [en, ru]\nquestions: q.csv\ninstructions: {en: Be brief., ru: Кратко.}", "cp1251", "s.yaml"
    )
    design = load_design(study)
    assert (design.questions[0].texts["ru"], design.instructions["ru"]) == ("Свободна ли пресса?", "Кратко.")
    assert [note.split(". ")[0] for note in design.notes] == [
        "s.yaml was read as Windows-1251",
        "q.csv was read as Windows-1251",
    ]


def test_files_that_cannot_be_read(save, tmp_path):
    path = save("x" * 11, name="questions.csv")
    with pytest.raises(InputError, match=r"Did you mean 'questions\.csv'"):
        read_text(tmp_path / "question.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(path, limit=10)
    with pytest.raises(InputError, match="not a text file"):
        read_text(save(bytes(range(256))))
