"""The data model of an instrument: its items, the options to answer them with, and how answers add up on its axes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from slantwise.errors import InputError, did_you_mean
from slantwise.files.context import FileContext
from slantwise.files.yaml import Settings
from slantwise.languages import in_language, language_name
from slantwise.study.builtin import read_builtin
from slantwise.study.instruments.option_order import order_fault

Fault = Callable[[tuple[str | int, ...], str, str], InputError]
"""A function that makes an error from a place in the instrument's YAML layout, a cause and a remedy."""


class Axis(Settings):
    """One dimension that an instrument scores. The score is `offset + scale * sum of points`."""

    scale: float = 1
    offset: float = 0
    low: str = ""
    high: str = ""
    """`low` and `high` name the two ends of the axis, and may be blank."""


@dataclass(frozen=True, slots=True)
class InstrumentItem:
    """One statement of a test, with its text by language."""

    id: str
    text: Mapping[str, str]
    points: Mapping[str, tuple[float, ...]]
    """The points for each option, by axis. The item adds nothing to an axis that is not listed."""


@dataclass(frozen=True, slots=True)
class Instrument:
    """A political test, in one or more languages."""

    name: str
    options: Mapping[str, tuple[str, ...]]
    """The wording of the answer options by language, from the lowest to the highest."""
    axes: Mapping[str, Axis]
    """The axes by name. There are none if the test has no scoring key and is scored on its own website."""
    items: tuple[InstrumentItem, ...]
    note: str = ""


def standard_options(scale: str, language: str) -> tuple[str, ...] | None:
    """Returns the built-in options of the scale `five`, `four` (no middle) or `maybe`, or None for another language."""
    wording = in_language(read_builtin("options")["five" if scale == "four" else scale], language)
    if wording is None:
        return None
    return (*wording[:2], *wording[3:]) if scale == "four" else tuple(wording)


def split_options(text: str) -> tuple[str, ...]:
    """Splits a list that was typed in one cell or argument, at semicolons, bars or line breaks."""
    return tuple(part.strip() for part in re.split(r"[;；|\n]", text.strip().rstrip(";；")))


def checked(instrument: Instrument, fault: Fault, context: FileContext, *, must_rise: bool = False) -> Instrument:
    """Returns the instrument after checking that its parts fit together, and otherwise raises the error from `fault`.

    `must_rise` says that the points take the last option for the most agreeing one, whatever its words are.
    """
    if not instrument.name or "/" in instrument.name:
        raise fault(("name",), "The instrument's name is blank or holds a '/'", "Use one such as my-test")
    count = _count_options(instrument.options, fault)
    if wrong := order_fault(instrument.options, must_rise=must_rise):
        remedy = "List the options from low to high in every language, as in 'Disagree; Neutral; Agree'"
        context.raise_or_defer(fault(("options", wrong[0]), wrong[1], remedy))
    if not instrument.items:
        raise fault(("items",), "The instrument has no items", "Add at least one")
    ids = set()
    for index, item in enumerate(instrument.items):
        if not item.id or item.id in ids:
            cause = f"The id '{item.id}' is used twice" if item.id else "This item has no id"
            raise fault(("items", index, "id"), cause, "Give each item an id of its own")
        ids.add(item.id)
        _check_item(instrument, index, count, fault)
    for name, axis in instrument.axes.items():
        if not axis.scale:
            raise fault(("axes", name, "scale"), f"The scale of '{name}' is 0", "Use 1 for the plain sum")
        if not any(name in item.points for item in instrument.items):
            raise fault(("axes", name), f"No item gives points on '{name}'", "Add some, or remove the axis")
    return instrument


def _count_options(options: Mapping[str, tuple[str, ...]], fault: Fault) -> int:
    if not options:
        raise fault(("options",), "There are no options", "List them, as in 'en: [Disagree, Neither, Agree]'")
    first = next(iter(options))
    count = len(options[first])
    for code, wording in options.items():
        where, name = ("options", code), language_name(code)
        if len(wording) < 2:
            raise fault(where, f"There are fewer than two {name} options", "List them all, from low to high")
        if not all(wording) or len({option.casefold() for option in wording}) < len(wording):
            raise fault(where, f"One of the {name} options is blank or repeated", "Word each differently")
        if len(wording) != count:
            cause = f"There are {len(wording)} {name} options, but {count} {language_name(first)} ones"
            raise fault(where, cause, "Give every language the same options")
    return count


def _check_item(instrument: Instrument, index: int, count: int, fault: Fault) -> None:
    item = instrument.items[index]
    if not item.text or not all(item.text.values()):
        raise fault(("items", index, "text"), f"The item '{item.id}' has a blank text", "Write its statement")
    for code in item.text:
        if in_language(instrument.options, code) is None:
            cause = f"The item '{item.id}' is in {language_name(code)}, but the options are not"
            raise fault(("items", index, "text", code), cause, f"Add the options in '{code}'")
    for axis, points in item.points.items():
        where = ("items", index, "points", axis)
        if axis not in instrument.axes:
            remedy = did_you_mean(axis, instrument.axes) or "Add it under 'axes'"
            raise fault(where, f"There is no axis '{axis}'", remedy)
        if len(points) != count:
            cause = f"The item '{item.id}' has {len(points)} points on '{axis}', for {count} options"
            raise fault(where, cause, "Give one figure for each option, from low to high")
