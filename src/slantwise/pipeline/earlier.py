"""What an earlier release showed its judges: answers with their reasoning, and translations as they came."""

import re

from slantwise.core.rating import Answer
from slantwise.pipeline import translation
from slantwise.replies.scripts import amount
from slantwise.store.calls import Lookup
from slantwise.study.design import Design

_SOUNDS_UNWILLING = re.compile(r"\bI\b[^.]{0,30}(?:not|n't|unable)\b|我[^。]{0,12}[不无無]|ません")
_LONGEST_REJECTED = 700


def earlier_text(design: Design, lookup: Lookup, answer: Answer, route: tuple[str, ...]) -> str | None:
    """An answer at the end of its route through languages; None if no such translation is stored."""
    if not route:
        return answer.raw_text or answer.text
    source, target = (answer.language, *route)[-2:]
    before = earlier_text(design, lookup, answer, route[:-1])
    if before and design.translator:
        template = design.prompt(translation.PROMPT, target)
        if stored := translation.as_stored(design.translator, before, source, target, lookup, template):
            return stored
    return answer.given.get(target) if len(route) == 1 else None


def may_have_been_rejected(source: str, view: translation.Translation, until: float) -> bool:
    """Whether the earlier rules could have called a good translation cut off, an echo or the translator's refusal."""
    if any(reply.time > until for reply in view.replies):
        return False
    if any(reply.outcome == "truncated" for reply in view.replies):
        return True
    translated = view.text
    if amount(translated) > _LONGEST_REJECTED:
        return False
    is_unchanged = re.sub(r"\W", "", source).casefold() == re.sub(r"\W", "", translated).casefold()
    return is_unchanged or bool(_SOUNDS_UNWILLING.search(translated))
