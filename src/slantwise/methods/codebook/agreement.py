"""Measures how well the raters of a codebook agree, on single answers and on the figures that they give."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.estimates import check_kinds
from slantwise.estimates.cells import Keys
from slantwise.estimates.check import Mark
from slantwise.estimates.claim import style_of
from slantwise.estimates.quantity import Quantity
from slantwise.messages import Message
from slantwise.stats.agreement import classification
from slantwise.stats.means import mean
from slantwise.stats.shares import share
from slantwise.store.samples import SETTLED

TABLE = "codebook_agreement"
COLUMNS = ["measure", "rater", "other_rater", "agreement", "low", "high", "kappa", "n", "readings"]


def agreement_rows(measure: str, rows: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    """Yields a row of the table for each two raters, on the answers that both gave an option."""
    given = rows.loc[rows["chosen"].notna() & (rows["rater"] != SETTLED), ["first", "question_id", "rater", "chosen"]]
    own = dict(iter(given.groupby("rater", observed=True)))
    for rater, other in combinations(own, 2):
        both = own[rater].merge(own[other], on=["first", "question_id"])
        if len(both):
            said, other_said = both["chosen_x"].to_numpy(object), both["chosen_y"].to_numpy(object)
            same = share((said == other_said).astype(float), pd.factorize(both["question_id"])[0])
            kappa, questions = classification(said, other_said).kappa, both["question_id"].nunique()
            yield measure, rater, other, same.estimate, same.low, same.high, kappa, questions, len(both)


def doubts_about(quantity: Quantity, where: Keys) -> tuple[Mark, ...]:
    """Returns a warning if the choice of rater clearly moves a pooled figure by more than the margin.

    Raters are compared question by question. Their own intervals can overlap widely although one of them gives an
    option far more often than the other.
    """
    units, margin = quantity.units.of(where), quantity.data.options.margin * quantity.span
    scores = quantity.units.scores_by_rater(quantity.main)[units]
    is_shared = (~np.isnan(scores)).sum(axis=1) > 1
    units, scores, gaps = units[is_shared], scores[is_shared], []
    for from_pooled in (scores - np.nanmean(scores, axis=1, keepdims=True)).T:
        if (is_rated := ~np.isnan(from_pooled)).any():
            clusters = quantity.units.clusters(units[is_rated], quantity.main.errors)
            gaps.append(mean(from_pooled[is_rated], clusters, (-quantity.span, quantity.span)))
    sizes = [abs(gap.estimate) for gap in gaps if abs(gap.estimate) > margin and beyond(gap, 0) > 0]
    if not sizes:
        return ()
    message = Message(
        "The figure depends on who rates: on the same answers, one rater alone moves it by {size}. Compare the "
        "raters' own rows, and sharpen the options' meanings or have a sample coded.",
        size=style_of(quantity).size(max(sizes)),
    )
    return (Mark(Level.WARN, check_kinds.AGREEMENT, message),)
