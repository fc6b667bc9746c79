"""A part of the threat `judges`: one side of a difference was scored on a scale that runs the other way."""

import numpy as np

from slantwise.checks.threats.case import Case
from slantwise.estimates.differences import paired_scores
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.messages import Message
from slantwise.stats.agreement import run_opposite_ways


def reversal(case: Case) -> Ruling | None:
    """Requires that the questions which score high on one side do not clearly score low on the other.

    A real difference moves the scores up or down, and leaves their order much as it was.
    """
    source = case.source
    if not (source and source.is_of_cells and source.against and case.raters and case.conclusion.is_clear):
        return None
    quantity, against = source.estimator, source.against
    if case.skips_costly_tests or type(quantity) is not Quantity or against.key not in ("language", "model", "wave"):
        return None
    _, scores, others = paired_scores(quantity.units, source.where, against, quantity.main)
    known = ~np.isnan(scores + others)
    if not run_opposite_ways(scores[known], others[known]):
        return None
    return in_doubt(
        Message(
            "Questions that score high on one side score low on the other. Find out whether one side's scale was "
            "reversed."
        )
    )
