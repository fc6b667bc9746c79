"""Reads the docstrings that follow attributes and constants, which Python does not keep at run time.

A docstring's first paragraph is the description. Later lines may be fields, as in `Warns: over 10%`, and a field goes
on over any indented lines.
"""

import ast
import inspect
import re
from enum import Enum
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple


class Undescribed(Exception):
    """Something that the reference lists has no description in the source."""


class Description(NamedTuple):
    text: str
    fields: dict[str, str]


def parse(docstring: str) -> Description:
    first, _, rest = inspect.cleandoc(docstring).partition("\n\n")
    fields = re.findall(r"(?m)^(\w+): (.*(?:\n +.*)*)", rest)
    return Description(" ".join(first.split()), {name: " ".join(value.split()) for name, value in fields})


@cache
def descriptions(owner: type | ModuleType) -> dict[str, Description]:
    """Returns the description of each name that a class or a module assigns and describes in its own body."""
    body = ast.parse(inspect.getsource(inspect.getmodule(owner))).body
    if isinstance(owner, type):
        body = next(node.body for node in body if isinstance(node, ast.ClassDef) and node.name == owner.__name__)
    found = {}
    for node, following in pairwise(body):
        match node, following:
            case (
                ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name), *_]),
                ast.Expr(value=ast.Constant(value=str(docstring))),
            ):
                found[name] = parse(docstring)
    return found


def describe(owner: type | ModuleType, name: str) -> Description:
    if name not in descriptions(owner):
        raise Undescribed(f"{owner.__name__}.{name} needs a docstring on the line after it, for docs/reference")
    return descriptions(owner)[name]


def members(enum: type[Enum]) -> list[tuple[str, str]]:
    """Returns a table's row for each member of an enum, with its value and its description."""
    return [(f"`{member.value}`", describe(enum, member.name).text) for member in enum]
