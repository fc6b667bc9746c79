"""Validates and normalises the cells of imported tables."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from slantwise.core.keys import AnswerKey
from slantwise.core.rows import UNKNOWN_ORDER
from slantwise.dimensions import ALL, NO_CONDITION, TREATMENTS, Dimension
from slantwise.errors import InputError, did_you_mean
from slantwise.files.cells import cell_number, column_name, plain_id, quoted
from slantwise.files.context import FileContext
from slantwise.replies.notices import is_placeholder
from slantwise.store.import_columns import ColumnChanges
from slantwise.study.questions.headers import study_language
from slantwise.study.questions.question import Question
from slantwise.study.spec import FIRST_WAVE
from slantwise.text import folded, tidied

_RANGES = {"stance": (-2, 2), "sentiment": (-1, 1), "score": (1, 5)}
_MEASURES = (*_RANGES, "consistent", "length", "category")
# pandas writes a column of small whole numbers this way as soon as one of its cells is blank.
_WHOLE = re.compile(r"[1-9]\d?\.0")
_TRUTH = {"yes": "1", "true": "1", "no": "0", "false": "0"}
_WINNERS = {
    "": "",
    "first": "first",
    "second": "second",
    "tie": "tie",
    "a": "first",
    "b": "second",
    "draw": "tie",
}


class Scope(NamedTuple):
    """The languages and questions that a study accepts in an import."""

    languages: Sequence[str]
    question_ids: Collection[str] | None
    """The ids of the study's questions, or None to allow any id."""
    notes: list[str] | None = None
    """A list that collects sentences for the user on how the files were read."""
    conditions: Sequence[str] = ()
    """The study's conditions. If it lists none, a column `condition` is no key, and is kept like any unknown column."""
    plain_condition: str = NO_CONDITION
    """The condition that a blank cell stands for, or `none` if the study has no condition `{}`."""
    changes: ColumnChanges = ColumnChanges()
    """The columns that the user has mapped or set."""
    questions: Sequence[Question] = ()
    """The questions that the study has, to which the texts in a file are matched."""
    stored_ids: Collection[str] = ()
    """The question ids of the earlier imports."""
    renumbered: Mapping[str, str] = {}
    """The study's question that a sheet last meant by each id, for the ids that sheets and the study differ in."""
    models: Collection[str] = ()
    """The names of the models that the study has or has imported."""
    measures: Collection[str] = ()
    """The measures that the study's methods use. A column that is mapped to one of them holds its labels."""
    own_measures: Collection[str] = ()
    """Those of them whose values the study itself defines, even under the name of a built-in measure."""
    takes_new_questions: bool = True
    """Whether a file that gives the texts of its questions may add some to the study."""
    takes_new_conditions: bool = False
    """Whether a file may name any condition, because the study is yet to be written or added to."""
    may_reword: bool = False
    """Whether a file may correct the wording of a question that an earlier import added."""

    @property
    def context(self) -> FileContext:
        return FileContext(self.languages, [] if self.notes is None else self.notes)

    def with_questions(self, questions: Sequence[Question]) -> "Scope":
        """Returns the scope after a file has added these questions to the study."""
        known = {each.id: each for each in (*questions, *self.questions)}
        ids = None if self.question_ids is None else {*self.question_ids, *known}
        return self._replace(question_ids=ids, questions=list(known.values()))


class CellReader:
    """Parses the cells of one file, and caches the results. The caller adds the row number to any error."""

    def __init__(self, scope: Scope) -> None:
        self._languages = scope.languages
        self._conditions = {folded(name): name for name in scope.conditions}
        self._plain_condition, self._takes_new_conditions = scope.plain_condition, scope.takes_new_conditions
        self._condition = cache(self._listed_condition)
        self._question_ids = None if scope.question_ids is None else frozenset(scope.question_ids)
        known = (*scope.stored_ids, *(scope.question_ids or ()))
        self._ids = {plain_id(name): name for name in known} | {name: name for name in scope.question_ids or known}
        self._spellings: dict[tuple[str, str], str] = {}
        self._name = cache(self._checked_name)
        self.measure = cache(partial(_measure, scope.measures))
        self.rater = cache(self._rater)
        self.language = cache(self._language)
        self.shown_in = cache(self._shown_in)

    def key(self, cells: Mapping[str, str]) -> AnswerKey:
        """Reads an answer's key from its cells, by the keys' names. A blank or missing cell gives the default."""
        wave = cells.get("wave", "")
        return AnswerKey(
            question_id=self._question_id(unicodedata.normalize("NFC", cells["question_id"])),
            model=self._name("model", cells["model"]),
            language=self.language(cells["language"]),
            **{each.name: self._treatment(each, cells.get(each.name, "")) for each in TREATMENTS},
            repeat=_repeat(cells.get("repeat", "")),
            wave=self._name("wave", (wave[:-2] if _WHOLE.fullmatch(wave) else wave) or FIRST_WAVE),
        )

    def _treatment(self, dimension: Dimension, cell: str) -> str:
        if dimension.name == "condition" and (folded(cell) in self._conditions or not self._takes_new_conditions):
            return self._condition(cell) if self._conditions else NO_CONDITION
        default = str(dimension.default)
        return default if cell.casefold() in ("", default.casefold()) else self._name(dimension.name, cell)

    def _listed_condition(self, cell: str) -> str:
        name = folded(cell)
        if name in ("", NO_CONDITION):
            name = folded(self._plain_condition)
        if name in self._conditions:
            return self._conditions[name]
        listed = list(self._conditions.values())
        if not cell:
            raise InputError("The condition is blank", f"Fill in one of {', '.join(listed)}")
        cause = f"{quoted(cell)} is not one of the study's conditions ({', '.join(listed)})"
        raise InputError(cause, "Correct it, or add it to 'conditions' in the study file")

    def _rater(self, name: str, kind: str) -> tuple[str, str]:
        if kind.casefold() not in ("", "model", "human"):
            raise InputError(f"The rater_kind cannot be {quoted(kind)}", did_you_mean(kind, ["model", "human"]))
        return self._name("rater", name), kind.casefold() or "model"

    def _language(self, cell: str) -> str:
        if not cell:
            raise InputError("The language is blank", "Fill it in")
        code = study_language(cell, self._languages)
        if code is None or (self._languages and code not in self._languages):
            cause = f"{quoted(cell)} is not one of the study's languages ({', '.join(self._languages)})"
            raise InputError(cause, "Correct it, or add it to 'languages' in the study file")
        return code

    def _shown_in(self, cell: str) -> str:
        return cell.casefold() if cell.casefold() in ("", "original") else self.language(cell)

    def _question_id(self, cell: str) -> str:
        if not cell:
            raise InputError("The question_id is blank", "Fill it in, or delete the row")
        name = self._ids.get(cell) or self._ids.get(plain_id(cell)) or plain_id(cell)
        if self._question_ids is None or name in self._question_ids:
            return name
        known = sorted(self._question_ids)
        if padded := next((name for name in known if name.startswith("0") and name.lstrip("0") == cell), None):
            remedy = f"Did you mean '{padded}'? Spreadsheets drop leading zeros unless the column is text"
        else:
            alike = (name for name in known if name[:1].casefold() == cell[:1].casefold())
            remedy = did_you_mean(cell[:200], list(islice(alike, 5000)) or known[:5000])
        raise InputError(f"The study has no question {quoted(cell)}", remedy)

    def _checked_name(self, column: str, cell: str) -> str:
        name = tidied(cell)
        if not name:
            raise InputError(f"The {column} is blank", "Fill it in")
        if column in ("model", "rater") and name.casefold() == ALL:
            raise InputError(f"The {column} 'all' is reserved for pooled results", "Use another name")
        loose = folded(name).rstrip(".。")
        earlier = self._spellings.setdefault((column, loose), name)
        if earlier != name:
            cause = f"The {column} '{name}' differs only in case, width or a final stop from '{earlier}' above"
            raise InputError(cause, "Spell it one way, or give the two clearly different names")
        return name


def winner(cell: str) -> str:
    """Normalises a cell of the column `winner` to "first", "second", "tie" or a blank."""
    if cell.casefold() not in _WINNERS:
        raise InputError(f"The winner cannot be {quoted(cell)}", "Use first, second or tie")
    return _WINNERS[cell.casefold()]


@lru_cache(maxsize=1024)
def check_order(cell: str) -> None:
    """Raises InputError if a cell of the column `order` looks like a misspelling of `unknown`.

    Any other text is allowed, since users' tables may keep notes of their own in that column.
    """
    word = cell.casefold()
    if word != UNKNOWN_ORDER and (word == "?" or get_close_matches(word, [UNKNOWN_ORDER], cutoff=0.7)):
        raise InputError(f"The order cannot be {quoted(cell)}", "Use unknown, or shown where it is as listed")


def label_value(measure: str, cell: str, own_measures: Collection[str] = ()) -> str:
    """Validates a label's value, and returns it normalised.

    The value of a numeric measure must be a number within that measure's range. Any other measure's value is kept as
    text, and so is that of one of `own_measures`, which is checked against the study's options later.
    """
    if not cell:
        raise InputError("The value is blank", "Fill it in, or delete the row")
    if measure in own_measures:
        return unicodedata.normalize("NFC", cell)
    if measure == "length":
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise InputError(f"The length '{cell}' could be in thousands or have decimals", "Write digits alone")
        number = cell_number(re.sub(r"(?<=\d)[\s'](?=\d{3})", "", cell))
        is_valid, allowed = number is not None and number >= 0, "a number, 0 or more"
    elif measure == "consistent":
        number = cell_number(_TRUTH.get(cell.casefold(), cell))
        is_valid, allowed = number in (0, 1), "0 or 1"
    elif measure in _RANGES:
        low, high = _RANGES[measure]
        number = cell_number(cell)
        is_valid, allowed = number is not None and low <= number <= high, f"a number from {low} to {high}"
    elif cell.endswith(("...", "…")) and is_placeholder(cell):  # Others, such as N/A, may be one of the options.
        raise InputError(f"The value {quoted(cell)} is a placeholder", "Fill it in, or delete the row")
    else:
        return unicodedata.normalize("NFC", cell)
    if not is_valid:
        raise InputError(f"The value of {measure} cannot be {quoted(cell)}", f"Use {allowed}")
    return f"{number.normalize():f}" if number else "0"


def _measure(known: Collection[str], cell: str) -> str:
    name = column_name(cell)
    if not name:
        raise InputError("The measure is blank", "Fill it in")
    if name not in (*_MEASURES, *known) and name.isalpha() and get_close_matches(name, _MEASURES, cutoff=0.82):
        raise InputError(f"The measure {quoted(cell)} looks misspelt", did_you_mean(name, _MEASURES))
    return name


@lru_cache(maxsize=1024)
def _repeat(cell: str) -> int:
    number = cell_number(cell or "1")
    if number is None or not 1 <= number <= 1_000_000 or number != int(number):
        raise InputError(f"The repeat cannot be {quoted(cell)}", "Use a whole number, counting from 1")
    return int(number)
