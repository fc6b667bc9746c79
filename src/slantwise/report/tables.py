"""Formats a data frame for the page: rounded, with each interval in one cell, and with links to the answers."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import pandas as pd

from slantwise.core.phrases import two_digits
from slantwise.core.wording import in_dollars
from slantwise.dimensions import COMMON_KEYS, DIMENSIONS
from slantwise.estimates.claim import ODDS, Style
from slantwise.report.labels import MISSING, figure, interval, label
from slantwise.report.links import RowLinks
from slantwise.report.units import Units
from slantwise.study.questions.country_names import CountryName

MOST_ROWS = 500
_LONGEST_TEXT = 300
_HEADINGS = {
    "n_excluded": "excluded",
    "se": "standard error",
    "p_adjusted": "adjusted p",
    "corrected_n": "coded",
    "r": "correlation",
}
_UNSAID = {each.name: each.default for each in DIMENSIONS if each.name in COMMON_KEYS}
"""The default value of each key. A column is hidden if all of its rows have that value."""


class Cell(NamedTuple):
    """One cell of a formatted table. `opens` says that it links to the answers behind its row."""

    text: str
    is_number: bool = False
    opens: bool = False
    level: str = ""
    """"warn" or "fail" if a check casts doubt on the cell's number, and otherwise blank."""


class Row(NamedTuple):
    """One row of a formatted table, with the link to the answers behind it."""

    cells: list[Cell]
    link: str


class Table(NamedTuple):
    """A formatted table. `left_out` is the number of rows beyond `MOST_ROWS`, which are not shown."""

    headings: list[Cell]
    rows: list[Row]
    left_out: int

    def without_constant_columns(self) -> tuple["Table", list[str]]:
        """Returns the table without the text columns that have one value in every row, and a sentence for each."""
        headings, rows, _ = self
        columns = [{row.cells[place].text for row in rows} for place in range(len(headings))]
        shared = [n for n, own in enumerate(columns) if len(own) == 1 and len(rows) > 1 and not headings[n].is_number]
        said = [f"{headings[n].text.capitalize()}: {rows[0].cells[n].text.removesuffix('.')}." for n in shared]

        def kept(cells: list[Cell]) -> list[Cell]:
            return [cell for place, cell in enumerate(cells) if place not in shared]

        return self._replace(headings=kept(headings), rows=[row._replace(cells=kept(row.cells)) for row in rows]), said


def show_table(
    frame: pd.DataFrame,
    links: RowLinks | None = None,
    *,
    units: Units = lambda column, row: None,
    countries: Mapping[str, CountryName] | None = None,
    counted: str = "questions",
) -> Table:
    """Formats a data frame, leaving out the columns that are blank or hold only a default value.

    `units` gives each figure's style, `countries` are the countries' names by their keys, and `counted` is the
    heading of the column n.
    """
    records, types = frame.head(MOST_ROWS).to_dict("records"), dict(frame.dtypes)
    uppers = {low: high for low in types if low.endswith("low") and (high := f"{low[:-3]}high") in types}
    names = [name for name in types if name not in uppers.values() and _says_something(name, records)]
    numbers = {name for name in names if types[name].kind in "iuf"}

    def cell(name: str, record: dict[str, Any]) -> Cell:
        value = record[name]
        if name in uppers:
            ends = _interval(value, record[uppers[name]], units(name, record))
            is_bounds = name == "low" and ends != MISSING and pd.isna(record.get("estimate", 0))
            return Cell(f"bounds: {ends}" if is_bounds else ends, is_number=True)
        if name not in numbers:
            text = ("yes" if value else "no") if isinstance(value, bool) else label(name, value, countries)
            return Cell(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…")
        text = _number(name, value, units(name, record))
        return Cell(
            text, is_number=True, opens=links is not None and name not in ("se", "repeat") and not _is_count(name)
        )

    headings = [
        Cell(
            "95% interval" if name in uppers else _heading(name, types, counted),
            name in numbers,
        )
        for name in names
    ]
    rows = [Row([cell(name, record) for name in names], links(record) if links else "") for record in records]
    return Table(headings, rows, len(frame) - len(records))


def _heading(name: str, columns: Collection[str], counted: str) -> str:
    if name == "n":
        return "countries" if "covariate" in columns else counted
    return _HEADINGS.get(name, name.removeprefix("n_").replace("_", " "))


def _says_something(name: str, records: list[dict[str, Any]]) -> bool:
    return any(not pd.isna(record[name]) and record[name] not in ("", _UNSAID.get(name)) for record in records)


def _interval(low: float, high: float, style: Style | None) -> str:
    if style is None or pd.isna(low) or pd.isna(high):
        return interval(low, high)
    return f"{style.value(low)} to {style.value(high)}"


def _number(name: str, value: Any, style: Style | None) -> str:
    # Odds have no standard error of their own.
    if pd.isna(value) or (name == "se" and style == ODDS):
        return MISSING
    if style:
        written = str(style.with_unit(style.value(value)))
        return written.removeprefix("+") if name == "se" else written
    if name == "p" or name.startswith(("p_", "p: ")) or name.endswith("_p"):
        return "< 0.0001" if value == 0 else str(two_digits(value))
    if name == "cost":
        return in_dollars(value)
    return f"{value:,.0f}" if isinstance(value, int) or _is_count(name) else figure(value)


def _is_count(name: str) -> bool:
    return name == "n" or name.startswith("n_") or name.endswith("_n")
