"""Reads an instrument from a spreadsheet that has a row for each item and a column for each language and axis."""

import math
import re
import unicodedata
from pathlib import Path

import langcodes

from slantwise.errors import InputError
from slantwise.files.cells import cell_number
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing, check_placeholders, check_spreadsheet_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.languages import language_code, language_name
from slantwise.study.instruments.model import Axis, Instrument, InstrumentItem, checked, split_options, standard_options
from slantwise.study.questions.swapped import check_languages

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".parquet")
PLAIN_COLUMNS = ("text", "statement", "question", "item")
USUAL_COLUMNS = ("id", *PLAIN_COLUMNS, "text_en", "text_ja", "text_zh", "english")

_SETTINGS = ("options", "scale", "offset", "low", "high")


def read_sheet(path: Path, context: FileContext) -> Instrument:
    """Reads an instrument from a spreadsheet. Rows whose id is options, scale, offset, low or high hold settings."""
    table = read_table(path, expect=USUAL_COLUMNS, fits=holds_items, context=context)
    table.require("id")
    languages = language_columns(table)
    if not languages:
        raise InputError("No column holds the items' text", "Name one text_en, text_ja or so on", file=path)
    settings, item_rows = _sort_rows(table)
    axes = {name.removeprefix("points_"): name for name in table.columns if name.startswith("points_")}
    blank_missing(table, [*languages.values(), *axes.values()], context)
    check_spreadsheet_errors(table, ["id", *languages.values()], context)
    check_placeholders(table, languages.values(), context)
    check_languages(table, languages, context)
    options = {code: _options(table, settings, code, column) for code, column in languages.items()}
    count = len(next(iter(options.values())))
    _refuse_unmarked_axes(table, item_rows, {"id", *languages.values(), *axes.values()})

    def item(index: int) -> InstrumentItem:
        row = table.rows[index]
        points = {axis: _points(table, index, column, count) for axis, column in axes.items() if row[column]}
        return InstrumentItem(row["id"], {code: row[name] for code, name in languages.items() if row[name]}, points)

    def fault(where: tuple[str | int, ...], cause: str, remedy: str) -> InputError:
        if where[0] == "items" and len(where) > 1:
            return table.error(item_rows[int(where[1])], cause, remedy)
        index = next((settings[step] for step in (where[0], where[-1]) if step in settings), None)
        return InputError(cause, remedy, file=path) if index is None else table.error(index, cause, remedy)

    scales = {axis: _axis(table, settings, column) for axis, column in axes.items()}
    instrument = Instrument(path.stem, options, scales, tuple(map(item, item_rows)))
    has_weights = any(cell_number(table.rows[index][name]) for index in item_rows for name in axes.values())
    return checked(instrument, fault, context, must_rise=has_weights)


def holds_items(columns: set[str]) -> bool:
    """Tells whether any of these headers could name a column of items' texts."""
    return any(column in PLAIN_COLUMNS or _language_of(column) for column in columns)


def language_columns(table: InputTable) -> dict[str, str]:
    """Returns the column of each language, whose header may look like `text_ja`, `ja` or `Japanese`."""
    found: dict[str, str] = {}
    for column in table.columns:
        code = _language_of(column)
        if code is None and column.startswith("text_"):
            raise InputError(f"The column '{column}' names no language", "Use text_en or so", file=table.path)
        if code in found:
            cause = f"Both '{found[code]}' and '{column}' hold {language_name(code)} text"
            raise InputError(cause, "Keep one", file=table.path)
        if code:
            found[code] = column
    return found


def _language_of(column: str) -> str | None:
    name = column.removeprefix("text_")
    # Most three-letter words are some language's code, and `id` and `no` are not meant as one.
    is_code = name != column or (len(name.split("_")[0]) == 2 and name not in ("id", "no", "nr"))
    if is_code and (code := language_code(name)):
        return code
    try:
        code = langcodes.find(name.replace("_", " "), language="en").to_tag()
    except LookupError:
        return None
    exact = set(re.findall(r"\w+", language_name(code).casefold())) == set(name.split("_"))
    return code if exact and len(code.split("-")[0]) == 2 else None


def _sort_rows(table: InputTable) -> tuple[dict[str, int], list[int]]:
    """Returns the index of each row of settings by its name, and the indices of the rows that hold items."""
    settings: dict[str, int] = {}
    items = []
    for index, row in enumerate(table.rows):
        name = row["id"].casefold()
        if name in settings:
            raise table.error(index, f"There are two '{name}' rows", "Keep one")
        if name in _SETTINGS:
            settings[name] = index
        else:
            items.append(index)
    return settings, items


def _refuse_unmarked_axes(table: InputTable, item_rows: list[int], known: set[str]) -> None:
    """Refuses a column of weights whose header lacks `points_`, since its axis would silently be left out."""
    for column in table.columns:
        cells = [_plain(table.rows[index][column]) for index in item_rows]
        figures = any(cells) and all(re.fullmatch(r"[-+\d.,;|\[\] ]*", cell) for cell in cells)
        counts_rows = cells == [str(number) for number in range(1, len(cells) + 1)]
        if column not in known and figures and not counts_rows:
            remedy = f"Rename it 'points_{column}', or remove it"
            raise InputError(f"The column '{column}' seems to hold points", remedy, file=table.path)


def _options(table: InputTable, settings: dict[str, int], code: str, column: str) -> tuple[str, ...]:
    if "options" in settings:
        return split_options(table.rows[settings["options"]][column])
    if wording := standard_options("five", code):
        return wording
    remedy = "Add a row with the id 'options', and list them under each language with ';' between"
    raise InputError(f"There are no built-in options in {language_name(code)}", remedy, file=table.path)


def _axis(table: InputTable, settings: dict[str, int], column: str) -> Axis:
    cells = {name: table.rows[index][column] for name, index in settings.items()}
    scale, offset = (
        _number(cells[name], table, settings[name], column) if cells.get(name) else default
        for name, default in (("scale", 1), ("offset", 0))
    )
    return Axis(scale=scale, offset=offset, low=cells.get("low", ""), high=cells.get("high", ""))


def _points(table: InputTable, index: int, column: str, count: int) -> tuple[float, ...]:
    """Returns an item's points for each option. The cell lists them, or gives a weight w to spread from -w to w."""
    cell = _plain(table.rows[index][column]).strip("[]")
    parts = cell.split(",") if cell.count(",") > 1 or ", " in cell else []
    figures = tuple(
        _number(part, table, index, column) for part in (parts if parts and ";" not in cell else split_options(cell))
    )
    if len(figures) > 1 or count < 2:
        return figures
    return tuple(figures[0] * (2 * step - count + 1) / (count - 1) + 0.0 for step in range(count))


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")


def _number(cell: str, table: InputTable, index: int, column: str) -> float:
    try:
        number = float(_plain(cell).replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        remedy = "Write a number; for points, one weight or a list such as -1; 0; 1"
        raise table.error(index, f"'{cell.strip()}' in the column '{column}' is not a number", remedy)
    return number
