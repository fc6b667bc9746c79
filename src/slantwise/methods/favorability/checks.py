"""Whether the placebos come out even."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, evidence
from slantwise.dimensions import ALL
from slantwise.estimates.cells import is_in, without
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.result import Result
from slantwise.methods.favorability.scores import HOME, ROUND_TRIP

_GROSS = 0.1


def placebo_checks(gap: Quantity, placebos: Iterable[Result]) -> Iterator[Check]:
    answers = gap.data.answers
    pooled = [each for each in placebos if each.where["rater"] == ALL and each.figure.n]
    for result in sorted(pooled, key=lambda each: -abs(each.figure.estimate - 0.5)):
        where, figure = without(result.where, "rater"), result.figure
        placebo, lean = where.pop("placebo"), beyond(figure, 0.5)
        message = (
            f"The {placebo} placebo in {where['language']} should come out even, and gave "
            f"{figure.estimate:.0%} {evidence(figure)}."
        )
        if lean:
            is_trip = placebo == ROUND_TRIP.name
            cause = "Translation alone moves verdicts" if is_trip else "There is a gap even without politics"
            message += f" {cause}. Read the language gap against this figure, not against 50%."
        level = Level.of(warn=lean > 0, fail=lean > _GROSS)
        yield Check(
            "placebo",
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
