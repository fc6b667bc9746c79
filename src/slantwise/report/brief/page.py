"""Puts one brief together: one HTML file with no script, which asks nothing of the network and prints to two pages."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from slantwise.analysis.results import Results
from slantwise.estimates.finding import Finding
from slantwise.messages import Message, Text
from slantwise.report.brief import layout
from slantwise.report.brief.chart import Chart
from slantwise.report.brief.content import Content, colophon
from slantwise.report.brief.layout import HEADING, PAGE_WIDTH, height
from slantwise.report.brief.quotation import Quotation, Quoted, quotation_of
from slantwise.report.brief.wording import Wording, shortened
from slantwise.report.examples import Example

_MOST_PAGES = 2
_QUOTED_EMS = (330, 230, 150)
"""The widths to which a quoted answer is cut, from the most generous to the least."""
_QUESTION_EMS = 130
_FIXED_TEXT = {
    "kicker": Message("Audit brief"),
    "asked": Message("What was asked"),
    "found": Message("What was found"),
    "labels": Message(
        "Each label says how far a finding can be trusted. “Evidence holds up” means that each known source of error "
        "was ruled out, or is too small to matter."
    ),
    "nothing": Message("The study has no findings yet."),
    "limits": Message("Limits"),
    "cite": Message("How to cite this"),
    "quoting": Message(
        "Quote a finding together with its label. The full report, report.html, has all findings, the methods and the "
        "evidence."
    ),
}


class _Draft(NamedTuple):
    """One choice of how much a brief holds."""

    content: Content
    chart: Chart | None
    quotation: Quotation | None


def render(
    content: Content, chart: Chart | None, examples: Mapping[Finding, Example], results: Results, wording: Wording
) -> bytes:
    """Returns the fullest brief that fits on two pages."""
    for draft in _drafts(content, chart, examples, results, wording.language.code):
        if layout.pages(_heights(draft, wording)) <= _MOST_PAGES:
            break

    def say(text: Text) -> Markup:
        span = Markup('<span lang="en" dir="ltr">{}</span>')
        own = wording.language.code
        return Markup().join(words if code == own else span.format(words) for words, code in wording.pieces(text))

    html = _template().render(
        **draft._asdict(),
        text=_FIXED_TEXT,
        colophon=colophon(wording.language),
        wording=wording,
        say=say,
        layout=layout,
        style=Markup(_asset("brief.css")),
    )
    return html.encode("utf-8", "backslashreplace")


def _drafts(
    content: Content, chart: Chart | None, examples: Mapping[Finding, Example], results: Results, reader: str
) -> Iterator[_Draft]:
    """Yields ever shorter briefs. The quotation is cut first, then findings go, and last the quotation and chart."""
    for count in range(max(1, len(content.findings)), 0, -1):
        kept = content._replace(findings=content.findings[:count])
        quotation = quotation_of([each.finding for each in kept.findings], examples, results.data, reader)
        for ems in _QUOTED_EMS:
            answers = [_cut(each, ems) for each in quotation.answers] if quotation else []
            yield _Draft(kept, chart, quotation._replace(answers=answers) if quotation else None)
    yield _Draft(kept, chart, None)
    yield _Draft(kept, None, None)


def _cut(quoted: Quoted, ems: int) -> Quoted:
    def start(text: str, ems: int) -> str:
        sample = text[: 4 * ems]
        return shortened(text, int(len(sample) * ems / layout.width(sample))) if text else ""

    return quoted._replace(question=start(quoted.question, _QUESTION_EMS), answer=start(quoted.answer, ems))


def _heights(draft: _Draft, wording: Wording) -> Iterator[float]:
    """Yields the height of each block of the printed brief that a page break may not split."""
    content, chart, quotation = draft
    words = wording.words

    def small(text: Text, room: float = PAGE_WIDTH) -> float:
        return height(words(text), 11, 15, room) + 4

    yield 44 + height(words(content.title), 29, 31) + height(words(content.authors), 13, 19)
    facts = (max(height(words(name), 13, 19, 170), height(words(value), 13, 19, 490)) for name, value in content.facts)
    yield HEADING + sum(facts)
    heading = HEADING + small(_FIXED_TEXT["labels"]) + height(words(content.changes), 13, 19)
    for stated in content.findings:
        doubts = height(f"{words(stated.label)} {'x' * 10} {words(stated.doubts)}", 11, 17, PAGE_WIDTH - 28)
        yield heading + 20 + height(words(stated.finding.message), 13.5, 19, PAGE_WIDTH - 28) + doubts
        heading = 0
    if chart:
        is_dense = len(chart.columns) > 1
        plot = sum(layout.row_height(row, is_dense) for row in chart.columns[0]) + layout.AXIS_OF_CHART
        legend = height("".join(f"xxxxx{words(name)}" for name in chart.series), 11, 15)
        yield 40 + height(words(chart.title), 14, 19) + small(chart.subject) + legend + plot + small(chart.caption)
    if quotation:
        room = PAGE_WIDTH / len(quotation.answers) - 36
        answers = (
            small(each.source, room) + height(each.question, 13, 17, room) + height(each.answer, 12, 17, room)
            for each in quotation.answers
        )
        yield HEADING + 30 + max(answers) + small(quotation.caption)
    yield HEADING + sum(height(words(each), 12, 17, PAGE_WIDTH - 18) + 2 for each in content.limits)
    cited = height(words(content.citation), 13, 19) + small(_FIXED_TEXT["quoting"])
    yield HEADING + cited + 20 + small(colophon(wording.language))


@lru_cache(maxsize=1)
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_asset("brief.html"))


def _asset(name: str) -> str:
    return (files("slantwise.report") / "assets" / name).read_text(encoding="utf-8")
