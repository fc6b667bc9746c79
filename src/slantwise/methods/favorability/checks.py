"""Whether the placebos come out even."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantwise.core.keys import ALL, CONDITIONS
from slantwise.core.statuses import Level
from slantwise.core.wording import beyond, evidence
from slantwise.estimates.cells import estimated, is_in
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.quantity import Quantity
from slantwise.methods.favorability.scores import HOME, ROUND_TRIP

_GROSS = 0.1


def placebo_checks(gap: Quantity, placebos: pd.DataFrame) -> Iterator[Check]:
    answers = gap.data.answers
    pooled = placebos[placebos["rater"] == ALL].dropna(subset="estimate")
    rows = estimated(pooled, ["placebo", "model", "language", *CONDITIONS])
    for where, figure, _ in sorted(rows, key=lambda row: -abs(row.figure.estimate - 0.5)):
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
        )
