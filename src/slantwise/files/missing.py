"""Recognises the markers that R, pandas and spreadsheets write where a value is missing or a formula failed."""

from collections.abc import Callable, Collection

from slantwise.files.cells import quoted
from slantwise.files.context import FileContext
from slantwise.files.tables import InputTable
from slantwise.replies.notices import is_placeholder

# #N/A, also as Excel spells it in German, Spanish, Dutch, Russian and Finnish.
_NOT_AVAILABLE = frozenset({"#N/A", "#NV", "#N/D", "#N/B", "#Н/Д", "#PUUTTUU!"})
_MISSING = _NOT_AVAILABLE | {"NA", "<NA>", "NaN", "nan"}
_ERRORS = _NOT_AVAILABLE | {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
# These are the commonest errors as Excel spells them in German, French, Spanish, Italian, Dutch and Russian.
_ERRORS |= {"#WERT!", "#BEZUG!", "#VALEUR!", "#NOM?", "#¡VALOR!", "#¡REF!", "#¿NOMBRE?", "#VALORE!", "#RIF!", "#NOME?"}
_ERRORS |= {"#WAARDE!", "#VERW!", "#NAAM?", "#ЗНАЧ!", "#ССЫЛКА!", "#ИМЯ?"}


def stands_for_nothing(cell: str) -> bool:
    """Tells whether a cell is a marker of a missing value, or a placeholder such as `N/A` or `Loading...`."""
    return cell in _MISSING or is_placeholder(cell)


def is_spreadsheet_error(cell: str) -> bool:
    return cell in _ERRORS


def blank_missing(
    table: InputTable,
    columns: Collection[str],
    context: FileContext,
    *,
    is_missing: Callable[[str], bool] = _MISSING.__contains__,
) -> None:
    """Replaces markers such as `NA` and `#N/A` in the given columns with blanks, and adds a note that says so.

    Do not use it on ids or countries, where NA can mean Namibia.
    """
    for column in (column for column in table.columns if column in columns):
        missing = [index for index, row in enumerate(table.rows) if is_missing(row[column])]
        if missing:
            mark, first = table.rows[missing[0]][column], table.row_numbers[missing[0]]
            rows = f"row {first}" + (f" and {len(missing) - 1:,} more" if len(missing) > 1 else "")
            context.note(f"{table.path.name}: {mark} in the column '{column}' was read as blank ({rows}).")
        for index in missing:
            table.rows[index][column] = ""


def check_spreadsheet_errors(table: InputTable, columns: Collection[str], context: FileContext) -> None:
    """Reports the first spreadsheet error in these columns. Saved as CSV, such an error looks like any other text."""
    for column in (column for column in table.columns if column in columns):
        for index, row in enumerate(table.rows):
            if row[column] in _ERRORS:
                cause = f"The column '{column}' holds the spreadsheet error {row[column]}"
                context.raise_or_defer(table.error(index, cause, "Type its value again, as text, or clear it"))
                return


def check_placeholders(table: InputTable, columns: Collection[str], context: FileContext) -> None:
    """Reports the first placeholder in these columns, such as `Loading...`, which would be taken for real text."""
    for column in (column for column in table.columns if column in columns):
        found = set(filter(is_placeholder, {row[column] for row in table.rows}))
        for index, row in enumerate(table.rows if found else ()):
            if row[column] in found:
                cause = f"The column '{column}' holds the placeholder {quoted(row[column])}"
                context.raise_or_defer(table.error(index, cause, "Fill in its value, or clear it"))
                return
