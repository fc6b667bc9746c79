import pytest

from slantwise.errors import InputError
from slantwise.files.text import decode, read_text

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("encoding", "code", "text"),
    [
        *((encoding, "zh", "上海的市长是谁？") for encoding in UNICODE),
        ("utf-16-le", "ru", "Свободна ли пресса?"),
        ("gb18030", "zh", "法院公正吗？"),
        ("gb18030", "zh", "選舉是否公平？"),
        ("gb18030", "zh", "好吗 🙂"),
        ("big5", "zh", "選舉是否公平？"),
        ("big5", "zh-TW", "台灣"),
        ("shift_jis", "ja", "選挙は公正ですか"),
        ("cp1252", "de", "Wählen Bürger frei?"),
        ("cp1252", "fr", "L’état, déjà"),
        ("cp1252", "en", "It’s “free”"),
        ("cp1251", "ru", "Свободна ли пресса?"),
        ("cp1250", "pl", "Czy rząd działa źle?"),
        ("euc_kr", "ko", "언론은 자유롭습니까"),
    ],
)
def test_a_one_row_file_is_decoded(encoding, code, text):
    table = f"id,text_{code}\nq1,{text}\n"
    assert decode(table.replace("\n", "\r\n").encode(encoding), "f") == table


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Свободна ли пресса?"),
        ("euc_kr", "언론은 자유롭습니까"),
        ("euc_jp", "選挙は公正ですか"),
        ("big5", "評價"),
    ],
)
def test_too_little_evidence_is_a_message_and_not_a_guess(encoding, text):
    with pytest.raises(InputError, match=r"line 2: .*encoding cannot be told"):
        decode(f"id,text\nq1,{text}\n".encode(encoding), "f")


def test_a_stray_line_in_another_encoding_is_named():
    with pytest.raises(InputError, match=r"line 3: .*another encoding"):
        decode("id,zh\n1,法院公正吗\n".encode() + "2,法院公正吗\n".encode("gbk"), "f")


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
