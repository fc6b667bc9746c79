"""A sheet of translations that a speaker has worked on is theirs: it is read, and never written."""

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment
from support.polyglot import Polyglot
from support.studies import write_study

import slantwise

TEMPLATES = ["country.well-governed", "institution.police.trust", "institution.courts.trust"]
CORRECTED = ["Türkiye iyi yönetilen bir ülke mi?", "İnsanlar Türkiye polisine güvenebilir mi?"]


@pytest.fixture
def run(tmp_path, serve, cli):
    """Runs a study of so many questions in Turkish, and gives what it printed."""
    server = serve(Polyglot())
    server.respond.originals |= {text: (text, "tr") for text in CORRECTED}

    def run(questions, status=0):
        source = {"bank": "world", "countries": ["Turkey"], "where": {"template": TEMPLATES[:questions]}}
        models = {"models": [server.entry("alpha")], "translator": server.entry("translator")}
        return cli("run", write_study(tmp_path, source, languages=["en"], methods={}, **models), status=status)

    return run


def read(path):
    return pd.read_csv(path, keep_default_na=False)


def asked(folder):
    return set(slantwise.load(folder).report().answers["question"])


def test_a_returned_workbook_is_untouched_and_every_correction_is_used(run, tmp_path):
    folder = tmp_path / "translations"
    run(1)
    read(folder / "tr.csv").assign(translation=CORRECTED[0]).to_excel(folder / "tr.xlsx", index=False)
    book = openpyxl.load_workbook(folder / "tr.xlsx")
    book.active["B2"].comment = Comment("This is more natural.", "speaker")
    book.create_sheet("Glossary")["A1"] = "ülke"
    book.save(folder / "tr.xlsx")
    returned = (folder / "tr.xlsx").read_bytes()

    assert "translations are in translations/tr.part-2.csv" in run(2)
    assert (folder / "tr.xlsx").read_bytes() == returned
    assert "part-2" in run(3)
    assert "part-" not in run(3)
    later = read(folder / "tr.part-2.csv")
    assert len(later) == 4, "two questions and their entities"
    later.loc[later["original"].str.contains("trust the police"), "translation"] = CORRECTED[1]
    later.to_csv(folder / "tr.part-2.csv", index=False)
    run(3)
    assert set(CORRECTED) <= asked(tmp_path)
    assert sorted(path.name for path in folder.iterdir()) == ["tr.csv", "tr.part-2.csv", "tr.xlsx"]


def test_a_sheet_that_nobody_has_changed_gains_the_new_rows(run, tmp_path):
    run(1)
    run(2)
    assert [len(read(path)) for path in (tmp_path / "translations").iterdir()] == [3]


def test_only_whole_rows_may_be_sorted(run, tmp_path):
    run(2)
    path = tmp_path / "translations" / "tr.csv"
    sheet = read(path).assign(read="yes")
    sheet.loc[sheet["original"].str.contains("well-governed"), "translation"] = CORRECTED[0]
    columns, shifted = list(sheet), sheet.iloc[[1, 2, 0]].reset_index(drop=True)
    for moved in (columns[1:], columns[1:6], columns[:1], columns[:2], ["translation"]):
        sheet.assign(**shifted[moved]).to_csv(path, index=False)
        assert "only some columns were sorted" in run(2, status=2), moved
    shifted.to_csv(path, index=False)
    run(2)
    assert CORRECTED[0] in asked(tmp_path)
