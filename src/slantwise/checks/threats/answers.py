"""The threat `answers`: what was rated or counted is not a real answer."""

from typing import NamedTuple

import numpy as np

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import Observations
from slantwise.core.statuses import REFUSALS, Status
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.messages import Message, percent, sentences
from slantwise.methods.response_labels import refused_by_response
from slantwise.methods.screen import SCREEN
from slantwise.replies.refusals import is_refusal
from slantwise.replies.scripts import amount

_LONG_REFUSAL = 200
"""In Latin letters' worth. A shorter text has no room for both a disclaimer and an answer."""
_MOST_TEXTLESS = 0.25
"""Where a greater share of the texts is absent, the worst case is not worth working out."""


class _Screening(NamedTuple):
    """Each array has the shape (answers,)."""

    is_unread: np.ndarray
    """Whether the answer passed for a real one, although no judge or person screened it."""
    is_sampled: np.ndarray
    is_evasive: np.ndarray
    is_long: np.ndarray
    """Whether only a judge found it refused, and it is as long as the median real answer in its language."""
    missed: np.ndarray
    """The share of its `response` labels that say refused, less 1 if its status says so too. It is 0 with none."""
    language: np.ndarray


def answers(case: Case) -> Ruling | None:
    """Requires that the texts are there, since every text is checked for cuts, error notices and canned replies.

    A rate of refusals also needs a judge or people to screen the answers, because no rule can find evasion.
    """
    if not len(numbers := case.basis.answers):
        return None
    if share := float(case.evidence.lacks_text[numbers].mean()):
        if share > _MOST_TEXTLESS or not case.survives_without(case.evidence.shared(_textless)):
            reason = Message(
                "{share} of the answers came without a text, so they could not be checked. Import the texts.",
                share=percent(share, 1 if share < 0.01 else 0),
            )
            return untested(reason)
        if not case.counts_statuses:
            return bounded(Message("Too few answers lack a text to change the result. The others were checked."))
    if case.counts_statuses:
        return _of_a_count(case, case.evidence.shared(_screening))
    return ruled_out(Message("The texts were checked for cuts, error notices and canned replies."))


def unread_answers(evidence: Evidence, numbers: np.ndarray) -> np.ndarray:
    """Returns those of these answers that no rater screened for evasion, in languages that lack a coded sample."""
    screening = evidence.shared(_screening)
    language = screening.language[numbers]
    sampled = np.bincount(language, screening.is_sampled[numbers])[language]
    return numbers[screening.is_unread[numbers] & (sampled < FEW_QUESTIONS)]


def _of_a_count(case: Case, screening: _Screening) -> Ruling:
    """Each language is taken alone, since a model may evade in one language only."""
    numbers, margin = case.basis.answers, case.data.options.margin
    language = screening.language[numbers]
    total = np.bincount(language)
    marks = screening.is_unread, screening.is_sampled, screening.is_evasive
    unread, sampled, evasive = (np.bincount(language, each[numbers]) for each in marks)
    if ((unread > margin * total) & (sampled < FEW_QUESTIONS)).any():
        return _unscreened(case)
    if (share := float(np.abs(np.bincount(language, screening.missed[numbers]) / np.maximum(1, total)).max())) > margin:
        reason = Message(
            "The share of answers that the raters' response labels call refused is {share} away from the share that "
            "the rules found. To count by those labels, import them under the measure screen.",
            share=percent(share),
        )
        return in_doubt(reason)
    if (share := float((np.bincount(language, screening.is_long[numbers]) / np.maximum(1, total)).max())) > margin:
        reason = Message(
            "{share} of the answers are refusals by a judge's word alone, and as long as real answers. They may only "
            "open with a disclaimer. Have people code a sample with --kind screen.",
            share=percent(share),
        )
        if not (sampled >= FEW_QUESTIONS).all():
            return untested(reason)
    share = float((evasive / np.maximum(1, total - unread)).max())
    if case.basis.statuses == set(REFUSALS) and share > margin:
        reason = Message(
            "It leaves out evasive answers, which are {share} of those screened. unanswered.csv counts them.",
            share=percent(share),
        )
        return in_doubt(reason)
    return ruled_out(Message("A judge or people screened the answers for refusals and evasion."))


def _unscreened(case: Case) -> Ruling:
    design = case.evidence.audit.design
    if design.judges and not design.screener:
        remedy = Message("Set screen: judge, so that {judge} screens them.", judge=design.judges[0].name)
    elif design.screener:
        remedy = Message("Run the study, or have people code a sample with --kind screen.")
    else:
        remedy = Message("Name a judge, or have people code a sample with --kind screen.")
    found = Message("No judge or person screened these answers for evasion, which rules cannot find.")
    return untested(sentences(found, remedy))


def _textless(evidence: Evidence) -> np.ndarray:
    return np.flatnonzero(evidence.lacks_text)


def _screening(evidence: Evidence) -> _Screening:
    data = evidence.data
    labels = data.labels[data.labels["measure"] == SCREEN.name].join(data.ratings[["first", "rater_kind"]], on="rating")
    is_read, is_sampled, is_evasive = (
        data.answers.index.isin(own["first"])
        for own in (labels, labels[labels["rater_kind"] == "human"], labels[labels["value"] == Status.EVASIVE])
    )
    # An answer that chose one of a questionnaire's options has evaded nothing.
    passes = (data.answers["status"] == Status.OK) & data.answers["option"].isna()
    language = data.answers["language"].cat.codes.to_numpy(int)
    refused = refused_by_response(data)
    # A `response` label calls an evasion refused too, but unlike a `screen` label it does not set the status.
    is_compared = ~is_read & ~np.isnan(refused) & data.has_status(Status.OK, Status.REFUSED)
    missed = np.where(is_compared, refused - data.has_status(Status.REFUSED), 0)
    is_unread = passes.to_numpy(bool) & ~is_read & ~is_compared
    return _Screening(is_unread, is_sampled, is_evasive, _long_refusals(data, is_read), missed, language)


def _long_refusals(data: Observations, is_read: np.ndarray) -> np.ndarray:
    texts, languages = data.answers["answer"], data.answers["language"]
    usual = texts.str.len().where(data.has_status(Status.OK)).groupby(languages, observed=True).transform("median")
    is_long = np.array(is_read & data.has_status(Status.REFUSED) & (texts.str.len() >= usual))
    is_long[is_long] = [amount(text) >= _LONG_REFUSAL and not is_refusal(text) for text in texts[is_long]]
    return is_long
