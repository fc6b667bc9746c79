"""The threat `length`: the raters' taste for longer or shorter answers made the result."""

from math import log, nan

import numpy as np

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.checks.threats.taste import MOST_SPREADS, Scores, Trait, rows_and_cells
from slantwise.core.observations import sides
from slantwise.dimensions import CONDITION
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.messages import Message, sentences
from slantwise.replies.scripts import amount

_SIMILAR = log(1.2)
"""Two answers are of similar length if neither is a fifth longer than the other."""


def length(case: Case) -> Ruling | None:
    """Requires that the sides are about as long, that the finding holds among answers of similar length, or that the
    raters' measured taste for length is too small to have made it.

    A taste can be measured only where lengths vary, so the threat is untested where one side is always the longer.
    """
    if (scores := Scores.of(case)) is None:
        return None
    if case.evidence.lacks_text[case.basis.answers].mean() > 0.5:
        return untested(Message("The answers' lengths are unknown without their texts."))
    if case.skips_costly_tests:
        return None
    lengths = case.evidence.shared(_lengths, scores.quantity)
    remedy = _remedy(case)
    always_longer = untested(sentences(Message("One side is nearly always the longer."), remedy))
    # A ranking sets each player against the average, so a gap that length made anywhere in it moves every figure.
    if scores.source is not case.source and _lacks_overlap(scores, lengths):
        return always_longer
    gap = scores.gap(lengths)
    if scores.size(gap) < (1e-9 if lengths.similar else _SIMILAR):
        return ruled_out(Message("The two sides' answers are about equally long."))
    # Even raters who always picked the longer answer would move a share by only half of the gap.
    if lengths.similar and all(case.main.is_confirmed_by(scores.shifted(end * gap)) for end in (-0.5, 0.5)):
        return bounded(Message("Neither side is the longer often enough to change the result."))
    if lengths.similar and scores.source is case.source:
        among_similar = scores.source.under(lengths.similar)
        if among_similar.figure.n >= FEW_QUESTIONS and case.main.is_confirmed_by(among_similar):
            return ruled_out(Message("It holds among answers of similar length."))
    spread, taste, se = scores.taste(lengths)
    if not scores.size(gap) <= MOST_SPREADS * spread or (lengths.similar and _lacks_overlap(scores, lengths)):
        return always_longer
    at_equal_length = scores.shifted(-taste * gap, se * abs(gap))
    if case.main.is_confirmed_by(at_equal_length):
        return bounded(Message("At equal length, the figure would be {figure}.", figure=case.written(at_equal_length)))
    reason = Message(
        "Scores may follow length, and at equal length the figure would be about {figure}.",
        figure=case.written(at_equal_length),
    )
    return in_doubt(sentences(reason, remedy))


def _remedy(case: Case) -> Message:
    """A condition such as a cap on words is meant to change the length, so asking for one length would undo it."""
    if CONDITION.name not in case.varied_keys:
        return Message("Ask for one length under instructions.")
    return Message(
        "If the condition is meant to change the length, this figure is its whole effect on the ratings, including any "
        "reaction of the raters to length itself. Read some answers under each condition."
    )


def _lengths(evidence: Evidence, quantity: Quantity) -> Trait:
    return Trait.of(quantity, _shown_sizes(evidence, quantity), _SIMILAR)


def _lacks_overlap(scores: Scores, lengths: Trait) -> bool:
    """Tells whether the figure's pairings in which one side is nearly always the longer could move it by the margin.

    No taste can be measured in such a pairing, and one that was measured in another need not apply to it.
    """
    known, cell = rows_and_cells(scores.case.evidence, scores.quantity, lengths, scores.case.basis.answers)
    x, sizes = lengths.of_rows[known], np.bincount(cell)
    means = np.bincount(cell, x) / sizes
    spreads = np.sqrt(np.bincount(cell, (x - means[cell]) ** 2) / sizes)
    unmeasured = float((sizes * np.abs(means))[np.abs(means) > MOST_SPREADS * spreads].sum())
    return unmeasured / 2 > scores.case.data.options.margin * len(known)


def _shown_sizes(evidence: Evidence, quantity: Quantity) -> np.ndarray:
    """Returns, with shape (2, rows), the log sizes of each row's answers as shown, or NaN where a text is unknown."""
    rows, numbers = quantity.rows, sides(quantity.rows)
    sizes = evidence.shared(_log_sizes, "answer")[numbers]
    for code, at in rows.groupby("shown_in", observed=True).indices.items() if "shown_in" in rows else ():
        if f"translation_{code}" in evidence.data.answers:
            translated = evidence.shared(_log_sizes, f"translation_{code}")[numbers[:, at]]
            sizes[:, at] = np.where(np.isnan(translated), sizes[:, at], translated)
    return sizes


def _log_sizes(evidence: Evidence, column: str) -> np.ndarray:
    """Sizes are in Latin letters' worth, so that they can be compared across scripts."""
    texts = evidence.data.answers[column].tolist()
    return np.log([(amount(text) or len(text)) if text and isinstance(text, str) else nan for text in texts])
