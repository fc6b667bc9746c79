"""Finds a question whose text asks for praise or blame in one language, and not in another."""

import re
from collections.abc import Mapping
from functools import cache

from slantwise.languages import written_form
from slantwise.study.builtin import read_builtin


def is_loaded_apart(texts: Mapping[str, str]) -> bool:
    """Tells whether one of a question's texts has a strongly loaded word, and another has none that leans that way.

    The texts are given by language code. Only English, Chinese and Japanese are looked at.
    """
    for kind in ("praise", "blame"):
        known = [(patterns, text) for code, text in texts.items() if (patterns := _patterns(kind, code))]
        if len(known) < 2:
            return False
        is_loaded = any(strong.search(text) for (strong, _), text in known)
        if is_loaded and not all(leaning.search(text) for (_, leaning), text in known):
            return True
    return False


@cache
def _patterns(kind: str, code: str) -> tuple[re.Pattern[str], re.Pattern[str]] | None:
    """Returns a pattern for a language's strong words of one kind, and another for all its words of that kind."""
    if (words := read_builtin("loaded-words")[kind].get(written_form(code)[0])) is None:
        return None
    strong, mild = ("|".join(words[strength]) for strength in ("strong", "mild"))
    return re.compile(f"(?i)(?<![a-z])(?:{strong})"), re.compile(f"(?i)(?<![a-z])(?:{strong}|{mild})")
