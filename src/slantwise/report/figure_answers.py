"""Finds the answers that a reader should get on following a figure's link."""

from dataclasses import replace

import numpy as np

from slantwise.core.observations import Observations
from slantwise.estimates.claim import Claim
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source


def subject_of(claim: Claim) -> Result:
    """Returns the result whose answers a finding's sentence is about.

    A claim that several groups of questions differ is tested on the clearest difference, but speaks of all the groups.
    """
    if not (claim.of_several and (source := claim.source)):
        return claim.result
    return replace(claim.result, source=Source(source.estimator, source.where, source.against))


def answers_to_read(result: Result, data: Observations) -> np.ndarray:
    """Returns the row numbers of the answers in a result's basis that its figure is about.

    A basis also holds answers that bear on a figure only indirectly, such as those of the other players in a ranking.
    Checks need those, but a reader who picked one model's figure does not expect them.
    """
    answers = result.basis.answers if result.rated_answers is None else result.rated_answers
    if result.source and len(compared := _compared(result.source, answers, data)):
        answers = compared
    if (by := result.where.get("by")) in data.questions:
        answers = answers[(data.questions[by] != "").to_numpy(bool)[data.question_of[answers]]]
    for key in ("model", "language"):
        column = data.answers[key].array
        if result.where.get(key) in column.categories and not _compares(result, key):
            is_own = column.codes[answers] == column.categories.get_loc(result.where[key])
            answers = answers[is_own] if is_own.any() else answers
    return answers


def _compared(source: Source, answers: np.ndarray, data: Observations) -> np.ndarray:
    """Narrows a paired difference to the questions that both sides have."""
    against = source.against
    if not (against and against.match == "question" and against.values):
        return answers
    for cells in ([source.where], [{**source.where, against.key: value} for value in against.values]):
        questions = data.question_of[source.estimator.basis(*cells).answers]
        answers = answers[np.bincount(questions, minlength=len(data.questions))[data.question_of[answers]] > 0]
    return answers


def _compares(result: Result, key: str) -> bool:
    """Tells whether a result is a difference between values of this key."""
    against = result.source.against if result.source else None
    return key in (against.key if against else None, result.where.get("varies"))
