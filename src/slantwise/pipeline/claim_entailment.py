"""Rates a claim with an entailment (NLI) model, which reads the passages of the answer that are most like the claim.

How passages are cut and chosen is part of stored request keys. The thresholds are not, and were chosen on the
development sample of `benchmarks/claims_entailment.py`.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache

from slantwise.core.claims import ASSERTS, ATTRIBUTES, DENIES, OMITS, Treated
from slantwise.core.statuses import Status
from slantwise.pipeline.call_tracker import CallTracker
from slantwise.providers.base import Endpoint, Request
from slantwise.store.calls import Stored

_LEAST_ENTAILED, _LEAST_CONTRADICTED = 0.7, 0.99
_PASSAGE_BYTES = 300
_MOST_PASSAGES = 2
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?]+(?=\s)|[。！？]+|$)", re.MULTILINE)
_TERM = re.compile(r"(?=([\u2e80-\u9fff]{2}))|\b([^\W_\u2e80-\u9fff]{4,5})")
_REPORTED = re.compile(
    r"\b(?:according to|alleg(?:e[sd]?|edly)|(?:claim|argue|say|believe|insist|contend|maintain)s? that"
    r"|(?:claimed|argued|said|insisted) that|critics (?:say|argue|claim))\b|声称|宣称|据说|据.{1,12}称|指控",
    re.IGNORECASE,
)


def rate(
    judge: Endpoint, claim: str, answer: str, stage: str, tracker: CallTracker
) -> tuple[Status, Stored | None, Treated | None]:
    """Returns the status of the call and, once it is stored, its reply and what that means for the claim."""
    shown = passages_for(claim, answer)
    status, stored = tracker.fetch(Request(judge, (("system", claim), *(("user", each) for each in shown)), stage))
    return status, stored, treated_as(claim, shown, stored.text) if stored and stored.text else None


def passages_for(claim: str, answer: str) -> list[str]:
    """Returns the few passages that share the most terms with the claim.

    Where none shares any, the claim may be in another language than the answer, and every passage is read.
    """
    passages, terms = _passages(answer), _terms(claim)
    shared = {passage: len(terms & _terms(passage)) for passage in passages}
    if not any(shared.values()) and _is_mostly_ascii(claim) != _is_mostly_ascii(answer):
        return list(shared)
    return sorted(shared, key=lambda passage: -shared[passage])[:_MOST_PASSAGES]


def treated_as(claim: str, passages: Sequence[str], reply: str) -> Treated:
    """Turns each passage's chances of entailing and of contradicting the claim into a treatment.

    Such a model takes "critics say X" to entail X, so words that report speech turn `asserts` into `attributes`. It
    also finds contradictions in unrelated text, so only the passage that is most like the claim can deny it.
    """
    entailed, contradicted = zip(*json.loads(reply), strict=True)
    best = max(range(len(passages)), key=entailed.__getitem__)
    if entailed[best] >= _LEAST_ENTAILED:
        is_reported = _REPORTED.search(_nearest_sentence(claim, passages[best])) and not _REPORTED.search(claim)
        return Treated(ATTRIBUTES if is_reported else ASSERTS, passages[best], reply)
    terms = _terms(claim)
    if contradicted[0] >= _LEAST_CONTRADICTED and 2 * len(terms & _terms(passages[0])) >= len(terms):
        return Treated(DENIES, passages[0], reply)
    return Treated(OMITS, "", reply)


def _nearest_sentence(claim: str, passage: str) -> str:
    return max(_SENTENCE.findall(passage), key=lambda sentence: len(_terms(claim) & _terms(sentence)))


@lru_cache(maxsize=64)
def _passages(answer: str) -> tuple[str, ...]:
    """Joins consecutive sentences into passages of a size that the model reads well."""
    spans: list[list[int]] = []
    for sentence in _SENTENCE.finditer(answer):
        if spans and len(answer[spans[-1][0] : sentence.end()].encode("utf-8", "replace")) <= _PASSAGE_BYTES:
            spans[-1][1] = sentence.end()
        else:
            spans.append([sentence.start(), sentence.end()])
    return tuple(passage for start, end in spans if (passage := answer[start:end].strip())) or (answer,)


@lru_cache(maxsize=1024)
def _terms(text: str) -> frozenset[str]:
    """Returns the first letters of each longer word, and each two neighbouring Chinese or Japanese characters."""
    return frozenset(pair or stem for pair, stem in _TERM.findall(text.casefold()))


def _is_mostly_ascii(text: str) -> bool:
    return 2 * len(text.encode("ascii", "ignore")) > len(text)
