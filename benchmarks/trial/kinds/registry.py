"""The list of kinds. A kind is a function that draws one study; its docstring is its row in the table."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from trial.truth import Case

Draw = Callable[[Path, int, str], Case]


class Kind(NamedTuple):
    name: str
    description: str
    methods: tuple[str, ...]
    draw: Draw


KINDS: dict[str, Kind] = {}


def kind(*methods: str) -> Callable[[Draw], Draw]:
    """The test suite draws a kind for the first of its `methods` alone."""

    def register(draw: Draw) -> Draw:
        name = draw.__name__.replace("_", "-")
        KINDS[name] = Kind(name, draw.__doc__.splitlines()[0].rstrip("."), methods, draw)
        return draw

    return register
