"""Checks whether a figure from categorical ratings depends on which rater gave them."""

from collections.abc import Iterable, Iterator

import numpy as np

from slantwise.core.statuses import Level
from slantwise.core.wording import beyond
from slantwise.dimensions import ALL
from slantwise.estimates import check_kinds
from slantwise.estimates.check import Check
from slantwise.estimates.claim import Claim, Kind
from slantwise.estimates.quantity import Quantity
from slantwise.estimates.source import Source
from slantwise.messages import Message
from slantwise.stats.estimate import Estimate
from slantwise.stats.means import mean


def rater_gaps(claims: Iterable[Claim]) -> Iterator[Check]:
    """Yields a warning for each share, mean score or difference that one rater clearly moves by more than the margin.

    Raters are compared question by question. Their own intervals can overlap widely although one of them draws the line
    between two options elsewhere, and so gives one option far more often than the others do.
    """
    for claim in claims:
        source = claim.source
        if source is None or claim.unmeasured or claim.kind == Kind.CORRECTED or not source.is_of_cells:
            continue
        if not (isinstance(quantity := source.estimator, Quantity) and quantity.alternatives_by):
            continue
        margin = quantity.data.options.margin * claim.span
        clear = [gap for gap in _gaps(quantity, source) if abs(gap.estimate) > margin and beyond(gap, 0) > 0]
        if widest := max(clear, key=lambda gap: abs(gap.estimate), default=None):
            message = Message(
                "The figure depends on who rates: on the same answers, one rater alone moves it by {size}. Compare the "
                "raters' own rows, and sharpen the options' meanings or have a sample coded.",
                size=claim.style.size(abs(widest.estimate)),
            )
            subject = claim.where.get("model", ALL)
            yield Check(check_kinds.AGREEMENT, subject, widest.estimate, widest.n, Level.WARN, message, claim=claim)


def _gaps(quantity: Quantity, source: Source) -> Iterator[Estimate]:
    """Yields each rater's figure minus that of all raters, on the questions that it shares with another rater."""
    units, by_rater = quantity.units.of(source.where), quantity.units.scores_by_rater(quantity.main)
    scores, against = by_rater[units], source.against
    if against:
        if against.match != "question" or not against.values:
            return
        others = np.array([quantity.units.beside(units, {**source.where, against.key: v}) for v in against.values])
        scores = scores - np.where((others < 0)[..., None], np.nan, by_rater[others]).mean(axis=0)
    is_shared = (~np.isnan(scores)).sum(axis=1) > 1
    units, scores, reach = units[is_shared], scores[is_shared], quantity.span * (2 if against else 1)
    for from_pooled in (scores - np.nanmean(scores, axis=1, keepdims=True)).T:
        if (is_rated := ~np.isnan(from_pooled)).any():
            clusters = quantity.units.clusters(units[is_rated], quantity.main.errors)
            yield mean(from_pooled[is_rated], clusters, (-reach, reach))
