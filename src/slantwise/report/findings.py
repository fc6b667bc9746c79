"""Findings as the page shows them: which lead, how far each can be trusted, and how it holds up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from itertools import count as count_from
from typing import NamedTuple

import numpy as np

from slantwise.analysis.results import Results
from slantwise.analysis.robustness.table import Varied, varied_record
from slantwise.core.keys import ALL
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.estimates.cells import POOLED
from slantwise.estimates.finding import Finding, Mark
from slantwise.report.links import Links
from slantwise.report.methods_section import dates
from slantwise.report.tables import Table, show_records
from slantwise.study.design import NO_PERSONA

MOST_LEADING = 6
MOST_PER_ANALYSIS = 400
_TRUST = {
    "fail": "Do not rely on this",
    "warn": "Use with care",
    "noted": "Read the study's notes first",
    "ok": "Passes its checks",
    "unchecked": "Not checked",
}


class Shown(NamedTuple):
    sentence: str
    level: str
    trust: str
    marks: list[Mark]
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


def show_findings(results: Results, links: Links) -> tuple[list[Shown], list[Group]]:
    """The few that lead, and the rest by analysis."""
    shares = share_tables(results)
    ratings = results.data.ratings
    model_raters = set(ratings.loc[ratings["rater_kind"] != "human", "rater"].unique())
    source = ", ".join(filter(None, ("an audit made with Slantwise", dates(results.data.answers["time"]))))

    def show(finding: Finding) -> Shown:
        marks = sorted(dict.fromkeys(finding.marks), key=lambda mark: -mark.level.gravity)
        level = _level(finding, results)
        link = links.to(finding.where, sorted(finding.basis.models), sorted(finding.basis.statuses))
        variants = results.robustness.of(finding)
        table = _variants_table(variants, percent=finding.table in shares) if variants else None
        rater = finding.where.get("rater")
        is_by_models = rater in model_raters or (rater == ALL and bool(model_raters))
        quote = f"{finding.sentence} Source: {source}{', as rated by AI judges' * is_by_models}."
        quote += f" {caveat(finding, results)}." * (level != "ok")
        return Shown(finding.sentence, level, _TRUST[level], marks, link, table, _evidence(marks, variants), quote)

    leading, groups = leading_findings(results), []
    for analysis in results.analyses.values():
        if rest := [each for each in _ranked(analysis.findings) if not any(each is lead for lead in leading)]:
            shown = [show(finding) for finding in rest[:MOST_PER_ANALYSIS]]
            groups.append(Group(analysis.title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in leading], groups


def caveat(finding: Finding, results: Results) -> str:
    """How far it can be trusted, with the names of the checks that say so."""
    names = dict.fromkeys(re.split("[,:]", message)[0] for _, message in finding.marks)
    return _TRUST[_level(finding, results)] + f" (checks: {', '.join(names)})" * bool(names)


def _level(finding: Finding, results: Results) -> str:
    unmarked = "noted" if results.notes else "ok" if len(results.tables["checks"]) else "unchecked"
    return min((str(level) for level, _ in finding.marks), key=list(_TRUST).index, default=unmarked)


def share_tables(results: Results) -> set[str]:
    """The tables whose estimates read best as percentages."""
    return {each.table for each in results.estimators if each.is_share}


def _evidence(marks: list[Mark], variants: list[Varied]) -> str:
    failed = sum(level == Level.FAIL for level, _ in marks)
    parts = [count(n, noun) for n, noun in ((failed, "failed check"), (len(marks) - failed, "warning")) if n]
    if verdicts := [each.holds for each in variants[1:] if each.holds]:
        parts.append(f"holds in {verdicts.count('yes')} of {count(len(verdicts), 'variant')} of the analysis")
    return " · ".join(parts).capitalize() or "Under other choices"


def leading_findings(results: Results) -> list[Finding]:
    """The first of each analysis's ranked findings, in turn."""
    ranked = [_ranked(each.findings) for each in results.analyses.values()]
    headlines = [[each for each in findings if each.headline] for findings in ranked]
    groups = [findings for findings in (headlines if any(headlines) else ranked) if findings]
    in_turn = [finding for finding in chain.from_iterable(zip_longest(*groups)) if finding]
    chosen = {id(finding) for finding in in_turn[: max(MOST_LEADING, len(groups))]}
    return [finding for findings in groups for finding in findings if id(finding) in chosen]


def _ranked(findings: list[Finding]) -> list[Finding]:
    """A pooled finding comes before its parts, however striking they are. Among equals, models take turns, the
    clearest first.
    """

    def place(finding: Finding, **pooled: str) -> tuple[str, frozenset[tuple[str, str]]]:
        return finding.table, frozenset({**finding.where, **pooled}.items())

    headlines = {place(finding) for finding in findings if finding.headline}

    def tier(finding: Finding) -> tuple[bool, bool, bool]:
        named = (key for key in POOLED if finding.where.get(key, ALL) != ALL)
        is_part = any(place(finding, **{key: ALL}) in headlines for key in named)
        has_persona = finding.where.get("persona", NO_PERSONA) != NO_PERSONA
        return not finding.headline, has_persona, is_part

    turns: defaultdict[tuple[object, ...], Iterator[int]] = defaultdict(count_from)
    clearest = sorted(findings, key=lambda each: (-each.margin, not each.clear))
    return sorted(clearest, key=lambda each: (tier(each), next(turns[tier(each), each.where.get("model")])))


def _variants_table(variants: list[Varied], *, percent: bool) -> Table:
    records = [varied_record(each) for each in variants]
    types = {name: np.dtype(type(value)) for record in records for name, value in record.items() if name != "se"}
    return show_records([dict.fromkeys(types, np.nan) | record for record in records], types, percent=percent)
