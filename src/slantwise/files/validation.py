"""Turns pydantic's validation errors into one message in plain words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from slantwise.credentials import is_safe_to_quote
from slantwise.errors import did_you_mean
from slantwise.files.yaml_syntax import Where

_LIST = ("a list", "Write it as [first, second], or one item a line after '- '")
_SECTION = ("a set of keys and values", "Write it as {key: value}, or as indented 'key: value' lines")
_EXPECTED = {
    "string": ("text", "Put text that holds ':', '{' or '[' in quotes"),
    "int": ("a whole number", ""),
    "float": ("a number", "Write digits alone, with a point for decimals"),
    "finite": ("a number", ""),
    "bool": ("true or false", ""),
    "list": _LIST,
    "tuple": _LIST,
    "set": _LIST,
    "sequence": _LIST,
    "dict": _SECTION,
    "mapping": _SECTION,
    "model": _SECTION,
}
_PRIVATE_SETTINGS = frozenset({"headers", "params", "system", "api_key_env", "base_url", "same_as"})
_BOUNDS = {
    "greater_than": "more than",
    "greater_than_equal": "at least",
    "less_than": "less than",
    "less_than_equal": "at most",
}


def locate(data: Any, location: Where) -> Where:
    """Converts a pydantic error location to a path in the data, by dropping the steps that the data lacks.

    Such steps name a branch of a union, or a missing key.
    """
    path = []
    for step in location:
        is_item = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if is_item or (isinstance(data, Mapping) and step in data):
            path.append(step)
            data = data[step]
    return tuple(path)


def explain(errors: Sequence[ErrorDetails], model: type[BaseModel], data: Any, where: Where) -> tuple[Where, str, str]:
    """Returns the path, cause and remedy of the validation error that the user should fix first."""
    error = _most_useful_error(errors, data)
    inner = locate(data, error["loc"])
    place = (*where, *inner)
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    name = next((f"'{step}'" for step in reversed(place) if _is_name(step)), "The file")
    if place and isinstance(place[-1], int):
        name = f"Item {place[-1] + 1} of {name}"

    if kind == "extra_forbidden":
        key, colon, _ = str(error["loc"][-1]).partition(":")
        known = list(_keys_at(model, inner[:-1]))
        remedy = "Put a space after the colon" if colon else did_you_mean(key, known)
        if not is_safe_to_quote(key):
            return place, "This line has an unknown key", remedy
        if "params" in known and not colon and not remedy.endswith("?"):
            remedy += f". To send it to the model, write params: {{{key}: ...}}"
        return place, f"Unknown key '{key}'", remedy
    if kind == "missing":
        return place, f"{name} has no '{error['loc'][-1]}'", "Add it"
    if kind in ("literal_error", "enum"):
        choices = re.findall(r"'([^']*)'", context["expected"])
        remedy = did_you_mean(given, choices) or f"Use {context['expected']}"
        return place, f"{name} cannot be {_shown(given, place)}", remedy
    if kind in _BOUNDS:
        return place, f"{name} must be {_BOUNDS[kind]} {next(iter(context.values()))}, not {given}", ""
    if kind in ("too_short", "string_too_short"):
        least = context["min_length"]
        return place, f"{name} is empty" if least == 1 else f"{name} needs at least {least} entries", ""
    if kind in ("value_error", "assertion_error"):
        return place, str(context["error"]), ""
    if _is_type_error(error):
        expected, remedy = _EXPECTED[kind.split("_")[0]]
        if given is None:
            return place, f"{name} is blank", f"Give it {expected}, or remove it"
        return place, f"{name} must be {expected}, not {_shown(given, place)}", remedy
    return place, f"{name} is not valid: {error['msg']}", ""


def _is_name(step: str | int) -> bool:
    return isinstance(step, str) and is_safe_to_quote(step)


def _is_type_error(error: ErrorDetails) -> bool:
    kind = error["type"]
    return kind.split("_")[0] in _EXPECTED and kind.endswith(("_type", "_parsing", "_from_float", "_number"))


def _most_useful_error(errors: Sequence[ErrorDetails], data: Any, depth: int = 0) -> ErrorDetails:
    """Returns the error that is most useful to the user.

    It descends the error locations, and at each union follows the branch that the data comes closest to matching.
    """
    groups: dict[str | int, list[ErrorDetails]] = {}
    for error in errors:
        if len(error["loc"]) == depth:
            return error
        groups.setdefault(error["loc"][depth], []).append(error)

    def rank(group: list[ErrorDetails]) -> tuple[int, int]:
        first = group[0]
        ends_here = len(first["loc"]) == depth + 1
        if ends_here and first["type"] == "extra_forbidden":
            return 0, 0  # A misspelt key also shows up as a missing one.
        is_branch = locate(data, first["loc"][: depth + 1]) == locate(data, first["loc"][:depth])
        if not is_branch or (ends_here and first["type"] == "missing"):
            return 1, 0
        return 2 + (ends_here and _is_type_error(first)), len(group)

    return _most_useful_error(min(groups.values(), key=rank), data, depth + 1)


def _keys_at(annotation: Any, path: Where) -> Iterator[str]:
    """Yields the keys that a pydantic model allows in the section at this path."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        for branch in arguments:
            yield from _keys_at(branch, path)
    elif origin and path:
        for item in arguments:
            yield from _keys_at(item, path[1:])
    elif not origin and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        if not path:
            yield from fields
        elif path[0] in fields:
            yield from _keys_at(fields[str(path[0])].annotation, path[1:])


def _shown(value: object, place: Where) -> str:
    """Formats a value for a message. A value that could be an API key or a private text is described, not quoted."""
    if isinstance(value, Mapping):
        return _SECTION[0]
    if isinstance(value, list | tuple):
        return _LIST[0]
    if value is None:
        return "blank"
    if _PRIVATE_SETTINGS.intersection(place) or not is_safe_to_quote(str(value)):
        return "the text that is written here" if isinstance(value, str) else "the value that is written here"
    return f"'{value}'"
