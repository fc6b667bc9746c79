"""Writes all of a study's output: its tables, charts, files for a paper, and HTML report."""

from slantwise.analysis.looks import record_look
from slantwise.analysis.results import Results
from slantwise.files.output import OutputFolder, Written
from slantwise.report import methods_section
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


def write_report(results: Results) -> Written:
    """Writes the output, and returns the page's path and notes on any files that were kept because
    a user changed them.
    """
    with report_folder(results.audit.design) as folder:
        links = Links(results.data, results.estimators, results.audit.design.variation.slots)
        write_tables({**results.tables, "usage": results.usage}, folder)
        sections = show_sections(results, draw_charts(results, folder), links)
        paragraphs = methods_section.paragraphs(results)
        write_paper(sections, paragraphs, folder)
        # The page is written last, so that it is in the folder only while all of its tables are.
        folder.write_bytes(_PAGE, render(results, links, sections, paragraphs, carried_files(folder)))
        record_look(folder.path, results.data)
    return Written(folder.published[_PAGE], folder.notes)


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
