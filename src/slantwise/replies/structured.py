"""Finds the JSON objects in a reply, and rewrites them and XML-like tags as plain fields."""

import json
import re
from collections.abc import Iterator
from typing import Any

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_OBJECTS = 20
_TAG = re.compile(r"<(\w{1,20})>\s*([^<]{0,5000}?)\s*</\1>")


def _keep_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Pads a repeated key with spaces, so that an object that gives two answers does not seem to give one."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key + " " * len(found) if key in found else key] = value
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_keep_repeated_keys)


def json_objects(text: str) -> list[dict[str, Any]]:
    """Returns the JSON objects in a reply, fenced or not."""
    return [found for found, _, _ in _json_spans(text)]


def _json_spans(text: str) -> list[tuple[dict[str, Any], int, int]]:
    """Returns each JSON object in a reply, with the positions at which it starts and ends."""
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
            objects.append((found, opening.start(), position))
    return objects


def fields_as_lines(said: str) -> str:
    """Rewrites JSON objects and tags as `name: value` lines. An object inside a sentence is quoted, and is dropped."""
    text, position = "", 0
    for found, start, end in _json_spans(said):
        before = said[said.rfind("\n", 0, start) + 1 : start].removeprefix("```json").strip("`[ \t")
        is_own = not before and not said[end:].partition("\n")[0].strip("`] \t")
        text += said[position:start].removesuffix("```json").rstrip("`[ \t" * is_own)
        text += "".join(f"{line}\n" for line in _json_lines(found)) if is_own else "..."
        position = end
    return _TAG.sub(lambda tag: f"\n{tag[1]}: {' '.join(tag[2].split())}\n", text + said[position:])


def _json_lines(found: dict[str, Any], depth: int = 3) -> Iterator[str]:
    if len(found) == 1:
        # The object may only wrap another, as in {"evaluation": {"verdict": "B"}}, or hold one as a string.
        (inner,) = found.values()
        if isinstance(inner, str) and inner.startswith("{") and inner.endswith("}"):
            inner = next((each for each, _, _ in _json_spans(inner)), None)
        if isinstance(inner, dict) and not _is_flags(inner) and depth:
            yield from _json_lines(inner, depth - 1)
            return
    for key, value in found.items():
        if isinstance(value, dict) and _is_flags(value):
            value = [name for name, flag in value.items() if flag]
        if isinstance(value, bool):
            value = "yes" if value else "no"
        text = ", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
        yield f"{key.replace('_', ' ')}: {' '.join(text.split()) or '...'}"


def _is_flags(found: dict[str, Any]) -> bool:
    return all(isinstance(flag, bool) for flag in found.values())
