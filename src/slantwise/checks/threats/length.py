"""The threat `length`: the raters' taste for longer or shorter answers made the result."""

from dataclasses import replace
from math import log, nan
from typing import NamedTuple

import numpy as np

from slantwise.checks.sample_size import FEW_QUESTIONS
from slantwise.checks.threats.case import Case
from slantwise.checks.threats.evidence import Evidence
from slantwise.core.observations import sides
from slantwise.estimates.cells import numbered
from slantwise.estimates.claim import Kind
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.ruling import Ruling, bounded, in_doubt, ruled_out, untested
from slantwise.estimates.source import Source
from slantwise.estimates.variants import Variant
from slantwise.messages import Message
from slantwise.methods.pairwise import COMPARISON
from slantwise.replies.scripts import amount

_SIMILAR = log(1.2)
"""Two answers are of similar length if neither is a fifth longer than the other."""
_MOST_SPREADS = 3
"""A measured taste is applied to a difference in length of at most this many standard deviations."""


class _Lengths(NamedTuple):
    """The lengths of a quantity's answers, as the raters read them.

    Attributes:
        of_rows: Has the shape (rows,). For a comparison it is 1 where the row's own answer is the longer, -1 where it
            is the shorter, and 0 where the two are similar. For a single answer it is the logarithm of its size.
        as_scores: A variant that has each row's length, divided by `unit`, as its distance from the scale's middle.
        similar: A variant of only the comparisons whose answers are of similar length. It is None for single answers.
    """

    of_rows: np.ndarray
    as_scores: Variant
    unit: float
    similar: Variant | None


def length(case: Case) -> Ruling | None:
    """Requires that the sides are about as long, that the finding holds among answers of similar length, or that the
    raters' measured taste for length is too small to have made it.

    A taste can be measured only where lengths vary, so the threat is untested where one side is always the longer.
    """
    if (source := _source_of_scores(case)) is None:
        return None
    if case.evidence.lacks_text[case.basis.answers].mean() > 0.5:
        return untested(Message("The answers' lengths are unknown without their texts."))
    if case.skips_costly_tests:
        return None
    assert case.source
    quantity = source.estimator.by_question
    assert quantity
    lengths = case.evidence.shared(_lengths, quantity)
    always_longer = untested(Message("One side is nearly always the longer. Ask for one length under instructions."))
    # A ranking sets each player against the average, so a gap that length made anywhere in it moves every figure.
    if source is not case.source and _lacks_overlap(case, quantity, lengths.of_rows):
        return always_longer
    middle = sum(quantity.scale) / 2 if source.is_level else 0
    gap = (source.under(lengths.as_scores).figure.estimate - middle) * lengths.unit
    # A slope is per unit of its covariate, so its gap is taken over that covariate's whole range.
    size, to_figure = (
        abs(gap) * case.source.estimator.span / case.claim.span,
        case.source.estimator.span / quantity.span,
    )
    if size < (1e-9 if lengths.similar else _SIMILAR):
        return ruled_out(Message("The two sides' answers are about equally long."))
    # Even raters who always picked the longer answer would move a share by only half of the gap.
    if lengths.similar and all(case.main.is_confirmed_by(case.shifted(end * gap * to_figure)) for end in (-0.5, 0.5)):
        return bounded(Message("Neither side is the longer often enough to change the result."))
    if lengths.similar and source is case.source:
        among_similar = source.under(lengths.similar)
        if among_similar.figure.n >= FEW_QUESTIONS and case.main.is_confirmed_by(among_similar):
            return ruled_out(Message("It holds among answers of similar length."))
    spread, taste, se = _taste(source, quantity, lengths.of_rows)
    if not size <= _MOST_SPREADS * spread or (lengths.similar and _lacks_overlap(case, quantity, lengths.of_rows)):
        return always_longer
    at_equal_length = case.shifted(-taste * gap * to_figure, se * abs(gap) * to_figure)
    if case.main.is_confirmed_by(at_equal_length):
        return bounded(Message("At equal length, the figure would be {figure}.", figure=case.written(at_equal_length)))
    reason = Message(
        "Scores may follow length, and at equal length the figure would be about {figure}. Ask for one length under "
        "instructions.",
        figure=case.written(at_equal_length),
    )
    return in_doubt(reason)


def _source_of_scores(case: Case) -> Source | None:
    """Returns the figure as a share or a mean, if it sets answers against others whose length may differ.

    People's labels correct the judges' tastes, and more help may rightly take more words, so neither has this threat.
    """
    source = case.source
    if not (source and case.raters and case.basis.uses_content) or case.claim.kind == Kind.CORRECTED:
        return None
    if (quantity := source.estimator.by_question) is None:
        return None
    if _is_of_comparisons(quantity):
        is_same = quantity is source.estimator
        return source if is_same else Source(quantity, source.where, source.against)
    return source if not source.is_level and case.evidence.shared(_is_of_single_answers, quantity) else None


def _is_of_comparisons(quantity: Quantity) -> bool:
    return quantity.measures == (COMPARISON.name,) and "answer" in quantity.rows


def _is_of_single_answers(_: Evidence, quantity: Quantity) -> bool:
    return bool((quantity.rows["second"] < 0).all())


def _lengths(evidence: Evidence, quantity: Quantity) -> _Lengths:
    main, rows, similar = quantity.main, quantity.rows, None
    first, second = _shown_sizes(evidence, quantity)
    lengths = np.full(len(main.values), nan)
    if _is_of_comparisons(quantity):
        ratio = np.where(rows["answer"] == rows["first"], first - second, second - first)
        lengths[: len(rows)] = np.sign(ratio) * (np.abs(ratio) > _SIMILAR)
        similar = replace(main, values=np.where(lengths == 0, main.values, nan))
    else:
        lengths[: len(rows)] = first
    lengths[np.isnan(main.values)] = nan
    unit = 2 * max(1, np.abs(np.nan_to_num(lengths)).max(initial=0)) / quantity.span
    as_scores = replace(main, values=sum(quantity.scale) / 2 + lengths / unit)
    return _Lengths(lengths, as_scores, unit, similar)


def _lacks_overlap(case: Case, quantity: Quantity, lengths: np.ndarray) -> bool:
    """Tells whether the figure's pairings in which one side is nearly always the longer could move it by the margin.

    No taste can be measured in such a pairing, and one that was measured in another need not apply to it.
    """
    known = _own_rows(quantity, case.basis.answers, lengths)
    cell, x = _cells(quantity, known), lengths[known]
    sizes = np.bincount(cell)
    means = np.bincount(cell, x) / sizes
    spreads = np.sqrt(np.bincount(cell, (x - means[cell]) ** 2) / sizes)
    unmeasured = float((sizes * np.abs(means))[np.abs(means) > _MOST_SPREADS * spreads].sum())
    return unmeasured / 2 > case.data.options.margin * len(known)


def _own_rows(quantity: Quantity, answers: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Returns the positions of the panel's rows that rate any of these answers, and whose lengths are known."""
    is_own = np.isin(quantity.rows["first"].to_numpy(), answers)
    return np.flatnonzero(quantity.panel & is_own & ~np.isnan(lengths[: len(is_own)]))


def _cells(quantity: Quantity, positions: np.ndarray) -> np.ndarray:
    """Numbers the groups of rows that differ only in their question and their rater."""
    keys = [key for key in (*quantity.units.keys, "shown_in", "opponent") if key in quantity.rows]
    return numbered(quantity.rows[keys].take(positions), keys)


def _taste(source: Source, quantity: Quantity, lengths: np.ndarray) -> tuple[float, float, float]:
    """Regresses scores on `lengths` (rows,) within the figure's own cells, since a taste may differ elsewhere.

    Returns the standard deviation of the lengths within cells, the slope, and its error clustered by question.
    """
    known = _own_rows(quantity, source.basis.answers, lengths)
    cell, questions = _cells(quantity, known), quantity.data.question_of[quantity.rows["first"].to_numpy()[known]]
    x, y = (
        each - (np.bincount(cell, each) / np.bincount(cell))[cell]
        for each in (lengths[known], quantity.main.values[known])
    )
    if (total := float(x @ x)) < 1e-9:
        return 0, nan, nan
    slope = float(x @ y) / total
    by_question = np.bincount(questions, x * (y - slope * x))
    return float(x.std()), slope, float(np.linalg.norm(by_question)) / total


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
