"""Tests that use the answers which are the same on both sides of a figure.

They may be copies from a cache or a pasted column, which is a part of the threat `answers`. They should also be rated
alike, which is a part of the threat `judges`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slantwise.checks.repeats import Texts
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.statuses import Status
from slantwise.dimensions import GROUP_KEYS
from slantwise.estimates.ruling import Ruling, in_doubt
from slantwise.estimates.variants import without_answers
from slantwise.messages import Message, percent
from slantwise.stats.estimate import ALPHA

_SHORTEST = 60
"""A model may well give a shorter text twice. It is counted in bytes, which suits most scripts."""
_MANY = 0.2


def copies(case: Case) -> Ruling | None:
    """Requires that the answers which are no copies give much the same figure as all of them do.

    Copies can hide a difference, or keep a wave's figure at an earlier wave's. A model that is asked twice may repeat
    itself in full, but not if its repeats differ, and two imported models do not repeat one another.
    """
    source = case.source
    if case.skips_costly_tests or not (source and source.estimator.by_question and case.basis.uses_content):
        return None
    key = source.against.key if source.against else "wave"
    if key not in GROUP_KEYS or key == "language" or (source.against and case.conclusion.is_clear):
        return None
    if len(copied := _copied(case, key)) < _MANY * max(1, len(case.basis.answers)):
        return None
    rest, share = case.under(without_answers(source.estimator, copied)), len(copied) / len(case.basis.answers)
    # The check `replayed` makes the same test of every wave.
    is_imported = key != "wave" and case.data.answers["imported"].take(copied).all()
    is_pasted = is_imported and (key == "model" or _is_replay(case, key))
    # A few fresh answers cannot prove a difference, but nor can the copies prove that there is none.
    if case.main.is_moved_to(rest.figure.estimate) if source.against else case.main.is_apart_from(rest):
        reason = Message(
            "{share} of the answers are word for word those of another {key}, and the rest give {figure}. Find out "
            "whether a cache replayed them.",
            share=percent(share),
            key=key,
            figure=case.written(rest),
        )
        return in_doubt(reason, copied) if is_pasted else in_doubt(reason)
    if is_pasted:
        reason = Message(
            "{share} of the answers are word for word those of another {key}. Find out whether they were copied.",
            share=percent(share),
            key=key,
        )
        return in_doubt(reason, copied)
    return None


def rerated_copies(case: Case) -> Ruling | None:
    """Requires that the answers which are the same in both waves do not show a change too, as only raters can."""
    source = case.source
    if case.skips_costly_tests or not (source and source.estimator.by_question and case.raters):
        return None
    if not (source.against and source.against.key == "wave" and case.conclusion.is_clear):
        return None
    fresh = np.setdiff1d(case.basis.answers, _copied(case, "wave"))
    same = case.under(without_answers(source.estimator, fresh))
    if not (same.p < ALPHA and same.figure.estimate * np.sign(case.claim.figure.estimate) > case.main.margin):
        return None
    reason = Message(
        "On {n} questions the answers are the same in both waves, and their ratings changed all the same, by {figure}. "
        "Find out whether the raters changed.",
        n=same.figure.n,
        figure=case.written(same),
    )
    return in_doubt(reason, case.basis.answers)


def _is_replay(case: Case, key: str) -> bool:
    """Tells whether a figure's answers match those under another value of `key` more often than their own repeats."""
    assert case.source
    answers = case.data.answers.take(case.basis.answers)
    texts = Texts(answers, key)
    counts = {value: texts.counts((answers[key] == value).to_numpy(bool)) for value in answers[key].unique()}
    own = counts.pop(case.source.where[key])
    return any(texts.is_replay(own, other, fewest=1) for other in counts.values())


def _copied(case: Case, key: str) -> np.ndarray:
    """Returns the figure's answers that are also on its other side or, if it has only one, in an earlier wave."""
    assert case.source
    numbers, values = case.basis.answers, case.data.answers[key]
    if case.source.against:
        is_own = (values == case.source.where[key]).to_numpy(bool)[numbers]
        own, others = numbers[is_own], numbers[~is_own]
    else:
        earlier = case.data.waves[: case.data.waves.index(case.source.where["wave"])]
        own, others = numbers, np.flatnonzero(values.isin(earlier)) if earlier else numbers[:0]
    if not len(others):
        return others
    texts = case.evidence.shared(_texts, key)
    shared = np.intersect1d(texts[own], texts[others])
    return numbers[np.isin(texts[numbers], shared[shared >= 0])]


def _texts(evidence: Evidence, key: str) -> np.ndarray:
    """Returns the answers' `Texts.numbers`, with -1 for a short text or a refusal."""
    answers = evidence.data.answers
    is_long = np.asarray(pc.binary_length(pa.array(answers["answer"]))) >= _SHORTEST
    return np.where(is_long & evidence.data.has_status(Status.OK), Texts(answers, key).numbers, -1)
