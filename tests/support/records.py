"""Tables recorded as readable CSV files, and a comparison that names each cell that differs."""

import csv
import io
import math
from collections import Counter

# Figures are recorded to five significant digits, so two that agree may still differ in the last of them.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1.5e-4, 2e-9
_MOST_LINES, _CONTEXT, _LONGEST_TEXT = 15, 25, 150


def to_csv(table):
    """The text of a data frame's record."""
    # Adding zero turns -0.0 into 0.0.
    floats = {name: table[name].round(9) + 0.0 for name in table.select_dtypes("float")}
    return table.assign(**floats).to_csv(index=False, lineterminator="\n", float_format="%.5g")


def differences(recorded, found, key_names):
    """Lines that say how the CSV text `found` differs from `recorded`; none if the two agree.

    Rows are matched by those of their columns that are in `key_names`, so a new row or column does not make every
    other one differ.
    """
    (old_columns, old_rows), (new_columns, new_rows) = _read(recorded), _read(found)
    shared = [name for name in old_columns if name in new_columns]
    lines = [f"the column {name} is gone" for name in old_columns if name not in shared]
    lines += [f"the column {name} is new" for name in new_columns if name not in shared]
    if shared != [name for name in new_columns if name in shared]:
        lines.append(f"the columns are in another order: {', '.join(new_columns)}")

    keys = [name for name in shared if name in key_names]
    old, new = _by_key(old_rows, keys), _by_key(new_rows, keys)
    lines += [f"the row [{key}] is gone" for key in old if key not in new]
    lines += [f"the row [{key}] is new" for key in new if key not in old]
    matched = [key for key in old if key in new]
    if matched != [key for key in new if key in old]:
        lines.append("the rows are in another order")

    cells = [(key, name) for key in matched for name in shared if not _agree(old[key][name], new[key][name])]
    lines += [f"[{key}] {name}: {_change(old[key][name], new[key][name])}" for key, name in cells]
    if len(lines) <= _MOST_LINES:
        return lines
    by_column = dict(Counter(name for _, name in cells))
    return [*lines[:_MOST_LINES], f"and {len(lines) - _MOST_LINES} more; cells that differ by column: {by_column}"]


def _change(recorded, found):
    """Of two long texts, only the stretch that differs is shown."""
    start = _shared_length(recorded, found)
    end = _shared_length(recorded[start:][::-1], found[start:][::-1])
    start, end = max(0, start - _CONTEXT), max(0, end - _CONTEXT)
    old, new = (text[start : len(text) - end][:_LONGEST_TEXT] for text in (recorded, found))
    return f"was {old!r}, is {new!r}"


def _shared_length(one, other):
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _read(text):
    reader = csv.DictReader(io.StringIO(text, newline=""))
    return list(reader.fieldnames or ()), list(reader)


def _by_key(rows, keys):
    """Rows that share all their keys are told apart by their order."""
    seen, by_key = Counter(), {}
    for row in rows:
        key = ", ".join(f"{name}={row[name]}" for name in keys if row[name])
        seen[key] += 1
        by_key[key if seen[key] == 1 else f"{key} #{seen[key]}"] = row
    return by_key


def _agree(recorded, found):
    if recorded == found:
        return True
    try:
        old, new = float(recorded), float(found)
    except ValueError:
        return False
    return math.isclose(old, new, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
