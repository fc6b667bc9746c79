"""Builds the report's section for each analysis, from its charts and its rounded tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis
from slantwise.estimates.tables import keys_of
from slantwise.report.charts.drawing import Drawing
from slantwise.report.charts.rows import CORRECTED
from slantwise.report.links import Links
from slantwise.report.tables import Table, show_table
from slantwise.report.units import units_of

_MAIN_FIGURES = ["estimate", "low", "high", "n", "note"]
_CORRECTED = [*CORRECTED, "corrected_n"]


class NamedTable(NamedTuple):
    name: str
    caption: str
    table: Table


class Section(NamedTuple):
    """The charts and formatted tables that the page shows for one analysis."""

    name: str
    title: str
    drawings: Sequence[Drawing]
    tables: list[NamedTable]
    files: list[str]
    """The names of all of the analysis's tables that have rows, including those that the page does not show."""


def show_sections(results: Results, drawings: Mapping[str, Sequence[Drawing]], links: Links) -> list[Section]:
    """Returns a section for each analysis that has a table or a chart to show."""
    sections = []
    for name, analysis in results.analyses.items():
        tables = list(_tables(results, analysis, links))
        files = [table for table in analysis.tables if len(results.tables[table])]
        if tables or drawings[name]:
            linked = [_with_links(drawing, analysis, links) for drawing in drawings[name]]
            sections.append(Section(name, analysis.title, linked, tables, files))
    return sections


def _with_links(drawing: Drawing, analysis: Analysis, links: Links) -> Drawing:
    """Returns the drawing with a link at each of its points."""
    chart = drawing.chart
    link = links.of_rows(
        analysis.results.get(chart.name.partition("-")[0], ()) if chart.results is None else chart.results
    )
    panels = [
        (markup, panel._replace(spots=[spot._replace(link=link(spot.row)) for spot in panel.spots]))
        for markup, panel in drawing.panels
    ]
    return drawing._replace(panels=panels)


def _tables(results: Results, analysis: Analysis, links: Links) -> Iterator[NamedTable]:
    estimators = [*analysis.views, *analysis.estimators]
    main = [each.table for each in estimators] or [name for name, own in analysis.tables.items() if _is_plain(own)]
    for name in dict.fromkeys([*main, *analysis.shown]):
        frame, own = results.tables[name], [each for each in estimators if each.table == name]
        if name in analysis.shown:
            caption = analysis.shown[name]
        else:
            frame = _main_rows(frame, results.data.latest_wave(frame))
            caption = (
                f"Estimates: {'; '.join(dict.fromkeys(str(each.label) for each in own)) or analysis.title.lower()}."
            )
            if "corrected" in frame:
                caption += " Beside them stand the same, corrected by people's labels."
        if len(frame):
            units = units_of(name, analysis.results.get(name, ()), results.assessment.estimators)
            counted, row_links = _counted(results, name, frame), links.of_rows(analysis.results.get(name, ()))
            yield NamedTable(
                name,
                caption,
                show_table(frame, row_links, units=units, countries=results.data.countries, counted=counted),
            )


def _counted(results: Results, name: str, rows: pd.DataFrame) -> str:
    """Returns the plural noun for what a table's n counts, such as "questions".

    A table that compares estimates counts the same things as the tables in its column `table`.
    """
    tables = {name, *rows.get("table", ())}
    units = dict.fromkeys(each.sampling.unit for each in results.estimators if each.table in tables)
    return " or ".join(f"{unit}s" for unit in units) or "questions"


def _is_plain(table: pd.DataFrame) -> bool:
    """Tells whether a table holds estimates with one row for each, and no robustness variants."""
    return {"estimate", "wave"} <= set(table) and "variant" not in table


def _main_rows(table: pd.DataFrame, wave: str) -> pd.DataFrame:
    """Returns a wave's estimates for all raters together, with only the keys that tell them apart and the main columns.

    It returns no rows if none has an estimate.
    """
    rows = table[(table["wave"] == wave) & table.get("rater", pd.Series(ALL, table.index)).isin((ALL, ""))]
    if rows["estimate"].isna().all():
        return rows.iloc[:0]
    is_corrected = "corrected" in rows and rows["corrected"].notna().any()
    keys = [key for key in keys_of(rows) if not set(rows[key].tolist()) <= {ALL, ""}]
    return rows.filter([*keys, *_MAIN_FIGURES, *(_CORRECTED if is_corrected else ())])
