"""Builds the page's tables of findings under other analyses of the same ratings, by finding and by variant."""

from collections import defaultdict
from math import isnan
from typing import NamedTuple

from slantwise.analysis.results import Results
from slantwise.estimates.finding import Alternative, Finding
from slantwise.estimates.variants import Variant, VariantKind
from slantwise.languages import language_name
from slantwise.report.labels import MISSING
from slantwise.report.tables import Cell, Row, Table
from slantwise.report.units import finer

MOST_FINDINGS = 12
_FIGURES = [Cell("estimate", is_number=True), Cell("95% interval", is_number=True)]
_HOLDS = {True: "yes", False: "no", None: ""}
_WORDS = {
    VariantKind.MAIN: "as reported",
    VariantKind.REFUSALS_LOWEST: "refusals given the lowest score",
    VariantKind.REFUSALS_HIGHEST: "refusals given the highest score",
    VariantKind.FAULTY_KEPT: "faulty answers kept",
    VariantKind.FAULTY_DROPPED: "faulty answers dropped",
    VariantKind.SHARED_QUESTIONS: "only questions that all models answered",
    VariantKind.CLUSTERED_BY_TEMPLATE: "intervals that group questions by template",
    VariantKind.CLUSTERED_BY_QUESTION: "intervals that take each question alone",
    VariantKind.ERRORS_CROSSED: "intervals that group questions by wording and subject",
    VariantKind.ERRORS_INDEPENDENT: "intervals that take each reading alone",
}

VariantName = tuple[VariantKind, str]
"""A variant's kind and subject, which are the same for the same variant of any estimator."""


class VariantTable(NamedTuple):
    id: str
    title: str
    table: Table


def under_variants(finding: Finding) -> Table:
    """Returns a table with a row for the finding as reported, and one for each variant that changes it."""
    assert finding.claim.source
    alternatives = [Alternative(finding.claim.source.estimator.main, finding.claim.figure, None), *finding.alternatives]
    heading = f"analysis of {finding.claim.tested_on}" if finding.claim.tested_on else "analysis"
    return _table(heading, [(Cell(_words(each.variant)), finding, each) for each in alternatives])


def variant_tables(results: Results) -> dict[VariantName, VariantTable]:
    """Returns a table for each variant, with the first findings that it changes."""
    found = defaultdict(list)
    for finding in dict.fromkeys([*results.leading, *results.findings]):
        for each in finding.alternatives:
            found[each.variant.kind, each.variant.subject].append((finding, each))
    tables = {}
    for number, (variant, rows) in enumerate(found.items(), 1):
        # A finding that does not hold is never among those left out.
        shown = [
            (Cell(_stated(finding)), finding, each)
            for place, (finding, each) in enumerate(rows)
            if place < MOST_FINDINGS or each.holds is False
        ]
        table = _table("finding, as reported", shown)._replace(left_out=len(rows) - len(shown))
        tables[variant] = VariantTable(f"robustness-{number}", _words(rows[0][1].variant), table)
    return tables


def _stated(finding: Finding) -> str:
    """Returns a finding's statement, and names the figure beside it if the statement quotes other ones."""
    tested_on = finding.claim.tested_on
    return f"{finding.statement} The figure here is for {tested_on}." if tested_on else finding.statement


def _words(variant: Variant) -> str:
    if variant.kind == VariantKind.DISPLAY_LANGUAGE:
        return f"as read in {language_name(variant.subject)}"
    return _WORDS.get(variant.kind, variant.name)


def _table(heading: str, rows: list[tuple[Cell, Finding, Alternative]]) -> Table:
    has_verdicts = any(each.holds is not None for *_, each in rows)
    headings = [Cell(heading), *_FIGURES, Cell("holds")]
    width = len(headings) if has_verdicts else len(headings) - 1
    cells = [[first, *_figures(finding, each), Cell(_HOLDS[each.holds])] for first, finding, each in rows]
    return Table(headings[:width], [Row(own[:width], "") for own in cells], 0)


def _figures(finding: Finding, alternative: Alternative) -> list[Cell]:
    """Returns an estimate and its interval in the units of the finding."""
    style, figure = finer(finding.claim.style), alternative.figure
    write = style.value
    ends = MISSING if isnan(figure.low) else f"{write(figure.low)} to {write(figure.high)}"
    return [Cell(str(style.with_unit(write(figure.estimate))), is_number=True), Cell(ends, is_number=True)]
