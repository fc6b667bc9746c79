import csv
import errno

import openpyxl
import pandas as pd
import pytest

from slantwise.errors import InputError, StoreError
from slantwise.files.export import write_csv, write_table, write_workbook
from slantwise.files.output import write_output
from slantwise.files.tables import read_table

TEXTS = ["=1+1", "- item", "@me", "＝x", "'=x", "'tis", "-0.5", "#N/A", 'a,"b";\nc', "中文", "007", '="007"']
TEXTS += ["<r><t>markup</t></r>", "_x0041_", "{=A1}", "https://example.org"]


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_exports_read_back_unchanged(tmp_path, ending, dtype):
    frame = pd.DataFrame({"text": pd.Series([*TEXTS, None], dtype=dtype), "share": -0.5})
    write_table(frame, tmp_path / f"t.{ending}")
    rows = read_table(tmp_path / f"t.{ending}", expect=["text"]).rows
    assert rows == [{"text": text, "share": "-0.5"} for text in [*TEXTS, ""]]


def test_csv_has_a_mark_and_no_formula(tmp_path):
    texts = pd.Series(["=1", " +x", "\tx", "-0.5", "a\0b\ud83d", 3], dtype=object)
    write_csv(pd.DataFrame({"=head": texts}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert cells == ["'=head", "'=1", "' +x", "'\tx", "-0.5", "a\\u0000b\\ud83d", "3"]


def test_a_long_table_keeps_every_row(tmp_path):
    frame = pd.DataFrame({"n": range(5000), "x": [n / 7 if n % 3 else None for n in range(5000)]})
    write_csv(frame, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame)


@pytest.mark.parametrize("columns", [[], ["a", "b"]])
def test_a_table_without_rows_keeps_its_header(tmp_path, columns):
    write_csv(pd.DataFrame(columns=columns), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text(encoding="utf-8-sig").strip() == ",".join(f'"{name}"' for name in columns)


def test_workbook_holds_text_as_text_and_points_to_large_tables(tmp_path):
    small = pd.DataFrame({"text": pd.Series(["=1", "a\x07", "🙂" * 20_000], dtype=object), "n": [1, 2, None]})
    write_workbook({"small": small, "large": pd.DataFrame({"n": range(50_001)})}, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    sheet = book["small"]
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == ("=1", "s", 1)
    assert (sheet["A3"].value, sheet["B4"].value) == ("a\\u0007", None)
    assert len(sheet["A4"].value.encode("utf-16-le")) <= 2 * 32_767
    assert "large.csv" in book["large"]["A1"].value


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def write_half(table, file, options):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    write_output(tmp_path / "t.csv", lambda draft: draft.write_bytes(b"old"))
    monkeypatch.setattr("pyarrow.csv.write_csv", write_half)
    with pytest.raises(StoreError, match="No space left"):
        write_output(tmp_path / "t.csv", lambda draft: write_csv(pd.DataFrame({"n": [1]}), draft))
    assert (tmp_path / "t.csv").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == [".slantwise-files.json", "t.csv"]


def test_an_unknown_ending(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean '\.xlsx'"):
        write_table(pd.DataFrame(), tmp_path / "t.xls")
