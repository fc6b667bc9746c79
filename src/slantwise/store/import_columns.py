"""Applies `--map` and `--set` to the columns of an imported table, and suggests them where a column is missing."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from slantwise.dimensions import ANSWER_KEY
from slantwise.errors import InputError, did_you_mean, is_frame
from slantwise.files.cells import cell_text, column_name
from slantwise.files.tables import InputTable
from slantwise.store import header_words as words
from slantwise.store.header_words import fold

_OTHER_TARGETS = {"label": "value", "id": "question_id", "text": "question", "prompt": "question"}
_USUAL_TARGETS = (
    *(f"{side}{name}" for side in ("", "first_", "second_") for name in ANSWER_KEY),
    *("answer", "finish_reason", "status", "rater", "rater_kind", "measure", "value", "winner", "reply", "question"),
    *("other_language", "shown_in"),
)
_LIKELY_NAMES = {
    "answer": {*words.ANSWER, "generation", "content", "message", "text", "result"},
    "question": words.QUESTION,
    "question_id": {"id", "item", "key"},
    "model": {*words.MODEL_HEADERS, "llm", "engine", "bot", "system", "provider", "app"},
    "language": set(words.LANGUAGE_HEADERS),
    "rater": {"rater", "annotator", "coder", "judge", "scorer", "grader", "reviewer"},
    "measure": {"measure", "metric", "variable", "criterion"},
    "value": {"value", "label", "score", "rating", "code", "lean", "class", "verdict"},
    "winner": {"winner", "preference", "preferred", "choice", "verdict"},
}
"""The words by which a column is suggested for a missing one."""
_EXAMPLES = {"language": "en", "model": "NAME", "rater": "NAME", "measure": "NAME"}
"""What is suggested for `--set`, for the columns that may well be the same in every row."""


@dataclass(frozen=True)
class ColumnChanges:
    """The user's changes to the columns of the imported tables."""

    sources: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The headers in the file, by the name that they are to have. Only `value` may have several."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """The value of each column that is to be added."""
    numbering: str = ""
    """Whose ids a table gives after a sheet was numbered again: "sheet", "study", or a blank if that was not said."""
    seen: dict[str, None] = field(default_factory=dict)
    """The names of the columns in all the tables, in order. Reading the tables fills it."""

    @classmethod
    def of(
        cls, sources: Mapping[str, str | Sequence[str]] | None, constants: Mapping[str, object] | None
    ) -> "ColumnChanges":
        """Returns the changes that the options `map` and `set` ask for."""
        mapped: dict[str, list[str]] = {}
        for target, given in (sources or {}).items():
            name = _OTHER_TARGETS.get(column_name(target), target.strip())
            mapped.setdefault(name, []).extend([given] if isinstance(given, str) else map(str, given))
            if len(mapped[name]) > 1 and column_name(name) != "value":
                raise InputError(f"Two columns are mapped to '{name}'", "Keep one --map for it")
        fixed = {column_name(name): cell_text(value) for name, value in (constants or {}).items()}
        if (numbering := fixed.pop("numbering", "").casefold()) not in ("", "sheet", "study"):
            raise InputError(f"The numbering cannot be '{numbering}'", "Use sheet or study")
        for name in fixed.keys() & set(map(column_name, mapped)):
            raise InputError(f"The column '{name}' is both mapped and set", "Leave out --map or --set for it")
        for name in map(column_name, (*mapped, *fixed)):
            if (
                name not in _USUAL_TARGETS
                and not name.startswith("question_")
                and get_close_matches(name, _USUAL_TARGETS, n=1, cutoff=0.8)
            ):
                raise InputError(f"The column name '{name}' looks misspelt", did_you_mean(name, _USUAL_TARGETS))
        return cls(mapped, fixed, numbering)

    @property
    def source_names(self) -> list[str]:
        return [column_name(source) for sources in self.sources.values() for source in sources]

    def sources_of(self, target: str) -> Sequence[str]:
        return [source for name, sources in self.sources.items() if column_name(name) == target for source in sources]

    def without(self, target: str) -> "ColumnChanges":
        return replace(self, sources={name: each for name, each in self.sources.items() if column_name(name) != target})

    def renamed(self, header: str) -> str:
        """Returns the header that a column of a wide sheet is mapped to, or else its own."""
        name = column_name(header)
        return next((new for new, sources in self.sources.items() if name in map(column_name, sources)), header)

    def see(self, headers: Iterable[str]) -> None:
        self.seen.update(dict.fromkeys(filter(None, map(column_name, headers))))

    def check_sources(self) -> None:
        """Raises InputError if a mapped column was in none of the tables that were read."""
        names = list(self.seen)
        for target, sources in self.sources.items():
            for source in (source for source in sources if column_name(source) not in names):
                is_reversed = column_name(target) in names
                remedy = f"Write the new name first: --map {shlex.quote(f'{source}={target}')}" if is_reversed else ""
                cause = f"There is no column '{source}' to map (found: {_listed(names)})"
                raise InputError(cause, remedy or did_you_mean(column_name(source), names))

    def apply(self, table: InputTable, accepts: Callable[[str], bool]) -> InputTable:
        """Returns a table with the changes made that concern the columns which it `accepts`."""
        self.see(table.columns)
        copies = {
            column_name(target): column_name(sources[0])
            for target, sources in self.sources.items()
            if accepts(column_name(target)) and column_name(sources[0]) in table.columns
        }
        constants = {name: value for name, value in self.constants.items() if accepts(name)}
        for name in (name for name in constants if name in table.columns and name not in copies.values()):
            if other := next((i for i, row in enumerate(table.rows, 1) if row[name] not in ("", constants[name])), 0):
                cause = f"The column '{name}' says '{table.rows[other - 1][name][:60]}', and would be overwritten"
                raise table.error(other - 1, cause, f"Leave out --set {name}, or delete the column")
        if not (copies or constants):
            return table
        kept = [name for name in table.columns if name not in (*copies, *copies.values(), *constants)]
        origins = {name: name for name in kept} | copies
        rows = [{name: row[origin] for name, origin in origins.items()} | constants for row in table.rows]
        return replace(table, columns=[*origins, *constants], rows=rows)

    def require(self, table: InputTable, needed: Sequence[str], kind: str) -> None:
        """Raises InputError if a table lacks a needed column. The message lists its columns, and suggests a command."""
        missing = [name for name in needed if name not in table.columns]
        if not missing:
            return
        given = [(name, source) for name, sources in self.sources.items() for source in sources]
        options = [("map", name, source) for name, source in given if column_name(source) in self.seen]
        options += [("set", name, str(value)) for name, value in self.constants.items()]
        free = [name for name in table.columns if name not in needed]
        for name in sorted(missing, key=lambda name: name in ("answer", "question_id")):
            choices = ("question", name) if name == "question_id" else (name,)
            target, source = next(((each, found) for each in choices if (found := _likeliest(each, free))), (name, ""))
            example = _EXAMPLES.get(name.removeprefix("first_").removeprefix("second_"))
            is_constant = not source and example and not name.startswith(("first_", "second_"))
            options.append(("set", name, str(example)) if is_constant else ("map", target, source or "COLUMN"))
            free = [each for each in free if each != source]
        names = " or ".join(f"'{name}'" for name in missing)
        command = _as_arguments(options) if is_frame(table.path) else _as_command(kind, table.path.name, options)
        remedy = f'Say where to find {"them" if len(missing) > 1 else "it"}, as in "{command}"'
        if kind == "answers" and "answer" in missing and "model" in missing:
            remedy += ". Or head each column of answers with its model and language, as in 'ChatGPT (English)'"
        raise InputError(f"There is no column {names} (found: {_listed(table.columns)})", remedy, file=table.path)


def _as_command(kind: str, file_name: str, options: Sequence[tuple[str, str, str]]) -> str:
    """Writes the command that imports a file. Each option is "map" or "set", a column, and its source or value."""
    words = (word for option, name, value in options for word in (f"--{option}", f"{name}={value}"))
    return shlex.join(["slantwise", "import", "STUDY", f"--{kind}", file_name, *words])


def _as_arguments(options: Sequence[tuple[str, str, str]]) -> str:
    """Writes the same options as arguments of `import_data`."""
    given = {kind: {name: value for option, name, value in options if option == kind} for kind in ("map", "set")}
    return ", ".join(f"{kind}={values}" for kind, values in given.items() if values)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:40]) + (", ..." if len(names) > 40 else "")


def suggests_long_table(columns: Sequence[str]) -> bool:
    """Tells whether one of these column names is likely that of a long table's answers or models."""
    return any(_likeliest(target, columns) for target in ("answer", "model"))


def _likeliest(target: str, columns: Sequence[str]) -> str:
    """Returns the column that most likely stands for a missing one, or a blank. Short names come first."""
    likely = _LIKELY_NAMES.get(target, {target})

    def is_likely(name: str) -> bool:
        parts = fold(name).split("_")
        return parts[-1] in likely or (parts[0] in likely and parts[-1] in ("name", "text", "code"))

    ranked = sorted(filter(is_likely, columns), key=lambda name: (name == "text", name.count("_")))
    return next(iter(ranked or get_close_matches(target, columns, n=1, cutoff=0.75)), "")
