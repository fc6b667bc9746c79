"""Fills prompt templates. Each `{name}` is replaced in a single pass, so braces in the inserted text stay text."""

import re
from functools import lru_cache

_SLOT = re.compile(r"\{([a-z_]+)\}")


@lru_cache(maxsize=512)
def _pieces(template: str) -> tuple[str, ...]:
    return tuple(_SLOT.split(template))


def slots(template: str) -> set[str]:
    """Returns the names of a template's `{name}` placeholders."""
    return set(_pieces(template)[1::2])


def fill(template: str, /, **values: str) -> str:
    """Returns the template with its placeholders filled. Other braces, such as a JSON example's, are left alone."""
    pieces = list(_pieces(template))
    pieces[1::2] = [values.get(name, f"{{{name}}}") for name in pieces[1::2]]
    return "".join(pieces)
