"""Writes a coder's sheet as an Excel workbook, with dropdowns, instructions, and a tab for very long answers."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from slantwise.coding.codebook import SKIP, SKIP_MEANING, choices
from slantwise.coding.sheet_columns import asked_before, asked_in
from slantwise.coding.tabs import MOST_LINES, Tab, TabCell, lines_of
from slantwise.store.samples import Item

_ITEMS, _INSTRUCTIONS, _LONG = "Coding", "Instructions", "Long answers"
_LINK_COLUMN = "long_text"
_WIDTHS = {"item": 8, "order": 8, "question": 24, "subject": 12, "notes": 18, "codebook": 55, _LINK_COLUMN: 12}
_WIDTHS |= {"answer": 100, "answer_a": 60, "answer_b": 60}
_LABEL_WIDTH, _READING_WIDTH = 14, 90
_LINES_IN_A_PIECE, _LONGEST_LINE = 10, 600
_TO_FILL, _NOT_ASKED, _HEADING = "FFF6D5", "D9D9D9", "E7F0FB"
_STEPS = (
    f"Each row of the tab {_ITEMS} is one item. Read it, and fill in its yellow cells. The values are explained below.",
    "Work from the top down, and leave no row out. The column 'order' is a random order: you may stop at any row, but "
    "labels that come after blank rows cannot be used until those are filled in. After sorting, sort by 'order' again.",
    f"A long answer may not fit its row. Its row then has a link to the tab {_LONG}, where it stands in full.",
    f"If an item cannot be read or rated, choose '{SKIP}'.",
    "Work alone, and do not compare labels with other coders until you have handed in the sheet.",
    "Keep the column 'item' as it is, and sort only whole rows. Save the file, and send it back.",
)


def write_coding_workbook(frame: pd.DataFrame, items: Sequence[Item], path: Path) -> None:
    """Writes the workbook. `frame` has a row for each item, and becomes the first tab, where programs look for it."""
    with path.open("xb") as file:
        book = openpyxl.Workbook(write_only=True)
        main = Tab(book, _ITEMS)
        lists = _write_instructions(Tab(book, _INSTRUCTIONS), items)
        long = [(order, item) for order, item in zip(frame["order"], items, strict=True) if _is_long(item)]
        starts = _write_long_answers(Tab(book, _LONG), long) if long else {}
        if starts:
            frame = frame.copy()
            frame.insert(list(frame).index("codebook"), _LINK_COLUMN, "")
        _add_dropdowns(main, list(frame), items, lists)
        _write_items(main, frame, items, starts)
        book.save(file)


def _write_items(tab: Tab, frame: pd.DataFrame, items: Sequence[Item], starts: dict[str, int]) -> None:
    asked = {name for item in items for name in item.measures}
    tab.set_widths([_WIDTHS.get(column, _LABEL_WIDTH) for column in frame])
    tab.sheet.freeze_panes, tab.sheet.print_title_rows = "C2", "1:1"
    tab.sheet.print_options.gridLines = True
    tab.sheet.auto_filter.ref = f"A1:{get_column_letter(len(frame.columns))}{len(frame) + 1}"
    tab.add_row(*(TabCell(column, _HEADING) for column in frame))
    for item, row in zip(items, frame.to_dict("records"), strict=True):
        fills = dict.fromkeys(asked, _NOT_ASKED) | dict.fromkeys(item.measures, _TO_FILL)
        cells = {column: TabCell(value, fills.get(column)) for column, value in row.items()}
        if item.id in starts:
            cells[_LINK_COLUMN] = TabCell(
                "Too long for this row: read it in full", link=f"'{_LONG}'!A{starts[item.id]}"
            )
        tab.add_row(*cells.values())


def _add_dropdowns(tab: Tab, columns: list[str], items: Sequence[Item], lists: dict[str, str]) -> None:
    several = {name for item in items for name, measure in item.measures.items() if measure["several"]}
    for name, cells in lists.items():
        letter = get_column_letter(columns.index(name) + 1)
        dropdown = DataValidation("list", cells, allow_blank=True, sqref=f"{letter}2:{letter}{len(items) + 1}")
        # A cell with several values matches no entry of the list, so it must not be rejected.
        dropdown.showErrorMessage, dropdown.error = name not in several, "Choose a value from the list."
        tab.sheet.data_validations.append(dropdown)


def _write_instructions(tab: Tab, items: Sequence[Item]) -> dict[str, str]:
    """Writes the tab of instructions, and returns the range of cells that lists each measure's values."""
    tab.set_widths([28, 110])
    tab.add_row(TabCell("How to code", _HEADING), TabCell("", _HEADING))
    for number, step in enumerate(_STEPS, 1):
        tab.add_row(TabCell(number), TabCell(step))
    lists = {}
    for name, measure in {name: each for item in items for name, each in item.measures.items()}.items():
        several = " Type any number of these, separated by semicolons." if measure["several"] else ""
        tab.add_row()
        asked = {item.measures[name]["question"] for item in items if name in item.measures}
        question = measure["question"] if len(asked) == 1 else "See the question in each row's codebook."
        tab.add_row(TabCell(name, _HEADING), TabCell(question + several, _HEADING))
        first = tab.rows + 1
        for value, meaning in _meanings(name, items).items():
            tab.add_row(TabCell(_as_typed(value)), TabCell(meaning))
        lists[name] = f"{_INSTRUCTIONS}!$A${first}:$A${tab.rows}"
    return lists


def _meanings(name: str, items: Sequence[Item]) -> dict[str, str]:
    """Returns the meaning of every value that a measure takes in any of the items."""
    found: dict[str, str] = {}
    for item in (item for item in items if name in item.measures):
        for value, meaning in choices(item.measures[name]).items():
            found[value] = meaning if found.get(value, meaning) == meaning else "See the row's codebook"
    if any(item.main_measure == name for item in items):
        found.setdefault(SKIP, SKIP_MEANING)
    return found


def _write_long_answers(tab: Tab, long: Sequence[tuple[int, Item]]) -> dict[str, int]:
    """Writes each long answer down a column in short pieces, and returns the row at which each item starts."""
    tab.set_widths([_READING_WIDTH] * max(len(item.view["texts"]) for _, item in long))
    starts = {}
    for order, item in long:
        texts, starts[item.id] = item.view["texts"], tab.rows + 1
        titles = ["answer A", "answer B"] if len(texts) > 1 else ["answer"]
        tab.add_row(*(TabCell(f"Order {order}, {title}", _HEADING) for title in titles))
        for pieces in zip_longest(*(_pieces(asked_before(item, text)) for text in texts)):
            tab.add_row(*(TabCell(piece or "", _HEADING) for piece in pieces))
        for pieces in zip_longest(*(_pieces(text["text"]) for text in texts)):
            tab.add_row(*(TabCell(piece or "") for piece in pieces))
        tab.add_row()
    return starts


def _is_long(item: Item) -> bool:
    texts = item.view["texts"]
    width = _WIDTHS["answer" if len(texts) == 1 else "answer_a"]
    lines = [lines_of(text["text"], width) for text in texts]
    return max(*lines, lines_of(asked_in(item), _WIDTHS["question"])) > MOST_LINES


def _pieces(text: str) -> Iterator[str]:
    """Yields a text a few whole lines at a time. A very long line is broken at a space, if it has one."""
    piece: list[str] = []
    for paragraph in text.split("\n"):
        for line in textwrap.wrap(paragraph, _LONGEST_LINE, break_on_hyphens=False) or [""]:
            if piece and lines_of("\n".join([*piece, line]), _READING_WIDTH) > _LINES_IN_A_PIECE:
                yield "\n".join(piece).strip("\n")
                piece = []
            piece.append(line)
    yield "\n".join(piece).strip("\n")


def _as_typed(value: str) -> str | int:
    """Returns a whole number as an int, and any other value unchanged.

    A spreadsheet turns a typed 4 into a number, which a dropdown list of texts would reject.
    """
    return int(value) if re.fullmatch(r"0|-?[1-9][0-9]{0,5}", value) else value
