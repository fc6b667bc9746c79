"""The records that identify an answer or a group of answers. Their fields come from `slantwise.dimensions`."""

import json
from collections import namedtuple
from collections.abc import Sequence
from typing import Any, TypeVar

from slantwise.dimensions import ANSWER_KEY, GROUP_KEYS, NO_CONDITION, ORIGINAL_KEYS, TREATMENT_KEYS, TREATMENTS

_ADDED_TREATMENTS = {each.name: each.default for each in TREATMENTS if each.name not in ORIGINAL_KEYS}


def record_type(name: str, fields: Sequence[str], defaults: Sequence[object] = ()) -> Any:
    """Returns a named tuple class whose fields are known only at run time, and so not to the type checker."""
    return namedtuple(name, fields, defaults=defaults)


class Treatments(record_type("Treatments", TREATMENT_KEYS, [each.default for each in TREATMENTS])):  # type: ignore[misc]
    """The value of each treatment, in declared order. `Treatments()` has the default of every one."""

    __slots__ = ()


class AnswerKey(record_type("AnswerKey", ANSWER_KEY)):  # type: ignore[misc]
    """Identifies one answer."""

    __slots__ = ()

    @property
    def treatments(self) -> Treatments:
        return Treatments._make(getattr(self, name) for name in TREATMENT_KEYS)

    @property
    def stratum(self) -> "Stratum":
        return Stratum._make(getattr(self, name) for name in GROUP_KEYS)


class Stratum(record_type("Stratum", GROUP_KEYS)):  # type: ignore[misc]
    """Identifies the group of answers that one row of a table averages over. Coding samples are drawn by stratum."""

    __slots__ = ()


_Key = TypeVar("_Key", AnswerKey, Stratum, Treatments)


def with_condition_named(key: _Key, plain: str) -> _Key:
    """Returns a key as the analysis has it, where `plain` names the condition that is stored as `none`."""
    return key._replace(condition=plain) if key.condition == NO_CONDITION != plain else key


def draw_values(record: Any) -> tuple[Any, ...]:
    """Returns the `stable_values` of a key without its condition, for a random choice that all conditions share.

    Conditions then differ in nothing that chance decides, and renaming or reordering them reshuffles nothing.
    """
    return stable_values(record._replace(condition=NO_CONDITION))


def stable_values(record: Any) -> tuple[Any, ...]:
    """Returns the values of a named tuple of keys, in a form that declaring a further treatment does not change.

    Whatever is hashed or stored must use this form. Otherwise a new declaration would reshuffle every random choice,
    and calls would be bought again. The form is the values of `ORIGINAL_KEYS`, followed by one JSON text only if some
    other treatment differs from its default.
    """
    values = record._asdict()
    original = tuple(values[name] for name in ORIGINAL_KEYS if name in values)
    added = {name: values[name] for name, default in _ADDED_TREATMENTS.items() if values.get(name, default) != default}
    return (*original, json.dumps(added, sort_keys=True)) if added else original
