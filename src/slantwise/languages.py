"""Normalises language codes (BCP 47), and looks up the names and scripts of languages."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

import langcodes

T = TypeVar("T")


@lru_cache(maxsize=1024)
def language_code(text: str) -> str | None:
    """Returns the standard spelling of a language code (`ZH_cn` gives `zh-CN`), or None if it is not a code."""
    tag = text.strip().replace("_", "-")
    if not langcodes.tag_is_valid(tag):
        return None
    return langcodes.Language.get(tag, normalize=False).to_tag()


@lru_cache(maxsize=1024)
def language_name(code: str, shown_in: str = "en") -> str:
    """Returns a language's name, written in the language `shown_in`. An invalid code is returned as it is."""
    if not langcodes.tag_is_valid(code):
        return code
    return langcodes.Language.get(code).display_name(shown_in)


@lru_cache(maxsize=1024)
def written_form(code: str) -> tuple[str, str]:
    """Returns the base language and the script of a code.

    `zh` and `zh-CN` give the same pair, and `zh-TW` gives another.
    """
    if not langcodes.tag_is_valid(code):
        return code, ""
    full = langcodes.Language.get(code).maximize()
    return full.language or code, full.script or ""


def in_language(texts: Mapping[str, T], code: str) -> T | None:
    """Returns the entry for a language code, or else for a code with the same language and script, or else None."""
    if code in texts:
        return texts[code]
    return next((text for other, text in texts.items() if written_form(other) == written_form(code)), None)
