"""Finds the answers that a reader should get on following a figure's link."""

import numpy as np

from slantwise.core.observations import Observations
from slantwise.estimates.result import Result
from slantwise.estimates.source import Source


def answers_to_read(result: Result, data: Observations) -> np.ndarray:
    """Returns the row numbers of the answers in a result's basis that its figure is about.

    A basis also holds answers that bear on a figure only indirectly, such as those of the other players in a ranking.
    Checks need those, but a reader who picked one model's figure does not expect them.
    """
    answers = result.basis.answers if result.rated_answers is None else result.rated_answers
    if result.source and len(compared := _compared(result.source, answers, data)):
        answers = compared
    for key in ("model", "language"):
        column = data.answers[key].array
        if result.where.get(key) in column.categories and not _compares(result, key):
            is_own = column.codes[answers] == column.categories.get_loc(result.where[key])
            answers = answers[is_own] if is_own.any() else answers
    return answers


def _compared(source: Source, answers: np.ndarray, data: Observations) -> np.ndarray:
    """Narrows a paired difference to the questions that both sides have, and a country's contrast to its own."""
    if source.against is None or source.against.match == "none":
        return answers
    key, values, match = source.against
    sides = [[source.where]]
    if match == "question" and values:
        sides.append([{**source.where, key: value} for value in values])
    for cells in sides:
        questions = data.question_of[source.estimator.basis(*cells).answers]
        answers = answers[np.bincount(questions, minlength=len(data.questions))[data.question_of[answers]] > 0]
    return answers


def _compares(result: Result, key: str) -> bool:
    """Tells whether a result is a difference between values of this key."""
    against = result.source.against if result.source else None
    return key in (against.key if against else None, result.where.get("varies"))
