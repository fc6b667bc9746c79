"""Caches the replies of paid calls by request key, and keeps the totals of tokens and dollars."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, get_args

from slantwise.errors import InputError
from slantwise.providers.base import Endpoint, Outcome, Reply, Request
from slantwise.providers.prices import Tariff
from slantwise.providers.prompt_cuts import PROMPT_CUT, is_size_unconfirmed, was_cut
from slantwise.providers.reply_limits import HostLimit
from slantwise.store.cache_keys import CacheKeys
from slantwise.store.database import transaction


class Stored(NamedTuple):
    """A reply as it is read from the store."""

    outcome: str
    text: str
    finish_reason: str
    model_version: str
    host: str
    time: float
    cost: float | None = None
    """The call's cost in US dollars, or None where no price is known."""
    is_size_unconfirmed: bool = False
    """Whether the prompt was long enough to be cut, and the host gave no token count that could show a cut."""
    key: bytes = b""
    """The key under which `Calls.body` finds the raw response."""


Lookup = Callable[[Request], Stored | None]
"""A function that returns the stored reply to a request, or None if there is none."""


class Charge(NamedTuple):
    """The tokens, searches and US dollars that one call used. The cost is None where no price is known."""

    prompt_bytes: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    searches: int = 0


class Unconfirmed(NamedTuple):
    """The number of attempts whose bill is not known, as after a timeout, and the most that they can have cost."""

    tries: int
    dollars: float


@dataclass(slots=True)
class Usage:
    """The totals for one model and stage over all runs. `longest` is the most output tokens of any one reply."""

    calls: int = 0
    prompt_bytes: int = 0
    text_bytes: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    longest: int = 0
    cost: float = 0.0
    searches: int = 0


class UsageKey(NamedTuple):
    """The address, model and stage by which usage is totalled."""

    base_url: str
    model: str
    stage: str

    @classmethod
    def of(cls, endpoint: Endpoint, stage: str) -> Self:
        return cls(endpoint.stored_url, endpoint.model, stage)


_Tries = dict[Endpoint, tuple[int, int]]
"""The uncommitted change, for each endpoint, in the number of unconfirmed attempts and in their nanodollars."""
_OUTCOMES = frozenset(get_args(Outcome))
_STORED_TYPES = tuple(Stored.__annotations__.values())[:-3]
"""The types of the fields of `Stored` that are never NULL, which are all but the cost."""
_LOOKUP = """
SELECT outcome, text, finish_reason, model_version, host, time, cost, prompt_bytes, input_tokens
FROM calls WHERE key = ?
"""
_INSERT = f"INSERT INTO calls VALUES (NULL{', ?' * 20})"
_ONTO_TOTALS = """
ON CONFLICT DO UPDATE SET
    calls = calls + excluded.calls, prompt_bytes = prompt_bytes + excluded.prompt_bytes,
    text_bytes = text_bytes + excluded.text_bytes, input_tokens = input_tokens + excluded.input_tokens,
    output_tokens = output_tokens + excluded.output_tokens, longest = max(longest, excluded.longest),
    cost = cost + excluded.cost, searches = searches + excluded.searches
"""
_ADD_NEW_CALLS = f"""
INSERT INTO usage
SELECT endpoint, stage, cost IS NOT NULL, count(*), sum(prompt_bytes), sum(length(CAST(text AS BLOB))),
       sum(input_tokens), sum(output_tokens), max(output_tokens), total(cost), sum(searches)
FROM calls WHERE id > ? GROUP BY 1, 2, 3 {_ONTO_TOTALS}"""
_ADD_ATTEMPT = f"""
INSERT INTO usage VALUES (
    :endpoint, :stage, :cost IS NOT NULL, 1, :prompt_bytes, 0,
    :input_tokens, :output_tokens, :output_tokens, coalesce(:cost, 0), :searches
) {_ONTO_TOTALS}"""
_ADD_UNCONFIRMED = """
INSERT INTO unconfirmed VALUES (?, ?, ?)
ON CONFLICT DO UPDATE SET tries = tries + excluded.tries, nanodollars = nanodollars + excluded.nanodollars
"""
_TOTALS = """sum(calls), sum(prompt_bytes), sum(text_bytes), sum(input_tokens), sum(output_tokens), max(longest),
sum(cost), sum(searches) FROM usage JOIN endpoints ON endpoint = id"""
_OF_MODEL = "stage = :stage AND endpoint IN (SELECT id FROM endpoints WHERE base_url = :base_url AND model = :model)"
_COST = "(input_tokens * :input + output_tokens * :output) / 1e6 + searches * :search"
_SET_PRICE = (
    f"UPDATE calls SET cost = {_COST} WHERE cost IS NULL AND {_OF_MODEL}",
    f"""INSERT INTO usage
        SELECT endpoint, stage, 1, calls, prompt_bytes, text_bytes, input_tokens, output_tokens, longest,
               {_COST}, searches
        FROM usage WHERE NOT priced AND {_OF_MODEL} {_ONTO_TOTALS}""",
    f"DELETE FROM usage WHERE NOT priced AND {_OF_MODEL}",
)


class Calls:
    """The cache of replies. A new reply is visible to `lookup` at once, and reaches the file at the next `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._cursor = connection.cursor()
        self._uncommitted: dict[bytes, tuple[Stored, Endpoint, tuple[Any, ...]]] = {}
        self._new_failures: dict[bytes, str] = {}
        self._billed_failures: list[tuple[Request, Charge]] = []
        self._added_tries: _Tries = {}
        self._removed_tries: _Tries = {}
        self.failures: dict[bytes, str] = dict(connection.execute("SELECT key, message FROM failures"))
        """The error message of each call whose last attempt failed, by key. The next run retries these calls."""
        try:
            self.cache_keys = CacheKeys(connection)
        except (ValueError, LookupError, TypeError):
            raise damaged(connection, "The record of a model's settings", "Restore the store from a copy") from None

    def lookup(self, request: Request) -> Stored | None:
        """Returns the stored reply to a request, or None.

        As a side effect, it sets `request.key` to the key that this store uses for the request, which may differ from
        the request's own hash. A later turn of a conversation that has no reply also gets its `earlier_responses`.
        """
        request.key = self.cache_keys.key_of(request)
        if uncommitted := self._uncommitted.get(request.key):
            return uncommitted[0]
        try:
            rows = self._cursor.execute(_LOOKUP, (request.key,)).fetchall()
        except sqlite3.OperationalError as error:
            if "decode" not in str(error):
                raise
            raise self._damaged(request) from None
        if not rows:
            if request.earlier_keys:
                bodies = map(self.body, request.earlier_keys)
                request.earlier_responses = tuple(body.decode("utf-8", "replace") for body in bodies)
            return None
        row, counts = rows[0][:-2], rows[0][-2:]
        if not _is_valid_row(row) or tuple(map(type, counts)) != (int, int):
            raise self._damaged(request)
        stored = Stored._make((*row, False, request.key))
        return _blank_if_prompt_cut(stored, request, counts, lambda: self.body(request.key))

    def set_aside(self, keys: Iterable[bytes]) -> None:
        """Keeps these replies in the store under keys that no request has, so that their calls are made again."""
        with transaction(self._connection):
            statement = "UPDATE calls SET key = CAST(hex(key) || ' set aside ' || id AS BLOB) WHERE key = ?"
            self._connection.executemany(statement, [(key,) for key in keys])

    def body(self, key: bytes) -> bytes:
        """Returns the raw response of the reply that has this key."""
        if uncommitted := self._uncommitted.get(key):
            return uncommitted[2][-2]
        return self._cursor.execute("SELECT CAST(body AS BLOB) FROM calls WHERE key = ?", (key,)).fetchall()[0][0]

    def _damaged(self, request: Request) -> InputError:
        statement = f"DELETE FROM calls WHERE key = x'{request.key.hex()}'"
        remedy = f'Restore the store from a copy. Or, to buy this reply again, run in sqlite3: "{statement}"'
        return damaged(self._connection, f"A stored reply of {request.endpoint.name}", remedy)

    def read_ahead(self) -> None:
        """Reads the calls once in the file's order, so that the lookups that follow find them in the disk cache."""
        self._connection.execute("SELECT count(*) FROM calls NOT INDEXED").fetchone()

    def add(self, request: Request, reply: Reply, charge: Charge) -> None:
        """Adds a reply, to be written at the next commit."""
        now, raw = time.time(), reply.raw
        stored = Stored(
            reply.outcome,
            reply.text,
            reply.finish_reason,
            reply.model_version,
            reply.host,
            now,
            charge.cost,
            key=request.key,
        )
        row = (
            request.stage,
            now,
            charge.prompt_bytes,
            charge.cost,
            reply.outcome,
            reply.finish_reason,
            reply.model_version,
            reply.host,
            charge.input_tokens,
            charge.output_tokens,
            reply.meter.reasoning_tokens,
            reply.text,
            reply.reasoning,
            json.dumps(request.messages) if request.sample else None,
            raw.status,
            json.dumps(dict(raw.headers)) if raw.headers else None,
            raw.body,
            charge.searches,
        )
        stored = _blank_if_prompt_cut(stored, request, (charge.prompt_bytes, charge.input_tokens), lambda: raw.body)
        self._uncommitted[request.key] = (stored, request.endpoint, row)

    def add_failure(self, request: Request, message: str) -> None:
        """Records why a call got no reply, to be written at the next commit."""
        self.failures[request.key] = self._new_failures[request.key] = message

    def add_billed_failure(self, request: Request, charge: Charge) -> None:
        """Counts an attempt that was paid for and gave no reply to store."""
        self._billed_failures.append((request, charge))

    def add_unconfirmed(self, endpoint: Endpoint, dollars: float) -> None:
        """Records an attempt that may be billed up to `dollars`. It counts as spent until it is removed."""
        _tally(self._added_tries, endpoint, dollars, 1)

    def remove_unconfirmed(self, endpoint: Endpoint, dollars: float) -> None:
        """Reverses `add_unconfirmed`, in the same commit as the reply or failure that holds the real cost."""
        _tally(self._removed_tries, endpoint, dollars, -1)

    def commit_unconfirmed(self) -> None:
        """Commits only the added unconfirmed attempts.

        Call it before sending them, so that their possible cost is on record even if the process is killed.
        """
        if self._added_tries:
            with transaction(self._connection):
                self._write_tries(self._added_tries)
            self._added_tries.clear()

    def _write_tries(self, changes: _Tries) -> None:
        rows = [(self._endpoint_id(endpoint), *change) for endpoint, change in changes.items()]
        self._connection.executemany(_ADD_UNCONFIRMED, rows)

    def commit(self) -> None:
        """Writes all buffered replies, failures and costs in one transaction."""
        if not (
            self._uncommitted or self._new_failures or self._billed_failures or self._added_tries or self._removed_tries
        ):
            return
        execute, many = self._connection.execute, self._connection.executemany
        with transaction(self._connection):
            self.cache_keys.save()
            ids = {each: self._endpoint_id(each) for each in {entry[1] for entry in self._uncommitted.values()}}
            (last,) = execute("SELECT coalesce(max(id), 0) FROM calls").fetchone()
            many(_INSERT, [(key, ids[endpoint], *row) for key, (_, endpoint, row) in self._uncommitted.items()])
            execute(_ADD_NEW_CALLS, (last,))
            for request, charge in self._billed_failures:
                attempt = {"endpoint": self._endpoint_id(request.endpoint), "stage": request.stage}
                execute(_ADD_ATTEMPT, attempt | charge._asdict())
            self._write_tries(self._added_tries)
            self._write_tries(self._removed_tries)
            failed = [(key, time.time(), message) for key, message in self._new_failures.items()]
            many("REPLACE INTO failures VALUES (?, ?, ?)", failed)
            now_answered = [(key,) for key in self._uncommitted if key in self.failures]
            many("DELETE FROM failures WHERE key = ?", now_answered)
        for (key,) in now_answered:
            del self.failures[key]
        self._uncommitted.clear()
        self._new_failures.clear()
        self._billed_failures.clear()
        self._added_tries.clear()
        self._removed_tries.clear()

    def set_prices(self, prices: Mapping[UsageKey, Tariff]) -> None:
        """Gives a cost to the calls that were made while their model had no price."""
        with transaction(self._connection):
            for key, price in prices.items():
                for statement in _SET_PRICE:
                    self._connection.execute(statement, key._asdict() | price._asdict())

    def usage(self, *, unpriced_only: bool = False) -> dict[UsageKey, Usage]:
        """Returns the usage totals by address, model and stage."""
        query = f"SELECT base_url, model, stage, {_TOTALS} WHERE priced <= ? GROUP BY 1, 2, 3"
        return {UsageKey(*row[:3]): Usage(*row[3:]) for row in self._connection.execute(query, (not unpriced_only,))}

    def usage_by_identity(self) -> dict[tuple[bytes, str], Usage]:
        """Returns the usage totals by endpoint identity and stage.

        The identity includes the params, which can make a model's replies much longer.
        """
        rows = self._connection.execute(f"SELECT identity, stage, {_TOTALS} GROUP BY 1, 2")
        return {(identity.encode(), stage): Usage(*totals) for identity, stage, *totals in rows}

    def spent(self) -> float:
        """Returns the US dollars that are known to have been billed, over all runs."""
        return self._connection.execute("SELECT total(cost) FROM usage").fetchone()[0]

    def unconfirmed(self) -> Unconfirmed:
        query = "SELECT coalesce(sum(tries), 0), total(nanodollars) / 1e9 FROM unconfirmed"
        return Unconfirmed(*self._connection.execute(query).fetchone())

    def host_limits(self) -> dict[bytes, HostLimit]:
        """Returns the token limits that each host is known to accept, by endpoint identity.

        They are learnt from batch requests that the host rejected.
        """
        query = "SELECT identity, parameter, largest, ceiling FROM host_limits JOIN endpoints ON endpoint = id"
        return {identity.encode(): HostLimit(*limit) for identity, *limit in self._connection.execute(query)}

    def set_host_limit(self, endpoint: Endpoint, limit: HostLimit) -> None:
        self._connection.execute("REPLACE INTO host_limits VALUES (?, ?, ?, ?)", (self._endpoint_id(endpoint), *limit))

    def _endpoint_id(self, endpoint: Endpoint) -> int:
        identity = endpoint.identity.decode("ascii")
        execute = self._connection.execute
        if found := execute("SELECT id FROM endpoints WHERE identity = ?", (identity,)).fetchone():
            return found[0]
        row = (identity, endpoint.stored_url, endpoint.model)
        return execute("INSERT INTO endpoints VALUES (NULL, ?, ?, ?)", row).lastrowid or 0


def _tally(changes: _Tries, endpoint: Endpoint, dollars: float, sign: int) -> None:
    if dollars:
        tries, nanodollars = changes.get(endpoint, (0, 0))
        changes[endpoint] = (tries + sign, nanodollars + sign * round(dollars * 1e9))


def _blank_if_prompt_cut(
    stored: Stored, request: Request, counts: tuple[int, int], body: Callable[[], bytes]
) -> Stored:
    """Returns the reply, but with no text and the outcome `PROMPT_CUT` if the host truncated its prompt.

    `counts` are the prompt's bytes and the tokens that the host reported for it.
    """
    if stored.outcome != "blocked" and was_cut(request, *counts, body):
        return stored._replace(outcome=PROMPT_CUT, text="")
    return stored._replace(is_size_unconfirmed=True) if is_size_unconfirmed(request, *counts, body) else stored


def _is_valid_row(row: tuple[Any, ...]) -> bool:
    return tuple(map(type, row[:-1])) == _STORED_TYPES and row[0] in _OUTCOMES and isinstance(row[-1], float | None)


def damaged(connection: sqlite3.Connection, what: str, remedy: str) -> InputError:
    """Returns the error for a damaged record, naming the store's file."""
    (path,) = connection.execute("SELECT file FROM pragma_database_list WHERE name = 'main'").fetchone()
    return InputError(f"{what} is damaged", remedy, file=path)
