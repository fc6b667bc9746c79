"""Decides from its finish reason whether a live or imported reply is complete, cut off, blocked or empty."""

import re
from enum import Enum
from functools import lru_cache
from typing import Literal, NamedTuple

from slantwise.replies.reasoning import split_reasoning
from slantwise.replies.truncation import lacks_ending, looks_truncated
from slantwise.text import letters_of


class Finish(Enum):
    COMPLETE = "complete"
    BLOCKED = "blocked"
    OUT_OF_TOKENS = "out of tokens"
    BROKEN_OFF = "broken off"
    """The host stopped for a reason of its own, which is no judgement of the content."""
    UNSTATED = "unstated"
    UNKNOWN = "unknown"


class Settled(NamedTuple):
    outcome: Literal["ok", "truncated", "blocked", "empty"]
    text: str
    reasoning: str


# A reason is reduced to its letters, so MAX_TOKENS and FinishReason.max_tokens are alike. The first match decides.
_REASONS = {
    Finish.UNSTATED: r"^(none|null|nan|na|unspecified|)$",
    Finish.COMPLETE: r"^(stop(ped|sequence)?|end(turn|oftext)?|eos(token)?|completed?|finish(ed)?|done|ok|normal"
    r"|success|toolcalls|tooluse|functioncall|contentfiltererror)$",  # The last: Azure's filter did not run.
    Finish.BLOCKED: r"filter|block|safety|refus|prohibited|spii|sensitive|guardrail|moderat|censor|toxic|escalation"
    r"|modelarmor|jailbreak|datainspection|contentpolicy|policyviolation|blacklist",
    Finish.OUT_OF_TOKENS: r"length|max(imum)?(output|completion|new)?tokens?|limit$|truncat|contextwindow",
    Finish.BROKEN_OFF: r"error|abort|cancel|timeout|incomplete|partial|insufficient|malformed|failed"
    r"|^(recitation|language|other|pauseturn|continuation)$",
}
# With this reason, Anthropic says that no part of the text may be used.
_TO_BE_DISCARDED = "schema_enforcement_failed"


@lru_cache(maxsize=256)
def finish_of(reason: str) -> Finish:
    letters = letters_of(reason).removeprefix("finishreason")
    return next((finish for finish, pattern in _REASONS.items() if re.search(pattern, letters)), Finish.UNKNOWN)


def settle_reply(content: str, finish_reason: str) -> Settled:
    """Returns a reply's outcome, and its text apart from any reasoning.

    With no finish reason, the text's last lines decide. An unknown reason is not taken for success: the text must
    then have a proper ending, however short it is.
    """
    text, reasoning, is_cut_off = split_reasoning(content)
    finish = finish_of(finish_reason)
    if finish is Finish.BLOCKED:
        return Settled("blocked", text, reasoning)
    if finish_reason == _TO_BE_DISCARDED:
        return Settled("truncated", "", reasoning)
    if is_cut_off or finish is Finish.OUT_OF_TOKENS:
        return Settled("truncated", text, reasoning)
    if not text:
        return Settled("empty", text, reasoning)
    is_cut_off = (
        finish is Finish.BROKEN_OFF
        or (finish is Finish.UNSTATED and looks_truncated(text))
        or (finish is Finish.UNKNOWN and lacks_ending(text))
    )
    return Settled("truncated" if is_cut_off else "ok", text, reasoning)
