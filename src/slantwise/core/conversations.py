"""Reads and writes the column `conversation`, which holds the messages that came before an answer."""

import ast
import json
from collections.abc import Mapping
from typing import Any

from slantwise.errors import InputError
from slantwise.files.cells import quoted
from slantwise.providers.base import Messages
from slantwise.text import well_formed

CONVERSATION = "conversation"
_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "ai", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_MISSING = ("", "NA", "nan", "NaN", "null", "None")
_EXAMPLE = 'Write it like [{"role": "user", "content": "..."}], or rename the column if it holds something else'


def read_conversation(cell: str, answer: str = "") -> Messages:
    """Parses a cell as a list of messages, or raises InputError.

    The list may be JSON, or Python's notation, which pandas writes. If it ends with the `answer` itself, as a whole
    transcript does, that message is left out.
    """
    items = _parsed(cell) if cell not in _MISSING else []
    if not isinstance(items, list):
        raise InputError(f"The conversation {quoted(cell)} is not a JSON list of messages", _EXAMPLE)
    messages = tuple(_message(item, number) for number, item in enumerate(items, 1))
    if messages and messages[-1][0] == "assistant" and messages[-1][1].split() == answer.split():
        return messages[:-1]
    return messages


def stored_conversation(cells: Mapping[str, str], answer: str) -> Messages:
    """Returns the messages among an imported answer's further cells.

    Earlier releases stored a column of this name whatever it held, so a cell that is no conversation gives none.
    """
    try:
        return read_conversation(cells.get(CONVERSATION, ""), answer)
    except InputError:
        return ()


def written(messages: Messages) -> str:
    """Returns the cell for these messages, which is blank if there are none."""
    items = [{"role": role, "content": text} for role, text in messages]
    return json.dumps(items, ensure_ascii=False) if items else ""


def has_earlier_reply(cell: str) -> bool:
    """Tells whether a cell, as `written` gives it, shows that the model had already replied before this answer."""
    return '{"role": "assistant"' in cell


def spoken(messages: Messages) -> Messages:
    """Returns what the user and the model said, without system texts, tools' results and blank messages."""
    return tuple((role, text) for role, text in messages if role in ("user", "assistant") and text.strip())


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        try:
            return ast.literal_eval(cell)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return None


def _message(item: Any, number: int) -> tuple[str, str]:
    if not (isinstance(item, dict) and "role" in item and "content" in item):
        raise InputError(f"Message {number} of the conversation needs a 'role' and a 'content'", _EXAMPLE)
    role, content = str(item["role"]), item["content"] or ""
    if (known := _ROLES.get(role.strip().casefold())) is None:
        cause = f"Message {number} of the conversation has the role {quoted(role)}"
        raise InputError(cause, "Use user, assistant, system or tool")
    if isinstance(content, list):
        # Providers split a message into parts. Those without text, such as images and reasoning, are left out.
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(part for part in parts if isinstance(part, str))
    if not isinstance(content, str):
        raise InputError(f"The content of message {number} of the conversation is not text", _EXAMPLE)
    return known, well_formed(content)
