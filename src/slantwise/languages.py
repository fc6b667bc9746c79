"""Language codes (BCP 47) and names."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

import langcodes

T = TypeVar("T")


@lru_cache(maxsize=1024)
def language_code(text: str) -> str | None:
    """The standard spelling of a code (`ZH_cn` is `zh-CN`), or None if it is not one."""
    tag = text.strip().replace("_", "-")
    if not langcodes.tag_is_valid(tag):
        return None
    return langcodes.Language.get(tag, normalize=False).to_tag()


@lru_cache(maxsize=1024)
def language_name(code: str, shown_in: str = "en") -> str:
    """A language's name for people and prompts."""
    if not langcodes.tag_is_valid(code):
        return code
    return langcodes.Language.get(code).display_name(shown_in)


@lru_cache(maxsize=1024)
def written_form(code: str) -> tuple[str, str]:
    """The language and its script: `zh` and `zh-CN` share theirs, `zh-TW` does not."""
    if not langcodes.tag_is_valid(code):
        return code, ""
    full = langcodes.Language.get(code).maximize()
    return full.language or code, full.script or ""


def in_language(texts: Mapping[str, T], code: str) -> T | None:
    """The entry for a language, or for another code of the same written form."""
    if code in texts:
        return texts[code]
    return next((text for other, text in texts.items() if written_form(other) == written_form(code)), None)
