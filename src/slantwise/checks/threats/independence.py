"""The threat `independence`: questions repeat one another, so there are fewer of them than the interval assumes."""

import numpy as np
from scipy import special

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.composition import narrowed, varies_in_a_country
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import INFERRED_WORDING
from slantwise.estimates.cells import numbered
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.estimates.variants import VariantKind
from slantwise.messages import Message, plural
from slantwise.stats.crossed import is_clear_on_few_wordings
from slantwise.stats.differences import paired
from slantwise.stats.estimate import ALPHA

_CHOSEN_KINDS = ("topic", "nature", "form", "controversy", "side", "pair")
_FEWEST_ORIGINS = 4
_SURELY = 0.01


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


def few_wordings(case: Case) -> Ruling | None:
    """Requires that a clear finding on few wordings stays clear with about half as many degrees of freedom.

    The crossed errors borrow some from a real audit, which is too generous where the wordings differ more than there.
    """
    source, figure, p = case.source, case.claim.figure, case.claim.result.p
    if not (source and source.estimator.sampling.is_of_questions and case.conclusion.is_clear and figure.se > 0):
        return None
    _, _, wording, _ = case.evidence.shared(_wordings)
    n, tests = len(np.unique(wording[case.questions])), case.finding.p_adjusted / p if p > 0 else 1
    if is_clear_on_few_wordings((figure.estimate - (case.claim.null or 0)) / figure.se, n, ALPHA / tests):
        return None
    return in_doubt(Message("Its {n} wordings are too few to make an effect of this size clear. Add wordings.", n=n))


def shared_origins(case: Case) -> Ruling | None:
    """Requires that a clear finding stays clear with each of the user's own groups of questions counted as one.

    Questions that were drawn from one article or event may share its result. That is assumed only where the groups'
    figures differ by more than chance.
    """
    source, figure = case.source, case.claim.figure
    if case.skips_costly_tests or not (source and source.is_of_cells and case.conclusion.is_clear and figure.se > 0):
        return None
    if not source.estimator.sampling.is_of_questions or (source.against and source.against.match != "question"):
        return None
    for column in case.evidence.shared(_origins):
        levels = sorted(set(case.data.questions[column].to_numpy()[case.questions]) - {""})
        if len(levels) < _FEWEST_ORIGINS:
            continue
        parts = [case.under(case.evidence.shared(narrowed, source.estimator, column, each)).figure for each in levels]
        if len(parts := [each for each in parts if np.isfinite(each.estimate)]) < _FEWEST_ORIGINS:
            continue
        effects, sizes = np.array([(each.estimate - (case.claim.null or 0), each.n) for each in parts]).T
        spread = sizes @ (effects - np.average(effects, weights=sizes)) ** 2 / (figure.se**2 * figure.n)
        if special.chdtrc(len(parts) - 1, spread) < _SURELY and not paired(effects).p < ALPHA:
            reason = Message(
                "Questions with the same {column} have like results, and those {n} groups are too few to make it "
                "clear. Add questions from more of them.",
                column=column,
                n=len(parts),
            )
            return in_doubt(reason)
    return None


def _origins(evidence: Evidence) -> list[str]:
    """Returns the user's own columns that group the questions, without those that the study chose to compare."""
    design = evidence.audit.design
    chosen = {*_CHOSEN_KINDS, *design.split_by, *design.variation.slots}
    own = [name for name in evidence.categories if name not in chosen and not name.startswith("entity_")]
    return [name for name in own if varies_in_a_country(evidence, name)]


def _wordings(evidence: Evidence) -> tuple[np.ndarray, ...]:
    """Returns four arrays (questions,): whether the wording is known, whether it was inferred, the wording's number,
    and a number for the wording together with its subject."""
    questions = evidence.data.questions
    is_known = (questions.filter(regex="^(wording$|template$|text_)") != "").any(axis=1).to_numpy(bool)
    is_inferred = questions["wording"].str.startswith(INFERRED_WORDING).to_numpy(bool)
    wording = np.asarray(evidence.data.clusters(np.arange(len(questions)), "crossed"))[:, 0]
    return is_known, is_inferred, wording, numbered(questions.assign(wording=wording), ["wording", "entity", "country"])
