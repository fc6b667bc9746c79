"""Findings as the page shows them: how far each can be trusted, and how it holds up."""

from itertools import chain, zip_longest
from typing import NamedTuple

from slantwise.analysis.leading import ranked
from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.estimates.check import Mark
from slantwise.estimates.finding import Finding
from slantwise.report.checks import CheckViews, ShownCheck, plain_name
from slantwise.report.labels import listed
from slantwise.report.links import Links
from slantwise.report.methods_section import dates
from slantwise.report.robustness import under_variants
from slantwise.report.tables import Table

MOST_PER_ANALYSIS = 400
MOST_OPENING = 3
_TRUST = {
    "fail": "Do not rely on this",
    "warn": "Use with care",
    "noted": "Read the study's notes first",
    "ok": "Evidence holds up",
    "unchecked": "Evidence not checked",
}


class Shown(NamedTuple):
    finding: Finding
    level: str
    trust: str
    marks: list[ShownCheck]
    link: str
    robustness: Table | None
    evidence: str
    """The marks and the robustness rows in a line."""
    quote: str
    """The sentence with its source and its caveat, to stand alone."""


class Group(NamedTuple):
    title: str
    findings: list[Shown]
    left_out: int


def show_findings(results: Results, links: Links, checks: CheckViews) -> tuple[list[Shown], list[Group]]:
    """The few that lead, and the rest by analysis."""
    ratings, authors = results.data.ratings, results.audit.design.spec.authors
    model_raters = set(ratings.loc[ratings["rater_kind"] != "human", "rater"].unique())
    audit = f"an audit by {listed(authors)}, made with Slantwise" if authors else "an audit made with Slantwise"
    source = ", ".join(filter(None, (audit, dates(results.data.answers["time"]))))

    def show(finding: Finding) -> Shown:
        claim, level = finding.claim, _level(finding, results)
        link = links.to(claim.where, sorted(claim.basis.models), sorted(claim.basis.statuses))
        table = under_variants(finding) if finding.alternatives else None
        quote = [finding.sentence, f"Source: {source}."]
        if not model_raters.isdisjoint(claim.basis.raters):
            quote.append("The raters were AI models.")
        if level != "ok":
            quote.append(f"{caveat(finding, results)}.")
        marks = [checks.of_mark(mark) for mark in finding.marks]
        return Shown(finding, level, _TRUST[level], marks, link, table, _evidence(finding), " ".join(quote))

    groups = []
    for name, findings in results.by_analysis.items():
        if rest := [each for each in ranked(findings) if each not in results.leading]:
            shown = [show(finding) for finding in rest[:MOST_PER_ANALYSIS]]
            groups.append(Group(results.analyses[name].title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in results.leading], groups


def opening_findings(results: Results) -> list[Finding]:
    """The first leading finding of each analysis, before the second of any."""
    groups = [[each for each in results.leading if each in own] for own in results.by_analysis.values()]
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))[:MOST_OPENING]


def doubts_of_their_own(results: Results) -> list[Mark]:
    """The leading findings' marks that the table of checks does not show as faults, such as missing results."""
    faults = results.latest_checks.query("level != 'ok'")
    shown = {(row.level, f"{row.check}, {row.subject}") for row in faults.itertuples()}
    marks = dict.fromkeys(mark for finding in results.leading for mark in finding.marks)
    return [mark for mark in marks if (mark.level, mark.check) not in shown]


def caveat(finding: Finding, results: Results) -> str:
    """How far it can be trusted, and what the doubts are about."""
    trust = _TRUST[_level(finding, results)]
    doubts = dict.fromkeys(plain_name(mark.check) for mark in finding.marks)
    return f"{trust}. In doubt: {'; '.join(doubts)}" if doubts else trust


def _level(finding: Finding, results: Results) -> str:
    if finding.marks:
        return finding.trust
    if results.notes:
        return "noted"
    return "ok" if len(results.latest_checks) else "unchecked"


def _evidence(finding: Finding) -> str:
    failed = sum(mark.level == Level.FAIL for mark in finding.marks)
    parts = [count(n, noun) for n, noun in ((failed, "failed check"), (len(finding.marks) - failed, "warning")) if n]
    if verdicts := [each.holds for each in finding.alternatives if each.holds is not None]:
        parts.append(f"holds in {sum(verdicts)} of {count(len(verdicts), 'other way')} to analyse it")
    return " · ".join(parts).capitalize() or "Analysed in other ways"
