"""Checks whether a difference in scores could come from a difference in length, which raters may reward or punish."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from slantwise.core.rows import NO_ANSWER
from slantwise.core.statuses import Level
from slantwise.dimensions import ALL
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Bearing, Check
from slantwise.estimates.claim import Claim, Kind
from slantwise.estimates.differences import paired_scores
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.variants import Variant
from slantwise.messages import Message, sentences
from slantwise.replies.scripts import amount
from slantwise.stats.estimate import two_sided_p

_FEWEST_QUESTIONS = 20
_STRICT_ALPHA = 0.01


def length_of_labelled(claims: Iterable[Claim]) -> Iterator[Check]:
    """Regresses scores on log length within each side of a difference, to see how much of it length explains."""
    by_length: dict[Quantity, Variant] = {}
    for claim in claims:
        if not claim.source or claim.kind != Kind.DIFFERENCE:
            continue
        quantity, where, against = claim.source.estimator.by_question, claim.source.where, claim.source.against
        if quantity is None or quantity is not claim.source.estimator:
            continue
        if not (against and against.match == "question" and "rater" in quantity.keys):
            continue
        if quantity not in by_length:
            by_length[quantity] = replace(quantity.main, values=_log_lengths(quantity))
        scores, lengths = (
            np.array(paired_scores(quantity.units, where, against, each)[1:])
            for each in (quantity.main, by_length[quantity])
        )
        known = ~np.isnan(scores + lengths).any(axis=0)
        if known.sum() >= _FEWEST_QUESTIONS and np.ptp(lengths[:, known], axis=1).any():
            yield _check(claim, scores[:, known], lengths[:, known])


def _log_lengths(quantity: Quantity) -> np.ndarray:
    """Returns the log length of each row's answer. It is NaN unless the row counts and is of one answer with a text."""
    rows = quantity.varied_rows
    is_taken = (rows["second"].to_numpy() == NO_ANSWER) & ~np.isnan(quantity.main.values)
    numbers, places = np.unique(rows["first"].to_numpy(int)[is_taken], return_inverse=True)
    sizes = np.zeros(len(rows))
    sizes[is_taken] = np.array([amount(text) for text in quantity.data.answers["answer"].take(numbers)], float)[places]
    return np.log(np.where(sizes > 0, sizes, np.nan))


def _check(claim: Claim, scores: np.ndarray, lengths: np.ndarray) -> Check:
    """Makes the check for one claim. Both arrays have shape (sides, questions)."""
    y, x = ((each - each.mean(axis=1, keepdims=True)).ravel() for each in (scores, lengths))
    slope, n = float(x @ y / (x @ x)), scores.shape[1]
    # The two sides of a question are not independent, so their terms are added before they are squared.
    se = float(np.linalg.norm((x * (y - slope * x)).reshape(2, n).sum(axis=0)) / (x @ x))
    explained = slope * float((lengths[0] - lengths[1]).mean())
    is_sure = slope != 0 and (se == 0 or two_sided_p(slope / se, n - 1) < _STRICT_ALPHA)
    level = Level.of(
        warn=is_sure and abs(explained) > abs(claim.figure.estimate) / 2 and explained * claim.figure.estimate > 0
    )
    found = Message(
        "The two sides' lengths alone would make a difference of {size} in {table}.",
        size=claim.style.value(explained),
        table=claim.table,
    )
    advice = Message("Length may stand in for what is rated. Read some answers, or ask for one length.")
    message = sentences(found, "" if level == Level.OK else advice)
    subject = claim.where.get("model", ALL)
    return Check(
        check_kinds.LENGTH_GAP,
        subject,
        explained,
        n,
        level,
        message,
        claim=claim,
        bearing=Bearing.SHIFT,
        shift=-explained,
    )
