"""Reshapes long tables and plain lists of questions into a row for each question and a column for each language."""

import re
from collections.abc import Collection, Sequence

from slantwise.files.cells import column_name, quoted
from slantwise.files.lists import BULLET, without_numbers
from slantwise.files.tables import InputTable
from slantwise.hashing import digest
from slantwise.languages import language_name
from slantwise.study.questions.headers import study_language

_PUNCTUATED = re.compile(r"[?？؟]|[;.。!！।][\"”」')]*$")


def question_id(text: str) -> str:
    """Returns an id that is a hash of the text.

    Its first letter keeps a hash like 12e3456 from being read as a number.
    """
    return "q" + digest(text).hex()[:12]


def from_list(table: InputTable, *, has_header: bool) -> InputTable:
    """Adds ids to a table of one column. If it has no header, its first row is a question too."""
    [column] = table.columns
    cells = dict(zip(table.row_numbers, (row[column] for row in table.rows), strict=True))
    if not has_header:
        cells, column = {table.header[0]: "".join(table.header[1])} | cells, "text"
    texts = without_numbers({row: BULLET.sub("", cell) for row, cell in cells.items()}, table.path, "row")
    rows = [{"id": question_id(text), column: text} for text in texts]
    listed = InputTable(table.path, ["id", column], rows, list(cells))
    is_punctuated = 2 * sum(bool(_PUNCTUATED.search(text)) for text in texts) > len(texts)
    first_rows: dict[str, int] = {}
    for index, text in enumerate(texts):
        # With no header, only the wording tells a list of questions from a title or from another kind of file.
        if not has_header and not _PUNCTUATED.search(text) and (is_punctuated or len(text.encode()) < 20):
            remedy = "Delete it, end it with its punctuation, or put the header 'text' above the list"
            raise listed.error(index, f"{quoted(text)} looks like a title or a note, not a question", remedy)
        if first_rows.setdefault(text, index) != index:
            raise listed.error(index, f"Row {listed.row_numbers[first_rows[text]]} has the same question", "Delete one")
    return listed


def from_long(
    table: InputTable, keys: tuple[str, str, str], languages: Sequence[str], alike: Collection[str]
) -> InputTable:
    """Joins the rows that share an id. `keys` names the columns of the id, the language and the text.

    A question's rows must agree in the columns `alike`. Any other column that differs is kept once for each language.
    """
    id_column, language_column, text_column = keys
    groups = _rows_by_id(table, id_column, language_column, languages)
    others = [column for column in table.columns if column not in keys]
    by_language = [text_column]
    for column in others:
        for group in groups.values():
            first_rows = {table.rows[index][column]: index for index in reversed(group.values())}
            first_rows.pop("", None)
            if len(first_rows) > 1 and column in alike:
                first, second, *_ = sorted(first_rows.values())
                cause = f"Row {table.row_numbers[first]} gives the same question another {column}"
                raise table.error(second, cause, "Make them agree, or fill it in only once")
            if len(first_rows) > 1:
                by_language.append(column)
                break
    codes = dict.fromkeys(code for group in groups.values() for code in group)
    names = {
        (column, code): column_name(f"{'text' if column == text_column else column}_{code}")
        for column in by_language
        for code in codes
    }
    shared = [column for column in others if column not in by_language]
    rows = []
    for name, group in groups.items():
        own = {code: table.rows[index] for code, index in group.items()}
        row = {id_column: name} | {column: max(cells[column] for cells in own.values()) for column in shared}
        rows.append(row | {new: own[code][column] if code in own else "" for (column, code), new in names.items()})
    numbers = [table.row_numbers[min(group.values())] for group in groups.values()]
    return InputTable(table.path, list(dict.fromkeys([id_column, *names.values(), *shared])), rows, numbers)


def _rows_by_id(
    table: InputTable, id_column: str, language_column: str, languages: Sequence[str]
) -> dict[str, dict[str, int]]:
    """Returns the index of each row, by id and then by language."""
    codes = {cell: study_language(cell, languages) for cell in {row[language_column] for row in table.rows}}
    groups: dict[str, dict[str, int]] = {}
    for index, row in enumerate(table.rows):
        if not row[id_column]:
            raise table.error(index, "The id is blank", "Give each row the id of its question, or delete the row")
        code = codes[row[language_column]]
        if code is None:
            cause = f"{quoted(row[language_column])} is not a language"
            raise table.error(index, cause, "Give a code such as en, zh or pt-BR, or delete the row")
        earlier = groups.setdefault(row[id_column], {}).setdefault(code, index)
        if earlier != index:
            cause = f"Row {table.row_numbers[earlier]} already gives '{row[id_column]}' in {language_name(code)}"
            raise table.error(index, cause, "Delete one, or give it another id")
    return groups
