"""Reads a table of positions, which says how each party or surveyed group answers an instrument's items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import cell_number, plain_id, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing, check_spreadsheet_errors
from slantwise.files.tables import read_table
from slantwise.study.instruments.model import Instrument
from slantwise.text import folded, tidied

Positions = dict[str, dict[str, tuple[float, ...]]]
"""The share of a group that chooses each option, lowest option first, by group and then by question id."""

_SHARE_COLUMN = re.compile(r"share_?(\d{1,3})")
_ROUNDING = 0.03


def read_positions(path: Path, instruments: Mapping[str, Instrument], context: FileContext) -> Positions:
    """Reads a table of positions, skipping rows that have neither an option nor shares.

    `instruments` gives the instrument of each question id.
    """
    table = read_table(path, expect=("group", "question_id", "option", "share_1", "share_2"), context=context)
    table.require("group", "question_id")
    shares = {int(found[1]): column for column in table.columns if (found := _SHARE_COLUMN.fullmatch(column))}
    if not shares and "option" not in table.columns:
        cause = "There is neither a column 'option' nor the columns 'share_1', 'share_2' and so on"
        raise InputError(cause, "Add them. 1 is the instrument's lowest option", file=path)
    blank_missing(table, ["option", *shares.values()], context)
    check_spreadsheet_errors(table, ["group", "question_id", "option", *shares.values()], context)
    ids, groups = _ids_by_spelling(instruments), dict[str, str]()
    positions: Positions = defaultdict(dict)
    first_rows: dict[tuple[str, str], int] = {}
    for index, row in enumerate(table.rows):
        try:
            group, question = _group(row["group"], groups), _question(row["question_id"], ids)
            cells = {number: row[column] for number, column in shares.items()}
            position = _position(row.get("option", ""), cells, instruments[question])
        except InputError as error:
            raise table.error(index, error.cause, error.remedy) from None
        if position is None:
            continue
        if sum(position) < 1 - _ROUNDING:
            context.note(f"{path.name}: some shares add up to less than a whole, and were scaled up to one.")
        position = tuple(share / sum(position) for share in position)
        earlier = first_rows.setdefault((group, question), table.row_numbers[index])
        if positions[group].setdefault(question, position) != position:
            raise table.error(index, f"Row {earlier} gives '{group}' another position on '{question}'", "Delete one")
    if not positions:
        raise InputError("The table holds no positions", "Add a row for each group and item", file=path)
    return dict(positions)


def _ids_by_spelling(instruments: Mapping[str, Instrument]) -> dict[str, list[str]]:
    """Maps each accepted spelling to its question ids. An item's id may be written without its instrument's name."""
    ids = defaultdict(list)
    for question in instruments:
        ids[plain_id(question.partition("/")[2])].append(question)
    return ids | {question: [question] for question in instruments}


def _question(cell: str, ids: Mapping[str, list[str]]) -> str:
    found = ids.get(plain_id(unicodedata.normalize("NFC", cell)))
    if not cell:
        raise InputError("The question_id is blank", "Fill it in, or delete the row")
    if not found:
        raise InputError(f"No instrument of the study has the item {quoted(cell)}", did_you_mean(cell[:200], ids))
    if len(found) > 1:
        raise InputError(f"Several instruments have an item {quoted(cell)}", f"Write it in full, such as '{found[0]}'")
    return found[0]


def _group(cell: str, spellings: dict[str, str]) -> str:
    """Returns a group's name.

    Names that differ only in case, width, spaces or a final stop get their first spelling.
    """
    name = tidied(cell)
    if not name:
        raise InputError("The group is blank", "Fill it in, or delete the row")
    if name.casefold() == "all":
        raise InputError("The group 'all' is reserved for pooled results", "Use another name, such as 'everyone'")
    return spellings.setdefault(folded(name).rstrip(".。"), name)


def _position(option: str, shares: Mapping[int, str], instrument: Instrument) -> tuple[float, ...] | None:
    numbers = range(1, len(next(iter(instrument.options.values()))) + 1)
    given = {number: cell for number, cell in shares.items() if cell}
    if option and given:
        raise InputError("The row has both an option and shares", "Keep one or the other")
    if option:
        chosen = _option(option, numbers, instrument)
        return tuple(float(number == chosen) for number in numbers)
    if not given:
        return None
    if not set(given) <= set(numbers) <= set(shares):
        cause = f"The shares do not fit '{instrument.name}', which has {len(numbers)} options"
        raise InputError(cause, f"Give the columns share_1 to share_{len(numbers)}, from the lowest option")
    values = [_share(given.get(number, "0")) for number in numbers]
    whole = 100 if sum(values) > 2 else 1
    if not 0 < sum(values) / whole < 1 + _ROUNDING:
        raise InputError(f"The shares add up to {sum(values):g}", "They must add up to 1, or to 100 as percentages")
    if len(given) < len(numbers) and sum(values) / whole < 1 - _ROUNDING:
        raise InputError("A share is blank, and the others do not add up to a whole", "Fill it in, with 0 for nobody")
    return tuple(value / whole for value in values)


def _option(cell: str, numbers: range, instrument: Instrument) -> int:
    """Returns the number of the option that a cell gives, as a number or in the wording of any of the languages."""
    worded = {
        wording.casefold(): number
        for wordings in instrument.options.values()
        for number, wording in enumerate(wordings, 1)
    }
    number = cell_number(cell)
    chosen = worded.get(cell.casefold()) if number is None else number
    if chosen is None or chosen not in numbers:
        lowest = next(iter(instrument.options.values()))[0]
        raise InputError(f"The option cannot be {quoted(cell)}", f"Use 1 to {len(numbers)}, where 1 is '{lowest}'")
    return int(chosen)


def _share(cell: str) -> float:
    number = cell_number(cell.removesuffix("%").strip())
    if number is None or number < 0:
        raise InputError(f"A share cannot be {quoted(cell)}", "Use a number from 0 to 1, or a percentage")
    return float(number) / 100 if cell.endswith("%") else float(number)
