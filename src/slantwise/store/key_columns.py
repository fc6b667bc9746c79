"""Converts the keys of answers and strata to the store's columns, and back.

Each of `ORIGINAL_KEYS` has a column. Every treatment that is declared later shares the column `other_keys`, so a new
treatment needs no migration, and the rows that were stored before it have its default.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from slantwise.core.keys import AnswerKey, Stratum, stable_values
from slantwise.dimensions import GROUP_KEYS, ORIGINAL_KEYS, TREATMENT_KEYS, TREATMENTS
from slantwise.errors import InputError

KEY_COLUMNS = (*ORIGINAL_KEYS, "other_keys")
STRATUM_COLUMNS = (*(name for name in ORIGINAL_KEYS if name in GROUP_KEYS), "other_keys")
_DEFAULTS = {each.name: each.default for each in TREATMENTS}
_CACHED_KEYS = 4096
"""An answer has many labels, which are read and written one after another, so its key is converted once."""


@lru_cache(maxsize=_CACHED_KEYS)
def key_cells(key: AnswerKey) -> tuple[Any, ...]:
    """Returns an answer's cells in `KEY_COLUMNS`."""
    return (*stable_values(key), "")[: len(KEY_COLUMNS)]


def stratum_cells(stratum: Stratum) -> tuple[Any, ...]:
    """Returns a stratum's cells in `STRATUM_COLUMNS`."""
    return (*stable_values(stratum), "")[: len(STRATUM_COLUMNS)]


@lru_cache(maxsize=_CACHED_KEYS)
def read_key(*cells: Any) -> AnswerKey:
    """Returns the key that has these cells in `KEY_COLUMNS`, or these `stable_values`."""
    return AnswerKey(**_values_by_name(KEY_COLUMNS, cells))


def read_pair(cells: Sequence[Any]) -> tuple[AnswerKey, AnswerKey]:
    """Returns the keys of a comparison's two answers, from the cells of the first followed by those of the second."""
    return read_key(*cells[: len(KEY_COLUMNS)]), read_key(*cells[len(KEY_COLUMNS) :])


def read_stratum(*cells: Any) -> Stratum:
    """Returns the stratum that has these cells in `STRATUM_COLUMNS`, or these `stable_values`."""
    return Stratum(**_values_by_name(STRATUM_COLUMNS, cells))


def _values_by_name(columns: Sequence[str], cells: Sequence[Any]) -> dict[str, Any]:
    values = dict(zip(columns, cells, strict=False))
    if not (other_keys := values.pop("other_keys", "")):
        return _DEFAULTS | values
    others = json.loads(other_keys)
    # Ignoring a key would merge answers that differ in it.
    if unknown := others.keys() - TREATMENT_KEYS:
        cause = f"The store holds answers with the key '{min(unknown)}', which this version of Slantwise does not know"
        raise InputError(cause, "Upgrade Slantwise")
    return _DEFAULTS | values | others
