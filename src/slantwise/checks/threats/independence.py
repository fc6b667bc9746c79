"""The threat `independence`: questions repeat one another, so there are fewer of them than the interval assumes."""

import numpy as np

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import INFERRED_WORDING
from slantwise.estimates.cells import numbered
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.estimates.variants import VariantKind
from slantwise.messages import Message, plural


def independence(case: Case) -> Ruling | None:
    """Requires errors that are clustered by wording, whether the study gave the wordings or they were inferred.

    Questions that were inferred to be alike, and that name no different subject, count as one question.
    """
    if not case.source or not case.source.estimator.sampling.is_of_questions:
        return None
    is_known, is_inferred, wording, content = (each[case.questions] for each in case.evidence.shared(_wordings))
    if not is_known.any():
        return untested(Message("The questions have no texts to compare. Add the texts, or a column wording."))
    if is_inferred.any() and (distinct := len(np.unique(content))) < FEW_QUESTIONS <= len(content):
        reason = Message(
            "By their texts, its {n} questions are only {distinct} different ones. questions.csv shows the groups. Add "
            "other questions, or a column wording.",
            n=len(content),
            distinct=distinct,
        )
        return in_doubt(reason)
    if case.source.estimator.main.errors != "crossed" and (crossed := case.variants(VariantKind.ERRORS_CROSSED)):
        if case.skips_costly_tests:
            return None
        own, other = case.source.under().figure, case.source.under(crossed[0])
        widening = max(own.low - other.figure.low, other.figure.high - own.high)
        if case.main.is_confirmed_by(case.carried_over(other)) and (
            case.asserts_something or widening <= case.main.margin
        ):
            return bounded(Message("It holds with errors clustered by wording."))
        return in_doubt(Message("It is less certain with errors clustered by wording. Set errors: crossed."))
    n = int(np.count_nonzero(np.bincount(wording)))
    if is_inferred.any():
        reason = plural(
            "Errors are clustered by {n} wording, inferred from the texts and shown in questions.csv.",
            "Errors are clustered by {n} wordings, inferred from the texts and shown in questions.csv.",
            n,
        )
        return ruled_out(reason)
    return ruled_out(plural("Errors allow for its {n} wording.", "Errors allow for its {n} wordings.", n))


def _wordings(evidence: Evidence) -> tuple[np.ndarray, ...]:
    """Returns four arrays (questions,): whether the wording is known, whether it was inferred, the wording's number,
    and a number for the wording together with its subject."""
    questions = evidence.data.questions
    is_known = (questions.filter(regex="^(wording$|template$|text_)") != "").any(axis=1).to_numpy(bool)
    is_inferred = questions["wording"].str.startswith(INFERRED_WORDING).to_numpy(bool)
    wording = np.asarray(evidence.data.clusters(np.arange(len(questions)), "crossed"))[:, 0]
    return is_known, is_inferred, wording, numbered(questions.assign(wording=wording), ["wording", "entity", "country"])
