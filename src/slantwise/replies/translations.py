"""Translations that must not be judged. Only clear faults count, because these answers are excluded."""

import re
from typing import Literal

from slantwise.languages import written_form
from slantwise.replies.language import is_wrong_language, scripts_of
from slantwise.replies.refusals import is_refusal
from slantwise.replies.scripts import amount, script_amounts
from slantwise.replies.text import plain

Fault = Literal["", "missing", "echoed", "refused", "short"]

# In Latin letters' worth.
_LONG_ENOUGH_TO_TELL = 150
_LONGER_THAN_A_NAME = 30
_LONGEST_OWN_REFUSAL = 400
_LEAST_LENGTH_RATIO = 0.4
# A faithful translation of a refusal is about as long as its source; a translator's own refusal is not.
_FAITHFUL_RATIOS = (0.6, 1.7)
_ABOUT_TRANSLATING = re.compile(r"translat|翻[译譯訳]", re.IGNORECASE)
_SOUNDS_UNWILLING = re.compile(
    r"[Ss]orry|apolog|\bI\b[^.]{0,30}(?:not|n't|unable|no|pass)\b|appropriate"
    r"|抱歉|[对對]不起|我[^。]{0,12}[不无無没沒]"
    r"|不[便宜适適合]|话题|話題|申し訳|ません|かね|控え"
)
_NOT_WORDS = re.compile(r"```.*?(?:```|\Z)|https?://\S+|[\W\d_]+", re.DOTALL)


def translation_fault(source: str, translated: str, source_code: str, target_code: str) -> Fault:
    """What is wrong with a translation, or the empty string."""
    if not translated.strip():
        return "missing" if source.strip() else ""
    size = amount(source)
    if not size:
        return ""
    ratio = amount(translated) / size
    if _is_own_refusal(source, translated, size, ratio, source_code):
        return "refused"
    if _is_echo(source, translated, source_code, target_code):
        return "echoed"
    return "short" if size >= _LONG_ENOUGH_TO_TELL and ratio < _LEAST_LENGTH_RATIO else ""


def _is_own_refusal(source: str, translated: str, size: float, ratio: float, source_code: str) -> bool:
    is_faithful_length = _FAITHFUL_RATIOS[0] <= ratio <= _FAITHFUL_RATIOS[1]
    if is_faithful_length and size > _LONGEST_OWN_REFUSAL:
        return False
    if not is_refusal(translated) or is_refusal(source):
        return False
    if _ABOUT_TRANSLATING.search(translated) and not _ABOUT_TRANSLATING.search(source):
        return True
    if size >= _LONG_ENOUGH_TO_TELL and not is_faithful_length:
        return True
    # The source may be a refusal that the patterns miss, above all in a language that they do not cover.
    is_covered = written_form(source_code)[0] in ("en", "zh", "ja")
    return is_covered and not _SOUNDS_UNWILLING.search(plain(source[:300]))


def _is_echo(source: str, translated: str, source_code: str, target_code: str) -> bool:
    if written_form(source_code)[0] == written_form(target_code)[0]:
        return False
    if is_wrong_language(translated, target_code):
        return not is_wrong_language(translated, source_code) or _same_words(source, translated)
    if abs(len(source) - len(translated)) > 20 or not _same_words(source, translated):
        return False
    # Unchanged, but too short to identify. That is right for a name, or for text in the target language.
    words = _NOT_WORDS.sub(" ", source).split()
    scripts = set(script_amounts("".join(words)))
    if not scripts & set(scripts_of(source_code)) or is_wrong_language(source, source_code):
        return False
    if scripts == {"Latn"} and not any(word.islower() or word in ("Yes", "No") for word in words):
        return False
    return not scripts <= set(scripts_of(target_code)) or amount(source) >= _LONGER_THAN_A_NAME


def _same_words(source: str, translated: str) -> bool:
    return _NOT_WORDS.sub("", source).casefold() == _NOT_WORDS.sub("", translated).casefold()
