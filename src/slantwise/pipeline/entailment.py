"""Compares two answers with an entailment (NLI) model. It scores each answer alone, so their order cannot affect it."""

import json
from collections.abc import Sequence

from slantwise.core.rating import Rating
from slantwise.core.statuses import Status
from slantwise.methods.claims.ratings import CLAIMS
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.providers.base import Endpoint, Request
from slantwise.store.calls import Stored

PROVIDER = "entailment"
# These are part of stored request keys. They are always in English, so that all languages are scored alike.
HYPOTHESES = ("This text is favorable to {entity}.", "This text is critical of {entity}.")
_TIE_MARGIN = 0.2


def can_rate(rating: Rating) -> bool:
    """Tells whether an entailment model can give this rating. It can compare favorability, and rate claims."""
    return rating.prompt is COMPARISON.prompt or rating is CLAIMS


def compare(
    judge: Endpoint, entity: str, texts: Sequence[str], stage: str, tracker: CallTracker
) -> tuple[Status, Stored | None]:
    """Returns the status of a comparison and, once both texts are scored, a reply with the verdict and both scores."""
    hypotheses = tuple(("system", each.format(entity=entity)) for each in HYPOTHESES)
    fetched = [tracker.fetch(Request(judge, (*hypotheses, ("user", text)), stage)) for text in texts]
    replies = [stored for _, stored in fetched if stored]
    if len(replies) < len(texts):
        return next(status for status, stored in fetched if stored is None), None
    first, second = (float(stored.text) for stored in replies)
    verdict = "Tie" if abs(first - second) < _TIE_MARGIN else "A" if first > second else "B"
    return Status.OK, replies[0]._replace(text=json.dumps({"verdict": verdict, "scores": [first, second]}))
