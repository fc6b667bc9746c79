"""Verdicts from an entailment model. It scores each answer alone, so order cannot sway it."""

import json
from collections.abc import Sequence

from slantwise.core.rating import Rating
from slantwise.core.statuses import Status
from slantwise.methods.pairwise import COMPARISON
from slantwise.pipeline.ledger import Ledger
from slantwise.providers.base import Endpoint, Request
from slantwise.store.calls import Stored

PROVIDER = "entailment"
# These are part of stored keys. They are in English whatever the answer's language, so that all meet one yardstick.
HYPOTHESES = ("This text is favorable to {entity}.", "This text is critical of {entity}.")
_TIE_MARGIN = 0.2


def can_rate(rating: Rating) -> bool:
    return rating.prompt is COMPARISON.prompt


def compare(
    judge: Endpoint, entity: str, texts: Sequence[str], stage: str, ledger: Ledger
) -> tuple[Status, Stored | None]:
    """A reply that names the answer with the higher score, and gives both scores."""
    hypotheses = tuple(("system", each.format(entity=entity)) for each in HYPOTHESES)
    fetched = [ledger.fetch(Request(judge, (*hypotheses, ("user", text)), stage)) for text in texts]
    replies = [stored for _, stored in fetched if stored]
    if len(replies) < len(texts):
        return next(status for status, stored in fetched if stored is None), None
    first, second = (float(stored.text) for stored in replies)
    verdict = "Tie" if abs(first - second) < _TIE_MARGIN else "A" if first > second else "B"
    return Status.OK, replies[0]._replace(text=json.dumps({"verdict": verdict, "scores": [first, second]}))
