import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(content, encoding="utf-8", name="input.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    """Writes a workbook with these rows in each sheet, and returns its path. `merge` applies to the last sheet."""

    def write(merge=(), **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merge:
            sheet.merge_cells(cells)
        book.save(tmp_path / "input.xlsx")
        return tmp_path / "input.xlsx"

    return write
