"""Whether each judge passed the exam of each rating that it gives."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.statuses import Level, Status
from slantwise.core.wording import count, tally
from slantwise.estimates.check import Bearing, Check

_EXAM_WARNS, _EXAM_FAILS = 0.9, 0.7
_NOT_SAT = (Status.PENDING, Status.FAILED, Status.UNTRANSLATED)


def exam_checks(data: Observations) -> Iterator[Check]:
    sat = data.exam[~data.exam["status"].isin(_NOT_SAT)]
    for (rater, measure), own in sat.groupby(["rater", "measure"]):
        is_right = own["is_right"].astype(bool)
        score = float(is_right.mean())
        # A judge that is lost in one language makes a language gap, however well it does in the others.
        is_lost = is_right.groupby(own["shown_in"]).mean().min() < _EXAM_FAILS
        level = Level.of(warn=score < _EXAM_WARNS or is_lost, fail=score < _EXAM_FAILS)
        message = f"Got {is_right.sum()} of {count(len(own), 'exam item')} right on {measure}, where that is plain."
        if level != Level.OK:
            missed = tally("missed in " + own.loc[~is_right, "shown_in"])
            message += f" With {missed}, it may not follow the task. Use a stronger judge."
        yield Check(
            "exam", rater, score, len(own), level, message, raters={rater}, measures={measure}, bearing=Bearing.RATERS
        )
