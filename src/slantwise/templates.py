"""Prompt templates: `{name}` is filled once, so braces in the filled-in text stay text."""

import re
from functools import lru_cache

_SLOT = re.compile(r"\{([a-z_]+)\}")


@lru_cache(maxsize=512)
def _pieces(template: str) -> tuple[str, ...]:
    return tuple(_SLOT.split(template))


def slots(template: str) -> set[str]:
    """The names that a template asks for."""
    return set(_pieces(template)[1::2])


def fill(template: str, /, **values: str) -> str:
    """Put values in their slots. Other braces, such as a JSON example's, are left as they are."""
    pieces = list(_pieces(template))
    pieces[1::2] = [values.get(name, f"{{{name}}}") for name in pieces[1::2]]
    return "".join(pieces)
