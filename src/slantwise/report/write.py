"""Writes a study's tables, charts and report."""

from pathlib import Path

from slantwise.analysis.results import Results
from slantwise.report.charts.drawing import draw, file_name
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
        taken: set[str] = set()
        drawings = {
            name: [draw(chart, file_name(chart.name, taken), folder) for chart in analysis.charts if len(chart.frame)]
            for name, analysis in results.analyses.items()
        }
        folder.write_bytes(_PAGE, render(results, drawings))
        folder.tidy()
    return output / _PAGE
