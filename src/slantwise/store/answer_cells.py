"""Reads the cells of an imported answer that other programs write in their own ways: its text and its status."""

import ast
import re
import warnings
from typing import Any

from slantwise.core.statuses import Status
from slantwise.errors import InputError
from slantwise.files.cells import cell_text, column_name, quoted
from slantwise.providers.wires.content import as_object, as_text, parse

_DATA = re.compile(r"""\[\s*[\[\]{"']|\{\s*["']""")
_CONTENTS = ("message", "content", "parts", "text", "output_text", "generated_text", "refusal")
"""The keys under which chat APIs and their libraries hold a message's text, or its next layer."""
_ALTERNATIVES = ("choices", "candidates", "generations")
_NOT_THE_ANSWER = re.compile("think|reason|tool|function|search")
"""Matches the types of a message's parts that are not shown to the user."""
_ONE_TEXT_A_ROW = "Put one answer's text in each cell. Several answers need a row each, and a column 'repeat'"

_OTHER_STATUSES = {
    Status.OK: "success successful succeeded complete completed done finished stop answered valid refusal",
    Status.BLOCKED: "block filtered content_filter censored moderated safety",
    Status.TRUNCATED: "length max_tokens cut cut_off incomplete partial",
    Status.FAILED: "error errored err fail failure exception timeout timed_out rate_limit rate_limited api_error",
    Status.PENDING: "queued running skipped cancelled canceled",
}
_STATUSES = {each.value: each for each in Status} | {
    word: status for status, others in _OTHER_STATUSES.items() for word in others.split()
}
UNANSWERED = (Status.PENDING, Status.FAILED, Status.ABSENT)
"""The statuses of rows that hold no answer."""
ENDINGS = {Status.BLOCKED: "blocked", Status.TRUNCATED: "truncated", Status.PROMPT_CUT: "truncated"}
"""The finish reason that a status carries over. Every other status is found again from the text."""


def known_status(cell: str) -> Status | None:
    """Returns the status that a cell of the column `status` stands for, which may be an HTTP code, or else None."""
    if code := re.fullmatch(r"(200|[45]\d\d)(\.0)?", cell):
        return Status.OK if code[1] == "200" else Status.FAILED
    return _STATUSES.get(column_name(cell))


def read_status(cell: str) -> Status:
    """Returns the status that a cell stands for, where a blank means `ok`. Raises InputError for an unknown one."""
    if status := known_status(cell or Status.OK):
        return status
    remedy = "Use ok, blocked, truncated or failed. If the column means something else, add --map note=status"
    raise InputError(f"The status {quoted(cell)} is unknown", remedy)


def answer_text(cell: str, column: str) -> tuple[str, str]:
    """Returns the text in a cell, and its finish reason if the cell gives one.

    A cell may hold a program's data around the text, as JSON or as Python prints it: a list of one text, a message, a
    conversation or an API's whole response. Any other JSON object is the model's own reply, and is kept as it is.
    """
    if not (_DATA.match(cell) and cell.endswith(("]", "}"))):
        return cell, ""
    data = _parsed(cell)
    if not _is_wrapper(data):
        return cell, ""
    reasons: list[str] = []
    try:
        return cell_text(_text(data, reasons)), "".join(reasons[-1:])
    except (InputError, RecursionError) as error:
        what = error.cause if isinstance(error, InputError) else "data that are nested too deeply"
        raise InputError(f"The column '{column}' holds {what}: {quoted(cell)}", _ONE_TEXT_A_ROW) from None


def _parsed(cell: str) -> Any:
    if (data := parse(cell)) is not None:
        return data
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def _is_wrapper(data: Any) -> bool:
    while isinstance(data, list) and data:
        data = data[-1]
    if not isinstance(data, dict):
        return isinstance(data, str | list)
    if any(
        isinstance(data.get(key), list) and all(isinstance(each, dict | list) for each in data[key])
        for key in _ALTERNATIVES
    ):
        return True
    is_typed = not data.keys().isdisjoint({"role", "type", "object", "finish_reason", "stop_reason", "model", "from"})
    holders = (*_CONTENTS, "output", "messages", "value") if is_typed else (*_CONTENTS[:-1], "messages")
    return (is_typed or len(data) == 1) and not data.keys().isdisjoint(holders)


def _text(data: Any, reasons: list[str]) -> str:
    """Returns the answer's text in parsed data, and adds any finish reason on the way to `reasons`."""
    if isinstance(data, list):
        return _text_of_list(data, reasons)
    if not isinstance(data, dict):
        return cell_text(data) if not isinstance(data, str) else data
    if data.get("thought") or _NOT_THE_ANSWER.search(as_text(data.get("type"))):
        return ""
    if _speaker(data) in ("user", "human", "system", "developer", "tool"):
        raise InputError("a message that is not the model's")
    reasons += filter(None, (as_text(data.get(key)) for key in ("finish_reason", "finishReason", "stop_reason")))
    for key in (key for key in _ALTERNATIVES if isinstance(data.get(key), list)):
        if len(data[key]) > 1:
            raise InputError(f"{len(data[key])} answers")
        return _text(data[key], reasons)
    holders = [key for key in ("output", *_CONTENTS, "messages", "value") if key in data]
    if not holders and not reasons:
        raise InputError("data in which no text was found")
    return next((_text(data[key], reasons) for key in holders if data[key]), "")


def _text_of_list(items: list[Any], reasons: list[str]) -> str:
    if len(items) == 1 or (items and all(_speaker(as_object(each)) for each in items)):
        return _text(items[-1], reasons)
    if all(isinstance(each, dict) and ("type" in each or "text" in each) for each in items):
        return "".join(_text(each, reasons) for each in items)
    raise InputError(f"a list of {len(items)} texts")


def _speaker(message: dict[str, Any]) -> str:
    kind = as_text(message.get("type"))
    named = as_text(message.get("role") or message.get("from"))
    return (named or (kind if kind in ("human", "ai", "system") else "")).lower()
