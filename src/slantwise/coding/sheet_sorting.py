"""Detects a sheet in which only some columns were sorted, which puts labels beside the wrong items.

The columns on both sides of the labels identify the row's item. A sort that moves the labels with some of those columns
but not all therefore leaves rows that contradict themselves. A cell counts as evidence only if it belongs to another
item, and not if it was merely edited, truncated or damaged by an encoding.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from slantwise.coding.sheet_columns import ANSWERS, ITEM_IN_CODEBOOK, shown_texts
from slantwise.files.cells import cell_number
from slantwise.files.tables import InputTable
from slantwise.store.samples import Item
from slantwise.text import letters_of

_TEXT_COLUMNS = ("question", "subject", "notes", *ANSWERS)
_COMPARED_CHARACTERS = 2000
_NAMED_ITEM = re.compile(rf"{ITEM_IN_CODEBOOK}\s*(\w+)")


def rows_of_other_items(table: InputTable, items: Mapping[str, Item]) -> list[int]:
    """Returns the numbers of the rows that hold the text or codebook of an item other than their own."""
    rows = [
        (number, row, items[row["item"].casefold()])
        for number, row in zip(table.row_numbers, table.rows, strict=True)
        if row["item"].casefold() in items
    ]
    texts = {item.id: _texts(item) for _, _, item in rows}
    known = {column: {each[column] for each in texts.values() if each.get(column)} for column in _TEXT_COLUMNS}

    def is_of_another(row: Mapping[str, str], item: Item) -> bool:
        if any(named != item.id and named in items for named in _NAMED_ITEM.findall(row.get("codebook", ""))):
            return True
        cells = {column: _comparable(row.get(column, "")) for column in _TEXT_COLUMNS}
        return any(cell != texts[item.id].get(column) and cell in known[column] for column, cell in cells.items())

    return [number for number, row, item in rows if is_of_another(row, item)]


def is_in_order(orders: Mapping[str, int], item_ids: Iterable[str]) -> bool:
    """Tells whether the sheet's `order` numbers increase in the order of the sample's items.

    The numbers themselves change when a sample grows, but the items never change their relative order.
    """
    return all(first <= second for first, second in pairwise(orders[each] for each in item_ids if each in orders))


def _texts(item: Item) -> dict[str, str]:
    return {column: _comparable(text) for column, text in shown_texts(item).items()}


def _comparable(text: str) -> str:
    """Returns only a text's letters and digits, which saving a sheet does not alter.

    A cell that is a number gives "", since a spreadsheet may reformat it.
    """
    if cell_number(text[:_COMPARED_CHARACTERS].lstrip("'")) is not None:
        return ""
    return letters_of(text[: 4 * _COMPARED_CHARACTERS])[:_COMPARED_CHARACTERS]
