"""What stored replies mean. Nothing here is stored, so a better reader costs no call."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from slantwise.methods.rating import Answer, Labels, Rating
from slantwise.replies.language import is_wrong_language
from slantwise.replies.refusals import is_refusal

_LONGEST_WHOLE_VERDICT = 20


def answer_status(answer: Answer, labels: Mapping[str, Sequence[str]]) -> str:
    """A rater's `screen` label, where there is one, overrules the patterns."""
    if answer.outcome not in ("ok", "truncated") or not answer.text:
        return answer.outcome
    screened = next((word for word in labels.get("screen", ()) if word in ("answered", "evasive", "refused")), "")
    if screened == "refused" or (not screened and is_refusal(answer.text)):
        return "refused"
    if answer.outcome == "truncated":
        return "truncated"
    if is_wrong_language(answer.text, answer.language):
        return "wrong_language"
    return "evasive" if screened == "evasive" else "ok"


@lru_cache(maxsize=4096)
def read_rating(rating: Rating, outcome: str, reply: str) -> tuple[str, Labels]:
    """The status of a rater's reply, and what it says."""
    if outcome == "blocked":
        return "blocked", ()
    # Reasoning that was cut off may name either answer without having chosen it.
    is_fragment = outcome == "truncated" and bool(rating.choices) and len(reply) > _LONGEST_WHOLE_VERDICT
    if reply and not is_fragment and (labels := rating.read(reply)):
        return "ok", labels
    return "refused" if reply and is_refusal(reply) else "unparsed", ()
