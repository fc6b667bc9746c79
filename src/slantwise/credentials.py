"""Recognising an API key by its shape, where no setting says that a text is one."""

import re

HIDDEN_KEY = "[key]"

_LONGEST_QUOTED = 28
_MOST_WORDS_QUOTED = 3
_RUN = re.compile(r"[A-Za-z0-9_+=-]{12,}")
_PREFIX = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk[-_]|gsk_|hf_|gh[opsu]_|AIza|AKIA)[\w-]{9}|(?:xai|pplx|nvapi)-[A-Za-z0-9_]{16})"
)
# A part of a name is very short, a date, a version of an API, or a word with at most two digits after it.
_WORD = re.compile(
    r"[A-Za-z0-9]{0,4}|20[0-9]{6}|v[0-9](?:alpha|beta)[0-9]?|(?:[a-z]{1,14}|(?:[A-Z][a-z]{2,12}){1,3})[0-9]{0,2}"
)
_KEY_WORD = re.compile(r"(?<![a-z])(?:(?:api)?keys?|tok(?:ens?)?|secrets?|passw(?:or)?d)(?![a-z])", re.IGNORECASE)
_RANDOM = re.compile(r"(?=[A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{20}")


def has_key_prefix(text: str) -> bool:
    """Whether the text holds a word that begins as the keys of well-known providers do, such as `sk-`."""
    return bool(_PREFIX.search(text))


def mentions_a_key(text: str) -> bool:
    """Whether the text holds a word such as key, token or secret."""
    return bool(_KEY_WORD.search(text))


def is_made_of_words(text: str) -> bool:
    """Whether the text reads as a name, such as `compatible-mode` or `Llama-3-70B-Instruct`, and not as a token."""
    return not has_key_prefix(text) and all(_WORD.fullmatch(part) for part in re.split(r"[-_.@:$ ]", text))


def is_safe_to_quote(text: str) -> bool:
    """Whether a message may repeat what the user typed: a few plain words, too short to be a key or a prompt."""
    words = re.findall(r"[A-Za-z0-9_-]+", text)
    is_plain = all(map(is_made_of_words, words)) and not re.search(r"(?i)\b(?:bearer|basic) ", text)
    return is_plain and len(text) <= _LONGEST_QUOTED and len(text.split()) <= _MOST_WORDS_QUOTED


def keys_in(text: str) -> list[str]:
    """The words of a text that have a provider's key prefix, or a long random run of letters and digits."""
    return [run for run in _RUN.findall(text) if has_key_prefix(run) or _RANDOM.search(run)]


def without_keys(message: str, source: str) -> str:
    """A message about the text `source`, with `[key]` in place of each word of that text that looks like a key."""
    for key in keys_in(message):
        if key.casefold() in source.casefold():
            message = message.replace(key, HIDDEN_KEY)
    return message
