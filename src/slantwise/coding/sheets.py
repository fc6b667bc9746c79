"""Exports a sample as a spreadsheet for coding."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from slantwise.coding.codebook import SKIP, SKIP_MEANING, choices, on_sheet
from slantwise.coding.session import CodingSession
from slantwise.coding.sheet_columns import ABOUT, AFTER, ANSWERS, ITEM_IN_CODEBOOK, shown_texts
from slantwise.coding.summary import describe_holders
from slantwise.coding.workbook import write_coding_workbook
from slantwise.errors import InputError
from slantwise.files.export import write_table
from slantwise.files.output import require_new, write_new
from slantwise.store.samples import Item

_IN_BRIEF = "Fill in the rows by 'order', lowest first, and leave none out. After sorting, sort by 'order' again."


def write_sheet(session: CodingSession, path: Path, coder: str | None, coders: int) -> int:
    """Writes a coder's part of the sample with their labels so far, and returns the number of rows.

    If `coder` is None, it writes the whole sample with no labels.
    """
    require_new(path)
    name = "" if coder is None else session.coder(coder)
    units, dealt = session.deal(name, coders) if name else (session.sample.units, None)
    items = {item.id: item for unit in units for item in unit.items}
    if not items:
        held = describe_holders(session, name)
        where = f" (on other sheets: {held})" if held else ""
        raise InputError(f"Nothing is left for {name} to code{where}", "Raise --overlap or --size")
    order = {item_id: place for place, item_id in enumerate(session.items, 1)}
    frame = pd.DataFrame([_row(session, item, name) | {"order": order[item.id]} for item in items.values()]).fillna("")
    asked = [column for column in frame if column not in (*ABOUT, *ANSWERS, *AFTER)]
    columns = [*ABOUT, *ANSWERS, *asked, *AFTER]
    frame = frame[[column for column in columns if column in asked or (column in frame and frame[column].any())]]
    with session.writing():
        if dealt:
            session.hand_out(dealt)
        if path.suffix.lower() == ".xlsx":
            write_new(path, lambda draft: write_coding_workbook(frame, list(items.values()), draft))
        else:
            write_new(path, lambda draft: write_table(frame, draft))
    return len(items)


def _row(session: CodingSession, item: Item, coder: str) -> dict[str, str | int]:
    given = session.given(item).get(coder, {})
    labels = {name: "; ".join(on_sheet(name, value) for value in given.get(name, ())) for name in item.measures}
    if coder in session.work.skipped_by(item):
        labels[item.main_measure] = SKIP
    return {
        "item": item.id,
        **shown_texts(item),
        **labels,
        "codebook": "\n".join(_codebook(item)),
        "coder": coder,
    }


def _codebook(item: Item) -> Iterator[str]:
    for name, measure in item.measures.items():
        several = " (any number, separated by semicolons)" if measure["several"] else ""
        yield f"{name}: {measure['question']}{several}"
        for value, meaning in choices(measure).items():
            yield f"  {value}" if meaning == value else f"  {value} = {meaning}"
        if name == item.main_measure and SKIP not in choices(measure):
            yield f"  {SKIP} = {SKIP_MEANING}"
    yield _IN_BRIEF
    yield f"{ITEM_IN_CODEBOOK} {item.id}."
