"""Translates a question table into more languages, with back-translations that reveal changes of meaning."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from slantwise.errors import InputError
from slantwise.files.cells import column_name
from slantwise.files.context import FileContext
from slantwise.languages import in_language, language_code, language_name, written_form
from slantwise.pipeline.likeness import doubts
from slantwise.pipeline.translation import translate
from slantwise.providers.base import Endpoint
from slantwise.runner.work import Forecast, Step, Work
from slantwise.sources.funnel import Funnel
from slantwise.sources.question_rows import Row
from slantwise.store.calls import Lookup
from slantwise.study.questions.headers import language_columns
from slantwise.study.questions.question import Question
from slantwise.study.questions.table import read_question_table, read_questions

_INSTRUCTION_CHARACTERS = 250


class TranslatedQuestions:
    """The job of translating a question table. It fills only the blank cells of the target languages."""

    def __init__(
        self, table: Path | Sequence[Question], translator: Endpoint, targets: Sequence[str], source: str | None
    ) -> None:
        self._translator = translator
        self._context = FileContext([source, *targets] if source else ())
        path = table if isinstance(table, Path) else None
        self._rows, columns = _read(table, source, self._context) if isinstance(table, Path) else as_rows(table)
        present = [code for code in map(_language_of, columns) if code]
        self._sources = [source] if source else present
        if not any(row.get(f"text_{code}") for code in self._sources for row in self._rows):
            cause = f"No question is in {language_name(source)}" if source else "No column holds questions"
            raise InputError(cause, "Name each language's column like 'text_en'", file=path)
        own = {code: code for code in present}
        self._targets = list({written_form(code): in_language(own, code) or code for code in targets}.values())
        texts = [f"text_{code}" for code in [*present, *self._targets]]
        added = [_column(name, code) for code in self._targets for name in ("back", "review", "review_reason")]
        self.columns = list(dict.fromkeys(["id", *texts, *columns, *added]))

    def works(self) -> Iterator[Work]:
        return (partial(self._step, row, target) for row in self._rows for target in self._targets)

    def rows(self, lookup: Lookup, funnel: Funnel) -> list[Row]:
        rows = [dict(row) for row in self._rows]
        funnel.notes.extend(self._context.notes)
        for target in self._targets:
            ends: Counter[str] = Counter()
            for original, row in zip(self._rows, rows, strict=True):
                end, cells, _ = self._follow(original, target, lookup)
                row.update({_column(name, target): cell for name, cell in cells.items()})
                ends[end] += 1
            funnel.start(f"Questions for {language_name(target)}", len(rows))
            for end in ("filled already", "no text to translate", "not yet translated", "translation failed"):
                funnel.drop_if_any(end, ends[end])
            funnel.notes.append(
                f"{language_name(target)}: {ends['clear'] + ends['flagged']:,} translated, of which"
                f" {ends['flagged']:,} should be read. See the column {_column('review', target)}."
            )
        return rows

    def _step(self, row: Row, target: str, lookup: Lookup) -> Step:
        return self._follow(row, target, lookup)[2]

    def _follow(self, row: Row, target: str, lookup: Lookup) -> tuple[str, Row, Step]:
        """Returns the status of one question's translation, the cells to write, and the calls still to be made."""
        if row.get(f"text_{target}"):
            return "filled already", {}, Step([])
        source = next((code for code in self._sources if row.get(f"text_{code}")), None)
        if source is None:
            return "no text to translate", {}, Step([])
        original = row[f"text_{source}"]
        there = translate(self._translator, original, source, target, lookup)
        if there.status == "pending":
            later = Forecast(self._translator, there.needs[0].stage, len(original) + _INSTRUCTION_CHARACTERS)
            return "not yet translated", {}, Step(there.needs, [later])
        if there.status != "ok":
            return (
                "translation failed",
                {"review": "yes", "review_reason": f"translation {there.status}"},
                Step([]),
            )
        back = translate(self._translator, there.text, target, source, lookup)
        if back.status == "pending":
            return "not yet translated", {}, Step(back.needs)
        if back.status == "ok":
            reasons = doubts(original, there.text, back.text, source)
        else:
            reasons = [f"back-translation {back.status}"]
        cells = {"text": there.text, "back": back.text if back.status == "ok" else ""}
        cells |= {"review": "yes" if reasons else "no", "review_reason": "; ".join(reasons)}
        return "flagged" if reasons else "clear", cells, Step([])


def as_rows(questions: Sequence[Question]) -> tuple[list[Row], list[str]]:
    """Returns the questions as rows, and the names of all columns that any of them has."""
    rows: list[Row] = [
        {"id": one.id, **{f"text_{code}": text for code, text in one.texts.items()}, **one.columns} for one in questions
    ]
    return rows, list(dict.fromkeys(column for row in rows for column in row))


def _read(path: Path, source: str | None, context: FileContext) -> tuple[list[Row], list[str]]:
    """Returns the rows as a study would read them, and the columns in the table's order, including blank ones."""
    languages = [source] if source else []
    rows, filled = as_rows(read_questions(path, languages, context))
    table = read_question_table(path, languages, context)
    renamed = {
        column: f"text_{code}"
        for code, column in language_columns(table, ("text", "question"), languages, bare=True).items()
    }
    in_order = [
        renamed.get(column, column)
        for column in table.columns
        if renamed.get(column, column) in filled or not any(row[column] for row in table.rows)
    ]
    return rows, list(dict.fromkeys([*in_order, *filled]))


def _column(name: str, code: str) -> str:
    """Returns a column's name, spelled as it will be read back, so that translating the output again finds it."""
    return f"text_{code}" if name == "text" else column_name(f"{name}_{code}")


def _language_of(column: str) -> str | None:
    code = column.removeprefix("text_")
    return code if code != column and language_code(code) == code else None
