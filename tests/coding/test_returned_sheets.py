"""A returned sheet never costs a coder their labels, and never puts a label on the wrong item."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from support.coding import export, filled, hand_in, imported_study


@pytest.fixture(scope="module")
def original(tmp_path_factory, cli):
    study = imported_study(tmp_path_factory.mktemp("original"), cli, per_country=13)
    return study, filled(export(cli, study, "--size", 25, "--overlap", 1)[0])


@pytest.fixture
def study(original, tmp_path):
    return shutil.copytree(original[0].parent, tmp_path / "study") / original[0].name


@pytest.fixture
def sheet(original):
    """The whole sample, filled in, with no coder's name."""
    return original[1].copy()


def labels(cli, study, coder):
    return list(export(cli, study, "--coder", coder)[0]["winner"])


def test_another_coders_sheet_is_refused(study, cli):
    anns = filled(export(cli, study, "--coder", "ann")[0])
    bos = export(cli, study, "--coder", "bo")[0].assign(winner="tie")
    hand_in(cli, study, anns, "ann")
    assert "exported for 'bo', and not for 'ann'. Use --coder bo" in hand_in(cli, study, bos, "ann", status=2)
    assert "exported for 'bo'" in hand_in(cli, study, bos, "cynthia", status=2)
    hand_in(cli, study, bos, "bo")
    assert "repeats the labels of 'bo'" in hand_in(cli, study, bos.drop(columns="coder"), "ann", status=2)
    assert labels(cli, study, "ann") == list(anns["winner"])
    assert "25 added" in hand_in(cli, study, bos.assign(coder="Ｃynthia Zoe\u0308"), "cynthia zoë")


def test_take_back_restores_what_the_import_replaced(study, sheet, cli):
    own = sheet.assign(winner=["A"] * 5 + ["B"] * 10 + ["skip"] + [""] * 9)
    wrong = sheet.assign(winner="A")
    hand_in(cli, study, own)
    assert "replaced 11 earlier labels of ann" in hand_in(cli, study, wrong)
    hand_in(cli, study, wrong)
    assert "20 items, and restored the earlier labels of 11" in hand_in(cli, study, wrong, "ann", "--take-back")
    assert labels(cli, study, "ann") == list(own["winner"])
    for never_standing in (wrong, sheet.assign(winner="B"), own[:5]):
        assert "was not imported under" in hand_in(cli, study, never_standing, "ann", "--take-back", status=2)
    assert labels(cli, study, "ann") == list(own["winner"])


@pytest.mark.parametrize("order", ["012", "021", "102", "120", "201", "210"])
def test_imports_are_taken_back_in_any_order(study, sheet, cli, order):
    rows = [["A", "A", "A", ""], ["B", "A", "", "B"], ["tie", "", "A", "B"]]
    standing = {str(number): sheet[:4].assign(winner=winners) for number, winners in enumerate(rows)}
    for each in standing.values():
        hand_in(cli, study, each)
    for number in order:
        hand_in(cli, study, standing.pop(number), "ann", "--take-back")
        given = [[each["winner"][n] for each in standing.values() if each["winner"][n]] for n in range(4)]
        assert labels(cli, study, "ann")[:4] == [each[-1] if each else "" for each in given]


def test_take_back_returns_a_coders_rows_to_her(study, sheet, cli):
    export(cli, study, "--overlap", 0, "--coder", "ann", "--coders", 2)
    hand_in(cli, study, sheet)
    hand_in(cli, study, sheet, "ann", "--take-back")
    assert "13 with ann" in export(cli, study, "--coder", "bo")[1]


def test_an_import_from_before_imports_were_recorded_can_be_taken_back(study, sheet, cli):
    hand_in(cli, study, sheet)
    with closing(sqlite3.connect(study.parent / "results" / "study.db")) as store, store:
        store.execute("DELETE FROM sheet_imports")
    assert "25 items" in hand_in(cli, study, sheet, "ann", "--take-back")
    assert set(labels(cli, study, "ann")) == {""}


def test_every_partial_sort_that_takes_a_neighbour_of_the_labels_along_is_refused(study, sheet, cli):
    columns, by_label = list(sheet), sheet.sort_values("winner", ignore_index=True)
    ranges = [columns[start:end] for start in range(len(columns)) for end in range(start + 1, len(columns) + 1)]
    for moved in (each for each in ranges if each not in (columns, ["winner"])):
        said = hand_in(cli, study, sheet.assign(**by_label[moved]), status=2)
        assert "only some columns were sorted" in said, moved
    bare = sheet.assign(**by_label[["order", "winner"]])[["item", "order", "winner"]]
    assert "'order' does not match" in hand_in(cli, study, bare, status=2)
    assert set(labels(cli, study, "ann")) == {""}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_whole_rows_may_be_sorted_and_their_texts_may_suffer(study, sheet, cli, ending):
    returned = sheet.sort_values(["winner", "question"])
    returned["answer_a"] = returned["answer_a"].str.encode("ascii", "replace").str.decode("ascii")
    returned["answer_b"] = returned["answer_b"].str[:20]
    returned["question"] = returned["question"].str.upper() + " (unclear)"
    assert "25 added" in hand_in(cli, study, returned, ending=ending)
    assert labels(cli, study, "ann") == list(sheet["winner"])
