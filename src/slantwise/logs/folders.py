"""Reads a log, or every log in a folder, one file at a time."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from slantwise.core.wording import count
from slantwise.errors import InputError
from slantwise.files.cells import MAX_CELL_CHARACTERS, MAX_ROWS, quoted, too_large
from slantwise.files.paths import typed_path
from slantwise.files.text import FilePath, read_bytes
from slantwise.logs.inspect_logs import read_inspect_log
from slantwise.logs.promptfoo import read_promptfoo_results
from slantwise.logs.records import Log, NotALog
from slantwise.providers.blanking import Blanker
from slantwise.text import well_formed

_MOST_NAMED = 10
_SHORTEST_SECRET = 12


class _Format(NamedTuple):
    read: Callable[[Path], Log]
    endings: tuple[str, ...]
    title: str
    remedy: str


_FORMATS = {
    "inspect": _Format(
        read_inspect_log,
        (".eval", ".json"),
        "log of Inspect",
        "Name a .eval or .json file that Inspect wrote, or its folder. For promptfoo's results, use --promptfoo",
    ),
    "promptfoo": _Format(
        read_promptfoo_results,
        (".json",),
        "file of promptfoo's results",
        "Write one with: promptfoo eval --output results.json. For a log of Inspect, use --inspect",
    ),
}


def read_logs(tool: str, given: FilePath, notes: list[str]) -> list[Log]:
    """Returns the logs of "inspect" or "promptfoo" at a path, oldest first, and adds to `notes` what they lack.

    Only what an import needs is kept of each file, and whatever two files share is held once.
    """
    form, path = _FORMATS[tool], typed_path(given)
    if not path.exists():
        read_bytes(given, limit=0)  # This raises the usual error, which suggests a similar name.
    logs, others, size, lacking = [], [], 0, 0
    pool: dict[Any, Any] = {}
    for file in _files_in(path, form.endings) if path.is_dir() else [path]:
        try:
            log = _read(form, file, pool)
        except NotALog:
            others.append(file.name)
            continue
        size, lacking = size + len(log.exchanges), lacking + len(log.never_reached)
        if size + lacking > MAX_ROWS:
            raise too_large("The import", MAX_ROWS, "samples", given)
        logs.append(log)
    if not logs:
        cause = f"The folder holds no {form.title}" if path.is_dir() else f"This is no {form.title}"
        raise InputError(cause, form.remedy, file=given)
    logs.sort(key=lambda log: log.created)
    notes.append(f"Read {count(size, 'sample')} from {count(len(logs), 'log')}.")
    if others:
        notes.append(f"Passed over {count(len(others), 'other file')}: {some_of(others)}.")
    notes.extend(note for log in logs for note in [*log.notes, *_notes_on_left_out(log)])
    if all(each.left_out for log in logs for each in log.exchanges):
        raise InputError("There is no answer to import", " ".join(notes), file=given)
    return logs


def some_of(names: list[str]) -> str:
    """Returns the first few names for a note, and the number of the others."""
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _files_in(folder: Path, endings: tuple[str, ...]) -> list[Path]:
    """Returns the files at any depth that have one of the endings, except hidden ones."""
    found = (each for each in folder.rglob("*") if each.suffix.lower() in endings and each.is_file())
    return sorted(each for each in found if not any(part.startswith(".") for part in each.relative_to(folder).parts))


def _read(form: _Format, path: Path, pool: dict[Any, Any]) -> Log:
    try:
        log = form.read(path)
    except ValidationError as error:
        place = ".".join(str(part)[:40] for part in error.errors()[0]["loc"])
        cause = f"The field '{place}' is missing, or is not as in a {form.title}"
        raise InputError(cause, "Check that the file is whole and unedited", file=path) from None
    except RecursionError:
        raise InputError("The file's JSON is nested too deeply", "Check that it is the right file", file=path) from None
    # A header such as Content-Type counts as a secret too, but is no random word, and an answer may well mention it.
    blanker = Blanker(each for each in log.secrets if len(each) >= _SHORTEST_SECRET and re.search(r"\d|sk-", each))

    def kept(value: Any) -> Any:
        """Returns a text or a tuple with keys blanked, as the one copy of it that all logs share."""
        if isinstance(value, str):
            if len(value) > MAX_CELL_CHARACTERS:
                raise too_large("A text", MAX_CELL_CHARACTERS, "characters", path)
            value = blanker.text(well_formed(value))
        elif isinstance(value, tuple):
            value = tuple.__new__(type(value), map(kept, value))
        else:
            return value
        return pool.setdefault(value, value)

    log.exchanges, log.task, log.secrets = [kept(each) for each in log.exchanges], kept(log.task), []
    return log


def _notes_on_left_out(log: Log) -> list[str]:
    """Names the samples that gave no answer. Their error messages are not repeated, since those can quote a key."""
    by_reason: dict[str, list[str]] = {}
    for each in (each for each in log.exchanges if each.left_out):
        name = f"{each.model} on {quoted(each.question)}" if each.template else each.id
        by_reason.setdefault(each.left_out, []).append(name)
    return [
        f"Left out {count(len(names), 'sample')} of {log.path.name}, which {why}: {some_of([*dict.fromkeys(names)])}."
        for why, names in by_reason.items()
    ]
