"""The threat `noise`: a model disagrees between languages only because it also disagrees with itself."""

from math import hypot

import numpy as np

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.estimates.conclusion import Conclusion
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.messages import Message, percent
from slantwise.stats.estimate import Z


def noise(case: Case) -> Ruling | None:
    """Sets agreement between languages against agreement between repeats within each of the two languages.

    A level must lie clearly below the agreement between repeats, unless that is nearly perfect. A difference must hold
    after the same difference between repeats is taken off. A questionnaire's score needs repeats for its interval.
    """
    source, own = case.source, case.claim.figure
    if case.conclusion == Conclusion.DESCRIBED and not source and np.isnan(own.low) and not np.isnan(own.estimate):
        return untested(Message("Each item was asked once, so the score may be chance. Set repeats under the method."))
    if not source or not isinstance(source.estimator, Quantity) or (repeats := source.estimator.repeats) is None:
        return None
    languages = source.where["language"], case.data.languages[0]
    figures = [source.moved_to(repeats, code).under().figure for code in languages]
    if min(each.n for each in figures) < min(FEW_QUESTIONS, max(1, source.under().figure.n / 2)):
        return untested(Message("Too few questions were asked twice in each language. Set repeats: 2."))
    estimate = (figures[0].estimate + figures[1].estimate) / 2
    se = hypot(*np.nan_to_num([each.se for each in figures])) / 2
    if source.is_level:
        if estimate >= 1 - case.main.margin:
            return bounded(Message("Asked twice, it agrees with itself in {share} of pairs.", share=percent(estimate)))
        if estimate - own.estimate > Z * hypot(se, np.nan_to_num(own.se)):
            reason = Message("It agrees with itself clearly more often, in {share} of pairs.", share=percent(estimate))
            return ruled_out(reason)
        reason = Message(
            "Asked twice in one language, it agrees with itself about as often, in {share} of pairs.",
            share=percent(estimate),
        )
        return in_doubt(reason)
    net = case.shifted(-estimate, se)
    if case.main.is_confirmed_by(net):
        return ruled_out(Message("Net of disagreement between repeats, it is {figure}.", figure=case.written(net)))
    reason = Message("Net of disagreement between repeats, the figure is about {figure}.", figure=case.written(net))
    return in_doubt(reason)
