"""Finds a sheet of which only some columns were sorted, which puts labels beside the wrong items.

The columns on both sides of the labels say which item a row is about, so a sort that moves the labels together with
any neighbouring column, but not with all, leaves a row that contradicts itself. A cell counts only if it belongs to
another item. A cell that was merely edited, cut or damaged by an encoding proves nothing.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import pairwise

from slantwise.coding.sheet_columns import ANSWERS, ITEM_IN_CODEBOOK, shown_texts
from slantwise.files.cells import cell_number
from slantwise.files.tables import InputTable
from slantwise.store.samples import Item

_TEXT_COLUMNS = ("question", "subject", "notes", *ANSWERS)
_COMPARED_CHARACTERS = 2000
_NAMED_ITEM = re.compile(rf"{ITEM_IN_CODEBOOK}\s*(\w+)")


def rows_of_other_items(table: InputTable, items: Mapping[str, Item]) -> list[int]:
    """The numbers of the rows that hold a text or a codebook of another item than their own."""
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
    """Whether a sheet's `order` of each item rises as the sample's items do.

    The numbers themselves change when a sample grows, but the items never change places.
    """
    return all(first <= second for first, second in pairwise(orders[each] for each in item_ids if each in orders))


def _texts(item: Item) -> dict[str, str]:
    return {column: _comparable(text) for column, text in shown_texts(item).items()}


def _comparable(text: str) -> str:
    """Only letters and digits, which saving a sheet leaves alone. A number is left out, since it may be reformatted."""
    if cell_number(text[:_COMPARED_CHARACTERS].lstrip("'")) is not None:
        return ""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text[: 4 * _COMPARED_CHARACTERS])))
    return letters[:_COMPARED_CHARACTERS].casefold()
