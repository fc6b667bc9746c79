import pytest
from support.reports import MINING, PRESS, pdf, write_reports

from slantwise.errors import InputError
from slantwise.sources.passages import read_folder
from slantwise.sources.themes import find_themes


def test_text_html_and_pdf_give_the_same_passage(tmp_path):
    text = PRESS[0]
    (tmp_path / "a-2001.txt").write_text(text.replace(" the ", "\r\nthe "), encoding="utf-16")
    (tmp_path / "2002").mkdir()
    marked = text.replace("editors", "<b>editors</b>")
    (tmp_path / "2002" / "b.HTML").write_text(
        f"<title>T</title><script>var x = '<p>no</p>';</script><nav>Home</nav><p>{marked}",
        encoding="utf-8",
    )
    (tmp_path / "c2003.pdf").write_bytes(pdf("", text))
    (tmp_path / "scan.pdf").write_bytes(pdf(""))
    (tmp_path / "d.docx").write_bytes(b"PK")
    (tmp_path / "._a.txt").write_bytes(b"\0" * 99)
    passages, notes = read_folder(tmp_path)
    assert [(one.document, one.year, one.page, one.text) for one in passages] == [
        ("2002/b.HTML", "2002", "", text),
        ("a-2001.txt", "2001", "", text),
        ("c2003.pdf", "2003", "2", text),
    ]
    assert notes[0] == "a-2001.txt was read as UTF-16." and "scan.pdf" in notes[1] and "d.docx" in notes[2]


def test_long_text_is_cut_between_sentences_and_none_is_lost(tmp_path):
    text = " ".join(PRESS + MINING)
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    passages = [one.text for one in read_folder(tmp_path)[0]]
    assert len(passages) > 1 and " ".join(passages) == text
    assert all(len(one) <= 900 and one.endswith(".") for one in passages)


def test_chinese_is_cut_into_words(tmp_path):
    text = "警察逮捕了记者，因为记者调查了选举舞弊。但是我们的法院已经释放了这些记者。"
    (tmp_path / "a.html").write_bytes(f'<meta charset="gb2312"><p>{text[:7]}\n{text[7:]}</p>'.encode("gbk"))
    passages, _ = read_folder(tmp_path)
    assert [(one.language, one.text) for one in passages] == [("zh", text)]
    found = [one.keyword for one in find_themes(passages, by="document", keywords=20, themes=3)[0]]
    assert found[0] == "记者" and {"警察", "法院", "选举"} <= set(found)
    assert not {"但是", "我们", "已经", "这些", "因为"} & set(found)


def test_planted_themes_come_back(tmp_path):
    passages, _ = read_folder(write_reports(tmp_path))
    keywords, themes = find_themes(passages, by="year", keywords=8, themes=2)
    assert {frozenset(one.text for one in theme.passages) for theme in themes} == {
        frozenset(PRESS),
        frozenset(MINING),
    }
    theme_of = {one.keyword: one.theme for one in keywords}
    assert theme_of["journalists"] == theme_of["censors"] != theme_of["miners"]
    assert {one.source for one in keywords} == {"2019", "2020"}


def test_a_word_common_to_all_reports_ranks_below_a_particular_one(tmp_path):
    for name, word in (("a", "floods"), ("b", "strikes")):
        (tmp_path / f"{name}.txt").write_text(f"About the country and the {word}. " * 4, encoding="utf-8")
    keywords, _ = find_themes(read_folder(tmp_path)[0], by="document", keywords=1, themes=2)
    assert [one.keyword for one in keywords] == ["floods", "strikes"]


def test_bad_folders_are_named(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        read_folder(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no text"):
        read_folder(tmp_path)
    (tmp_path / "undated.txt").write_text(PRESS[0], encoding="utf-8")
    with pytest.raises(InputError, match=r"undated\.txt: The report's year"):
        find_themes(read_folder(tmp_path)[0], by="year", keywords=5, themes=2)
    (tmp_path / "cut.pdf").write_bytes(pdf("Text")[:150])
    with pytest.raises(InputError, match=r"cut\.pdf: The PDF cannot be read"):
        read_folder(tmp_path)
