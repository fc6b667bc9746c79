"""Writes all of a study's output: its tables, charts, files for a paper, briefs and HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from slantwise.analysis.looks import record_look
from slantwise.analysis.results import Results
from slantwise.files.output import OutputFolder
from slantwise.report import methods_section
from slantwise.report.brief.write import brief_name, write_briefs
from slantwise.report.charts.drawing import Drawing, draw, file_name
from slantwise.report.charts.frames import completed
from slantwise.report.downloads import carried_files
from slantwise.report.exports import write_tables
from slantwise.report.folder import report_folder
from slantwise.report.links import Links
from slantwise.report.page import render
from slantwise.report.paper import write_paper
from slantwise.report.sections import show_sections

_PAGE = "report.html"


class ReportFiles(NamedTuple):
    """The paths of the page and the briefs, and notes on missing translations and on files that a user changed."""

    path: Path
    notes: list[str]
    briefs: Sequence[Path] = ()


def write_report(results: Results) -> ReportFiles:
    """Writes the output to the study's output folder."""
    with report_folder(results.audit.design) as folder:
        links = Links(results.data, results.estimators, results.audit.design.variation.slots)
        write_tables({**results.tables, "usage": results.usage}, folder)
        sections = show_sections(results, draw_charts(results, folder), links)
        paragraphs = methods_section.paragraphs(results)
        write_paper(sections, paragraphs, folder)
        on_briefs = write_briefs(results, folder)
        # The page is written last, so that it is in the folder only while all of its tables are.
        folder.write_bytes(_PAGE, render(results, links, sections, paragraphs, carried_files(folder)))
        record_look(folder.path, results.data)
    briefs = [folder.published[brief_name(language.code)] for language in results.audit.design.briefs]
    return ReportFiles(folder.published[_PAGE], [*on_briefs, *folder.notes], briefs)


def draw_charts(results: Results, folder: OutputFolder) -> dict[str, list[Drawing]]:
    """Draws and saves every chart that has rows, and returns the drawings by the name of their analysis."""
    taken: set[str] = set()
    return {
        name: [
            draw(completed(chart, analysis, results), file_name(chart.name, taken), folder)
            for chart in analysis.charts
            if len(chart.frame)
        ]
        for name, analysis in results.analyses.items()
    }
