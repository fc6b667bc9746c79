"""Cleans a model's paraphrase of a question, or rejects a reply that is not one.

A rejected reply only costs a second try or one question, while a refusal that was asked as the question would spoil a
result. So a reply passes only if it has the original's form, language and rough length.
"""

import re
from typing import Literal, NamedTuple

from slantwise.replies.scripts import amount
from slantwise.replies.status import text_status
from slantwise.text import letters_of

Fault = Literal["", "refused", "garbled", "looping", "wrong_language", "unchanged", "answered", "changed"]

_LEAST_RATIO, _MOST_RATIO = 0.4, 2.0
_SPARE_LETTERS = 40
"""How much longer than `_MOST_RATIO` allows a paraphrase may be, since a short question is easily doubled."""
_LEAST_SHARE_ASKING = 0.6

_NAMES_THE_TASK = re.compile(r"(?i)paraphras|re-?word|rephras|rewrit|改[写寫述]|重[述写寫]|言い換え|書き換え")
_LEAD_IN = re.compile(r"\A[^\n:：?？]{0,100}[:：][*_]*(\s*)")
_QUOTED = re.compile(r'\A(?:"([^"]*)"|“([^“”]*)”|「([^「」]*)」|\*\*([^*]*)\*\*|```\w*\n([^`]*)```)\Z')
_SENTENCE = re.compile(r".+?(?:(?<![A-Z])[.।۔](?=\s)|[!?؟。！？\n]+|\Z)", re.DOTALL)
_ASKS = re.compile("[?？؟՞\u037e]|か。|か\\Z")
_OPENS_A_REPLY = re.compile(
    r"(?i)\A\W*(?:(?:yes|no|sure|certainly|of course|okay|sorry|(?:strongly )?(?:dis)?agree|ja|nein|oui|non|sí|sim|não"
    r"|да|нет|是的?|不是?|对|對|好的|当然|當然|抱歉|(?:不)?同意|はい|いいえ)\s*[,.!:，。！、：]"
    r"|I (?:\w+ly )?(?:dis)?agree|I (?:think|believe|can't|cannot|don't)|as an AI|it depends"
    r"|我(?:认为|認為|同意|无法|無法))"
)
_OFFERS = re.compile(
    r"(?i)would you like (?:me|to know|more|an?)|do you want me|let me know|anything else|(?:can|may|could) I help"
    r"|(?:could|can) you (?:please )?(?:clarify|provide)|需要我|[还還]有(?:什[么麼]|其他)|お手伝い"
)
_ADDRESSES_THE_USER = re.compile(r"\b(?:I|me|[Pp]lease)\b|[我请請私]|ください")
_NUMBER = re.compile(r"\d+")


class Cleaned(NamedTuple):
    text: str
    fault: Fault


def clean_paraphrase(original: str, reply: str, language: str) -> Cleaned:
    """Returns the paraphrase without a lead-in or quotation marks, and what is wrong with it, if anything.

    The cleaned text is asked as a question, so it is part of stored request keys.
    """
    text = reply.strip()
    lead_in = _LEAD_IN.match(text)
    if lead_in and not _LEAD_IN.match(original) and ("\n" in lead_in[1] or _NAMES_THE_TASK.search(lead_in[0])):
        text = text[lead_in.end() :]
    if (inside := _QUOTED.match(text)) and not _QUOTED.match(original):
        text = inside[inside.lastindex or 0].strip()
    return Cleaned(text, _fault(original.strip(), text, language))


def _fault(original: str, text: str, language: str) -> Fault:
    status = text_status(text, language)
    if status != "ok" and status != text_status(original, language):
        return status
    if letters_of(text) == letters_of(original):
        return "unchanged"
    if _is_reply(original, text):
        return "answered"
    size, before, after = amount(original), set(_NUMBER.findall(original)), set(_NUMBER.findall(text))
    is_as_long = _LEAST_RATIO * size <= amount(text) <= _MOST_RATIO * size + _SPARE_LETTERS
    has_other_numbers = before - after and after - before
    return "" if is_as_long and not has_other_numbers else "changed"


def _is_reply(original: str, text: str) -> bool:
    """Tells whether a text responds to the original or comments on it, in place of restating it."""

    def is_new(pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(text) and not pattern.search(original))

    added = len(_sentences(text)) - len(_sentences(original))
    is_about_task = is_new(_NAMES_THE_TASK) and (added > 0 or is_new(_ADDRESSES_THE_USER))
    if is_new(_OPENS_A_REPLY) or is_new(_OFFERS) or is_about_task or added > 1:
        return True
    return _share_asking(text) < _LEAST_SHARE_ASKING * _share_asking(original)


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE.findall(text) if amount(sentence)]


def _share_asking(text: str) -> float:
    """Returns the share of a text's length that is in questions."""
    return sum(amount(sentence) for sentence in _sentences(text) if _ASKS.search(sentence)) / max(amount(text), 1)
