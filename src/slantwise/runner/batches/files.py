"""Exports requests to OpenAI-format batch files, such as `vllm run-batch` takes, and imports the replies."""

import codecs
import json
import re
import shutil
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from slantwise.errors import InputError
from slantwise.files.output import OutputFolder
from slantwise.files.text import SAVE_AS_UTF8, read_bytes
from slantwise.hashing import digest
from slantwise.providers.base import Failure, Request
from slantwise.providers.batch.lines import DISCOUNT, key_of, read_result, request_line, sells_batches
from slantwise.providers.blanking import Blanker, secrets_of
from slantwise.providers.secret_params import drop_secrets
from slantwise.providers.wires.content import Json, as_object, parse
from slantwise.runner.costs import charge_for, charge_for_failure
from slantwise.runner.work import Work
from slantwise.store.calls import Calls
from slantwise.store.database import transaction

_RECORD = ".request-files.json"
_LONGEST_LINE = 8 * 2**20
_REPLIES_PER_COMMIT = 1000
_LINES_NAMED = 10


class RequestFile(NamedTuple):
    """A batch file that was exported, with its model and its number of requests."""

    file: Path
    model: str
    requests: int


class ReplyFile(NamedTuple):
    """The counts from importing one file of replies."""

    file: Path
    added: int
    unchanged: int
    errors: int
    """The number of lines that hold an error. Their requests stay pending."""
    unwanted: int
    """The number of replies to exported requests that the study, as it now stands, does not make."""
    first_error: str


def export_requests(
    works: Iterable[Work], calls: Calls, connection: sqlite3.Connection, path: Path, store_folder: Path
) -> tuple[list[RequestFile], list[str]]:
    """Writes the ready requests to one file for each model. Returns the files, and notes on any that were kept.

    `path` is a folder, or a `.jsonl` path to which each model's name is added if there are several. The record of
    checksums is kept beside the store, so that a folder of requests holds nothing else.
    """
    is_file = path.suffix.lower() == ".jsonl" and not path.is_dir()
    folder = path.parent if is_file else path
    parts: dict[str, IO[bytes]] = {}
    counts: Counter[str] = Counter()
    written: set[bytes] = set()
    output = OutputFolder(folder, record=store_folder.absolute() / _RECORD)
    try:
        with ExitStack() as cleanup, output:
            for request in (each for work in works for each in work(calls.lookup).ready):
                if not _fits_a_file(request) or request.key in written:
                    continue
                if (model := request.endpoint.model) not in parts:
                    folder.mkdir(parents=True, exist_ok=True)
                    parts[model] = cleanup.enter_context(TemporaryFile(dir=folder))
                parts[model].write(request_line(_without_secrets(request)) + b"\n")
                counts[model] += 1
                written.add(request.key)
            targets = _file_names(list(parts), folder, f"{path.stem}-" if is_file else "")
            if is_file and len(parts) == 1:
                targets = dict.fromkeys(parts, path)
            for target in targets.values():
                _refuse_other_content(target)
            with transaction(connection):
                connection.executemany("INSERT OR IGNORE INTO exported VALUES (?)", zip(sorted(written)))
            for model, part in parts.items():
                part.seek(0)
                with output.draft(targets[model].name).open("xb") as draft:
                    shutil.copyfileobj(part, draft)
    except OSError as error:
        cause = f"The requests cannot be written here ({error.strerror})"
        raise InputError(cause, "Name a folder that can be written, or a .jsonl file", file=path) from None
    files = [RequestFile(output.published[targets[model].name], model, count) for model, count in counts.items()]
    return files, output.notes


def import_replies(
    works: Callable[[], Iterable[Work]],
    calls: Calls,
    connection: sqlite3.Connection,
    paths: Sequence[Path],
    env: Mapping[str, str],
) -> list[ReplyFile]:
    """Stores the replies from batch output files, in one transaction, so that all files are stored or none.

    The API keys that `env` and the study hold are blanked, as they are in a live reply.
    """
    if not paths:
        raise InputError("There is nothing to import", "Name a file of replies")
    with transaction(connection):
        # The lines wait on disk, since the files may be larger than memory.
        connection.execute(
            "CREATE TEMP TABLE lines (key BLOB, file INTEGER, line INTEGER, state TEXT, error TEXT, text BLOB)"
        )
        for number, path in enumerate(paths):
            rows = ((key, number, line, text) for key, line, text in _reply_lines(path))
            connection.executemany("INSERT INTO lines VALUES (?, ?, ?, NULL, '', ?)", rows)
        connection.execute("CREATE INDEX lines_by_key ON lines (key)")
        _store_wanted(works(), calls, connection, env)
        connection.execute(
            """UPDATE lines SET state = 'unchanged'
               WHERE state IS NOT 'added' AND key IN (SELECT key FROM calls)"""
        )
        connection.execute(
            "UPDATE lines SET state = 'unwanted' WHERE state IS NULL AND key IN (SELECT key FROM exported)"
        )
        files = [_tally(connection, number, path) for number, path in enumerate(paths)]
        connection.execute("DROP TABLE lines")
    return files


def _fits_a_file(request: Request) -> bool:
    endpoint = request.endpoint
    return (endpoint.wire == "openai" and endpoint.api != "responses") or endpoint.provider == "local"


def _without_secrets(request: Request) -> Request:
    return request.with_endpoint(replace(request.endpoint, params=drop_secrets(request.endpoint.params)))


def _store_wanted(works: Iterable[Work], calls: Calls, connection: sqlite3.Connection, env: Mapping[str, str]) -> None:
    blanker_for = cache(lambda endpoint: Blanker(secrets_of(endpoint, env)))
    added = 0
    for work in works:
        # Files of several stages may come at once, and each stage makes the next one ready.
        while stored := sum(
            _store(each, calls, connection, blanker_for(each.endpoint)) for each in work(calls.lookup).ready
        ):
            added += stored
        if added >= _REPLIES_PER_COMMIT:
            calls.commit()
            added = 0
    calls.commit()


def _store(request: Request, calls: Calls, connection: sqlite3.Connection, blanker: Blanker) -> bool:
    """Stores the first usable reply that the imported lines hold for a request, and tells whether there was one."""
    query = "SELECT rowid, text FROM lines WHERE key = ? AND state IS NULL ORDER BY rowid"
    for row, text in connection.execute(query, (request.key,)).fetchall():
        if not _fits_a_file(request) or calls.lookup(request):
            break
        line = parse(text)
        result = read_result(request, as_object(parse(blanker.body(text))))
        # These providers answer such a file only through their batch API.
        discount = DISCOUNT if sells_batches(request.endpoint) else 1.0
        if isinstance(result, Failure):
            if (billed := charge_for_failure(request, result, discount=discount)) and _is_first_bill(line, connection):
                calls.add_billed_failure(request, billed)
            message = blanker.message(result.message)
            connection.execute("UPDATE lines SET state = 'error', error = ? WHERE rowid = ?", (message, row))
            continue
        calls.add(request, result, charge_for(request, result, discount=discount))
        connection.execute("UPDATE lines SET state = 'added', text = NULL WHERE rowid = ?", (row,))
        return True
    return False


def _is_first_bill(line: Json, connection: sqlite3.Connection) -> bool:
    """Records an error line as billed, and tells whether it is new, so that a second import counts nothing."""
    identity = digest(json.dumps(line, sort_keys=True))
    return connection.execute("INSERT OR IGNORE INTO billed_lines VALUES (?)", (identity,)).rowcount == 1


def _tally(connection: sqlite3.Connection, number: int, path: Path) -> ReplyFile:
    counts = Counter(dict(connection.execute("SELECT state, count(*) FROM lines WHERE file = ? GROUP BY 1", (number,))))
    query = f"SELECT line, error FROM lines WHERE file = ? AND state IS ? ORDER BY line LIMIT {_LINES_NAMED}"
    if unknown := [line for line, _ in connection.execute(query, (number, None))]:
        raise InputError(
            f"This custom_id is no request of this study{_others(unknown, counts[None])}",
            "Nothing was imported. Check that the file answers requests exported from this study",
            file=path,
            line=unknown[0],
        )
    errors = connection.execute(query, (number, "error")).fetchall()
    first_error = f"line {errors[0][0]}: {errors[0][1]}" if errors else ""
    return ReplyFile(path, counts["added"], counts["unchanged"], counts["error"], counts["unwanted"], first_error)


def _reply_lines(path: Path) -> Iterator[tuple[bytes | None, int, bytes]]:
    """Yields the request key, line number and content of each line. Raises InputError if any is malformed."""
    bad: list[int] = []
    cause, number = "", 0
    try:
        with path.open("rb") as start:
            is_wide = start.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if is_wide else "utf-8", errors="surrogateescape") as file:
            while text := file.readline(_LONGEST_LINE):
                number += 1
                if len(text) == _LONGEST_LINE:
                    raise InputError("This line is too long to be one reply", file=path, line=number)
                # Files that were joined have a byte-order mark at each seam.
                if not (text := text.strip().strip("\ufeff\x1a")):
                    continue
                line = as_object(parse(text))
                if fault := _fault(text, line):
                    cause = cause or fault
                    bad.append(number)
                elif not bad:
                    yield key_of(line), number, text.encode("utf-8")
    except UnicodeError:
        raise InputError("The file is not whole UTF-16 text", SAVE_AS_UTF8, file=path) from None
    except OSError as error:
        read_bytes(path, limit=0)  # This raises a clearer message for the common causes.
        raise InputError(f"The file cannot be read ({error.strerror})", file=path) from None
    if bad:
        remedy = "Nothing was imported. Mend or delete such lines; a deleted line's request stays pending"
        raise InputError(f"{cause}{_others(bad, len(bad))}", remedy, file=path, line=bad[0])
    if not number:
        raise InputError("The file is empty", "Check that the batch job finished", file=path)


def _fault(text: str, line: Json) -> str:
    if re.search("[\udc80-\udcff]", text):
        return "This line is not UTF-8"
    if not line:
        return "This line is not a whole JSON object"
    if "custom_id" not in line:
        return "This line has no custom_id"
    if "response" not in line and "error" not in line:
        return "This line is a request, not a reply" if "body" in line else "This line has no response and no error"
    return ""


def _others(lines: Sequence[int], count: int) -> str:
    more = f" and {count - _LINES_NAMED:,} more" if count > _LINES_NAMED else ""
    named = ", ".join(map(str, lines[1:_LINES_NAMED]))
    return f" (also at fault: line{'s' * (count > 2)} {named}{more})" if named else ""


def _file_names(models: Sequence[str], folder: Path, prefix: str) -> dict[str, Path]:
    names: dict[str, Path] = {}
    taken: Counter[str] = Counter()
    for model in sorted(models):
        name = re.sub(r"[^\w.-]+", "-", model).strip(".-")[-100:] or "model"
        taken[name.lower()] += 1
        twin = f"~{taken[name.lower()]}" if taken[name.lower()] > 1 else ""
        names[model] = folder / f"{prefix}{name}{twin}.jsonl"
    return names


def _refuse_other_content(target: Path) -> None:
    if target.exists():
        with target.open("rb") as file:
            first = file.readline(_LONGEST_LINE)
        if first and not {"custom_id", "body"} <= as_object(parse(first)).keys():
            raise InputError("This file holds something other than requests", "Name another path", file=target)
