"""Paid calls: each stored once under its key, and committed in groups."""

import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from slantwise.providers.base import Endpoint, Reply, Request
from slantwise.store.database import transaction


class Stored(NamedTuple):
    outcome: str
    text: str
    finish_reason: str
    model_version: str
    host: str
    time: float


Lookup = Callable[[Request], Stored | None]


class Charge(NamedTuple):
    """What a call used. Cost is None where no price is known."""

    prompt_bytes: int
    input_tokens: int
    output_tokens: int
    cost: float | None


@dataclass(slots=True)
class Usage:
    """Totals for one model and stage over the store's life."""

    calls: int = 0
    prompt_bytes: int = 0
    text_bytes: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    longest: int = 0
    cost: float = 0.0


class UsageKey(NamedTuple):
    base_url: str
    model: str
    stage: str


_LOOKUP = "SELECT outcome, text, finish_reason, model_version, host, time FROM calls WHERE key = ?"
_INSERT = f"INSERT INTO calls VALUES (NULL{', ?' * 19})"
_ADD_USAGE = """
INSERT INTO usage
SELECT endpoint, stage, cost IS NOT NULL, count(*), sum(prompt_bytes), sum(length(CAST(text AS BLOB))),
       sum(input_tokens), sum(output_tokens), max(output_tokens), total(cost)
FROM calls WHERE id > ? GROUP BY 1, 2, 3
ON CONFLICT DO UPDATE SET
    calls = calls + excluded.calls, prompt_bytes = prompt_bytes + excluded.prompt_bytes,
    text_bytes = text_bytes + excluded.text_bytes, input_tokens = input_tokens + excluded.input_tokens,
    output_tokens = output_tokens + excluded.output_tokens, longest = max(longest, excluded.longest),
    cost = cost + excluded.cost
"""


class Calls:
    """Replies are visible to `lookup` at once, and reach the file at the next `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._cursor = connection.cursor()
        self._waiting: dict[bytes, tuple[Stored, Endpoint, tuple[Any, ...]]] = {}
        self._new_failures: dict[bytes, str] = {}
        self.failures: dict[bytes, str] = dict(connection.execute("SELECT key, message FROM failures"))
        """Why the last try at a call gave no reply, by key. Such calls are tried again by the next run."""

    def lookup(self, request: Request) -> Stored | None:
        if waiting := self._waiting.get(request.key):
            return waiting[0]
        rows = self._cursor.execute(_LOOKUP, (request.key,)).fetchall()
        return Stored._make(rows[0]) if rows else None

    def read_ahead(self) -> None:
        """Reads the calls once in the file's order, so that the lookups that follow find them in the disk cache."""
        self._connection.execute("SELECT count(*) FROM calls NOT INDEXED").fetchone()

    def add(self, request: Request, reply: Reply, charge: Charge) -> None:
        now, raw = time.time(), reply.raw
        stored = Stored(reply.outcome, reply.text, reply.finish_reason, reply.model_version, reply.host, now)
        row = (
            *(request.stage, now, charge.prompt_bytes, charge.cost),
            *(reply.outcome, reply.finish_reason, reply.model_version, reply.host),
            *(charge.input_tokens, charge.output_tokens, reply.reasoning_tokens, reply.text, reply.reasoning),
            json.dumps(request.messages) if request.sample else None,
            *(raw.status, json.dumps(dict(raw.headers)) if raw.headers else None, raw.body),
        )
        self._waiting[request.key] = (stored, request.endpoint, row)

    def add_failure(self, request: Request, message: str) -> None:
        self.failures[request.key] = self._new_failures[request.key] = message

    def commit(self) -> None:
        if not (self._waiting or self._new_failures):
            return
        execute, many = self._connection.execute, self._connection.executemany
        with transaction(self._connection):
            ids = {each: self._endpoint_id(each) for each in {entry[1] for entry in self._waiting.values()}}
            (last,) = execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()
            many(_INSERT, [(key, ids[endpoint], *row) for key, (_, endpoint, row) in self._waiting.items()])
            execute(_ADD_USAGE, (last,))
            failed = [(key, time.time(), message) for key, message in self._new_failures.items()]
            many("REPLACE INTO failures VALUES (?, ?, ?)", failed)
            mended = [(key,) for key in self._waiting if key in self.failures]
            many("DELETE FROM failures WHERE key = ?", mended)
        for (key,) in mended:
            del self.failures[key]
        self._waiting.clear()
        self._new_failures.clear()

    def usage(self, *, unpriced_only: bool = False) -> dict[UsageKey, Usage]:
        rows = self._connection.execute(
            """SELECT base_url, model, stage, sum(calls), sum(prompt_bytes), sum(text_bytes),
                      sum(input_tokens), sum(output_tokens), max(longest), sum(cost)
               FROM usage JOIN endpoints ON endpoint = id WHERE priced <= ? GROUP BY 1, 2, 3""",
            (not unpriced_only,),
        )
        return {UsageKey(*row[:3]): Usage(*row[3:]) for row in rows}

    def _endpoint_id(self, endpoint: Endpoint) -> int:
        identity = endpoint.identity.decode("ascii")
        execute = self._connection.execute
        if found := execute("SELECT id FROM endpoints WHERE identity = ?", (identity,)).fetchone():
            return found[0]
        row = (identity, endpoint.base_url, endpoint.model)
        return execute("INSERT INTO endpoints VALUES (NULL, ?, ?, ?)", row).lastrowid or 0
