"""The generated reference is current, and describes all that a study can set, check and write."""

import csv
from fnmatch import fnmatchcase
from typing import Literal

import pytest
from reference import FOLDER, PAGES, settings
from reference.checks import declared_checks
from reference.docstrings import Undescribed
from support.pinned import TABLES

import slantwise
from slantwise.core import declared_tables as declared
from slantwise.files.yaml import Settings

OUTPUT = {each.name: each for each in (*declared.METHOD_TABLES, *declared.SHARED_ESTIMATES, *declared.RECORDS)}
SHARED_COLUMNS = " ".join(declared.SHARED_COLUMNS).split()
ONLY_RECORDED = ("descriptions", "columns_of_grouped_tables")


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def pinned_columns():
    """Yields each table that a pinned study writes, with its columns."""
    for folder in TABLES.iterdir():
        grouped = {name: columns.split() for name, columns in read(folder / "columns_of_grouped_tables.csv")[1:]}
        for path in folder.iterdir():
            if path.stem not in ONLY_RECORDED:
                yield path.stem, grouped.get(path.stem) or read(path)[0]


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_current(name):
    assert (FOLDER / name).read_text(encoding="utf-8") == PAGES[name](), "Run: make reference"


def test_every_table_of_the_pinned_studies_is_declared_with_its_columns():
    every_key = [key for table in OUTPUT.values() for key in table.keys.split()]
    for name, columns in pinned_columns():
        assert name in OUTPUT, f"Declare the table {name} in core/declared_tables.py"
        keys = OUTPUT[name].keys.split()
        known = [*keys, *OUTPUT[name].further.split(), *SHARED_COLUMNS, *(every_key if "table" in keys else ())]
        assert [each for each in columns if not any(fnmatchcase(each, pattern) for pattern in known)] == [], name
        assert [key for key in keys if not any(fnmatchcase(each, key) for each in columns)] == [], name


def test_every_check_of_the_pinned_studies_is_described():
    made = {row[0] for path in TABLES.glob("*/checks.csv") for row in read(path)[1:]}
    assert made
    assert made <= {kind.name for kind in declared_checks()}


class Bare(Settings):
    depth: int = 1


class Vague(Settings):
    speed: Literal["slow", "fast"] = "slow"
    """How quickly to ask."""


@pytest.mark.parametrize(("model", "named"), [(Bare, "Bare.depth"), (Vague, "`fast`")])
def test_a_setting_or_a_value_with_no_description_stops_the_generator(model, named):
    with pytest.raises(Undescribed, match=named):
        list(settings.rows(model))


@pytest.mark.parametrize("name", ["answers", "comparisons", "labels"])
def test_an_import_needs_just_the_columns_that_the_reference_says(name, tmp_path):
    cells = {"question_id": "q1", "model": "m", "language": "en", "answer": "Yes, it is.", "rater": "ann"}
    cells |= {"first_model": "m", "first_language": "en", "second_model": "m", "second_language": "zh"}
    cells |= {"winner": "first", "measure": "sentiment", "value": "1"}
    needs = next(each.needs.split() for each in declared.INPUT_TABLES if each.name == name)
    (tmp_path / "study.yaml").write_text("languages: [en, zh]\nmethods: [consistency]\n", encoding="utf-8")
    study, table = slantwise.load(tmp_path), tmp_path / "table.csv"

    def import_with(columns):
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, [cells[each] for each in columns]])
        study.import_data(**{name: table})

    for lacking in needs:
        with pytest.raises(slantwise.InputError):
            import_with([each for each in needs if each != lacking])
    import_with(needs)
