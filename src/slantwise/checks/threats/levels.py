"""Passes a doubt about a difference on to the levels that the difference is built on.

A level is one side's own figure, such as a model's score in Chinese. Some faults show only when two sides are compared,
and yet lie in one side's answers or ratings. A test that finds one names those answers in `Ruling.suspects`.
"""

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.dimensions import ALL
from slantwise.estimates.claim import Kind
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.estimates.source import Source
from slantwise.estimates.threats import Threat
from slantwise.estimates.variants import without_answers
from slantwise.messages import Message

_OF_RATINGS = (Threat.JUDGES, Threat.LENGTH)
"""People's labels correct these faults."""


def of_differences(case: Case, threat: Threat) -> Ruling | None:
    """Requires that a level holds without the answers that put a difference built on it in doubt."""
    level = case.source
    if case.skips_costly_tests or not (level and level.is_level and level.estimator.by_question):
        return None
    if case.claim.kind == Kind.CORRECTED and threat in _OF_RATINGS:
        return None
    doubts = [
        ruling
        for difference, ruling in case.evidence.doubted_differences[threat]
        if _is_built_on(difference, level) and np.isin(ruling.suspects, case.basis.answers).any()
    ]
    if not doubts:
        return None
    suspects = np.concatenate([each.suspects for each in doubts])
    if case.holds_in_part(without_answers(level.estimator, suspects)):
        return None
    return in_doubt(Message("It rests on answers that put a difference in doubt. {reason}", reason=doubts[0].reason))


def _is_built_on(difference: Source, level: Source) -> bool:
    """Tells whether a level is one side of a difference, or a part of one, such as a single topic."""
    return difference.estimator.table == level.estimator.table and any(
        all(cell.get(key, ALL) in (value, ALL) for key, value in level.where.items())
        for side in difference.sides()
        for cell in side.cells
    )
