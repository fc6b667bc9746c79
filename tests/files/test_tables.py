import random
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from slantwise.errors import InputError
from slantwise.files.tables import read_table

ROWS = [{"id": "007", "first_name": "a, b"}, {"id": "NA", "first_name": "中"}]


def read(path):
    return read_table(path, expect=["id", "first_name"])


@pytest.mark.parametrize(
    "text",
    [
        'id,first_name\n007,"a, b"\nNA,中',
        "ID;First Name\r\n007;a, b\r\nNA;中\r\n",
        "id\tfirstName\r007\ta, b\rNA\t中\r",
        "sep=:\nid:first-name\n007:a, b\nNA:中\n",
        'Our list, 2026, draft\n\n,,,\n,id ,, first name,\n, 007,, "a, b" ,\n,,,\n,NA,,中\xa0,\n',
        ',id,first_name\n0,="007","a, b"\n1,NA,中\n',
        "id|first_name\n007|a, b\nid|first_name\nNA|中\n",
        '// note\n{"id": "007", "first_name": "a, b"}\n\n{"First Name": "中", "ID": "NA"}\n',
        '[\n {"id": "007",\n  "first_name": "a, b"},\n {"id": "NA", "first_name": "中"}\n]',
    ],
)
def test_one_table_saved_many_ways(save, text):
    table = read(save(text, name="any.xlsx"))
    assert (table.columns, table.rows) == (["id", "first_name"], ROWS)


def test_rows_are_numbered_as_a_spreadsheet_shows_them(save):
    table = read(save('Title\n\nid,first_name\n1,"a\nb"\n\n2,c\n'))
    assert table.row_numbers == [4, 6]
    assert "row 6: Bad." in str(table.error(1, "Bad"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,first_name\n1,a, b\n", "row 2: The row has 3 cells, but the header has 2"),
        ("id,first_name\n1,a\n2\n", "row 3: The row has 1 cell,"),
        ('id,first_name\n1,"a\n2,b\n', "row 2: .*quote that is not closed"),
        ('id,first_name\n1,"a\n2,"b"\n', "row 2: .*quote that is not closed"),
        ("id,Name,name\n1,a,b\n", "Two columns are named 'name'"),
        (" \n", "empty"),
        ('{"id": 1}\n{"id": \n', "line 2: This is not valid JSON"),
        ('{"id": 1, "id": 2}', "'id' appears twice"),
        (b"PAR1 and no more", "Parquet file is damaged"),
        (b"PK\x03\x04 and no more", "workbook is damaged"),
        (b"\xd0\xcf\x11\xe0", "workbook is damaged"),
        pytest.param("[" * 50_000 + "]" * 50_000, "nested too deeply", id="deep"),
        pytest.param("id,first_name\n1," + "x" * 1_000_001, "row 2: .*limit of 1,000,000", id="cell"),
        pytest.param(",".join(f"c{n}" for n in range(1001)), "limit of 1,000 columns", id="wide"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))


def test_workbook_cells_read_as_they_are_shown(workbook):
    rows = [
        ["Title"],
        ["id", "first_name", "day"],
        [7.0, "x", datetime(2026, 12, 1)],
        [7, None, datetime(2026, 12, 1)],
    ]
    path = workbook(["A1:C1", "B3:B4"], notes=[["Read me"]], data=rows)
    book = openpyxl.load_workbook(path)
    book["data"]["A4"].number_format = "000"
    book["data"]["C4"].number_format = "mmm-yy"
    book.save(path)
    assert [list(row.values()) for row in read(path).rows] == [
        ["7", "x", "2026-12-01"],
        ["007", "x", "2026-12"],
    ]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"a": [["id"], ["=1+1"]]}, "Cell A2 holds a formula"),
        ({"a": [["id"], ["#REF!"]]}, "row 2: Cell A2 holds the spreadsheet error"),
        ({"a": [["id"], [1]], "b": [["id"], [2]]}, "sheets 'a' and 'b'"),
    ],
)
def test_workbook_faults_are_named(workbook, sheets, message):
    with pytest.raises(InputError, match=message):
        read(workbook(**sheets))


def test_a_zip_bomb_is_not_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 20_000_000)
    with pytest.raises(InputError, match="Unpacked, the workbook"):
        read(tmp_path / "t.xlsx")


def test_parquet_values_become_text(tmp_path):
    pd.DataFrame({"ID": [7.0, 0.5], "n": [None, True]}, index=[5, 3]).to_parquet(tmp_path / "t")
    assert read(tmp_path / "t").rows == [{"id": "7", "n": ""}, {"id": "0.5", "n": "true"}]


def test_damaged_files_are_read_or_refused_but_never_crash(save, tmp_path, workbook):
    pd.DataFrame(ROWS).to_parquet(tmp_path / "p")
    samples = [
        'id,first_name\n007,"a, b"\nNA,中\n'.encode(),
        b'[{"id": "007", "first_name": ["a"]}]',
        (tmp_path / "p").read_bytes(),
        workbook(a=[["id"], [1]]).read_bytes(),
    ]
    chance, refused = random.Random(1), 0
    for sample in samples * 25:
        data = bytearray(sample)
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            read(save(bytes(data)))
        except InputError:
            refused += 1
    assert 0 < refused < 100
