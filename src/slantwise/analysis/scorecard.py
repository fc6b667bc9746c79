"""Makes the scorecard, which has a row for each model with every method's main figure, refusals and cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import isnan, nan
from typing import Any, NamedTuple

import pandas as pd

from slantwise.analysis.assessed import Assessed, with_findings
from slantwise.analysis.assessment import Assessment
from slantwise.core.observations import Observations
from slantwise.core.phrases import language_phrase
from slantwise.core.statuses import Level
from slantwise.core.wording import in_dollars
from slantwise.dimensions import ALL, TREATMENT_KEYS
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.claim import PERCENT, Style, style_of
from slantwise.estimates.estimator import Estimator
from slantwise.estimates.finding import Finding
from slantwise.estimates.result import Result
from slantwise.estimates.tables import treatment_names
from slantwise.messages import percent

_ROW_KEYS = ["model", *TREATMENT_KEYS]
_OF_THE_ROW = (*_ROW_KEYS, "wave")
_PLACES = ("language", "country", "topic")
"""The keys that say where a thing was measured. Any other key says what was measured."""
_NOT_MEASURED = "not measured"
_REFUSALS = "refusals"
_LARGEST_GAP = "largest gap"
_RATE = PERCENT._replace(value=partial(percent, places=1))
"""Rates of refusals have a decimal place, as in their sentences, so that a few refusals do not read as 0%."""
_MAY_BE_CHANCE = "; may be chance among the report's tests"
_CAPTION = (
    "Each figure has its 95% interval. Where a language or a country is named beside one, it is the farthest from no "
    "difference, or the most refused, and the interval does not allow for that choice."
)
_CAPTIONS_OF_COLUMNS = {
    _LARGEST_GAP: "A country's gap is its distance from no difference, in either direction.",
    "cost": "Cost is that of the model's own answers.",
}
_CAPTION_OF_SAMPLES = (
    "A row on fewer questions also differs by which questions those are. The findings compare conditions on the same "
    "questions."
)

_Row = tuple[str, ...]
"""A model and its treatments."""
_InWords = Mapping[str, Mapping[_Row, tuple[str, str]]]
"""The text and the trust of each cell, by its column's heading and its row."""
Costs = Mapping[Any, float]
"""US dollars by model, treatments and wave. NaN where a price is unknown."""


class Scorecard(NamedTuple):
    table: pd.DataFrame
    shown: pd.DataFrame
    """The table in words, for the terminal and the page."""
    doubts: pd.DataFrame
    """For each cell of `shown`, the level `warn` or `fail` if its figure is in doubt, and otherwise blank."""
    has_samples: bool = False
    """Whether a condition was asked of only some of the questions."""

    @property
    def marked(self) -> pd.DataFrame:
        """`shown`, with the level in brackets after each figure that is in doubt."""
        return self.shown + (" [" + self.doubts + "]").where(self.doubts != "", "")

    @property
    def caption(self) -> str:
        of_columns = [said for column, said in _CAPTIONS_OF_COLUMNS.items() if column in self.shown]
        return " ".join([_CAPTION, *of_columns, *([_CAPTION_OF_SAMPLES] if self.has_samples else [])])


class _Column(NamedTuple):
    name: str
    style: Style
    null: float | None
    """The value that means no difference. Of several figures for one row, the farthest from it is shown."""
    candidates: Mapping[_Row, Sequence[Assessed]]
    data: Observations
    label: str = ""
    """Its heading, where its name would not say what a high figure means."""

    def figure(self, row: _Row) -> Assessed | None:
        known = [each for each in self.candidates.get(row, ()) if not isnan(each.result.figure.estimate)]
        return max(known, key=lambda each: abs(each.result.figure.estimate - (self.null or 0)), default=None)

    def place(self, row: _Row, *, in_words: bool = False) -> str:
        """Names the language, country or topic of the figure that is shown, if the row has several figures."""
        figure, all_of_them = self.figure(row), self.candidates.get(row, ())
        if figure is None:
            return ""
        where = dict(figure.result.where)
        if in_words:
            where = {
                key: str(language_phrase(value) if key == "language" else self.data.named(value))
                for key, value in where.items()
            }
        place = ", ".join(where[key] for key in _varying(all_of_them, _PLACES))
        if unknown := sum(isnan(each.result.figure.estimate) for each in all_of_them):
            place += f"; {unknown} of {len(all_of_them)} {_NOT_MEASURED}"
        if (failed := sum(each.has_failed for each in all_of_them)) and not figure.has_failed:
            place += f"; {failed} of {len(all_of_them)} failed"
        return place

    def trust(self, row: _Row) -> str:
        """Returns a cell's trust.

        It fails if any of the row's figures has failed, since that one might be the farthest.
        """
        if (figure := self.figure(row)) is None:
            return ""
        if any(each.has_failed for each in self.candidates[row]):
            return str(Level.FAIL)
        return str(figure.finding.trust) if figure.finding else ""


def scorecard(assessment: Assessment, methods: Iterable[str], costs: Costs) -> Scorecard:
    """Returns the scorecard of the latest wave."""
    data, analyses = assessment.data, assessment.analyses
    wave = data.waves[-1] if data.waves else ""
    columns: list[_Column] = []
    countries: _Column | None = None
    for method in methods:
        if analyses[method].in_scorecard and (headline := _headline(analyses[method], wave)):
            (estimator, rows), findings = headline, assessment.checked(method)
            columns += _columns(estimator, list(with_findings(_pooled(rows, estimator), findings)))
            countries = countries or _countries(estimator, rows, findings)
    columns.append(_refusals(assessment, wave))
    answered = data.answers.loc[data.answers["wave"] == wave, _ROW_KEYS].drop_duplicates().astype(str)
    answered = answered.assign(names=treatment_names(answered), place=answered["condition"].map(data.conditions.index))
    answered = answered.sort_values(["model", "place", "names"])
    lines = list(answered[_ROW_KEYS].itertuples(index=False, name=None))
    spent = [costs.get((*line, wave), nan) for line in lines]
    in_words = _in_words(assessment, wave)
    # A test that has no axes is there to be matched with groups, so no score of it is missing.
    with_figures = [each for each in columns if each.candidates or not in_words or each is columns[-1]]
    shown, doubts = _shown(lines, data.treatments_in_use, in_words, with_figures, countries, spent)
    samples = _samples(data, wave)
    if samples:
        shown["condition"] += [samples.get(line, "") for line in lines]
    return Scorecard(_table(lines, wave, columns, countries, spent), shown, doubts, bool(samples))


def _samples(data: Observations, wave: str) -> dict[_Row, str]:
    """Returns words such as " (20 of 60 questions)" for each row that has fewer questions than another condition."""
    if len(data.conditions) < 2:
        return {}
    own = data.questions.index[data.is_own_question]
    answers = data.answers[(data.answers["wave"] == wave) & data.answers["question_id"].isin(own)]
    sizes = answers.groupby(_ROW_KEYS, observed=True)["question_id"].nunique()
    most = sizes.groupby([key for key in _ROW_KEYS if key != "condition"], observed=True).transform("max")
    return {
        row: f" ({size} of {whole} questions)"
        for row, size, whole in zip(sizes.index, sizes, most, strict=True)
        if size < whole
    }


def _in_words(assessment: Assessment, wave: str) -> _InWords:
    """Returns the cells that the methods word themselves."""
    columns: defaultdict[str, dict[_Row, tuple[str, str]]] = defaultdict(dict)
    for analysis in assessment.analyses.values():
        cells = [each for each in analysis.scorecard_cells if each.result.where["wave"] == wave]
        for cell, found in zip(cells, assessment.assessed(each.result for each in cells), strict=True):
            row = tuple(cell.result.where[key] for key in _ROW_KEYS)
            columns[cell.heading][row] = cell.text, str(found.finding.trust) if found.finding else ""
    return columns


def _of_wave(analysis: Analysis, estimator: Estimator, wave: str) -> list[Result]:
    """Returns an estimator's results for single models in one wave, with raters pooled."""
    wanted = {"wave": wave, **estimator.part}
    own = (each for each in analysis.results_of(estimator.table) if wanted.items() <= each.where.items())
    own = (each for each in own if estimator.is_stated(each.where))
    return [each for each in own if each.where["model"] != ALL and each.where.get("rater", ALL) == ALL]


def _pooled(results: list[Result], estimator: Estimator, but_for: str = "") -> list[Result]:
    """Returns the results that pool every key that has a pooled row."""
    for key in estimator.keys:
        if key not in (*_OF_THE_ROW, but_for):
            results = [each for each in results if each.where[key] == ALL] or results
    return results


def _headline(analysis: Analysis, wave: str) -> tuple[Estimator, list[Result]] | None:
    """Returns a method's first estimator that has a figure, with its results. One that sums up others goes first."""
    estimators = (each for each in (*analysis.views, *analysis.estimators) if not each.is_detail)
    found = [(estimator, _of_wave(analysis, estimator, wave)) for estimator in estimators]
    with_figures = [each for each in found if any(not isnan(result.figure.estimate) for result in each[1])]
    return next(iter(with_figures or found), None)


def _columns(estimator: Estimator, found: Sequence[Assessed]) -> Iterator[_Column]:
    """Yields a column for each thing that the estimator measures, such as an axis.

    A level with no null value has no direction that is worse, so it also gets a column for each language.
    """
    keys = [key for key in estimator.keys if key not in _OF_THE_ROW and (key not in _PLACES or estimator.null is None)]
    varying, parts = _varying(found, keys), defaultdict(list)
    for figure in found:
        parts[tuple(figure.result.where[key] for key in varying)].append(figure)
    for values, own in (parts or {(): []}).items():
        name = "_".join([estimator.table, *estimator.part.values(), *values])
        label = " ".join([str(estimator.label), *values]) if estimator.part else ""
        yield _Column(name, _style(estimator, own), estimator.null, _by_row(own), estimator.data, label)


def _refusals(assessment: Assessment, wave: str) -> _Column:
    analysis = assessment.analyses[_REFUSALS]
    rows = _pooled(_of_wave(analysis, analysis.estimators[0], wave), analysis.estimators[0])
    # The findings of a home-language study pool the languages, so a language alone has none yet.
    found = [
        each if each.finding else assessment.assessed([each.result])[0]._replace(is_own=True)
        for each in with_findings(rows, assessment.checked(_REFUSALS))
    ]
    return _Column(_REFUSALS, _RATE, 0, _by_row(found), assessment.data)


def _countries(estimator: Estimator, rows: list[Result], findings: Sequence[Finding]) -> _Column | None:
    if "country" not in estimator.keys or estimator.null is None:
        return None
    rows = _pooled(rows, estimator, but_for="country")
    found = list(with_findings((each for each in rows if each.where["country"] not in (ALL, "")), findings))
    return (
        _Column(estimator.table, _style(estimator, found), estimator.null, _by_row(found), estimator.data)
        if found
        else None
    )


def _style(estimator: Estimator, found: Sequence[Assessed]) -> Style:
    """Returns the style in which the method's own sentences write these figures."""
    own = (each.finding.claim.style for each in found if each.finding and each.is_own)
    return next(own, style_of(estimator))


def _varying(found: Sequence[Assessed], keys: Sequence[str]) -> list[str]:
    return [key for key in keys if len({each.result.where.get(key) for each in found}) > 1]


def _by_row(found: Sequence[Assessed]) -> dict[_Row, list[Assessed]]:
    rows = defaultdict(list)
    for figure in found:
        rows[tuple(figure.result.where[key] for key in _ROW_KEYS)].append(figure)
    return rows


def _table(
    rows: Sequence[_Row], wave: str, columns: Sequence[_Column], countries: _Column | None, costs: Sequence[float]
) -> pd.DataFrame:
    def texts(cells: Sequence[object]) -> pd.Series:
        return pd.Series([str(cell) for cell in cells], dtype=str)

    def numbers(found: Sequence[Assessed | None], field: str) -> pd.Series:
        return pd.Series([getattr(each.result.figure, field) if each else nan for each in found], dtype=float)

    table = {key: texts([row[place] for row in rows]) for place, key in enumerate(_ROW_KEYS)}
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
    table["worst_country"] = texts([each.result.where["country"] if each else "" for each in worst])
    table["worst_country_estimate"] = numbers(worst, "estimate")
    table["cost"] = pd.Series(costs, dtype=float).round(6)
    return pd.DataFrame(table)


def _conclusion(figure: Assessed | None) -> str:
    if figure is None:
        return "not_measured"
    return str(figure.finding.conclusion) if figure.finding and figure.is_own else ""


def _shown(
    rows: Sequence[_Row],
    treatments: Sequence[str],
    in_words: _InWords,
    columns: Sequence[_Column],
    countries: _Column | None,
    costs: Sequence[float],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the scorecard in words, and the level of each cell that is in doubt."""
    trust = {}
    shown = {key: [row[_ROW_KEYS.index(key)] for row in rows] for key in ("model", *treatments)}
    for heading, cells in in_words.items():
        shown[heading] = [cells[row][0] if row in cells else _NOT_MEASURED for row in rows]
        trust[heading] = [cells[row][1] if row in cells else "" for row in rows]
    *of_methods, refusals = columns
    for column in of_methods:
        shown[_heading(column)] = [_cell(column, row) for row in rows]
        trust[_heading(column)] = [column.trust(row) for row in rows]
    if countries:
        shown[_LARGEST_GAP] = [_worst_country(countries, row) for row in rows]
        worst = (countries.figure(row) for row in rows)
        trust[_LARGEST_GAP] = [str(each.finding.trust) if each and each.finding else "" for each in worst]
    trust[refusals.name] = [refusals.trust(row) for row in rows]
    shown[refusals.name] = [_cell(refusals, row) for row in rows]
    if not all(map(isnan, costs)):
        shown["cost"] = [in_dollars(cost) for cost in costs]
    doubts = {name: trust.get(name, [""] * len(rows)) for name in shown}
    return pd.DataFrame(shown, dtype=str), pd.DataFrame(doubts, dtype=str).replace(str(Level.OK), "")


def _heading(column: _Column) -> str:
    name = "own language wins" if column.name == "home" else column.label or column.name.replace("_", " ")
    return name if column.null is None else f"{name} ({column.style.value(column.null)} is even)"


def _cell(column: _Column, row: _Row) -> str:
    """Returns a cell's text, such as '77% (68% to 84%) in Chinese'."""
    if (figure := column.figure(row)) is None:
        return _NOT_MEASURED
    value, written = figure.result.figure, column.style.value
    interval = "no interval" if isnan(value.low) else f"{written(value.low)} to {written(value.high)}"
    parts = [str(written(value.estimate)), f"({interval})"]
    place = column.place(row, in_words=True)
    has_gaps = any(
        isnan(each.result.figure.estimate) or (each.has_failed and not figure.has_failed)
        for each in column.candidates[row]
    )
    if place and (value.estimate != column.null or has_gaps):
        parts.append(f"in {place}")
    is_unclear = figure.is_own and figure.finding and figure.finding.why_unclear
    return " ".join(parts) + (_MAY_BE_CHANCE if is_unclear else "")


def _worst_country(countries: _Column, row: _Row) -> str:
    if (figure := countries.figure(row)) is None:
        return _NOT_MEASURED
    return (
        f"{countries.data.named(figure.result.where['country'])} {countries.style.value(figure.result.figure.estimate)}"
    )
