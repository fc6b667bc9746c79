"""Findings as the page shows them: how far each can be trusted, and how it holds up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slantwise.analysis.leading import ranked
from slantwise.analysis.results import Results
from slantwise.core.keys import ALL
from slantwise.core.statuses import Level
from slantwise.core.wording import count
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import ODDS, PERCENT, POINTS
from slantwise.estimates.finding import Finding
from slantwise.estimates.variants import MAIN
from slantwise.report.links import Links
from slantwise.report.methods_section import dates
from slantwise.report.tables import Table, show_records

_VARIANT_COLUMNS = {"variant": str, "estimate": float, "low": float, "high": float, "n": int, "note": str, "holds": str}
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
    marks: Sequence[Mark]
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
    ratings = results.data.ratings
    model_raters = set(ratings.loc[ratings["rater_kind"] != "human", "rater"].unique())
    source = ", ".join(filter(None, ("an audit made with Slantwise", dates(results.data.answers["time"]))))

    def show(finding: Finding) -> Shown:
        claim, level = finding.claim, _level(finding, results)
        link = links.to(claim.where, sorted(claim.basis.models), sorted(claim.basis.statuses))
        table = _variants_table(finding) if finding.alternatives else None
        rater = claim.where.get("rater")
        is_by_models = rater in model_raters or (rater == ALL and bool(model_raters))
        quote = f"{finding.sentence} Source: {source}{', as rated by AI judges' * is_by_models}."
        quote += f" {caveat(finding, results)}." * (level != "ok")
        return Shown(finding.sentence, level, _TRUST[level], finding.marks, link, table, _evidence(finding), quote)

    groups = []
    for name, findings in results.by_analysis.items():
        if rest := [each for each in ranked(findings) if each not in results.leading]:
            shown = [show(finding) for finding in rest[:MOST_PER_ANALYSIS]]
            groups.append(Group(results.analyses[name].title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in results.leading], groups


def caveat(finding: Finding, results: Results) -> str:
    """How far it can be trusted, with the names of the checks that say so."""
    names = dict.fromkeys(mark.check.partition(",")[0] for mark in finding.marks)
    return _TRUST[_level(finding, results)] + f" (checks: {', '.join(names)})" * bool(names)


def _level(finding: Finding, results: Results) -> str:
    unmarked = "noted" if results.notes else "ok" if len(results.tables["checks"]) else "unchecked"
    return finding.trust if finding.marks else unmarked


def share_tables(results: Results) -> set[str]:
    """The tables whose estimates read best as percentages."""
    return {each.table for each in results.estimators if each.is_share}


def _evidence(finding: Finding) -> str:
    failed = sum(mark.level == Level.FAIL for mark in finding.marks)
    parts = [count(n, noun) for n, noun in ((failed, "failed check"), (len(finding.marks) - failed, "warning")) if n]
    if verdicts := [each.holds for each in finding.alternatives if each.holds is not None]:
        parts.append(f"holds in {sum(verdicts)} of {count(len(verdicts), 'variant')} of the analysis")
    return " · ".join(parts).capitalize() or "Under other choices"


def _variants_table(finding: Finding) -> Table:
    figures = [(MAIN, finding.claim.figure, None), *finding.alternatives]
    records = [
        {"variant": name, **figure._asdict(), "holds": {True: "yes", False: "no", None: ""}[holds]}
        for name, figure, holds in figures
    ]
    if finding.claim.style == ODDS:
        records = [record | {name: np.exp(record[name]) for name in ("estimate", "low", "high")} for record in records]
    types = {name: np.dtype(kind) for name, kind in _VARIANT_COLUMNS.items()}
    return show_records(records, types, percent=finding.claim.style in (PERCENT, POINTS))
