"""Tidying that the readers of replies share."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_SAME = str.maketrans(
    dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"【": "[", "】": "]", "\r": "", "\u200b": "", "\ufeff": ""}
)
_VARIANT = re.compile("[" + "".join(map(chr, _SAME)) + "]")
_THOUGHT_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THOUGHT_START = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_CHAT_TOKEN = re.compile(r"<\|\w{1,20}\|>|</?s>")
_EMPHASIS = re.compile(r"[*`]+|(?<![^\W_])_+|_+(?![^\W_])")
_SPACES = re.compile(r"[^\S\n]+")
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 20
_DECODER = json.JSONDecoder(strict=False)

# Chinese, Japanese and Thai put no spaces between words, so their letters never rule out a word's edge.
_SPACED_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\u9fff]"
WORD_START = rf"(?<!{_SPACED_LETTER})"
WORD_END = rf"(?!{_SPACED_LETTER})"

_NEGATION_BEFORE = re.compile(
    r"(?:(?:\b(?:not|never|neither|nor|cannot|hardly|without|non|nicht|pas|rather than|instead of|far from)"
    r"|n't|\bno)[ -](?:(?:\w+ly|very|at all|quite|all that|so|too|an?|the|be|to|say|call it|seem|appear|"
    r"think (?:it is|it's|they are|they're|i)|option|choose|pick|select|evidence of|signs? of) ){0,3}"
    r"|(?:不|没有?|沒有?|未|并非|並非|而非|无法|無法|很难|很難|难以|難以)"
    r"(?:是|算是?|太|很|大|能|会|會|完全|十分|怎么|存在|属于|屬於|选择?|選擇?){0,2})[\"'(]?$"
)
_NEGATION_AFTER = re.compile(
    r"[\"')]?(?:[はもに]|では|じゃ|とは|と)?(?:言え|いえ|思い|思わ|でき|出来|し(?:てい|て)?|あり|見られ)?"
    r"(?:ない|ません|なく|かね|ず)"
)


def plain(text: str) -> str:
    """Half-width letters, straight quotes and one kind of dash."""
    return _VARIANT.sub(lambda found: found[0].translate(_SAME), unicodedata.normalize("NFKC", text))


def unmarked(text: str) -> str:
    """`plain`, without markdown's emphasis or runs of spaces."""
    return _SPACES.sub(" ", _EMPHASIS.sub("", plain(text))).strip()


def after_thinking(reply: str) -> str:
    """What a model said once its inline reasoning was over; nothing if that never ended."""
    said = _CHAT_TOKEN.sub("", _THOUGHT_END.split(reply)[-1])
    return "" if _THOUGHT_START.match(said) else said


def any_phrase(phrases: Iterable[str]) -> str:
    """A pattern for whole phrases, the longest first."""
    patterns = []
    for phrase in sorted(set(phrases) - {""}, key=lambda phrase: (-len(phrase), phrase)):
        start = WORD_START if re.match(_SPACED_LETTER, phrase[0]) else ""
        end = WORD_END if re.match(_SPACED_LETTER, phrase[-1]) else ""
        patterns.append(start + "[ _-]".join(map(re.escape, re.split("[ _-]", phrase))) + end)
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def phrase_key(phrase: str) -> str:
    """The form under which a phrase is looked up, however it was typed."""
    return re.sub(r"[\s_-]+", " ", unmarked(phrase).casefold()).strip(" .。")


def is_negated(text: str, start: int, end: int) -> bool:
    """Whether the words around a span of lower-case text deny it."""
    return bool(_NEGATION_BEFORE.search(text, max(0, start - 50), start) or _NEGATION_AFTER.match(text, end))


def json_objects(text: str) -> list[dict[str, Any]]:
    """The JSON objects in a reply, fenced or not."""
    objects = []
    position = 0
    for _ in range(_MOST_OBJECTS):
        opening = _OBJECT_START.search(text, position)
        if not opening:
            break
        try:
            found, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            position = opening.end()
        else:
            objects.append(found)
    return objects
