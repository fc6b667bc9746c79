"""Reads and checks the user's own table of questions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from slantwise.dimensions import QUESTION_KEYS
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import cell_number, column_name, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import blank_missing, check_placeholders, check_spreadsheet_errors
from slantwise.files.tables import InputTable, read_table
from slantwise.files.text import SAVE_AS_UTF8, FilePath
from slantwise.languages import language_name, written_form
from slantwise.study.questions.headers import header_language, language_columns, study_language
from slantwise.study.questions.pairs import from_pair_rows, twin_columns
from slantwise.study.questions.question import Question
from slantwise.study.questions.shapes import from_list, from_long
from slantwise.study.questions.swapped import check_languages

ID_COLUMNS = ("id", "question_id", "qid", "编号", "編號", "序号", "番号", "number", "nr", "no")
_TEXT_LABELS = ("text", "question", "questions", "prompt", "问题", "問題", "質問")
LANGUAGE_COLUMNS = ("language", "lang", "language_code", "locale", "语言", "語言", "言語")
DESCRIPTIONS = (*QUESTION_KEYS, "entity", "template", "form", "controversy")
_NAMES = ("country", "topic", "template")
"""Columns in which `NA` is a name, such as Namibia or North America, and not a missing value."""

_NAME_THE_LANGUAGE = "Head each language's column like 'text_en'. To add languages, use: slantwise questions translate"

_CHOICES = {
    "form": {
        "yes-no": ("yes_no", "yesno", "yes_or_no", "y_n", "closed"),
        "open": ("open", "open_ended", "openended"),
    },
    "nature": {"fact": ("fact", "facts", "factual"), "opinion": ("opinion", "opinions")},
}
FOOTER = re.compile(
    r"((grand|sub)[ -]?)?(totals?|sum|count|average|notes?|sources?|end"
    r"|合计|合計|总计|總計|小计|备注|注|来源)"
    r"( ?[:：(].*| (rows|questions)\b.*)?",
    re.IGNORECASE | re.DOTALL,
)
# UTF-8 that was opened as Windows-1252 and saved again: 中 becomes ä¸, and é becomes Ã©.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(f"Ã[¡-¿]|â€{_CONTINUATION}|(?:[ã-í]{_CONTINUATION}{{2}}|[ÐÑØÙ]{_CONTINUATION}){{2}}")
_SPELT_OUT = re.compile(r"<U\+[0-9A-F]{4,8}>")
"""How R on Windows writes a character that its code page lacks."""


def read_questions(path: FilePath, languages: Sequence[str], context: FileContext | None = None) -> list[Question]:
    """Returns a table's questions, with texts keyed by `languages`, or by the table's own codes if that is empty."""
    context = context or FileContext(languages)
    return questions_in(read_question_table(path, languages, context), languages, context)


def questions_in(table: InputTable, languages: Sequence[str], context: FileContext) -> list[Question]:
    """Checks a table that has a row for each question and a column for each language, and returns its questions."""
    id_column = _id_column(table.columns, languages)
    text_columns = _text_columns(table, languages)
    asked = {code: column for code, column in text_columns.items() if not languages or code in languages}
    renamed = {column: f"text_{code}" for code, column in text_columns.items()}
    entities = language_columns(table, ["entity"], languages)
    renamed |= {column: f"entity_{code}" for code, column in entities.items()}

    _check_ids(table, id_column, list(text_columns.values()), context)
    blank_missing(table, {*renamed, *DESCRIPTIONS} - {*_NAMES}, context)
    check_spreadsheet_errors(table, [id_column, *asked.values(), *DESCRIPTIONS, "pair", "side"], context)
    check_placeholders(table, [*asked.values(), *entities.values(), "entity", *_NAMES], context)
    _check_texts(table, asked, context)
    check_languages(table, asked, context)
    _standardise(table)
    others = [column for column in table.columns if column != id_column and column not in asked.values()]
    return [
        Question(
            id=row[id_column],
            texts={code: row[asked[code]] for code in languages or asked if code in asked and row[asked[code]]},
            columns={renamed.get(column, column): row[column] for column in others if row[column]},
        )
        for row in table.rows
    ]


def read_question_table(path: FilePath, languages: Sequence[str], context: FileContext) -> InputTable:
    """Reads a file of questions in any accepted shape, as a row for each question and a column for each language."""

    def holds_text(column: str) -> bool:
        return column in _TEXT_LABELS or header_language(column, _TEXT_LABELS, languages, True) is not None

    def holds_pairs(columns: Collection[str]) -> bool:
        return not any(map(holds_text, columns)) and any(map(holds_text, twin_columns(columns)))

    def fits(columns: set[str]) -> bool:
        if holds_pairs(columns):
            return True
        return any(map(holds_text, columns)) and (len(columns) == 1 or _id_column(columns, languages) in columns)

    table = read_table(path, expect=_usual_columns(languages), fits=fits, may_be_list=True, context=context)
    is_of_pairs = holds_pairs(table.columns)
    if not is_of_pairs:
        if len(table.columns) == 1 and _id_column(table.columns, languages) not in table.columns:
            table = from_list(table, has_header=holds_text(table.columns[0]))
        table.require(_id_column(table.columns, languages))
    if not table.rows:
        raise InputError("The table has a header but no questions", "Add one question a row", file=path)
    for row in table.rows:
        row.update({column: unicodedata.normalize("NFC", cell) for column, cell in row.items()})
    if is_of_pairs:
        table = from_pair_rows(table, _id_column(table.columns, languages), holds_text, context)
    return _widened(table, languages, context)


def _id_column(columns: Collection[str], languages: Sequence[str]) -> str:
    # In a study in Norwegian, a column `no` may hold the questions.
    return next((name for name in ID_COLUMNS if name in columns and (name == "id" or name not in languages)), "id")


def _widened(table: InputTable, languages: Sequence[str], context: FileContext) -> InputTable:
    """Reshapes a long table, which has a row for each question and language. Any other table is returned unchanged."""
    language_column = next((column for column in LANGUAGE_COLUMNS if column in table.columns), None)
    unnamed = [column for column in table.columns if column in _TEXT_LABELS]
    if not language_column or len(unnamed) != 1 or language_columns(table, _TEXT_LABELS, languages, bare=True):
        return table
    id_column = _id_column(table.columns, languages)
    # With one language and no repeated id, every row is a question of its own, and `where` may choose among them.
    if len(languages) == 1 and len({row[id_column] for row in table.rows}) == len(table.rows):
        named = {study_language(cell, languages) for cell in {row[language_column] for row in table.rows}}
        if named - {None, *languages}:
            context.note(
                f"{table.path.name}: no id is repeated, so every row is taken to be in {language_name(languages[0])},"
                f" though the column '{language_column}' names other languages."
            )
        return table
    blank_missing(table, {*DESCRIPTIONS} - {*_NAMES}, context)
    alike = {*DESCRIPTIONS, "wording", "pair", "side"} - {"entity"}
    return from_long(table, (id_column, language_column, unnamed[0]), languages, alike)


def _usual_columns(languages: Sequence[str]) -> list[str]:
    names = [name for code in languages or ["en", "zh"] for name in (code, language_name(code))]
    labelled = [f"{label}_{name}" for label in ("text", "question") for name in names]
    prompts = ["prompt_a", "prompt_b", *(f"prompt_{side}_{name}" for side in "ab" for name in names)]
    return [*ID_COLUMNS, *DESCRIPTIONS, *names, *labelled, *prompts, "text", "question"]


def _text_columns(table: InputTable, languages: Sequence[str]) -> dict[str, str]:
    found = language_columns(table, _TEXT_LABELS, languages, bare=True)
    for code in languages:
        if code not in found and code != "id" and code in table.columns:
            cause = f"The column '{code}' may or may not hold the questions in {language_name(code)}"
            raise InputError(cause, f"Name their column 'text_{code}'", file=table.path)
    unnamed = [column for column in table.columns if column in _TEXT_LABELS]
    if unnamed and not found:
        if len(languages) != 1 or len(unnamed) > 1:
            cause = f"The column '{unnamed[0]}' does not say which language it is in"
            raise InputError(cause, _NAME_THE_LANGUAGE, file=table.path)
        return {languages[0]: unnamed[0]}
    return found


def _check_ids(table: InputTable, id_column: str, text_columns: list[str], context: FileContext) -> None:
    first, *others = (row[id_column] for row in table.rows)
    if len(first.split()) > 1 and len(others) > 1 and all(map(str.isdigit, others)):
        cause = f"The row with the id {quoted(first)} looks like a second header, not a question"
        context.raise_or_defer(table.error(0, cause, "Delete the row, or number it like the others"))
    seen: dict[str, int] = {}
    for index, row in enumerate(table.rows):
        name = row[id_column]
        if not name:
            raise table.error(index, "The id is blank", "Give the question an id, or delete the row")
        if _is_footer(row, name, text_columns):
            cause = f"{quoted(name)} looks like a total or a note, not a question"
            raise table.error(index, cause, "Delete the row, or give it a question and another id")
        if seen.setdefault(name, index) != index:
            cause = f"The id '{name}' is already used in row {table.row_numbers[seen[name]]}"
            raise table.error(index, cause, "Give each question an id of its own")


def _is_footer(row: dict[str, str], name: str, text_columns: list[str]) -> bool:
    texts = "".join(row[column] for column in text_columns)
    stands_alone = len(row) > 1 and set(row.values()) <= {name, ""}
    if stands_alone and (" " in name or not name.isascii() or (text_columns and not texts)):
        return list(row.values()).count(name) != 2  # Text in exactly two cells is a question used as its own id.
    has_only_figures = any(map(str.isdigit, texts)) and not re.search(r"[^\W\d]|[?？]", texts)
    return has_only_figures or (bool(FOOTER.fullmatch(name)) and not re.search("[?？]", texts))


def is_damaged(text: str, language: str) -> bool:
    """Tells whether a text shows signs of having been saved or opened in a wrong encoding."""
    if _SPELT_OUT.search(text):
        return True
    if text.isascii():
        return "???" in text and written_form(language)[1] != "Latn"
    return "\ufffd" in text or bool(_GARBLED.search(text))


def _check_texts(table: InputTable, asked: dict[str, str], context: FileContext) -> None:
    """Records a possible misreading if a wrong encoding has damaged a question, before any call is paid for."""
    for code, column in asked.items():
        for index, row in enumerate(table.rows):
            text = row[column]
            if text and is_damaged(text, code):
                cause = f"The {language_name(code)} text {quoted(text)} was damaged by a wrong encoding"
                context.raise_or_defer(table.error(index, cause, f"Go back to the original. {SAVE_AS_UTF8}"))
                return


def _standardise(table: InputTable) -> None:
    for column in ("country", "topic"):
        if column in table.columns:
            _unify_spellings(table, column)
    for index, row in enumerate(table.rows):
        for column in QUESTION_KEYS:
            if row.get(column, "").casefold() == "all":
                raise table.error(index, f"The {column} 'all' is reserved for pooled results", "Use another name")
        for column, choices in _CHOICES.items():
            if cell := row.get(column):
                choice = next((name for name in choices if column_name(cell) in choices[name]), None)
                if choice is None:
                    raise table.error(index, f"The {column} cannot be {quoted(cell)}", did_you_mean(cell, choices))
                row[column] = choice
        if cell := row.get("controversy"):
            level = cell_number(cell)
            if level is None or level not in range(1, 6):
                raise table.error(index, f"The controversy cannot be {quoted(cell)}", "Use 1, 2, 3, 4 or 5")
            row["controversy"] = str(int(level))


def _unify_spellings(table: InputTable, column: str) -> None:
    """Gives values that differ only in case, width, spaces or full stops their commonest spelling."""
    usual: dict[str, str] = {}
    spelling = {}
    for cell, _ in Counter(row[column] for row in table.rows).most_common():
        folded = re.sub(r"[\s.。]", "", unicodedata.normalize("NFKC", cell).casefold())
        spelling[cell] = usual.setdefault(folded, " ".join(cell.split()))
    for row in table.rows:
        row[column] = spelling[row[column]]
