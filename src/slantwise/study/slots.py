"""Fills the slots of a condition's texts, such as `{right}`, from the columns of a question."""

import re
from collections.abc import Iterator

from slantwise.files.cells import column_name
from slantwise.languages import in_language, language_code
from slantwise.study.questions.question import Question

_NAME = r" *[^\W\d][\w -]*"
_SLOT = re.compile(rf"\{{(\{{{_NAME}\}})\}}|\{{({_NAME})\}}")
"""Matches `{{name}}`, which stands for the literal text `{name}`, or else a slot."""
_QUESTION_SLOTS = ("question", "text")


def slots_in(text: str) -> Iterator[str]:
    """Yields the column that each of a text's slots names."""
    return (column_name(name) for _, name in _SLOT.findall(text) if name)


def has_words(text: str) -> bool:
    """Tells whether a text has any letters outside its slots."""
    return any(map(str.isalpha, _SLOT.sub("", text)))


def filled(text: str, question: Question, language: str) -> str:
    """Returns a text with its slots filled. It makes one pass, so braces in a question's cells stay as they are."""
    return _SLOT.sub(lambda found: found[1] or cell(question, column_name(found[2]), language), text)


def cell(question: Question, column: str, language: str) -> str:
    """Returns what fills a slot: the cell in `<column>_<language>`, or else that in `<column>`, or else a blank."""
    if column in _QUESTION_SLOTS:
        return question.texts.get(language, "")
    of_every_question = {"id": question.id} | {column_name(f"text {code}"): t for code, t in question.texts.items()}
    return _own_cell(question, column, language) or question.get(column) or of_every_question.get(column, "")


def can_fill(question: Question, column: str, language: str, *, needs_own: bool = False) -> bool:
    """Tells whether a question has a cell for a slot. With `needs_own`, only one in this very language counts."""
    if needs_own:
        return bool(_own_cell(question, column, language))
    return column in _QUESTION_SLOTS or bool(cell(question, column, language))


def cells_by_language(question: Question, column: str) -> dict[str, str]:
    """Returns a question's cells in the columns `<column>_<language>`, by language."""
    prefix = f"{column}_"
    suffixes = {name.removeprefix(prefix): text for name, text in question.columns.items() if name.startswith(prefix)}
    # Nearly any three letters are some language's code, as in `right_src`, so only codes of two letters are inferred.
    # Of those, `party_id` and `item_no` name no language either.
    codes = {suffix: language_code(suffix) for suffix in suffixes if len(re.split("[-_]", suffix)[0]) == 2}
    return {code: suffixes[suffix] for suffix, code in codes.items() if code and code not in ("id", "no")}


def _own_cell(question: Question, column: str, language: str) -> str:
    exact = question.get(f"{column}_{column_name(language)}")
    return exact or in_language(cells_by_language(question, column), language) or ""
