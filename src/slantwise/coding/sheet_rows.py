"""Reads the labels from a sheet that a coder has filled in."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from slantwise.coding.codebook import checked_labels, is_skip
from slantwise.coding.sheet_columns import ABOUT, AFTER, ANSWERS
from slantwise.coding.sheet_sorting import rows_of_other_items
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import column_name, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing
from slantwise.files.tables import InputTable, read_table
from slantwise.store.samples import Given, Item

_NOT_LABELS = (*ABOUT, *ANSWERS, *AFTER)
_MOST_FAULTS = 100
_MOST_RANGES = 100


class FilledSheet(NamedTuple):
    """The contents of a filled sheet."""

    labels: dict[str, Given | None]
    """The labels by item id. None means that the coder skipped the item."""
    rows: dict[str, int]
    """The row number of every item on the sheet, including those left blank."""
    coders: set[str]
    """The names in the column `coder`, which says whom the sheet was exported for."""
    orders: dict[str, int]
    """The number in the column `order` by item id, for the rows that have one."""


def read_filled_sheet(path: Path, items: Mapping[str, Item], context: FileContext) -> FilledSheet:
    """Reads and checks a filled sheet. If any rows are invalid, it raises one InputError that names them all."""
    measures = {column_name(name): name for item in items.values() for name in item.measures}
    expected = [*_NOT_LABELS, *measures]
    table = read_table(path, expect=expected, fits=lambda names: "item" in names and len(names) > 1, context=context)
    table.require("item")
    if mixed := rows_of_other_items(table, items):
        raise partly_sorted(f"In {row_ranges(mixed)}, the column 'item' does not match the rest of the row", path)
    # In a codebook that has an option such as NA, that is a label and not a missing value.
    values = {value for item in items.values() for each in item.measures.values() for value, _ in each["values"]}
    blank_missing(table, ["coder", *(measures if values.isdisjoint(("NA", "NaN", "na", "nan")) else ())], context)
    columns = {column: measures[column] for column in table.columns if column in measures}
    sheet, faults = FilledSheet({}, {}, set(), {}), []
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        item = items.get(row["item"].casefold())
        if item is None:
            if any(row[column] for column in ("item", *columns)):
                faults.append((number, _unknown_item(row["item"])))
            continue
        _require_measures(table, item, columns)
        given, found = _labels_in(row, item, columns)
        if not found and given != {} and sheet.labels.setdefault(item.id, given) != given:
            found = [InputError("An earlier row labels the same item differently", "Delete one of them")]
        faults += [(number, fault) for fault in found]
        sheet.rows.setdefault(item.id, number)
        if re.fullmatch(r"[0-9]{1,9}", row.get("order", "")):
            sheet.orders.setdefault(item.id, int(row["order"]))
        if row.get("coder"):
            sheet.coders.add(row["coder"])
    if faults:
        raise _as_one(faults, path)
    if not sheet.labels:
        raise InputError("The sheet holds no labels", "Fill it in and save it, then import it again", file=path)
    return sheet


def partly_sorted(evidence: str, path: Path, other_remedy: str = "") -> InputError:
    """Returns the error for a sheet in which only some of the columns seem to have been sorted."""
    return InputError(
        f"Nothing was stored. {evidence}, as if only some columns were sorted, so labels may be beside the wrong items",
        f"Undo the sort or go back to an earlier copy, and select all columns before sorting{other_remedy}",
        file=path,
    )


def row_ranges(numbers: list[int]) -> str:
    """Formats row numbers as in 'row 4' or 'rows 2, 5-9'."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RANGES])
    if more := sum(map(len, runs[_MOST_RANGES:])):
        named += f" and {more:,} more"
    return f"rows {named}" if len(set(numbers)) > 1 else f"row {named}"


def _labels_in(row: Mapping[str, str], item: Item, columns: Mapping[str, str]) -> tuple[Given | None, list[InputError]]:
    if is_skip(item, row[column_name(item.main_measure)]):
        return None, []
    several = {name for name, measure in item.measures.items() if measure["several"]}
    typed = {
        name: re.split(r"[;,；，、\n]", row[column]) if name in several else [row[column]]
        for column, name in columns.items()
    }
    return checked_labels(item, typed)


def _require_measures(table: InputTable, item: Item, columns: Mapping[str, str]) -> None:
    for name in item.measures:
        if column_name(name) not in columns:
            hint = did_you_mean(name, [column for column in table.columns if column not in (*_NOT_LABELS, *columns)])
            similar = f" ({hint.removeprefix('Did you mean ')})" if hint.endswith("?") else ""
            raise InputError(f"There is no column '{name}'{similar}", "Restore its header", file=table.path)


def _unknown_item(cell: str) -> InputError:
    remedy = "Restore the item column from the exported sheet, and delete any notes"
    return InputError(f"No sample of this study has the item {quoted(cell)}", remedy)


def _as_one(faults: list[tuple[int, InputError]], path: Path) -> InputError:
    """Combines the errors of several rows into one, in which rows with the same error share a line."""
    if len(faults) == 1:
        number, fault = faults[0]
        return InputError(fault.cause, fault.remedy, file=path, row=number)
    rows = defaultdict(list)
    for number, fault in faults:
        rows[str(fault)].append(number)
    lines = [f"  {row_ranges(numbers)}: {fault}" for fault, numbers in rows.items()]
    if len(lines) > _MOST_FAULTS:
        lines[_MOST_FAULTS:] = [f"  There are {len(lines) - _MOST_FAULTS:,} more. Check that this is the right file."]
    heading = f"Nothing was stored. Mend these {len(faults):,} cells, and import the sheet again:"
    return InputError("\n".join([heading, *lines]), file=path)
