"""Cleans a live or imported translation of what the translator added, and names any fault that is left.

Only clear faults count, because an answer with a faulty translation is excluded.
"""

from typing import Literal, NamedTuple

from slantwise.languages import written_form
from slantwise.replies.language import is_wrong_language, reads_more_like, scripts_of
from slantwise.replies.loops import is_looping
from slantwise.replies.notices import is_garbled
from slantwise.replies.reasoning import split_reasoning
from slantwise.replies.scripts import amount, script_amounts
from slantwise.replies.text import any_of
from slantwise.replies.translator_additions import has_additions, without_additions
from slantwise.replies.translator_replies import FAITHFUL_RATIOS, LONG_ENOUGH_TO_TELL, is_own_refusal, is_reply

Fault = Literal["", "missing", "echoed", "refused", "short", "looping", "replied", "added", "garbled", "wrong_language"]

_LONGER_THAN_A_NAME = 30
"""This length is in Latin letters' worth."""
_LEAST_LENGTH_RATIO = 0.4
_NOT_WORDS = any_of(
    {"```code```": r"(?s:```.*?(?:```|\Z))", "https://example.org": r"https?://\S+", "42 %": r"[\W\d_]+"}
)


class Cleaned(NamedTuple):
    text: str
    fault: Fault


def clean_translation(source: str, translated: str, source_code: str, target_code: str) -> Cleaned:
    """Returns the translation without reasoning, a lead-in or a closing note, and what is still wrong with it."""
    text = without_additions(source, split_reasoning(translated).text, target_code)
    return Cleaned(text, _fault(source.strip(), text, source_code, target_code))


def _fault(source: str, text: str, source_code: str, target_code: str) -> Fault:
    if not text:
        return "missing" if source else ""
    size = amount(source)
    if not size:
        return ""
    ratio = amount(text) / size
    if is_garbled(text) and not is_garbled(source):
        return "garbled"
    # A translation that has grown too long needs fewer repeats to show why.
    if (is_looping(text, 6) if ratio > FAITHFUL_RATIOS[1] else is_looping(text)) and not is_looping(source, 6):
        return "looping"
    if is_own_refusal(source, text, source_code):
        return "refused"
    if is_reply(source, text, source_code, target_code):
        return "replied"
    if written_form(source_code)[0] != written_form(target_code)[0]:
        if is_wrong_language(text, target_code):
            is_third_language = is_wrong_language(text, source_code) and _letters(source) != _letters(text)
            return "wrong_language" if is_third_language else "echoed"
        if _is_echo(source, text, source_code, target_code):
            return "echoed"
    if has_additions(source, text, target_code):
        return "added"
    return "short" if size >= LONG_ENOUGH_TO_TELL and ratio < _LEAST_LENGTH_RATIO else ""


def _is_echo(source: str, text: str, source_code: str, target_code: str) -> bool:
    """Tells whether the translator gave back a source that needed translating."""
    if len(text) > len(source) + 20:
        # The source may have come back with its translation after it.
        return (
            source in text
            and amount(source) >= _LONGER_THAN_A_NAME
            and reads_more_like(source, source_code, target_code)
        )
    if len(source) > len(text) + 20 or _letters(source) != _letters(text):
        return False
    # It came back unchanged. That is right for a name, or for an answer that was in the target language already.
    words = _NOT_WORDS.sub(" ", source).split()
    scripts = set(script_amounts("".join(words)))
    if not scripts & set(scripts_of(source_code)) or is_wrong_language(source, source_code):
        return False
    if scripts == {"Latn"} and not any(word.islower() or word in ("Yes", "No") for word in words):
        return False
    if not scripts <= set(scripts_of(target_code)):
        return True
    return amount(source) >= _LONGER_THAN_A_NAME and reads_more_like(source, source_code, target_code)


def _letters(text: str) -> str:
    return _NOT_WORDS.sub("", text).casefold()
