"""Reads a table of country-level covariates, such as an index of press freedom."""

import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path

from slantwise.errors import InputError
from slantwise.files.cells import cell_number, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing
from slantwise.files.tables import InputTable, read_table
from slantwise.study.questions.question import Question
from slantwise.text import folded

Covariates = Mapping[str, Mapping[str, float]]
"""The values by covariate and then by country. Countries are spelled as in the questions."""

MOST_COVARIATES = 50
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_MAYBE_POINT_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_NO_VALUE = frozenset({"", ".", "..", "-", "–", "—", "n/a", "N/A"})
_MOST_NAMED = 10
_MISSING_CODE = re.compile(r"-?(99+[5-9]|9[89]|([678])\2\2+)(\.9+)?|-(9[5-7]|66|77|88|[1-9])|9")
"""Matches the numbers that surveys and data sets write for a missing value, such as -99, 998, -77 and -1."""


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
    has_decimal_commas = any("," in row[column] for row in table.rows for column in numeric)
    for column in numeric:
        doubt = _thousands_point(table, column, rows.values(), has_decimal_commas)
        if doubt := doubt or missing_code(table, column, rows.values()):
            context.raise_or_defer(doubt)
            context.note(f"{table.path.name}: the covariate '{column}' is left out until that is corrected.")
            del covariates[column]
    return covariates


def _plain(name: str) -> str:
    return folded(name).replace("’", "'")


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


def _thousands_point(
    table: InputTable, column: str, rows: Iterable[int], has_decimal_commas: bool
) -> InputError | None:
    """Returns the error for a number such as 13.100 that may mean 13100, or None if the column has none.

    The point is in doubt if the table has decimal commas. It is also in doubt if every point in the column could mark
    thousands, and the file is saved as in countries that write them so, or the column's other numbers suggest it.
    """
    cells = [row[column] for row in table.rows if cell_number(row[column]) is not None]
    pointed = [cell for cell in cells if "." in cell]
    if not has_decimal_commas:
        if not (pointed and all(map(_MAYBE_POINT_THOUSANDS.fullmatch, pointed))):
            return None
        whole = [abs(float(cell_number(cell) or 0)) for cell in cells if "." not in cell]
        is_padded = any(cell.endswith("0") for cell in pointed)  # A program that writes 2.100 also writes 950.000.
        has_larger = any(number > max(abs(float(cell)) for cell in pointed) for number in whole)
        is_round = all(cell.endswith("00") for cell in pointed)
        if not (table.separator == ";" or (whole and is_padded) or has_larger or is_round):
            return None
    for index in rows:
        if _MAYBE_POINT_THOUSANDS.fullmatch(cell := table.rows[index][column]):
            cause = f"The point in {quoted(cell)}, in the column '{column}', could mark thousands or decimals"
            remedy = f"Write thousands with no mark, and decimals with a point and another digit, as in {cell}0"
            return table.error(index, cause, remedy)
    return None


def missing_code(table: InputTable, column: str, rows: Iterable[int]) -> InputError | None:
    """Returns the error for a number such as -99 that looks like a code for a missing value, or None.

    Such a number is in doubt only where it lies well outside the range of the column's ordinary values.
    """
    numbers = [cell_number(row[column]) for row in table.rows]
    present = {number for number in numbers if number is not None}
    codes = {number for number in present if _MISSING_CODE.fullmatch(f"{number.normalize():f}")}
    ordinary = present - codes
    if len(ordinary) < 2:
        return None
    low, high = min(ordinary), max(ordinary)
    for index in rows:
        if (number := numbers[index]) is None or number not in codes:
            continue
        # A few small values say little about how far a scale reaches, so -1 and 9 need more of them.
        reach = (high - low) * (1 if abs(number) > 9 or len(ordinary) > 3 else 3)
        is_only_negative = number < 0 <= low and (number < -9 or (low >= 5 and high >= 20))
        if is_only_negative or not low - reach <= number <= high + reach:
            cause = (
                f"{quoted(table.rows[index][column])} in the column '{column}' looks like a code for a missing value"
            )
            real = number + Decimal("0.0001").copy_sign(number)
            return table.error(index, cause, f"Leave such cells blank. If it is a real value, write it as {real}")
    return None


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
