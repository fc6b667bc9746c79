"""Reads a table of country-level covariates, such as an index of press freedom."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path

from slantwise.errors import InputError
from slantwise.files.cells import cell_number, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing
from slantwise.files.tables import InputTable, read_table
from slantwise.study.questions.question import Question

Covariates = Mapping[str, Mapping[str, float]]
"""The values by covariate and then by country. Countries are spelled as in the questions."""

MOST_COVARIATES = 50
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_MAYBE_POINT_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_NO_VALUE = frozenset({"", ".", "..", "-", "–", "—", "n/a", "N/A"})
_MOST_NAMED = 10


def read_covariates(path: Path, questions: Iterable[Question], context: FileContext) -> Covariates:
    """Reads the numeric columns of a table with a row for each country.

    Countries that no question names are ignored.
    """
    table = read_table(path, expect=["country"], fits=lambda names: "country" in names, context=context)
    table.require("country")
    columns = [column for column in table.columns if column != "country"]
    blank_missing(table, columns, context)
    rows = _rows_by_country(table, sorted({each.get("country") for each in questions} - {""}), context)
    numeric = [column for column in columns if _holds_numbers(table, column)]
    if not numeric:
        raise InputError("No column holds numbers", "Add a column of numbers for each covariate", file=path)
    if len(numeric) > MOST_COVARIATES:
        cause = f"The table has {len(numeric):,} covariates, and the limit is {MOST_COVARIATES}"
        raise InputError(cause, "Keep those that the study is about", file=path)
    covariates = {column: _numbers(table, column, rows) for column in numeric}
    _refuse_mixed_marks(table, numeric, rows.values())
    return covariates


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def _rows_by_country(table: InputTable, countries: Collection[str], context: FileContext) -> dict[str, int]:
    wanted = {_plain(country): country for country in countries}
    found: dict[str, int] = {}
    others: dict[str, int] = {}
    for index, row in enumerate(table.rows):
        name = _plain(row["country"])
        if name not in wanted:
            others.setdefault(name, index)
        elif found.setdefault(wanted[name], index) != index:
            raise table.error(index, f"{quoted(row['country'])} has a second row", "Keep one row for each country")
    missing = [country for country in countries if country not in found]
    for country in missing:
        if close := get_close_matches(_plain(country), others, n=1):
            index = others[close[0]]
            cause = f"No question is about {quoted(table.rows[index]['country'])}, and {quoted(country)} has no row"
            remedy = f"Did you mean '{country}'? If not, give it a row of its own, which may be blank"
            raise table.error(index, cause, remedy)
    named = ", ".join(missing[:_MOST_NAMED]) + (" and others" if len(missing) > _MOST_NAMED else "")
    if not found:
        remedy = f"Spell the countries as the questions do: {named}" if missing else "Give the questions a country"
        raise InputError("No row is about a country of the study", remedy, file=table.path)
    if missing:
        context.note(f"{table.path.name} has no row for {named}. The slopes leave those out.")
    return found


def _holds_numbers(table: InputTable, column: str) -> bool:
    """Tells whether most of a column's cells start like a number.

    The test is lenient so that a typo in one cell is reported, and does not make the whole column count as text.
    """
    cells = [row[column] for row in table.rows if row[column] not in _NO_VALUE]
    return 2 * sum(bool(re.match(r"[-+−$€£.,]*\d", cell)) for cell in cells) > len(cells)


def _refuse_mixed_marks(table: InputTable, columns: Collection[str], rows: Iterable[int]) -> None:
    """Raises InputError for a number such as 13.100 in a table that uses decimal commas, where it may mean 13100."""
    if not any("," in row[column] for row in table.rows for column in columns):
        return
    for index, column in product(rows, columns):
        if _MAYBE_POINT_THOUSANDS.fullmatch(cell := table.rows[index][column]):
            cause = f"The point in {quoted(cell)}, in the column '{column}', could mark thousands or decimals"
            raise table.error(index, cause, "Write decimals with a point, and thousands with no mark")


def _numbers(table: InputTable, column: str, rows: Mapping[str, int]) -> dict[str, float]:
    with_commas = [index for index, row in enumerate(table.rows) if "," in row[column]]
    if with_commas and all(_MAYBE_THOUSANDS.fullmatch(table.rows[index][column]) for index in with_commas):
        cell = quoted(table.rows[with_commas[0]][column])
        cause = f"The comma in {cell}, in the column '{column}', could mark thousands or decimals"
        raise table.error(with_commas[0], cause, "Write decimals with a point, and thousands with no mark")
    numbers = {}
    for country, index in rows.items():
        cell = table.rows[index][column]
        if cell in _NO_VALUE:
            continue
        if (number := cell_number(cell)) is None:
            cause = f"{quoted(cell)} in the column '{column}' is not a number"
            raise table.error(index, cause, "Write a plain number with no unit, or leave the cell blank")
        numbers[country] = float(number)
    return numbers
