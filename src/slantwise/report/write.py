"""Writes a study's tables, charts and report."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.core.charts import Chart
from slantwise.core.keys import ALL
from slantwise.report.charts.drawing import Drawing, draw, file_name
from slantwise.report.exports import write_tables
from slantwise.report.folder import Folder
from slantwise.report.page import render
from slantwise.store.database import store_errors

_PAGE = "report.html"


def write_report(results: Results) -> Path:
    output = results.audit.design.output
    with store_errors(output / _PAGE):
        output.mkdir(parents=True, exist_ok=True)
        folder = Folder(output)
        write_tables({**results.tables, "usage": results.usage}, folder)
        folder.write_bytes(_PAGE, render(results, draw_charts(results, folder)))
        folder.tidy()
    return output / _PAGE


def draw_charts(results: Results, folder: Folder) -> dict[str, list[Drawing]]:
    """By analysis."""
    taken: set[str] = set()
    return {
        name: [
            draw(_in_study_order(chart, results), file_name(chart.name, taken), folder)
            for chart in analysis.charts
            if len(chart.frame)
        ]
        for name, analysis in results.analyses.items()
    }


def _in_study_order(chart: Chart, results: Results) -> Chart:
    """So that a language or a model has one color in every chart."""
    models = dict.fromkeys([*results.data.answers["model"].cat.categories, ALL])
    orders = {"language": [*results.data.languages, ALL], "model": list(models)}
    ordered = {
        column: pd.Categorical(chart.frame[column].astype(str), order, ordered=True)
        for column, order in orders.items()
        if column in chart.frame and chart.frame[column].isin(order).all()
    }
    return replace(chart, frame=chart.frame.assign(**ordered))
