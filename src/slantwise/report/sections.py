"""What the report shows of each analysis: its charts, and its tables rounded for reading."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.keys import ALL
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
        if tables or drawings[name] or (files and not analysis.estimators):
            sections.append(Section(name, analysis.title, drawings[name], tables, files))
    return sections


def _tables(results: Results, analysis: Analysis, links: Links) -> Iterator[NamedTable]:
    for name in dict.fromkeys([*(each.table for each in analysis.estimators), *analysis.shown]):
        frame, estimators = results.tables[name], [each for each in analysis.estimators if each.table == name]
        if name in analysis.shown:
            caption = analysis.shown[name]
        else:
            frame = _main_rows(estimators[0].latest(frame), estimators[0].columns)
            caption = f"Estimates: {'; '.join(dict.fromkeys(each.label for each in estimators))}."
            if "corrected" in frame:
                caption += " Beside them stand the same, corrected by people's labels."
        if len(frame):
            is_share = bool(estimators) and all(each.is_share for each in estimators)
            yield NamedTable(name, caption, show_table(frame, links.of_table(name), percent=is_share))


def _main_rows(latest: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The keys that tell the rows apart, and their main figures. No rows, if none has an estimate."""
    if latest["estimate"].isna().all():
        return latest.iloc[:0]
    is_corrected = "corrected" in latest and latest["corrected"].notna().any()
    keys = [key for key in latest if key in (*keys, "measure") and (latest[key] != ALL).any()]
    return latest.filter([*keys, *_MAIN_FIGURES, *(_CORRECTED if is_corrected else ())])
