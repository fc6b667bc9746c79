"""Checks whether each judge passed the exam for each kind of rating that it gives."""

from collections.abc import Iterator

from slantwise.core.observations import Observations
from slantwise.core.phrases import tally
from slantwise.core.statuses import Level, Status
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.messages import Message, Text, plural, sentences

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
        items = plural("{n} exam item", "{n} exam items", len(own))
        message: Text = Message(
            "Got {right} of {items} right on {measure}, where the right answer is plain.",
            right=int(is_right.sum()),
            items=items,
            measure=measure,
        )
        if level != Level.OK:
            missed = tally(
                own.loc[~is_right, "shown_in"], lambda n, code: Message("{n} missed in {code}", n=n, code=code)
            )
            message = sentences(
                message, Message("With {missed}, it may not follow the task. Use a stronger judge.", missed=missed)
            )
        yield Check(
            check_kinds.EXAM,
            rater,
            score,
            len(own),
            level,
            message,
            raters={rater},
            measures={measure},
            bearing=Bearing.RATERS,
        )
