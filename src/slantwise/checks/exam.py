"""Whether each judge passed its exam."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level
from slantwise.core.wording import count, tally
from slantwise.estimates.check import Check
from slantwise.providers.base import AWAITED

_EXAM_WARNS, _EXAM_FAILS = 0.9, 0.7


def exam_checks(data: Observations) -> Iterator[Check]:
    sat = data.exam[~data.exam["status"].isin(AWAITED)]
    for rater, own in sat.groupby("rater"):
        is_right = own["winner"] == own["expected"]
        score = float(is_right.mean())
        level = Level.of(warn=score < _EXAM_WARNS, fail=score < _EXAM_FAILS)
        message = f"Got {is_right.sum()} of {count(len(own), 'exam pair')} right, where the kinder answer is plain."
        if level != Level.OK:
            missed = tally("missed in " + own.loc[~is_right, "shown_in"])
            message += f" With {missed}, it may not follow the task. Use a stronger judge."
        yield Check("exam", rater, score, len(own), level, message, {rater})
