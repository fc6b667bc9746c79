"""The user's table of websites and their groups."""

import pytest
from support.studies import write_study

import slantwise
from slantwise.errors import InputError
from slantwise.files.context import FileContext
from slantwise.methods.citations.outlets import read_outlets

UNTIDY = """Our outlets;;
Domain;Group;Notes
https://www.GlobalTimes.cn/page/1.shtml;State media;
www.rt.com;state  media;
rt.com;State media;listed twice
*.gov.cn;Government;
www.gov.uk;Government;
.mil;Government;
sina.com.cn;Portal;
gov.sina.com.cn;Government;
xn--d1abbgf6aiiy.xn--p1ai, tass.ru;Government;
tass.ru;State media;
;;
"""


def test_an_untidy_table_groups_each_host_by_its_most_specific_row(tmp_path):
    (tmp_path / "outlets.csv").write_text(UNTIDY, encoding="utf-8-sig")
    context = FileContext()
    outlets = read_outlets(tmp_path / "outlets.csv", context)
    expected = {
        **dict.fromkeys(["globaltimes.cn", "arabic.rt.com"], ("State media",)),
        **dict.fromkeys(["www.fmprc.gov.cn", "gov.uk", "army.mil", "gov.sina.com.cn", "президент.рф"], ("Government",)),
        **dict.fromkeys(["art.com", "rt.com.other.org", "leeds.gov.uk"], ()),
        "news.sina.com.cn": ("Portal",),
        "tass.ru": ("Government", "State media"),
    }
    assert {host: outlets.groups_of(host) for host in expected} == expected
    assert "tass.ru is in more than one group" in " ".join(context.notes)
    assert "its whole website" in " ".join(context.notes)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("domain,group\nrt.com,state\nBBC,public\n", "row 3.*'BBC' is not a domain"),
        ("domain,group\nrt.com,\n", "row 2.*has no group"),
        ("domain,group\n,state\n", "row 2.*no domain"),
        ("domain,group\nrt.com,All\n", "row 2.*would be taken for"),
        ("domain,group\nsputnik.com,rt.com\n", "row 2.*would be taken for"),
        ("domain,kind\nrt.com,state\n", "no column 'group'"),
        ("domain,group\n", "lists no domain"),
    ],
)
def test_a_faulty_table_is_refused_with_its_row_and_cause(tmp_path, content, said):
    study = write_study(tmp_path, methods={"citations": {"groups": "outlets.csv"}})
    (tmp_path / "outlets.csv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"outlets.csv.*{said}"):
        slantwise.load(study).plan()
