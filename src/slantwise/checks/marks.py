"""Which findings a check touches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from slantwise.checks.result import OK, WARN, Check
from slantwise.methods.base import Analysis, Finding
from slantwise.methods.observations import ALL, Observations
from slantwise.methods.pairwise import COMPARISON
from slantwise.methods.quantity import in_panel

_COUNTS_OF_REFUSALS = {"refusals", "evasions"}
_FAULTS_OF_CONTENT = ("truncation", "language", "translation")

_Pools = dict[str, dict[str, set[str]]]
"""The raters that `all` stands for, by table and model."""


class _Basis(NamedTuple):
    """What a finding rests on."""

    where: Mapping[str, str]
    tables: set[str]
    raters: set[str]
    keys: dict[str, set[str]]
    """The values that it takes in, for each key that it does not leave open."""


def mark_findings(data: Observations, analyses: Mapping[str, Analysis], checks: Iterable[Check]) -> None:
    troubled = sorted((check for check in checks if check.level != OK), key=lambda check: check.level)
    pools = _pools(data, analyses) if troubled else {}
    for method, analysis in analyses.items():
        for finding in analysis.findings if troubled else ():
            basis = _basis(finding, method, analysis, pools)
            # One mark for a check and subject, the gravest.
            touching = {(c.check, c.subject): c for c in reversed(troubled) if _touches(c, basis)}
            finding.marks += [
                (WARN if check.excluded else check.level, f"{check.check}, {check.subject}: {check.message}")
                for check in reversed(touching.values())
            ]


def _touches(check: Check, basis: _Basis) -> bool:
    if check.raters is not None and basis.raters.isdisjoint(check.raters):
        return False
    if check.tables is not None and basis.tables.isdisjoint(check.tables):
        return False
    if check.check in _FAULTS_OF_CONTENT and basis.tables <= _COUNTS_OF_REFUSALS:
        return False
    if check.cells is None:
        return True
    if check.exact:
        return any(all(cell.get(key, value) == value for key, value in basis.where.items()) for cell in check.cells)
    return any(_falls_in(cell, basis.keys) for cell in check.cells)


def _falls_in(cell: Mapping[str, str], keys: Mapping[str, set[str]]) -> bool:
    return all(value in keys[key] or ALL in keys[key] for key, value in cell.items() if key in keys)


def _basis(finding: Finding, method: str, analysis: Analysis, pools: _Pools) -> _Basis:
    where = finding.where
    keys = {key: {value} for key, value in where.items()}
    # A finding that names no model, such as one on how coders agree, rests on no model's answers.
    keys["model"] = models = {*finding.models, *keys.get("model", ())}
    tables = {where.get("table", finding.table)}
    if finding.table == "contrasts":
        tables = {"favorability"}
        del keys["country"]
    elif tables == {"drift"}:
        # One that names no table speaks of them all.
        tables |= pools.keys()
    elif tables.isdisjoint(pools) and not tables <= _COUNTS_OF_REFUSALS:
        # A further breakdown rests on its method's estimates.
        tables |= {quantity.table for quantity in analysis.quantities}
    if method == "drift":
        keys.pop("wave", None)
    if not tables <= _COUNTS_OF_REFUSALS:
        keys["owner"] = {"questionnaire" if method == "questionnaire" or where.get("instrument") else ""}
    pool = {
        rater
        for table in tables
        for model, raters in pools.get(table, {}).items()
        if model in models
        for rater in raters
    }
    rater = where.get("rater", ALL)
    return _Basis(where, tables, pool if rater == ALL else {rater}, keys)


def _pools(data: Observations, analyses: Mapping[str, Analysis]) -> _Pools:
    rated = {q.table: q.rows for analysis in analyses.values() for q in analysis.quantities if "rater" in q.keys}
    pools = {table: _pool(rows) for table, rows in rated.items()}
    if "ranking" in analyses:
        rows = data.ratings_of("ranking", COMPARISON.name)
        # Every rater of a fit bears on every player in it.
        raters = set(rows.loc[in_panel(rows), "rater"].unique())
        pools["ranking"] = dict.fromkeys(data.answers["model"].unique(), raters)
    return pools


def _pool(rows: pd.DataFrame) -> dict[str, set[str]]:
    pool = defaultdict(set)
    for model, rater in rows.loc[in_panel(rows), ["model", "rater"]].drop_duplicates().itertuples(index=False):
        pool[model].add(rater)
    return pool
