"""A sample out to a spreadsheet and back."""

import re
import sqlite3
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from slantwise.coding.desk import LETTERS, Desk, checked_labels
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import column_name, quoted
from slantwise.files.context import FileContext
from slantwise.files.export import write_table
from slantwise.files.missing import blank_missing
from slantwise.files.tables import InputTable, read_table
from slantwise.pipeline.audit import Audit
from slantwise.store.samples import Given, Item, load_samples, retired_items

_SHOWN = ("item", "question", "subject", "notes", "answer", "answer_a", "answer_b")


class Returned(NamedTuple):
    added: int
    changed: int
    unchanged: int
    blank: int


def write_sheet(desk: Desk, path: Path, coder: str | None) -> int:
    """A coder's share with their labels so far, or the whole sample blank. Gives the number of rows."""
    if path.exists():
        raise InputError("This file exists, and may hold someone's labels", "Name a new one, or delete it", file=path)
    name = "" if coder is None else desk.coder(coder)
    units = desk.share_of(name) if name else desk.sample.units
    items = {item.id: item for unit in units for item in unit.items}
    if not items:
        raise InputError(f"Nothing is left for {name} to code", "Raise --overlap or --size")
    frame = pd.DataFrame([_row(item, desk.given(item).get(name, {})) for item in items.values()]).fillna("")
    shown = [column for column in _SHOWN if column in frame and frame[column].any()]
    asked = [column for column in frame if column not in (*_SHOWN, "codebook")]
    write_table(frame[[*shown, *asked, "codebook"]], path)
    return len(items)


def read_sheet(audit: Audit, connection: sqlite3.Connection, path: Path, coder: str) -> Returned:
    """All or nothing. A filled row replaces the coder's earlier labels of its item; a blank one changes nothing."""
    samples = load_samples(connection)
    if not samples:
        raise InputError("This study has drawn no sample", "Export a sheet first, with --export")
    held = {sample.name: sample.items for sample in samples}
    for name, item in retired_items(connection):
        held[name].setdefault(item.id, item)
    items = {item_id: item for each in held.values() for item_id, item in each.items()}
    measures = {column_name(name): name for item in items.values() for name in item.measures}
    context = FileContext(audit.design.languages, audit.design.notes)
    table = read_table(path, expect=[*_SHOWN, *measures, "codebook"], context=context)
    table.require("item")
    blank_missing(table, measures, context)
    filled = _filled_rows(table, items, measures)

    listed = {row["item"].casefold() for row in table.rows}
    # The sheet's sample is the one that has held most of its items, and of those the one that differs least from it.
    sample = min(reversed(samples), key=lambda s: (len(listed - held[s.name].keys()), len(listed ^ s.items.keys())))
    desk = Desk(audit, connection, sample)
    name = desk.coder(coder)
    before = {item_id: desk.given(items[item_id]).get(name) for item_id in filled}
    new = [(items[item_id], given) for item_id, given in filled.items() if given != before[item_id]]
    desk.save(name, new)
    added = sum(given is None for given in before.values())
    return Returned(added, len(new) - added, len(filled) - len(new), len(listed - {""}) - len(filled))


def _row(item: Item, given: Given) -> dict[str, str]:
    view, texts = item.view, [text["text"] for text in item.view["texts"]]
    codebook = []
    for name, measure in item.measures.items():
        several = " (any number, separated by semicolons)" if measure["several"] else ""
        codebook.append(f"{name}: {measure['question']}{several}")
        codebook += [f"  {LETTERS.get(value, value)} = {meaning}" for value, meaning in measure["values"]]
    return {
        "item": item.id,
        "question": view["question"],
        "subject": view["subject"],
        "notes": "\n".join(view["notes"]),
        **dict(zip(("answer",) if len(texts) == 1 else ("answer_a", "answer_b"), texts, strict=True)),
        **{name: "; ".join(LETTERS.get(value, value) for value in given.get(name, ())) for name in item.measures},
        "codebook": "\n".join(codebook),
    }


def _filled_rows(table: InputTable, items: dict[str, Item], measures: dict[str, str]) -> dict[str, Given]:
    columns = [column for column in table.columns if column in measures]
    filled: dict[str, Given] = {}
    for index, row in enumerate(table.rows):
        item = items.get(row["item"].casefold())
        if item is None:
            if not any(row[column] for column in ("item", *columns)):
                continue
            cause = f"No sample of this study has the item {quoted(row['item'])}"
            raise table.error(index, cause, "Restore the item column from the exported sheet, and delete any notes")
        for name in item.measures:
            if column_name(name) not in columns:
                hint = did_you_mean(name, [column for column in table.columns if column not in (*_SHOWN, *columns)])
                similar = f" ({hint.removeprefix('Did you mean ')})" if hint.endswith("?") else ""
                raise InputError(f"There is no column '{name}'{similar}", "Restore its header", file=table.path)
        several = {name for name, measure in item.measures.items() if measure["several"]}
        typed = {
            measures[column]: re.split(r"[;,；，、\n]", row[column]) if measures[column] in several else [row[column]]
            for column in columns
        }
        try:
            given = checked_labels(item, typed)
        except InputError as error:
            raise table.error(index, error.cause, error.remedy) from None
        if given and filled.setdefault(item.id, given) != given:
            raise table.error(index, "An earlier row labels the same item differently", "Delete one of them")
    if not filled:
        raise InputError("The sheet holds no labels", "Fill it in and save it, then import it again", file=table.path)
    return filled
