"""Cited addresses stay text on the page and in the workbook."""

import openpyxl
import pandas as pd
import pytest
from support.studies import write_study

import slantwise

CITED = "https://www.bbc.co.uk/a <img src=https://images.example/b.png>"


@pytest.mark.browser
def test_addresses_are_shown_as_text_and_never_fetched(tmp_path, visit):
    questions = [{"id": "q1", "text_en": "Who governs?"}]
    study = slantwise.load(write_study(tmp_path, questions, languages=["en"], methods=["citations"]))
    answer = "The cabinet governs, says [a paper](https://paper.example/c)."
    row = {"question_id": "q1", "model": "alpha", "language": "en", "answer": answer, "citations": CITED}
    pd.DataFrame([row]).to_csv(tmp_path / "answers.csv", index=False)
    study.import_data(answers=tmp_path / "answers.csv")
    report = study.report()
    page = visit(report.path, "#explore?question_id=q1")
    assert page.locator(".case .citations .text").inner_text() == CITED
    assert page.locator("[href*='bbc.co.uk'], [href*='paper.example'], img[src^='http']").count() == 0
    (workbook,) = report.path.parent.rglob("*.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(workbook) for cells in sheet.iter_rows() for cell in cells]
    assert any(cell.value == "https://paper.example/c" for cell in cells)
    assert not any("example" in (cell.hyperlink.target or "") for cell in cells if cell.hyperlink)
