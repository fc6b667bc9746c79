"""Writes a study's briefs, and for each incomplete translation the list of what it lacks."""

from slantwise.analysis.results import Results
from slantwise.core.wording import count
from slantwise.files.output import OutputFolder
from slantwise.report.brief.chart import chart_of
from slantwise.report.brief.content import content_of
from slantwise.report.brief.page import render
from slantwise.report.brief.wording import Wording
from slantwise.report.examples import pick_examples
from slantwise.study.briefs import catalog_name


def brief_name(code: str) -> str:
    return f"brief.{code}.html"


def write_briefs(results: Results, folder: OutputFolder) -> list[str]:
    """Writes a brief in each of the study's languages for them, and returns notes on missing translations."""
    if not (languages := results.audit.design.briefs):
        return []
    content, examples, notes = content_of(results), pick_examples(results), []
    chart = chart_of([each.finding for each in content.findings], results)
    for language in languages:
        wording, name = Wording(language), brief_name(language.code)
        folder.write_bytes(name, render(content, chart, examples, results, wording))
        if unused := wording.unused():
            notes.append(
                f"{catalog_name(language.code)} has {count(len(unused), 'translation')} that no brief can use. "
                f'The first has the msgid "{unused[0]}". Keep each msgid and msgid_plural as Slantwise gives it.'
            )
        if wording.missing:
            listing = f"brief.{language.code}.missing.po"
            folder.write_bytes(listing, wording.missing_as_catalog())
            notes.append(
                f"Some sentences of {name} are in English, for lack of {count(len(wording.missing), 'translation')}. "
                f"Copy the entries of {folder.path / folder.place(listing)} into {catalog_name(language.code)} beside "
                "the study file, and fill them in."
            )
    return notes
