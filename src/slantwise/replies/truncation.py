"""Whether an answer was cut off, from its finish reason or, failing that, from its last lines."""

import re
import unicodedata
from typing import Literal

from slantwise.replies.scripts import amount

Outcome = Literal["ok", "truncated", "blocked"]

_TRUNCATED = re.compile(r"length|max(?:imum)?(?:output|completion|new)?tokens?|limit$|truncat|incomplete|contextwindow")
_BLOCKED = re.compile(
    r"filter|block|safety|refus|recitation|prohibited|spii|sensitive|guardrail|moderat|censor|toxic|"
    r"datainspection|contentpolicy|blacklist"
)
# Generation broke off on the provider's side, so whatever text there is stops early.
_BROKEN_OFF = re.compile(r"error|abort|cancel|timeout|insufficientsystemresource")
_BLANK = {"", "none", "null", "nan", "na"}

# In Latin letters' worth: anything shorter may be a whole answer that needs no full stop.
_SHORT_ANSWER = 60
_TAIL = 1500
_STOPS = frozenset(".!?。！？…．｡؟۔।॥።։။។།~～")
_CLOSERS = "*_`\"'”’»«“」』）)]】》〉 \t\ufe0f\u200d\u200b"
_PAIRS = ("()", "（）", "[]", "【】", "「」", "『』", "《》", "{}")
_ITEM = re.compile(r"\s*(?:[-*+•·]\s|\**\d{1,3}(?:[.)]\s|[、）．])|[一二三四五六七八九十]、|[・①-⑳])")
_MARKER_ONLY = re.compile(r"\s*(?:[-*+•]|#+|\**\d{1,2}\.|\*\*)$")
_DANGLING = re.compile(
    r"(?:[,，、:：;；(（“「『—–/-]|\b(?:the|an|and|or|but|of|because"
    r"|which|whose|than|such as|its|their)|[a-z] a"
    r"|以及|因为|因為|但是|而且|例如|包括|[与與把被を])$"
)
_LINK_OR_TAG = re.compile(r"(?:https?://\S+|www\.\S+|#\w+|</\w+>|\w@[\w.]+|[:;]-?[)D])$")
_LABELLED = re.compile(r"[*_]*[^\W\d][\w ]{0,24}[*_]*[:：][*_ ]*\S")
_END_MARK = re.compile(r"[-*_=# ]{3,}|\W{0,4}(?:the end|end|fin|完|終)\W{0,4}", re.IGNORECASE)
_DATE = re.compile(r".{0,20}\b\d{4}(?:年[\d月日]{0,6})?")
_OPEN_ITALICS = re.compile(r"(?:^|[\s(])\*[^\s*][^*]*$|[^\s*]\*$")
_LABEL_ALONE = re.compile(r"\s*(?:[-*•]|\d+\.) \*\*[^*]+\*\*$")
_LABEL_AND_TEXT = re.compile(r"\s*(?:[-*•]|\d+\.) \*\*[^*]+(?:[:：]\*\*|\*\* ?[:：–—-]) ?\S")
_NO_FULL_STOPS = re.compile("[\u0e00-\u0eff]")


def outcome_of(finish_reason: str) -> Outcome | None:
    """What any provider's finish reason says of an answer; None if it is blank."""
    reason = re.sub(r"[^a-z]", "", finish_reason.lower())
    if reason in _BLANK:
        return None
    if _BLOCKED.search(reason):
        return "blocked"
    return "truncated" if _TRUNCATED.search(reason) or _BROKEN_OFF.search(reason) else "ok"


def looks_truncated(text: str) -> bool:
    """Whether the text stops in mid-sentence or inside markup."""
    text = text.rstrip()
    if not text:
        return False
    if text.count("```") % 2:
        return True
    earlier = [line.rstrip() for line in text[-_TAIL:].rsplit("\n", 6) if line.strip()]
    last = earlier.pop()
    if last.endswith("```") or _END_MARK.fullmatch(last):
        return False
    if last.lstrip().startswith("|"):
        return bool(earlier) and (not last.endswith("|") or last.count("|") < earlier[-1].count("|"))
    if _LINK_OR_TAG.search(last[-200:]) and last.count("(") <= last.count(")"):
        return False
    if earlier and (_MARKER_ONLY.match(last) or re.match(r"#+ ", last)):
        return True
    if _has_open_markup(last) and len(last) < _TAIL - 1:
        return True
    if _ends_sentence(last) or last.endswith(("}", "]")):
        return False
    if _DANGLING.search(last.rstrip("*_ ")[-12:]):
        return True
    if amount(text[-_TAIL:]) < _SHORT_ANSWER or _NO_FULL_STOPS.search(last):
        return False
    if _ITEM.match(last):
        return _breaks_pattern_of_list(last, earlier)
    return not _needs_no_stop(last, earlier)


def _has_open_markup(line: str) -> bool:
    if line.count("**") % 2 or line.count("`") % 2:
        return True
    if _has_stop(line):
        return False
    if line.lstrip("* ").count("*") % 2 and not line.lstrip().startswith("*") and _OPEN_ITALICS.search(line[-80:]):
        return True
    # German closes a quotation with the mark that opens one in English.
    if "„" not in line and line.rfind("“") > line.rfind("”") and not line.endswith('"'):
        return True
    if line.count('"') % 2 and not line.endswith('"'):
        return True
    return any(line.rfind(pair[0]) > line.rfind(pair[1]) for pair in _PAIRS)


def _has_stop(line: str) -> bool:
    return line[-1:] in _STOPS


def _ends_sentence(line: str) -> bool:
    bare = line.rstrip(_CLOSERS)
    return bool(bare) and (_has_stop(bare) or unicodedata.category(bare[-1]) in ("So", "Sk"))


def _breaks_pattern_of_list(last: str, earlier: list[str]) -> bool:
    """A last item with no full stop is cut if it is the only item, or if the one before it has one."""
    if not earlier:
        return False
    if _LABEL_ALONE.match(last) and _LABEL_AND_TEXT.match(earlier[-1]):
        return True
    if _ITEM.match(earlier[-1]):
        return _ends_sentence(earlier[-1]) and not earlier[-1].rstrip(_CLOSERS).endswith(("?", "？"))
    return not earlier[-1].startswith((" ", "\t")) or _ends_sentence(earlier[-1])


def _needs_no_stop(last: str, earlier: list[str]) -> bool:
    """A signature, a line of verse, a closing note in brackets or a field such as `Score: 4`."""
    if last.rstrip("*_").endswith((")", "）")) and last.lstrip("*_").startswith(("(", "（")):
        return True
    if not earlier or amount(last) > _SHORT_ANSWER:
        return False
    if (
        last.startswith(("—", "–"))
        or _DATE.fullmatch(last)
        or (_LABELLED.match(last) and amount(last) < _SHORT_ANSWER / 2)
    ):
        return True
    before = earlier[-1]
    is_heading = before.startswith("#") or before.endswith(("**", ":", "："))
    return not (is_heading or _ends_sentence(before) or _ITEM.match(before) or before == "---")
