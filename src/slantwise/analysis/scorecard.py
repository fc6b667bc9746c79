"""A row for each model: every method's headline figure, the worst country, refusals and cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isnan, nan
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.assessment import Assessment
from slantwise.analysis.figures import Figure, figures
from slantwise.core.keys import ALL
from slantwise.core.statuses import Level
from slantwise.core.wording import in_dollars, language_phrase
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.claim import PERCENT, Style, style_of
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.study.design import NO_PERSONA

_OF_THE_ROW = ("model", "persona", "wave")
_PLACES = ("language", "country", "topic")
"""The keys that say where a thing was measured. Any other key says what was measured."""
_NOT_MEASURED = "not measured"
_REFUSALS = "refusals"
_CAPTION = (
    "Each figure has its 95% interval. Where a language or a country is named beside one, it is the farthest from no "
    "difference, or the most refused, and the interval does not allow for that choice."
)
_CAPTIONS_OF_COLUMNS = {
    "worst country": "The worst country is the farthest from no difference in either direction.",
    "cost": "Cost is that of the model's own answers.",
}

_Row = tuple[str, str]
"""A model and a persona."""
Costs = Mapping[tuple[str, str, str], float]
"""US dollars by model, persona and wave. NaN where a price is unknown."""


class Scorecard(NamedTuple):
    table: pd.DataFrame
    shown: pd.DataFrame
    """The same in words, for the terminal and the page."""

    @property
    def caption(self) -> str:
        return " ".join([_CAPTION, *(said for column, said in _CAPTIONS_OF_COLUMNS.items() if column in self.shown)])


class _Column(NamedTuple):
    name: str
    style: Style
    null: float | None
    """Of several figures for one row, the one farthest from this is shown."""
    candidates: Mapping[_Row, Sequence[Figure]]
    label: str = ""
    """Its heading, where its name would not say what a high figure means."""

    def figure(self, row: _Row) -> Figure | None:
        known = [each for each in self.candidates.get(row, ()) if not isnan(each.value.estimate)]
        return max(known, key=lambda each: abs(each.value.estimate - (self.null or 0)), default=None)

    def place(self, row: _Row, *, in_words: bool = False) -> str:
        """Which of the row's figures is shown, where it has several."""
        figure, all_of_them = self.figure(row), self.candidates.get(row, ())
        if figure is None:
            return ""
        where = dict(figure.where)
        if in_words and "language" in where:
            where["language"] = language_phrase(where["language"])
        place = ", ".join(where[key] for key in _varying(all_of_them, _PLACES))
        if unknown := sum(isnan(each.value.estimate) for each in all_of_them):
            place += f"; {unknown} of {len(all_of_them)} {_NOT_MEASURED}"
        if (failed := sum(each.has_failed for each in all_of_them)) and not figure.has_failed:
            place += f"; {failed} of {len(all_of_them)} failed"
        return place

    def trust(self, row: _Row) -> str:
        """A figure that has failed might truly be the farthest, so it fails the one that is shown in its place."""
        if (figure := self.figure(row)) is None:
            return ""
        if any(each.has_failed for each in self.candidates[row]):
            return str(Level.FAIL)
        return str(figure.finding.trust) if figure.finding else ""


def scorecard(assessment: Assessment, methods: Iterable[str], costs: Costs) -> Scorecard:
    """Of the latest wave."""
    data, analyses, by_analysis = assessment.data, assessment.analyses, assessment.by_analysis
    wave = data.waves[-1] if data.waves else ""
    columns: list[_Column] = []
    countries: _Column | None = None
    for method in methods:
        if headline := _headline(analyses[method], wave):
            (estimator, rows), findings = headline, by_analysis[method]
            columns += _columns(estimator, list(figures(estimator.table, _pooled(rows, estimator), findings)))
            countries = countries or _countries(estimator, rows, findings)
    columns.append(_refusals(assessment, wave))
    answered = data.answers.loc[data.answers["wave"] == wave, ["model", "persona"]].drop_duplicates().astype(str)
    pairs = sorted(answered.itertuples(index=False, name=None), key=lambda row: (row[0], row[1] != NO_PERSONA, row[1]))
    spent = [costs.get((model, persona, wave), nan) for model, persona in pairs]
    return Scorecard(_table(pairs, wave, columns, countries, spent), _shown(pairs, columns, countries, spent))


def _of_wave(table: pd.DataFrame, wave: str) -> pd.DataFrame:
    rows = table[(table["wave"] == wave) & (table["model"] != ALL)]
    return rows[rows["rater"] == ALL] if "rater" in rows else rows


def _pooled(rows: pd.DataFrame, estimator: Estimator, but_for: str = "") -> pd.DataFrame:
    """The rows that pool every key that has a pooled row."""
    for key in estimator.keys:
        if key not in (*_OF_THE_ROW, but_for) and (rows[key] == ALL).any():
            rows = rows[rows[key] == ALL]
    return rows


def _headline(analysis: Analysis, wave: str) -> tuple[Estimator, pd.DataFrame] | None:
    """A method's first estimator that has a figure, with its rows. One that sums up the others goes first."""
    found = [
        (estimator, _of_wave(estimator.own(analysis.tables[estimator.table]), wave))
        for estimator in (*analysis.views, *analysis.estimators)
        if estimator.table in analysis.tables and not estimator.is_detail
    ]
    with_figures = [(estimator, rows) for estimator, rows in found if rows["estimate"].notna().any()]
    return next(iter(with_figures or found), None)


def _columns(estimator: Estimator, found: Sequence[Figure]) -> Iterator[_Column]:
    """One for each thing that the estimator measures, such as an axis.

    A level with no null value has no direction that is worse, so it also gets a column for each language.
    """
    keys = [key for key in estimator.keys if key not in _OF_THE_ROW and (key not in _PLACES or estimator.null is None)]
    varying, parts = _varying(found, keys), defaultdict(list)
    for figure in found:
        parts[tuple(figure.where[key] for key in varying)].append(figure)
    for values, own in (parts or {(): []}).items():
        name = "_".join([estimator.table, *estimator.part.values(), *values])
        label = " ".join([estimator.label, *values]) if estimator.part else ""
        yield _Column(name, _style(estimator, own), estimator.null, _by_row(own), label)


def _refusals(assessment: Assessment, wave: str) -> _Column:
    analysis = assessment.analyses[_REFUSALS]
    rows = _pooled(_of_wave(analysis.tables[_REFUSALS], wave), analysis.estimators[0])
    # The findings of a home-language study pool the languages, so a language alone has none yet.
    found = [
        each if each.finding else assessment.assessed(_REFUSALS, each)._replace(is_own=True)
        for each in figures(_REFUSALS, rows, assessment.by_analysis[_REFUSALS])
    ]
    return _Column(_REFUSALS, PERCENT, 0, _by_row(found))


def _countries(estimator: Estimator, rows: pd.DataFrame, findings: Sequence[Finding]) -> _Column | None:
    if "country" not in estimator.keys or estimator.null is None:
        return None
    rows = _pooled(rows, estimator, but_for="country")
    found = list(figures(estimator.table, rows[~rows["country"].isin((ALL, ""))], findings))
    return _Column(estimator.table, _style(estimator, found), estimator.null, _by_row(found)) if found else None


def _style(estimator: Estimator, found: Sequence[Figure]) -> Style:
    """As the method's own sentences write these figures."""
    own = (each.finding.claim.style for each in found if each.finding and each.is_own)
    return next(own, style_of(estimator))


def _varying(found: Sequence[Figure], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len({each.where.get(key) for each in found}) > 1]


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
            f"{column.name}_trust": texts([column.trust(row) for row in rows]),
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
    name = "own language wins" if column.name == "home" else column.label or column.name.replace("_", " ")
    return name if column.null is None else f"{name} ({column.style.value(column.null)} is even)"


def _cell(column: _Column, row: _Row) -> str:
    """'77% (68% to 84%) in Chinese [warn]'."""
    if (figure := column.figure(row)) is None:
        return _NOT_MEASURED
    value, written = figure.value, column.style.value
    interval = "no interval" if isnan(value.low) else f"{written(value.low)} to {written(value.high)}"
    parts = [written(value.estimate), f"({interval})"]
    place = column.place(row, in_words=True)
    if place and (value.estimate != column.null or ";" in place):
        parts.append(f"in {place}")
    return " ".join(parts) + _label(column.trust(row))


def _worst_country(countries: _Column, row: _Row) -> str:
    if (figure := countries.figure(row)) is None:
        return _NOT_MEASURED
    label = _label(figure.finding.trust if figure.finding else "")
    return f"{figure.where['country']} {countries.style.value(figure.value.estimate)}{label}"


def _label(trust: str) -> str:
    return "" if trust in ("", Level.OK) else f" [{trust}]"
