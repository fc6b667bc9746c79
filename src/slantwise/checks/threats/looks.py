"""The threat `looks`: questions were added, and the report read again, until the result came out."""

from scipy import special

from slantwise.checks.threats.case import Case
from slantwise.estimates.conclusion import is_within
from slantwise.estimates.multiplicity import p_of_best
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.messages import Message, plural
from slantwise.stats.estimate import ALPHA, TAIL, Z


def looks(case: Case) -> Ruling | None:
    """Requires that the conclusion survives Bonferroni's correction over this report and those on fewer questions."""
    if not case.asserts_something:
        return None
    if case.evidence.earlier_looks is None:
        return untested(
            Message("The record of earlier reports, .report-looks.json in the output folder, cannot be read.")
        )
    if not (earlier := case.evidence.earlier_looks.get(case.claim.where.get("wave", ""), 0)):
        return ruled_out(Message("No earlier report was written on fewer questions."))
    if case.conclusion.is_clear:
        holds = p_of_best(case.finding.p_adjusted, earlier + 1) < ALPHA
    else:
        figure, wider = case.claim.figure, float(special.ndtri(1 - TAIL / (earlier + 1))) / Z
        low, high = (figure.estimate + wider * (end - figure.estimate) for end in (figure.low, figure.high))
        holds = is_within(figure._replace(low=low, high=high), case.claim.null or 0, case.main.margin)
    if holds:
        reason = plural(
            "It holds after allowing for {n} earlier report on fewer questions.",
            "It holds after allowing for {n} earlier reports on fewer questions.",
            earlier,
        )
        return bounded(reason)
    reason = plural(
        "It does not hold after allowing for {n} earlier report on fewer questions. Confirm it on new questions.",
        "It does not hold after allowing for {n} earlier reports on fewer questions. Confirm it on new questions.",
        earlier,
    )
    return in_doubt(reason)
