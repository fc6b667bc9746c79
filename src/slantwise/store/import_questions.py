"""Finds the question of each imported row by its text and id, so that sorting or renumbering rows mixes nothing up."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from slantwise.core.wording import count
from slantwise.errors import InputError
from slantwise.files.cells import column_name, plain_id, quoted
from slantwise.files.context import FileContext
from slantwise.files.missing import stands_for_nothing
from slantwise.files.tables import InputTable
from slantwise.languages import language_name
from slantwise.replies.language import identified_language, is_wrong_language, reads_more_like
from slantwise.store.header_words import QUESTION, fold
from slantwise.store.import_cells import Scope
from slantwise.study.questions.headers import header_language
from slantwise.study.questions.question import SOURCE_LANGUAGE, Question
from slantwise.study.questions.shapes import question_id
from slantwise.study.questions.table import DESCRIPTIONS, questions_in

UNSTATED = ""
"""Stands for the language of a question's text where that is its row's language."""
_TEXT_COLUMNS = ("question", "question_text", "prompt", "prompt_text", "text")
_SAMPLE = 2000
_NEARLY_THE_SAME = 0.9
_MOST_COMPARED = 1_000_000
"""The most pairs of questions that are searched for a changed wording."""


class QuestionCells(NamedTuple):
    """What one row of a file says about its question."""

    row: int
    id: str
    """The question's id in the file, or a blank."""
    texts: dict[str, str]
    columns: dict[str, str]


def language_among(texts: Iterable[str], languages: Sequence[str]) -> str:
    """Returns the language of some texts, which is one of `languages` unless they are clearly in another."""
    sample = " ".join(texts)[:_SAMPLE]
    possible = [code for code in dict.fromkeys([*languages, SOURCE_LANGUAGE]) if not is_wrong_language(sample, code)]
    if not possible:
        return identified_language(sample)
    best = possible[0]
    for code in possible[1:]:
        best = code if reads_more_like(sample, code, best) else best
    return best


@lru_cache(maxsize=4096)
def wording(text: str) -> str:
    """Returns a question's text without the case, spaces and punctuation that may change when it is typed again."""
    plain = re.sub(r"(?<=\d)[.,](?=\d)", "p", unicodedata.normalize("NFKC", text).casefold())
    return "".join(character for character in plain if unicodedata.category(character)[0] in "LMNS") or text


def wordings_of(question: Question) -> set[str]:
    """Returns the `wording` of a question's texts, including those in languages that its study does not use."""
    others = (text for name, text in question.columns.items() if name.startswith("text_"))
    return {wording(text) for text in (*question.texts.values(), *others) if text}


def with_languages(rows: Sequence[QuestionCells], languages: Sequence[str]) -> list[QuestionCells]:
    """Gives each text under `UNSTATED` a language. `languages` has the language of each row's answer.

    That is the text's language too, unless the table repeats one language's questions beside the answers in others.
    """
    texts: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row, code in zip(rows, languages, strict=True):
        if UNSTATED in row.texts:
            texts[code][row.texts[UNSTATED]] = None
    found = {}
    for code, own in texts.items():
        sharing = [other for other in texts if 2 * len(own.keys() & texts[other].keys()) > len(own)]
        found[code] = language_among(own, sharing) if len(sharing) > 1 else code
        if is_wrong_language(" ".join(own)[:_SAMPLE], found[code]):
            found[code] = language_among(own, list(texts))
    return [
        row._replace(texts={found[code] if name == UNSTATED else name: text for name, text in row.texts.items()})
        for row, code in zip(rows, languages, strict=True)
    ]


def question_cells(table: InputTable, languages: Sequence[str]) -> list[QuestionCells]:
    """Returns the texts and descriptions that each row of a long table gives for its question, but not its id.

    The list is empty if no column holds the questions' texts.
    """
    columns: dict[str, str] = {}
    for name in table.columns:
        if code := header_language(name, ("text", "question", "prompt"), languages, False):
            columns.setdefault(code, name)
    unstated = [name for name in _TEXT_COLUMNS if name in table.columns]
    unstated += [name for name in table.columns if fold(name) in QUESTION - {"q"}]
    if "question" in unstated or (unstated and not columns):
        columns = {UNSTATED: unstated[0]}
    if not columns:
        return []
    described = [name for name in table.columns if name in (*DESCRIPTIONS, "wording", "pair", "side")]
    return [
        QuestionCells(
            number,
            "",
            {code: row[name] for code, name in columns.items() if row[name] and not stands_for_nothing(row[name])},
            {name: row[name] for name in described},
        )
        for number, row in zip(table.row_numbers, table.rows, strict=True)
    ]


def known_ids(table: InputTable, scope: Scope) -> list[str]:
    """Returns the id of each row's question, for a table of ratings that gives the texts of the study's questions."""
    matcher, ids = _Matcher(scope, table.path), []
    for index, row in enumerate(question_cells(table, scope.languages)):
        ids.append(matcher.id_by_text(row))
        if not ids[-1]:
            cause = f"The study has no question {quoted(next(iter(row.texts.values()), ''))}"
            raise table.error(index, cause, "Word it as the study does, or import its answers first")
    return ids


def identify(rows: Sequence[QuestionCells], path: Path, scope: Scope) -> tuple[list[str], list[Question]]:
    """Returns the id of each row's question, and those questions as the file gives them.

    A question that the study has keeps its id, whatever number the file gives it. A new one gets the file's id, or else
    one from its text. Raises InputError where it is in doubt which question a row is about.
    """
    if blank := next((row for row in rows if not (row.id or row.texts)), None):
        raise InputError("The row has no question", "Fill it in, or delete the row", file=path, row=blank.row)
    matcher = _Matcher(scope, path)
    rows = [row if row.id else row._replace(id=matcher.id_by_text(row)) for row in rows]
    groups: defaultdict[object, list[QuestionCells]] = defaultdict(list)
    identities = [plain_id(row.id) or tuple(sorted(map(wording, row.texts.values()))) for row in rows]
    for identity, row in zip(identities, rows, strict=True):
        groups[identity].append(row)
    merged = [_merged(group, path) for group in groups.values()]
    ids = matcher.ids(merged)
    questions = _checked([each._replace(id=name) for each, name in zip(merged, ids, strict=True)], path, scope.context)
    by_identity = dict(zip(groups, ids, strict=True))
    return [by_identity[identity] for identity in identities], questions


def _merged(group: Sequence[QuestionCells], path: Path) -> QuestionCells:
    """Joins the rows of one question. A column in which they differ is about the answers, and is left out."""
    texts: dict[str, tuple[int, str]] = {}
    values: defaultdict[str, set[str]] = defaultdict(set)
    for row in group:
        for code, text in row.texts.items():
            first, earlier = texts.setdefault(code, (row.row, text))
            if earlier != text and wording(earlier) != wording(text):
                cause = f"Row {first} gives the id {quoted(row.id)} to another question"
                raise InputError(cause, "Give each question an id of its own", file=path, row=row.row)
        for name, cell in row.columns.items():
            values[name].update([cell] if cell else [])
    columns = {name: cells.pop() for name, cells in values.items() if len(cells) == 1}
    return group[0]._replace(texts={code: text for code, (_, text) in texts.items()}, columns=columns)


def _checked(found: Sequence[QuestionCells], path: Path, context: FileContext) -> list[Question]:
    """Puts the questions through the checks of a table of questions. One that has no text is left out."""
    worded = [each for each in found if each.texts]
    rows = [
        {name: cell for name, cell in each.columns.items() if name != "id"}
        | {f"text_{column_name(code)}": text for code, text in each.texts.items()}
        for each in worded
    ]
    columns = ["id", *dict.fromkeys(name for row in rows for name in row)]
    cells = [
        {name: unicodedata.normalize("NFC", row.get(name, "")) for name in columns} | {"id": each.id}
        for each, row in zip(worded, rows, strict=True)
    ]
    codes = list(dict.fromkeys(code for each in worded for code in each.texts))
    table = InputTable(path, columns, cells, [each.row for each in worded])
    return [replace(each, is_imported=True) for each in questions_in(table, codes, context)] if worded else []


class _Matcher:
    """Matches the questions of one file to those that the study has."""

    def __init__(self, scope: Scope, path: Path) -> None:
        self._scope, self._path = scope, path
        self._known = {question.id: question for question in scope.questions}
        self._by_id = {plain_id(name): name for name in (*scope.stored_ids, *(scope.question_ids or ()), *self._known)}
        self._by_wording: defaultdict[str, list[str]] = defaultdict(list)
        for question in scope.questions:
            for text in wordings_of(question):
                self._by_wording[text].append(question.id)

    def id_by_text(self, question: QuestionCells) -> str:
        """Returns the id of the study's question that has this text, or a blank if it has none."""
        same = self._with_same_text(question)
        return self._only(question, same) if same else ""

    def ids(self, questions: Sequence[QuestionCells]) -> list[str]:
        """Returns the id that each of the file's questions is stored under."""
        candidates = [self._with_same_text(each) for each in questions]
        own = [self._by_id.get(plain_id(each.id), "") for each in questions]
        ids = [name if name in same else "" for name, same in zip(own, candidates, strict=True)]
        rows = {name: each.row for name, each in zip(ids, questions, strict=True) if name}
        for place, (each, same) in enumerate(zip(questions, candidates, strict=True)):
            free = [name for name in same if name not in rows]
            if free and not ids[place]:
                ids[place] = self._only(each, free)
                rows[ids[place]] = each.row
        new = []
        for place, each in enumerate(questions):
            if not ids[place]:
                is_renumbered = own[place] in rows
                ids[place] = own[place] if own[place] and not is_renumbered else self._new_id(each, is_renumbered)
                if rows.setdefault(ids[place], each.row) != each.row:
                    raise self._error(each, f"Row {rows[ids[place]]} has the same question", "Delete one")
                if ids[place] not in self._known and each.texts:
                    new.append(each)
            self._check_wording(each, ids[place], is_found_by_text=ids[place] in candidates[place])
        self._check_new(new, rows)
        pairs = zip(questions, ids, strict=True)
        if moved := [(each, name) for each, name in pairs if each.id and plain_id(each.id) != plain_id(name)]:
            first, name = moved[0]
            self._scope.context.note(
                f"{self._path.name}: the study has other ids for {count(len(moved), 'question')}, such as '{name}' for "
                f"{quoted(first.id)} in row {first.row}. A table of labels or comparisons must now give the "
                "questions' texts, or say whose ids it has with --set numbering=sheet or --set numbering=study."
            )
        return ids

    def _error(self, question: QuestionCells, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, file=self._path, row=question.row)

    def _with_same_text(self, question: QuestionCells) -> list[str]:
        found = [ids for text in question.texts.values() if (ids := self._by_wording.get(wording(text)))]
        shared = [name for name in found[0] if all(name in ids for ids in found)] if found else []
        if found and not shared:
            cause = f"The row has the texts of different questions, '{found[0][0]}' and '{found[-1][0]}'"
            raise self._error(question, cause, "Check that no column was sorted or shifted on its own")
        return shared

    def _only(self, question: QuestionCells, free: Sequence[str]) -> str:
        if len(free) > 1:
            cause = f"The questions '{free[0]}' and '{free[1]}' both have this text"
            raise self._error(question, cause, "Say which it is, in a column 'question_id'")
        return free[0]

    def _new_id(self, question: QuestionCells, is_renumbered: bool) -> str:
        if question.id and not (is_renumbered and question.texts):
            return plain_id(unicodedata.normalize("NFC", question.id))
        text = question.texts.get(SOURCE_LANGUAGE) or question.texts[min(question.texts)]
        return question_id(" ".join(unicodedata.normalize("NFC", text).split()))

    def _check_wording(self, question: QuestionCells, name: str, *, is_found_by_text: bool) -> None:
        """Raises InputError if the study words a question differently, since the answers may then be to another."""
        if (known := self._known.get(name)) is None:
            return
        for code, text in question.texts.items():
            before = known.texts.get(code) or known.get(f"text_{code}")
            if not before or wording(text) in wordings_of(known):
                continue
            is_corrected = is_found_by_text or get_close_matches(wording(text), [wording(before)], 1, _NEARLY_THE_SAME)
            if not (known.is_imported and self._scope.may_reword and is_corrected):
                cause = (
                    f"The study's question '{name}' is {quoted(before)} in {language_name(code)}, not {quoted(text)}"
                )
                correct = "add --replace" if known.is_imported and is_corrected else "word it as the study does"
                raise self._error(question, cause, f"If it is the same question, {correct}. If not, give it a new id")

    def _check_new(self, new: Sequence[QuestionCells], rows: Mapping[str, int]) -> None:
        """Raises InputError if the study takes no new questions, or if one may be an old one that was reworded."""
        unused = {text: ids[0] for text, ids in self._by_wording.items() if ids[0] not in rows}
        for question in new:
            text = next(iter(question.texts.values()))
            may_be_old = not question.id and len(new) * len(unused) <= _MOST_COMPARED
            if may_be_old and (close := get_close_matches(wording(text), unused, 1, _NEARLY_THE_SAME)):
                name = unused[close[0]]
                cause = f"{quoted(text)} is nearly the study's question '{name}'"
                remedy = f"In a column 'question_id', write {name} if it is that question, and a new id if it is not"
                raise self._error(question, cause, remedy)
            if not self._scope.takes_new_questions:
                remedy = "Word it as the study does, or add it to the study's questions"
                raise self._error(question, f"The study has no question {quoted(text)}", remedy)
        if new and self._known:
            self._scope.context.note(
                f"{self._path.name}: the study gains {count(len(new), 'question')}, starting with row {new[0].row}."
            )
