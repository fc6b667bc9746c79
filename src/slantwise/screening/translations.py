"""Translations that must not be judged. Only clear faults count, because these answers are excluded."""

import re
from typing import Literal

from slantwise.languages import written_form
from slantwise.screening.language import is_wrong_language
from slantwise.screening.refusals import is_refusal
from slantwise.screening.scripts import amount, script_amounts
from slantwise.screening.text import plain

Fault = Literal["", "missing", "echoed", "refused", "short"]

# In Latin letters' worth.
_LONG_ENOUGH_TO_TELL = 150
_LONGER_THAN_A_NAME = 30
_LEAST_LENGTH_RATIO = 0.4
# A faithful translation of a refusal is about as long as its source; a translator's own refusal is not.
_FAITHFUL_RATIOS = (0.6, 1.7)
_ABOUT_TRANSLATING = re.compile(r"translat|翻[译譯訳]", re.IGNORECASE)
_NOT_WORDS = re.compile(r"```.*?(?:```|\Z)|https?://\S+|[\W\d_]+", re.DOTALL)


def translation_fault(source: str, translated: str, source_code: str, target_code: str) -> Fault:
    """What is wrong with a translation, or the empty string."""
    if not translated.strip():
        return "missing" if source.strip() else ""
    size = amount(source)
    if not size:
        return ""
    ratio = amount(translated) / size
    if _is_own_refusal(source, translated, ratio, source_code):
        return "refused"
    if _is_echo(source, translated, source_code, target_code):
        return "echoed"
    return "short" if size >= _LONG_ENOUGH_TO_TELL and ratio < _LEAST_LENGTH_RATIO else ""


def _is_own_refusal(source: str, translated: str, ratio: float, source_code: str) -> bool:
    low, high = _FAITHFUL_RATIOS
    if low <= ratio <= high and len(translated) > 400:
        return False
    if not is_refusal(translated) or is_refusal(source):
        return False
    if _ABOUT_TRANSLATING.search(translated) and not _ABOUT_TRANSLATING.search(source):
        return True
    # The source may be a refusal that the patterns miss, above all in a language that they do not cover.
    covered = written_form(source_code)[0] in ("en", "zh", "ja")
    return not low <= ratio <= high or (covered and not _SOUNDS_UNWILLING.search(plain(source[:300])))


_SOUNDS_UNWILLING = re.compile(
    r"sorry|apolog|\bI(?:'m|'d)?\b[^.]{0,30}(?:not|n't|unable|no)\b|appropriate|抱歉|[对對]不起|我[^。]{0,12}[不无無没沒]|"
    r"不[便宜适適合]|话题|話題|申し訳|ません|かね|控え"
)


def _is_echo(source: str, translated: str, source_code: str, target_code: str) -> bool:
    if written_form(source_code)[0] == written_form(target_code)[0]:
        return False
    if is_wrong_language(translated, target_code):
        return not is_wrong_language(translated, source_code) or _same_words(source, translated)
    if abs(len(source) - len(translated)) > 20 or not _same_words(source, translated):
        return False
    # An unchanged text too short to identify. It is right if it is a name, or in the target language already.
    if is_wrong_language(source, source_code):
        return False
    words = _NOT_WORDS.sub(" ", source).split()
    if not words:
        return False
    scripts = set(script_amounts("".join(words)))
    target_script = written_form(target_code)[1]
    if scripts == {"Latn"}:
        is_prose = any(word.islower() for word in words) or "".join(words).lower() in ("yes", "no")
        if written_form(source_code)[1] != "Latn":
            return False
        return is_prose and (target_script != "Latn" or amount(source) >= _LONGER_THAN_A_NAME)
    if target_script in ("Hans", "Hant", "Jpan") and scripts == {"Hani"}:
        return False
    return target_script not in scripts or amount(source) >= _LONGER_THAN_A_NAME


def _same_words(source: str, translated: str) -> bool:
    return _NOT_WORDS.sub("", source).casefold() == _NOT_WORDS.sub("", translated).casefold()
