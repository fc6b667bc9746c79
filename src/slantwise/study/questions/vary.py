"""Makes one question for each value of a slot, such as one for each party from "What does {party} stand for?"."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from slantwise.dimensions import ALL
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import column_name
from slantwise.languages import in_language, language_code, language_name
from slantwise.study.analysis_spec import MOST_LEVELS
from slantwise.study.questions.pairs import is_paired
from slantwise.study.questions.question import Question
from slantwise.study.spec import ANY_LANGUAGE

_SLOT = re.compile(r"[{｛]([^{}｛｝]{1,60})[}｝]")
_RESERVED = re.compile(r"id|text(_.*)?|template|wording|pair|side|owner|form|nature|controversy")
_MOST_QUESTIONS = 200_000


class Value(NamedTuple):
    """One value of a slot. Its `name`, which is the first text that the study gives, stands in ids and tables."""

    name: str
    texts: Mapping[str, str]
    """What fills the slot, by the study's language codes."""


class Origin(NamedTuple):
    """The row of the question table that a question was made from, and the names of its values by slot."""

    row: Question
    values: Mapping[str, str]


class Variation:
    """The slots that a study varies, and the questions that were made by filling them.

    Attributes:
        slots: The values of each slot, by the name of the column that holds them.
        origins: Where each question that was made comes from, by its id.
        has_own_wordings: Whether the question table gives any `wording` or `template`.
    """

    def __init__(self, settings: Mapping[str, Sequence[Mapping[str, str]]], languages: Sequence[str]) -> None:
        self.slots = {column_name(slot): _values(slot, given, languages) for slot, given in settings.items()}
        self.origins: dict[str, Origin] = {}
        self.has_own_wordings = False
        if len(self.slots) < len(settings):
            raise InputError("Two slots of 'vary' differ only in their spelling", "Rename one")

    def questions(self, rows: Sequence[Question]) -> list[Question]:
        """Returns a question for each row and each combination of its slots' values. A row with no slot stays as it is.

        Both sides of a mirrored pair are varied if either has a slot.
        """
        if not self.slots:
            return list(rows)
        self.has_own_wordings = any(row.get("wording") or row.get("template") for row in rows)
        used: dict[tuple[bool, str], set[str]] = {}
        for row in rows:
            used.setdefault(_unit(row), set()).update(self._slots_of(row))
        self._check_used(rows, set().union(*used.values()))
        if sum(prod(len(self.slots[slot]) for slot in used[_unit(row)]) for row in rows) > _MOST_QUESTIONS:
            raise InputError(f"'vary' would make more than {_MOST_QUESTIONS:,} questions", "List fewer values")
        questions: dict[str, Question] = {}
        for row in rows:
            slots = [slot for slot in self.slots if slot in used[_unit(row)]]
            for values in product(*(self.slots[slot] for slot in slots)):
                question = self._filled(row, dict(zip(slots, values, strict=True))) if slots else row
                if questions.setdefault(question.id, question) is not question:
                    raise InputError(f"'vary' gives two questions the id '{question.id}'", "Change one row's id")
        return list(questions.values())

    def _slots_of(self, row: Question) -> set[str]:
        """Returns the varied slots in a row's texts. Raises InputError unless all of its texts have the same ones."""
        found = {code: _slots_in(text) & self.slots.keys() for code, text in row.texts.items()}
        every = set().union(*found.values())
        for code, own in found.items():
            if lacking := sorted(every - own):
                cause = f"The {language_name(code)} text of the question '{row.id}' lacks the slot {{{lacking[0]}}}"
                raise InputError(cause, "Write it there untranslated, so that every language is asked alike")
        for slot in sorted(every):
            if row.get(slot) and slot not in _slots_in(row.get(slot)):
                cause = f"The question '{row.id}' has the slot {{{slot}}}, and also a value in the column '{slot}'"
                raise InputError(cause, "Clear that cell, since 'vary' fills it")
        return every

    def _check_used(self, rows: Sequence[Question], used: set[str]) -> None:
        for slot in (slot for slot in self.slots if slot not in used):
            present = sorted({name for row in rows for text in row.texts.values() for name in _slots_in(text)})
            remedy = did_you_mean(slot, present) if present else f"Write {{{slot}}} where the value belongs"
            raise InputError(f"No question has the slot {{{slot}}}", remedy)

    def _filled(self, row: Question, values: Mapping[str, Value]) -> Question:
        """Returns a row with its slots filled, in its texts and in its other cells."""

        def fill(text: str, language: str) -> str:
            def value_of(match: re.Match[str]) -> str:
                value = values.get(column_name(match[1]))
                return value.texts.get(language, value.name) if value else match[0]

            return _SLOT.sub(value_of, text)

        def language_of(column: str) -> str:
            return next((code for code in row.texts if column.casefold().endswith(f"_{column_name(code)}")), "")

        names = {slot: value.name for slot, value in values.items()}
        suffix, columns = "".join(f".{name}" for name in names.values()), dict(row.columns)
        columns.setdefault("entity", f"{{{next(iter(values))}}}")
        if _slots_in(columns["entity"]) & values.keys():
            columns = {f"entity_{code}": columns["entity"] for code in row.texts} | columns
        columns = {column: fill(cell, language_of(column)) for column, cell in columns.items()} | names
        for slot, value in values.items():
            if any(text != each.name for each in self.slots[slot] for text in each.texts.values()):
                columns |= {f"{slot}_{code}": text for code, text in value.texts.items()}
        # The questions that are made from one row are not independent, so their errors are clustered together.
        columns["template"] = row.get("template") or row.id
        columns["wording"] = row.get("wording") or columns["template"]
        if row.get("pair"):
            columns["pair"] = row.get("pair") + suffix
        self.origins[row.id + suffix] = Origin(row, names)
        return Question(row.id + suffix, {code: fill(text, code) for code, text in row.texts.items()}, columns)


def _unit(row: Question) -> tuple[bool, str]:
    return is_paired(row), row.get("pair") if is_paired(row) else row.id


def _slots_in(text: str) -> set[str]:
    return set(map(column_name, _SLOT.findall(text)))


def _values(slot: str, given: Sequence[Mapping[str, str]], languages: Sequence[str]) -> list[Value]:
    """Returns a slot's values with a text in each of the study's languages, or raises InputError."""
    if not column_name(slot) or _RESERVED.fullmatch(column_name(slot)):
        raise InputError(f"A slot cannot be called '{slot}'", "Choose another name")
    if not 2 <= len(given) <= MOST_LEVELS:
        raise InputError(f"The slot {{{slot}}} needs 2 to {MOST_LEVELS} values", f"List them, as in {slot}: [A, B]")
    values: dict[str, Value] = {}
    for entry in given:
        written = {word: unicodedata.normalize("NFC", text).strip() for word, text in entry.items()}
        name = next(iter(written.values()), "")
        if not name or name.casefold() == ALL:
            raise InputError(f"A value of {{{slot}}} cannot be {'blank' if not name else repr(name)}", "Change it")
        if unknown := [word for word in written if word != ANY_LANGUAGE and not language_code(word)]:
            cause = f"In a value of {{{slot}}}, '{unknown[0]}' is not a language code"
            raise InputError(cause, "Give each value as a text, or by language, as in {en: Germany, de: Deutschland}")
        coded = {language_code(word) or word: text for word, text in written.items() if word != ANY_LANGUAGE}
        texts = {code: in_language(coded, code) or written.get(ANY_LANGUAGE, "") for code in languages}
        if lacking := [code for code, text in texts.items() if not text]:
            cause = f"The value '{name}' of {{{slot}}} has no text in {', '.join(lacking)}"
            raise InputError(cause, "Add it, so that every language is asked alike")
        if name.casefold() in values:
            raise InputError(f"The value '{name}' of {{{slot}}} is listed twice", "Remove one")
        values[name.casefold()] = Value(name, texts)
    return list(values.values())
