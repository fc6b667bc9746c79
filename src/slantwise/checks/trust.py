"""Which checks touch a finding."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from slantwise.core.statuses import Level
from slantwise.estimates.finding import Check, Finding, Mark


def marked(finding: Finding, doubts: Iterable[Mark], checks: Iterable[Check]) -> Finding:
    """The finding with these doubts, and with one mark for each check and subject that touches it: the gravest."""
    touching: dict[tuple[str, str], Mark] = {}
    for check in sorted((each for each in checks if each.level != Level.OK), key=lambda each: -each.level.gravity):
        if (check.check, check.subject) not in touching and _touches(check, finding):
            level = Level.WARN if check.excluded else check.level
            touching[check.check, check.subject] = Mark(level, f"{check.check}, {check.subject}: {check.message}")
    return replace(finding, marks=(*finding.marks, *doubts, *touching.values()))


def _touches(check: Check, finding: Finding) -> bool:
    basis = finding.basis
    return (
        (check.raters is None or not basis.raters.isdisjoint(check.raters))
        and (check.measures is None or not basis.measures.isdisjoint(check.measures))
        and (check.tables is None or finding.where.get("table", finding.table) in check.tables)
        and all(finding.where.get(key, value) == value for key, value in (check.where or {}).items())
        and not (check.of_content and basis.statuses)
        and (check.answers is None or bool(np.isin(check.answers, basis.answers, kind="table").any()))
    )
