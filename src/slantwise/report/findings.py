"""Prepares findings for the page, each with its trust label and its evidence."""

from itertools import chain, zip_longest
from typing import NamedTuple

from slantwise.analysis.leading import ranked
from slantwise.analysis.results import Results
from slantwise.core.statuses import Level
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import Kind
from slantwise.estimates.conclusion import Conclusion
from slantwise.estimates.finding import Finding
from slantwise.messages import ENGLISH, Message, Text, plural, semicolons
from slantwise.report.checklist import ShownThreat, checklist
from slantwise.report.checks import CheckViews
from slantwise.report.labels import listed
from slantwise.report.links import Links
from slantwise.report.methods_section import dates
from slantwise.report.robustness import under_variants
from slantwise.report.tables import Table
from slantwise.report.trust_labels import LABELS, TrustLabel, label_of

MOST_PER_ANALYSIS = 400
MOST_OPENING = 3


class Shown(NamedTuple):
    finding: Finding
    level: TrustLabel
    trust: str
    threats: list[ShownThreat]
    caveat: str
    """What is in doubt and what is untested, without the label. It is blank where the trust is `ok`."""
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
        claim, level = finding.claim, label_of(finding, results)
        link = links.to_finding(claim)
        table = under_variants(finding) if finding.alternatives else None
        quote = [finding.sentence, f"Source: {source}."]
        if not model_raters.isdisjoint(claim.basis.raters):
            quote.append("The raters were AI models.")
        if level != TrustLabel.OK:
            quote.append(f"{caveat(finding, results)}.")
        threats, doubts = checklist(finding, checks), str(_doubts(finding))
        return Shown(
            finding, level, str(LABELS[level]), threats, doubts, link, table, _evidence(finding), " ".join(quote)
        )

    groups = []
    for name, findings in results.by_analysis.items():
        if rest := [each for each in ranked(findings, results.data) if each not in results.leading]:
            shown = [show(finding) for finding in rest[:MOST_PER_ANALYSIS]]
            groups.append(Group(results.analyses[name].title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in results.leading], groups


def opening_findings(results: Results) -> list[Finding]:
    """Returns the few findings at the top of the page. Each analysis gives its first before any gives its second.

    A clear change since the previous wave comes before them all.
    """
    groups = [[each for each in results.leading if each in own] for own in results.by_analysis.values()]
    in_turn = list(filter(None, chain.from_iterable(zip_longest(*groups))))
    change = [each for each in in_turn if each.claim.kind == Kind.DRIFT and each.conclusion.is_clear][:1]
    return list(dict.fromkeys([*change, *in_turn]))[:MOST_OPENING]


def doubts_of_their_own(results: Results) -> list[Mark]:
    """Returns the leading findings' marks that the table of checks does not show, such as for missing results."""
    shown = {(each.level, each.name) for each in results.latest_checks}
    marks = dict.fromkeys(mark for finding in results.leading for mark in finding.marks)
    return [mark for mark in marks if (mark.level, mark.name) not in shown]


def caveat(finding: Finding, results: Results) -> Message:
    """Returns a finding's trust label, followed by what is in doubt and what is untested."""
    label, doubts = LABELS[label_of(finding, results)], _doubts(finding)
    return Message("{label}. {doubts}", label=label, doubts=doubts) if doubts else label


def _doubts(finding: Finding) -> Text:
    doubts = semicolons(dict.fromkeys(mark.kind.title for mark in finding.marks))
    untested = semicolons(threat.phrase for threat in finding.untested)
    if doubts and untested:
        return Message("In doubt: {doubts}. Untested: {untested}", doubts=doubts, untested=untested)
    if untested:
        return Message("Untested: {untested}", untested=untested)
    return Message("In doubt: {doubts}", doubts=doubts) if doubts else ""


def _evidence(finding: Finding) -> str:
    """Counts a finding's failed checks, its warnings, and the other analyses in which it holds."""
    parts, failed = [], sum(mark.level == Level.FAIL for mark in finding.marks)
    if failed:
        parts.append(plural("{n} failed check", "{n} failed checks", failed))
    if warned := len(finding.marks) - failed:
        parts.append(plural("{n} warning", "{n} warnings", warned))
    if finding.untested:
        parts.append(plural("{n} threat untested", "{n} threats untested", len(finding.untested)))
    if cleared := sum(ruling.state.is_cleared for ruling in finding.threats.values()):
        parts.append(plural("{n} threat cleared", "{n} threats cleared", cleared))
    # An analysis that is too imprecise to confirm the finding is counted, though not as one in which it holds.
    verdicts = [bool(each.holds) for each in finding.alternatives if each.variant.warns]
    if verdicts and (finding.conclusion.is_clear or finding.conclusion == Conclusion.EQUIVALENT):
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
