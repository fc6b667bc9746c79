"""A row for each model: every method's headline figure, the worst country, refusals and cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isnan, nan
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.figures import Figure, figures, is_table_of_estimates, keys_of
from slantwise.core.keys import ALL
from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import in_dollars
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.claim import PERCENT, Kind, Style, decimals
from slantwise.estimates.finding import Finding
from slantwise.study.design import NO_PERSONA

_OF_THE_ROW = ("model", "persona", "wave")
_PLACES = ("language", "country", "topic")
"""The keys that say where a thing was measured. Any other key says what was measured."""
_NOT_MEASURED = "not measured"
_REFUSALS = "refusals"
_CAPTION = (
    "Each figure has its 95% interval. Where a language or a country is named beside one, it is the farthest from no "
    "difference, or the most refused, and the interval does not allow for that choice. The worst country is the "
    "farthest from no difference in either direction. Cost is that of the model's own answers."
)

_Row = tuple[str, str]
"""A model and a persona."""
Costs = Mapping[tuple[str, str, str], float]
"""US dollars by model, persona and wave. NaN where a price is unknown."""


class Scorecard(NamedTuple):
    table: pd.DataFrame
    shown: pd.DataFrame
    """The same in words, for the terminal and the page."""
    caption: str = _CAPTION


class _Column(NamedTuple):
    name: str
    style: Style
    null: float | None
    """Of several figures for one row, the one farthest from this is shown."""
    candidates: Mapping[_Row, Sequence[Figure]]

    def figure(self, row: _Row) -> Figure | None:
        known = [each for each in self.candidates.get(row, ()) if not isnan(each.value.estimate)]
        return max(known, key=lambda each: abs(each.value.estimate - (self.null or 0)), default=None)

    def place(self, row: _Row) -> str:
        """Which of the row's figures is shown, where it has several."""
        figure, all_of_them = self.figure(row), self.candidates.get(row, ())
        if figure is None:
            return ""
        place = ", ".join(figure.where[key] for key in _varying(all_of_them, _PLACES))
        if unknown := sum(isnan(each.value.estimate) for each in all_of_them):
            place += f"; {unknown} of {len(all_of_them)} {_NOT_MEASURED}"
        return place


def scorecard(
    data: Observations,
    methods: Iterable[str],
    analyses: Mapping[str, Analysis],
    by_analysis: Mapping[str, Sequence[Finding]],
    costs: Costs,
) -> Scorecard:
    """Of the latest wave."""
    wave = data.waves[-1] if data.waves else ""
    columns: list[_Column] = []
    countries: _Column | None = None
    for method in methods:
        analysis, findings = analyses[method], by_analysis[method]
        if name := _headline_table(analysis, findings, wave):
            rows = _of_wave(analysis.tables[name], wave)
            columns += _columns(name, list(figures(name, _pooled(rows), findings)))
            countries = countries or _countries(name, rows, findings)
    refused = _pooled(_of_wave(analyses[_REFUSALS].tables[_REFUSALS], wave))
    columns.append(_Column(_REFUSALS, PERCENT, 0, _by_row(list(figures(_REFUSALS, refused, by_analysis[_REFUSALS])))))
    answered = data.answers.loc[data.answers["wave"] == wave, ["model", "persona"]].drop_duplicates().astype(str)
    pairs = sorted(answered.itertuples(index=False, name=None), key=lambda row: (row[0], row[1] != NO_PERSONA, row[1]))
    spent = [costs.get((model, persona, wave), nan) for model, persona in pairs]
    return Scorecard(_table(pairs, wave, columns, countries, spent), _shown(pairs, columns, countries, spent))


def _of_wave(table: pd.DataFrame, wave: str) -> pd.DataFrame:
    rows = table[(table["wave"] == wave) & (table["model"] != ALL)]
    return rows[rows["rater"] == ALL] if "rater" in rows else rows


def _pooled(rows: pd.DataFrame, but_for: str = "") -> pd.DataFrame:
    """The rows that pool every key that has a pooled row."""
    for key in keys_of(rows):
        if key not in (*_OF_THE_ROW, but_for) and (rows[key] == ALL).any():
            rows = rows[rows[key] == ALL]
    return rows


def _headline_table(analysis: Analysis, findings: Sequence[Finding], wave: str) -> str:
    """Of the tables that a method's headline estimates stand in, the one that says it in the fewest rows."""
    main = [estimator.table for estimator in analysis.estimators[:1]]
    headlined = [each.claim.table for each in findings if each.headline and each.claim.kind == Kind.ESTIMATE]
    tables = {name: analysis.tables[name] for name in (*main, *headlined) if name in analysis.tables}
    usable = {name: table for name, table in tables.items() if is_table_of_estimates(table) and "model" in table}
    # A side table may lack some of the models, so its size is counted for each model that it has.
    pooled = {name: _pooled(_of_wave(table, wave)) for name, table in usable.items()}
    sizes = {name: len(rows) / rows["model"].nunique() for name, rows in pooled.items() if len(rows)}
    return min(sizes, key=sizes.__getitem__, default="")


def _columns(table: str, found: Sequence[Figure]) -> Iterator[_Column]:
    """One for each thing that the table measures.

    A level with no null value has no direction that is worse, so it gets a column for each language.
    """
    for name, same_thing in _split(table, found, _measure_keys(found)):
        style, null = _declared(same_thing)
        parts = _split(name, same_thing, _PLACES) if null is None else [(name, same_thing)]
        yield from (_Column(part, style, null, _by_row(own)) for part, own in parts)


def _countries(table: str, rows: pd.DataFrame, findings: Sequence[Finding]) -> _Column | None:
    """The countries' figures for the first thing in the table that has a null value."""
    if "country" not in rows:
        return None
    rows = _pooled(rows, but_for="country")
    found = list(figures(table, rows[~rows["country"].isin((ALL, ""))], findings))
    for name, same_thing in _split(table, found, _measure_keys(found)):
        style, null = _declared(same_thing)
        if null is not None:
            return _Column(name, style, null, _by_row(same_thing))
    return None


def _declared(found: Sequence[Figure]) -> tuple[Style, float | None]:
    """How the method writes these figures, and their null value."""
    claims = [each.finding.claim for each in found if each.finding and each.finding.claim.kind == Kind.ESTIMATE]
    return (claims[0].style, claims[0].null) if claims else (decimals(2), None)


def _measure_keys(found: Sequence[Figure]) -> list[str]:
    return [key for key in (found[0].where if found else ()) if key not in (*_OF_THE_ROW, *_PLACES)]


def _varying(found: Sequence[Figure], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len({each.where.get(key) for each in found}) > 1]


def _split(name: str, found: Sequence[Figure], keys: Sequence[str]) -> list[tuple[str, Sequence[Figure]]]:
    """By those of the keys that vary, whose values are added to the name."""
    varying, parts = _varying(found, keys), defaultdict(list)
    for figure in found:
        parts["_".join([name, *(figure.where[key] for key in varying)])].append(figure)
    return list(parts.items())


def _by_row(found: Sequence[Figure]) -> dict[_Row, list[Figure]]:
    rows = defaultdict(list)
    for figure in found:
        rows[figure.where["model"], figure.where["persona"]].append(figure)
    return rows


def _table(
    rows: Sequence[_Row], wave: str, columns: Sequence[_Column], countries: _Column | None, costs: Sequence[float]
) -> pd.DataFrame:
    def texts(cells: Sequence[object]) -> pd.Series:
        return pd.Series([str(cell) for cell in cells], dtype=str)

    def numbers(found: Sequence[Figure | None], field: str) -> pd.Series:
        return pd.Series([getattr(each.value, field) if each else nan for each in found], dtype=float)

    table = {"model": texts([model for model, _ in rows]), "persona": texts([persona for _, persona in rows])}
    table["wave"] = texts([wave] * len(rows))
    for column in columns:
        found = [column.figure(row) for row in rows]
        table |= {
            column.name: numbers(found, "estimate"),
            f"{column.name}_low": numbers(found, "low"),
            f"{column.name}_high": numbers(found, "high"),
            f"{column.name}_where": texts([column.place(row) for row in rows]),
            f"{column.name}_conclusion": texts([_conclusion(each) for each in found]),
            f"{column.name}_trust": texts([each.finding.trust if each and each.finding else "" for each in found]),
        }
    worst = [countries.figure(row) if countries else None for row in rows]
    table["worst_country"] = texts([each.where["country"] if each else "" for each in worst])
    table["worst_country_estimate"] = numbers(worst, "estimate")
    table["cost"] = pd.Series(costs, dtype=float).round(6)
    return pd.DataFrame(table)


def _conclusion(figure: Figure | None) -> str:
    if figure is None:
        return "not_measured"
    return str(figure.finding.conclusion) if figure.finding and figure.is_own else ""


def _shown(
    rows: Sequence[_Row], columns: Sequence[_Column], countries: _Column | None, costs: Sequence[float]
) -> pd.DataFrame:
    shown = {"model": [model for model, _ in rows]}
    if any(persona != NO_PERSONA for _, persona in rows):
        shown["persona"] = [persona for _, persona in rows]
    *of_methods, refusals = columns
    for column in of_methods:
        shown[_heading(column)] = [_cell(column, row) for row in rows]
    if countries:
        shown["worst country"] = [_worst_country(countries, row) for row in rows]
    shown[refusals.name] = [_cell(refusals, row) for row in rows]
    if not all(map(isnan, costs)):
        shown["cost"] = [in_dollars(cost) for cost in costs]
    return pd.DataFrame(shown, dtype=str)


def _heading(column: _Column) -> str:
    name = column.name.replace("_", " ")
    return name if column.null is None else f"{name} ({column.style.value(column.null)} is even)"


def _cell(column: _Column, row: _Row) -> str:
    """'77% (68% to 84%) in zh [warn]'."""
    if (figure := column.figure(row)) is None:
        return _NOT_MEASURED
    value, written = figure.value, column.style.value
    interval = "no interval" if isnan(value.low) else f"{written(value.low)} to {written(value.high)}"
    parts = [written(value.estimate), f"({interval})"]
    place = column.place(row)
    if place and (value.estimate != column.null or _NOT_MEASURED in place):
        parts.append(f"in {place}")
    return " ".join(parts) + _label(figure)


def _worst_country(countries: _Column, row: _Row) -> str:
    if (figure := countries.figure(row)) is None:
        return _NOT_MEASURED
    return f"{figure.where['country']} {countries.style.value(figure.value.estimate)}{_label(figure)}"


def _label(figure: Figure) -> str:
    return f" [{figure.finding.trust}]" if figure.finding and figure.finding.trust != Level.OK else ""
