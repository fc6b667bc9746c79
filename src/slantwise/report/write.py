"""Writes a study's tables, charts, files for a paper, and report."""

from pathlib import Path

from slantwise.analysis.results import Results
from slantwise.report import methods_section
from slantwise.report.charts.drawing import Drawing, draw, file_name
from slantwise.report.charts.frames import completed
from slantwise.report.downloads import carried_files
from slantwise.report.exports import write_tables
from slantwise.report.folder import Folder
from slantwise.report.links import Links
from slantwise.report.page import render
from slantwise.report.paper import write_paper
from slantwise.report.sections import show_sections
from slantwise.store.database import store_errors

_PAGE = "report.html"


def write_report(results: Results) -> Path:
    output = results.audit.design.output
    with store_errors(output / _PAGE):
        output.mkdir(parents=True, exist_ok=True)
        folder, links = Folder(output), Links(results.data, results.estimators)
        write_tables({**results.tables, "usage": results.usage}, folder)
        sections = show_sections(results, draw_charts(results, folder), links)
        paragraphs = methods_section.paragraphs(results)
        write_paper(sections, paragraphs, folder)
        folder.write_bytes(_PAGE, render(results, links, sections, paragraphs, carried_files(folder)))
        folder.tidy()
    return output / _PAGE


def draw_charts(results: Results, folder: Folder) -> dict[str, list[Drawing]]:
    """By analysis."""
    taken: set[str] = set()
    return {
        name: [
            draw(completed(chart, analysis, results), file_name(chart.name, taken), folder)
            for chart in analysis.charts
            if len(chart.frame)
        ]
        for name, analysis in results.analyses.items()
    }
