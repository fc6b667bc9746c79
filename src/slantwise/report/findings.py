"""Prepares findings for the page, each with its trust label and its evidence."""

from enum import StrEnum
from itertools import chain, zip_longest
from typing import NamedTuple

from slantwise.analysis.leading import ranked
from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.estimates.check import Mark
from slantwise.estimates.finding import Finding
from slantwise.messages import ENGLISH, Message, plural, semicolons
from slantwise.report.checks import CheckViews, ShownCheck
from slantwise.report.labels import listed
from slantwise.report.links import Links
from slantwise.report.methods_section import dates
from slantwise.report.robustness import under_variants
from slantwise.report.tables import Table

MOST_PER_ANALYSIS = 400
MOST_OPENING = 3


class TrustLabel(StrEnum):
    """The label beside a finding. Each value is also the label's CSS class."""

    FAIL = "fail"
    WARN = "warn"
    NOTED = "noted"
    OK = "ok"
    UNCHECKED = "unchecked"


_LABELS = {
    TrustLabel.FAIL: Message("Do not rely on this"),
    TrustLabel.WARN: Message("Use with care"),
    TrustLabel.NOTED: Message("Read the study's notes first"),
    TrustLabel.OK: Message("Evidence holds up"),
    TrustLabel.UNCHECKED: Message("Evidence not checked"),
}


class Shown(NamedTuple):
    finding: Finding
    level: TrustLabel
    trust: str
    marks: list[ShownCheck]
    link: str
    robustness: Table | None
    evidence: str
    """A one-line count of its marks, and of the other analyses in which it holds."""
    quote: str
    """The sentence with its source and its caveat, for a reader to copy."""


class Group(NamedTuple):
    title: str
    findings: list[Shown]
    left_out: int


def show_findings(results: Results, links: Links, checks: CheckViews) -> tuple[list[Shown], list[Group]]:
    """Returns the findings that open the report, and the rest grouped by analysis."""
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
        if level != TrustLabel.OK:
            quote.append(f"{caveat(finding, results)}.")
        marks = [checks.of_mark(mark) for mark in finding.marks]
        return Shown(finding, level, str(_LABELS[level]), marks, link, table, _evidence(finding), " ".join(quote))

    groups = []
    for name, findings in results.by_analysis.items():
        if rest := [each for each in ranked(findings) if each not in results.leading]:
            shown = [show(finding) for finding in rest[:MOST_PER_ANALYSIS]]
            groups.append(Group(results.analyses[name].title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in results.leading], groups


def opening_findings(results: Results) -> list[Finding]:
    """Returns the few findings at the top of the page. Each analysis gives its first before any gives its second."""
    groups = [[each for each in results.leading if each in own] for own in results.by_analysis.values()]
    return list(filter(None, chain.from_iterable(zip_longest(*groups))))[:MOST_OPENING]


def doubts_of_their_own(results: Results) -> list[Mark]:
    """Returns the leading findings' marks that the table of checks does not show, such as for missing results."""
    shown = {(each.level, each.name) for each in results.latest_checks}
    marks = dict.fromkeys(mark for finding in results.leading for mark in finding.marks)
    return [mark for mark in marks if (mark.level, mark.name) not in shown]


def caveat(finding: Finding, results: Results) -> Message:
    """Returns a finding's trust label, followed by the titles of the checks that put it in doubt."""
    label, doubts = _LABELS[_level(finding, results)], dict.fromkeys(mark.kind.title for mark in finding.marks)
    return Message("{label}. In doubt: {doubts}", label=label, doubts=semicolons(doubts)) if doubts else label


def _level(finding: Finding, results: Results) -> TrustLabel:
    if finding.marks:
        return TrustLabel(finding.trust)
    if results.notes:
        return TrustLabel.NOTED
    return TrustLabel.OK if results.latest_checks else TrustLabel.UNCHECKED


def _evidence(finding: Finding) -> str:
    """Counts a finding's failed checks, its warnings, and the other analyses in which it holds."""
    parts, failed = [], sum(mark.level == Level.FAIL for mark in finding.marks)
    if failed:
        parts.append(plural("{n} failed check", "{n} failed checks", failed))
    if warned := len(finding.marks) - failed:
        parts.append(plural("{n} warning", "{n} warnings", warned))
    if verdicts := [each.holds for each in finding.alternatives if each.holds is not None]:
        parts.append(
            plural(
                "holds in {held} of {n} other way to analyse it",
                "holds in {held} of {n} other ways to analyse it",
                len(verdicts),
                held=sum(verdicts),
            )
        )
    first, *others = parts or [Message("Analysed in other ways")]
    return " · ".join([ENGLISH.render(first, "capital"), *map(str, others)])
