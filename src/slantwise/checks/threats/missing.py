"""The threat `missing`: the results that are missing would have changed the finding."""

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.statuses import Level, Status
from slantwise.dimensions import ALL, GROUP_KEYS, QUESTION_KEYS
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import Cell, cells
from slantwise.estimates.check import Mark
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, State, bounded, ruled_out
from slantwise.estimates.source import Source
from slantwise.messages import Message, percent

_MOSTLY_MISSING = 0.25


def missing(case: Case) -> Ruling | None:
    """Requires that the finding stands with every missing result at the lowest score, and also at the highest.

    The finding fails where its conclusion does not, and those bounds are over a quarter of the scale apart. A figure
    with no source is bounded by the method that gives it. Where imported ratings pass over sound answers, nothing shows
    how the rated ones were chosen.
    """
    if not case.source:
        return None
    if (share := _unrated_share(case)) > case.data.options.margin:
        reason = Message(
            "{share} of the answered questions have no imported rating, and may differ from the rest. Rate them too.",
            share=percent(share),
        )
        return _within_bounds(case)._replace(state=State.UNTESTED, reason=reason)
    return _within_bounds(case)


def _within_bounds(case: Case) -> Ruling:
    if not (bounds := case.claim.result.bounds):
        return ruled_out(Message("No result is missing that could move the figure."))
    least, most = map(case.claim.style.value, bounds)
    extremes = [case.carried_over(each) for each in case.claim.result.extremes]
    if all(map(case.main.is_confirmed_by, extremes)):
        return bounded(Message("At either extreme, the figure is {least} to {most}.", least=least, most=most))
    reason = Message(
        "Its missing results could change it: at either extreme the figure is {least} to {most}. exclusions.csv says "
        "why they are missing.",
        least=least,
        most=most,
    )
    is_overturned = any(case.main.under(each).overturns for each in extremes)
    level = Level.of(warn=True, fail=is_overturned and bounds[1] - bounds[0] > _MOSTLY_MISSING * case.claim.span)
    return Ruling(State.IN_DOUBT, reason, (Mark(level, check_kinds.MISSING_RESULTS, reason),))


def _unrated_share(case: Case) -> float:
    """Returns the share of a cell's questions that have a sound imported answer, but no rating by any judge."""
    source, evidence = case.source, case.evidence
    if type(source) is not Source or not isinstance(source.estimator, Quantity) or not case.raters:
        return 0
    # Slantwise itself chooses what its judges and its coders rate.
    if case.raters & (evidence.people | {rater for rater, _ in evidence.called_judges}):
        return 0
    answered = evidence.shared(_answered).get(tuple(source.where.get(key, "") for key in GROUP_KEYS))
    if answered is None or not len(unrated := np.setdiff1d(answered, case.questions)):
        return 0
    about = case.data.questions if source.estimator.questions is None else source.estimator.questions
    about = about[about.index.isin(case.data.questions.index[unrated])]
    for key in QUESTION_KEYS:
        if source.where.get(key, ALL) not in (ALL, ""):
            about = about[about[key] == source.where[key]]
    return len(about) / max(1, len(about) + len(case.questions))


def _answered(evidence: Evidence) -> dict[Cell, np.ndarray]:
    """Returns, for each group of answers, the positions of the study's questions that have a sound imported answer."""
    data = evidence.data
    is_own = (data.questions["owner"] == "").to_numpy(bool)[data.question_of]
    sound = np.flatnonzero(is_own & data.answers["imported"] & (data.answers["status"] == Status.OK))
    return {cell: np.unique(data.question_of[sound[at]]) for cell, at in cells(data.answers.take(sound), GROUP_KEYS)}
