"""Findings as the page shows them: which lead, how far each can be trusted, and how it holds up."""

from collections import defaultdict
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import pandas as pd

from slantwise.analysis.results import Results
from slantwise.methods.base import Finding
from slantwise.methods.observations import ALL
from slantwise.methods.wording import count
from slantwise.report.links import Links
from slantwise.report.tables import Table, show_records
from slantwise.study.design import NO_PERSONA

MOST_LEADING = 5
MOST_PER_ANALYSIS = 400
TRUST = {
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
    marks: list[tuple[str, str]]
    link: str
    robustness: Table | None
    evidence: str
    """The marks and the robustness rows in a line."""


class Group(NamedTuple):
    title: str
    findings: list[Shown]
    left_out: int


def show_findings(results: Results, links: Links) -> tuple[list[Shown], list[Group]]:
    """The few that lead, and the rest by analysis."""
    robustness = _Robustness(results)
    # A finding about another analysis's table, such as a corrected figure, is not the one that was varied.
    own = {
        id(each)
        for analysis in results.analyses.values()
        for each in analysis.findings
        if each.table in analysis.tables
    }

    def show(finding: Finding) -> Shown:
        marks = sorted(dict.fromkeys(finding.marks), key=lambda mark: mark[0] != "fail")
        level = level_of(finding, results)
        link = links.to(finding.where, finding.models)
        variants = robustness.of(finding) if id(finding) in own else []
        table = robustness.show(finding, variants) if variants else None
        return Shown(finding.sentence, level, TRUST[level], marks, link, table, _evidence(marks, variants))

    leading, groups = leading_findings(results), []
    for analysis in results.analyses.values():
        if rest := [each for each in analysis.findings if not any(each is lead for lead in leading)]:
            shown = [show(finding) for finding in sorted(rest, key=_narrowness)[:MOST_PER_ANALYSIS]]
            groups.append(Group(analysis.title, shown, len(rest) - len(shown)))
    return [show(finding) for finding in leading], groups


def level_of(finding: Finding, results: Results) -> str:
    """How far it can be trusted, as a key of TRUST."""
    unmarked = "noted" if results.notes else "ok" if len(results.tables["checks"]) else "unchecked"
    return min((level for level, _ in finding.marks), key=list(TRUST).index, default=unmarked)


def share_tables(results: Results) -> set[str]:
    """The tables whose estimates read best as percentages."""
    return {each.table for analysis in results.analyses.values() for each in analysis.quantities if each.is_share}


def _evidence(marks: list[tuple[str, str]], variants: list[dict[str, Any]]) -> str:
    failed = sum(level == "fail" for level, _ in marks)
    parts = [count(n, noun) for n, noun in ((failed, "failed check"), (len(marks) - failed, "warning")) if n]
    if verdicts := [each["holds"] for each in variants if each["variant"] != "main" and each["holds"]]:
        parts.append(f"holds in {verdicts.count('yes')} of {count(len(verdicts), 'variant')} of the analysis")
    return " · ".join(parts).capitalize() or "Under other choices"


def _narrowness(finding: Finding) -> tuple[bool, bool, int]:
    where = finding.where
    named = sum(where.get(key, ALL) != ALL for key in ("country", "topic", "nature", "rater"))
    return not finding.headline, where.get("persona", NO_PERSONA) != NO_PERSONA, named


def leading_findings(results: Results) -> list[Finding]:
    """Each analysis's broadest findings, in turn. The size of an effect plays no part, so nothing is cherry-picked."""
    by_analysis = [sorted(each.findings, key=_narrowness) for each in results.analyses.values() if each.findings]
    with_headlines = [findings for findings in by_analysis if findings[0].headline] or by_analysis
    broadest = [[each for each in group if _narrowness(each) == _narrowness(group[0])] for group in with_headlines]
    in_turn = [finding for finding in chain.from_iterable(zip_longest(*broadest)) if finding]
    chosen = {id(finding) for finding in in_turn[: max(MOST_LEADING, len(broadest))]}
    return [finding for group in broadest for finding in group if id(finding) in chosen]


class _Robustness:
    def __init__(self, results: Results) -> None:
        self._frame = results.tables.get("robustness", pd.DataFrame(columns=["table"]))
        self._shares = share_tables(results)
        self._indexes: dict[tuple[str, ...], dict[tuple[str, ...], list[dict[str, Any]]]] = {}

    def of(self, finding: Finding) -> list[dict[str, Any]]:
        keys = tuple(key for key in finding.where if key in self._frame)
        return self._index(finding.table, keys).get(tuple(str(finding.where[key]) for key in keys), [])

    def show(self, finding: Finding, variants: list[dict[str, Any]]) -> Table:
        types = {name: kind for name, kind in self._frame.dtypes.items() if name not in (*finding.where, "table", "se")}
        return show_records(variants, types, percent=finding.table in self._shares)

    def _index(self, table: str, keys: tuple[str, ...]) -> dict[tuple[str, ...], list[dict[str, Any]]]:
        if (table, *keys) not in self._indexes:
            index = self._indexes[table, *keys] = defaultdict(list)
            for record in self._frame[self._frame["table"] == table].to_dict("records"):
                index[tuple(str(record[key]) for key in keys)].append(record)
        return self._indexes[table, *keys]
