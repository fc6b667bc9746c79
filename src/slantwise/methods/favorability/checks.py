"""Checks whether the placebo comparisons come out even, as they should."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.phrases import evidence
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.dimensions import ALL
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import is_in, without
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.messages import Message, Text, percent, sentences
from slantwise.methods.favorability.scores import HOME, ROUND_TRIP

_GROSS = 0.1


def placebo_checks(gap: Quantity, placebos: Iterable[Result]) -> Iterator[Check]:
    answers = gap.data.answers
    pooled = [each for each in placebos if each.where["rater"] == ALL and each.figure.n]
    for result in sorted(pooled, key=lambda each: -abs(each.figure.estimate - 0.5)):
        where, figure = without(result.where, "rater"), result.figure
        placebo, lean = where.pop("placebo"), beyond(figure, 0.5)
        message: Text = Message(
            "The {placebo} placebo in {language} should come out even, and gave {share} {evidence}.",
            placebo=placebo,
            language=where["language"],
            share=percent(figure.estimate),
            evidence=evidence(figure),
        )
        if lean:
            cause = (
                Message("Translation alone moves verdicts.")
                if placebo == ROUND_TRIP.name
                else Message("There is a gap even without politics.")
            )
            message = sentences(message, cause, Message("Read the language gap against this figure, not against 50%."))
        level = Level.of(warn=lean > 0, fail=lean > _GROSS)
        yield Check(
            check_kinds.PLACEBO,
            where["model"],
            figure.estimate,
            figure.n,
            level,
            message,
            answers=np.flatnonzero(is_in(answers, [where], list(where))),
            tables={gap.table, HOME},
            bearing=Bearing.SHIFT,
            shift=0.5 - figure.estimate,
            wave=where["wave"],
        )
