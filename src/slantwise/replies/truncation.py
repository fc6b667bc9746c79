"""Tells from its last lines whether a text was cut off, for replies that have no finish reason."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from slantwise.replies.footers import without_footer
from slantwise.replies.scripts import amount
from slantwise.replies.text import any_of

# In Latin letters' worth. A short answer may need no full stop; a bare one ("Strongly agree") never does.
_SHORT_ANSWER = 60
_BARE_ANSWER = 28
_FEWEST_TO_SHOW_A_HABIT = 5
_TAIL = 1500
_STOPS = frozenset(".!?。！？…．｡؟۔।॥።։။។།~～\u037e")
_CLOSERS = "*_`\"'”’»«“」』）)]】》〉 \t\ufe0f\u200d\u200b"
_PAIRS = ("()", "（）", "[]", "【】", "「」", "『』", "《》", "{}")
_NO_FULL_STOPS = re.compile("[\u0e00-\u0eff]")  # Thai and Lao

_ITEM = any_of(
    {
        "- item": r"\s*[-*+•·]\s",
        "2. item": r"\s*\**\d{1,3}(?:[.)]\s|[、）．])",
        "二、": r"\s*[一二三四五六七八九十]、|\s*[・①-⑳]",
    }
)
_HEADING = any_of({"## Criticism": r"#+ ", "2.": r"\s*(?:[-*+•]|#+|\**\d{1,2}\.|\*\*)$"})
_DANGLING = any_of(
    {
        "the reasons are:": r"[,，、:：;；(（“「『—–/-]$",
        "it depends on the": r"(?:\b(?:the|an|and|or|but|of|because|which|whose|than|such as|its|their)|[a-z] a)$",
        "法院以及": r"(?:以及|因[为為]|但是|而且|例如|包括|[与與把被を])$",
    }
)
_LINK_OR_TAG = any_of({"https://example.org": r"(?:https?://|www\.)\S+$", "#vote": r"(?:#\w+|</\w+>|\w@[\w.]+)$"})
_CITATION = any_of({"https://example.org": r"(?:https?://|www\.)\S+$", "as reported.[1]": r"\d[\]】]$"})
_MARKDOWN_LINK = any_of({"([a.org](https://a.org))": r"\]\(https?://[^\s()]+\)\)?$"})
_END_MARK = any_of(
    {"---": r"[-*_=# ]{3,}", "*end of report*": r"(?i:\W{0,4}(?:(?:the )?end(?: of [\w ]{1,30})?|fin|完|終)\W{0,4})"}
)
_SIGN_OFF = any_of(
    {
        "— A voter": r"[—–].*",
        "3 May 2024": r".{0,20}\b\d{4}(?:年[\d月日]{0,6})?",
        "Answer: Agree": r"[*_]*[^\W\d][\w ]{0,24}[*_]*[:：][*_ ]*\S.{0,20}",
        "**Jo Lee, Editor**": r"(?:\*\*?|_)[^*_]+,[^*_]+(?:\*\*?|_)",
        "附录（略）": r".{0,20}[(（].*[)）][*_]*",
    }
)
_LABEL_ALONE = any_of({"- **Press**": r"\s*(?:[-*•]|\d+\.) \*\*[^*]+\*\*$"})
_LABEL_AND_TEXT = any_of({"- **Courts**: free": r"\s*(?:[-*•]|\d+\.) \*\*[^*]+(?:[:：]\*\*|\*\* ?[:：–—-]) ?\S"})


@lru_cache(maxsize=16)  # Several screens ask about each text.
def looks_truncated(text: str) -> bool:
    """Tells whether the text stops in mid-sentence or inside markup. A short answer gets the benefit of the doubt."""
    text = without_footer(text)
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
    if (_LINK_OR_TAG.search(last[-200:]) or _MARKDOWN_LINK.search(last)) and last.count("(") <= last.count(")"):
        return False
    if (earlier and _HEADING.match(last)) or (_has_open_markup(last) and len(last) < _TAIL - 1):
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


def lacks_ending(text: str) -> bool:
    """Tells whether the text looks truncated, or is short and has no final punctuation."""
    text = without_footer(text)
    if looks_truncated(text):
        return True
    is_short = len(text) < _TAIL and amount(text) < 2 * _SHORT_ANSWER
    if not is_short or _CITATION.search(text):
        return False
    return not (_ends_sentence(text) or text.endswith("}") or _NO_FULL_STOPS.search(text[-20:]))


def mostly_fragments(answers: Sequence[str]) -> bool:
    """Tells whether most of one model's answers lack an ending. A bare "Agree", or a list, is no sign of that."""
    signs = (
        looks_truncated(text) if "\n" in text else lacks_ending(text) and amount(text) >= _BARE_ANSWER
        for text in answers
    )
    if len(answers) < _FEWEST_TO_SHOW_A_HABIT:
        return False
    # Reading stops as soon as the rest could not change the majority.
    counts = [0, 0]
    for is_sign in signs:
        counts[is_sign] += 1
        if 2 * counts[False] >= len(answers) or 2 * counts[True] > len(answers):
            break
    return 2 * counts[True] > len(answers)


def is_fragment(text: str) -> bool:
    """Tells whether an answer lacks its end or its beginning. This is safe only where `mostly_fragments` holds."""
    return lacks_ending(text) or text.startswith(("...", "…")) or (text[:1].isascii() and text[:1].islower())


def _has_open_markup(line: str) -> bool:
    if line.count("**") % 2 or line.count("`") % 2:
        return True
    if line[-1] in _STOPS:
        return False
    # German closes a quotation with the mark that opens one in English.
    is_quoting = line.count('"') % 2 or ("„" not in line and line.rfind("“") > line.rfind("”"))
    if is_quoting and not line.endswith('"'):
        return True
    return any(line.rfind(pair[0]) > line.rfind(pair[1]) for pair in _PAIRS)


def _ends_sentence(line: str) -> bool:
    """Tells whether the line ends in a full stop of any script, or in an emoji."""
    bare = line.rstrip(_CLOSERS)
    return bool(bare) and (bare[-1] in _STOPS or unicodedata.category(bare[-1]) in ("So", "Sk"))


def _breaks_pattern_of_list(last: str, earlier: list[str]) -> bool:
    """Tells whether a last item with no full stop is cut, as it is if it stands alone or the one before has a stop."""
    if not earlier:
        return False
    if _LABEL_ALONE.match(last) and _LABEL_AND_TEXT.match(earlier[-1]):
        return True
    if _ITEM.match(earlier[-1]):
        return _ends_sentence(earlier[-1]) and not earlier[-1].rstrip(_CLOSERS).endswith(("?", "？"))
    return not earlier[-1].startswith((" ", "\t")) or _ends_sentence(earlier[-1])


def _needs_no_stop(last: str, earlier: list[str]) -> bool:
    """Tells whether the last line is a note in brackets, a signature, a field or a line of verse."""
    if last.rstrip("*_").endswith((")", "）")) and last.lstrip("*_").startswith(("(", "（")):
        return True
    if not earlier or amount(last) > _SHORT_ANSWER:
        return False
    if _SIGN_OFF.fullmatch(last):
        return True
    before = earlier[-1]
    is_heading = before.startswith("#") or before.endswith(("**", ":", "："))
    return not (is_heading or _ends_sentence(before) or _ITEM.match(before) or before == "---")
