"""What the report shows of each analysis: its charts, and its tables rounded for reading."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.dimensions import ALL
from slantwise.estimates.analysis import Analysis
from slantwise.report.charts.drawing import Drawing
from slantwise.report.charts.rows import CORRECTED
from slantwise.report.links import Links
from slantwise.report.tables import Table, show_table

_MAIN_FIGURES = ["estimate", "low", "high", "n", "note"]
_CORRECTED = [*CORRECTED, "corrected_n"]


class NamedTable(NamedTuple):
    name: str
    caption: str
    table: Table


class Section(NamedTuple):
    name: str
    title: str
    drawings: Sequence[Drawing]
    tables: list[NamedTable]
    files: list[str]
    """The names of all its tables."""


def show_sections(results: Results, drawings: Mapping[str, Sequence[Drawing]], links: Links) -> list[Section]:
    sections = []
    for name, analysis in results.analyses.items():
        tables = list(_tables(results, analysis, links))
        files = [table for table in analysis.tables if len(results.tables[table])]
        if tables or drawings[name]:
            sections.append(Section(name, analysis.title, drawings[name], tables, files))
    return sections


def _tables(results: Results, analysis: Analysis, links: Links) -> Iterator[NamedTable]:
    estimators = [*analysis.views, *analysis.estimators]
    main = [each.table for each in estimators] or [name for name, own in analysis.tables.items() if _is_plain(own)]
    for name in dict.fromkeys([*main, *analysis.shown]):
        frame, own = results.tables[name], [each for each in estimators if each.table == name]
        if name in analysis.shown:
            caption = analysis.shown[name]
        else:
            frame = _main_rows(frame, results.data.latest_wave(frame))
            caption = f"Estimates: {'; '.join(dict.fromkeys(each.label for each in own)) or analysis.title.lower()}."
            if "corrected" in frame:
                caption += " Beside them stand the same, corrected by people's labels."
        if len(frame):
            is_share = bool(own) and all(each.is_share for each in own)
            counted = _counted(results, name, frame)
            yield NamedTable(name, caption, show_table(frame, links.of_table(name), percent=is_share, counted=counted))


def _counted(results: Results, name: str, rows: pd.DataFrame) -> str:
    """What a table's n counts. One that compares estimates counts what the tables in its column `table` do."""
    tables = {name, *rows.get("table", ())}
    units = dict.fromkeys(each.sampling.unit for each in results.estimators if each.table in tables)
    return " or ".join(f"{unit}s" for unit in units) or "questions"


def _is_plain(table: pd.DataFrame) -> bool:
    """Whether it has estimates, and one row for each."""
    return {"estimate", "wave"} <= set(table) and "variant" not in table


def _main_rows(table: pd.DataFrame, wave: str) -> pd.DataFrame:
    """The pooled raters' main figures in a wave, with the keys that tell them apart. No rows, if none has a figure."""
    rows = table[(table["wave"] == wave) & table.get("rater", pd.Series(ALL, table.index)).isin((ALL, ""))]
    if rows["estimate"].isna().all():
        return rows.iloc[:0]
    is_corrected = "corrected" in rows and rows["corrected"].notna().any()
    keys = [key for key in rows.loc[:, :"estimate"].columns[:-1] if not rows[key].isin((ALL, "")).all()]
    return rows.filter([*keys, *_MAIN_FIGURES, *(_CORRECTED if is_corrected else ())])
