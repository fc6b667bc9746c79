"""Stores the jobs of providers' batch APIs and their requests, from before they are sent until their replies are
stored.

A batch is a draft until it is sent. It is then outstanding until its results have been collected.
"""

import json
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from slantwise.providers.base import Endpoint, Price, Request
from slantwise.providers.fingerprints import FINGERPRINT
from slantwise.providers.reply_limits import NO_LIMITS, ReplyLimits
from slantwise.providers.secret_addresses import hide_tokens
from slantwise.providers.secret_params import hide_secrets
from slantwise.store.calls import damaged
from slantwise.store.database import transaction

_SETTINGS = ("name", "provider", "wire", "base_url", "model", "same_as", "api_key_env", "price")
_LINE = "SELECT key, endpoint, stage, sample, messages, reserved, reply_limits FROM batch_requests"


class Batch(NamedTuple):
    """A stored batch, with the totals of its requests."""

    id: int
    token: str
    """A random name that is sent in the batch's metadata, by which it can be found again after a crash."""
    endpoint: Endpoint
    """The endpoint of the batch's first request. The other requests' endpoints differ at most in their parameters."""
    sent: float
    """The Unix time at which the batch was sent, or 0 for a draft."""
    listed_since: float
    """The creation time, by the provider's clock, of its newest batch just before this one was sent."""
    remote: str
    """The provider's id for the batch. It is blank until the provider is known to have the batch."""
    requests: int
    prompt_bytes: int
    reserved: float
    """The US dollars of the budget that are reserved for the batch."""


class Line(NamedTuple):
    """A request in a batch, with its worst-case cost and the reply limits that the budget added to enforce that."""

    request: Request
    reserved: float
    limits: ReplyLimits


class Waiting(NamedTuple):
    """The number and total prompt size of the outstanding requests of one endpoint and stage."""

    endpoint: Endpoint
    stage: str
    requests: int
    prompt_bytes: int


class Batches:
    """The store's tables of batches and their requests."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._execute = connection.execute
        self._endpoints: dict[int, Endpoint] = {}
        self._endpoint_ids: dict[Endpoint, int] = {}

    def outstanding(self) -> list[Batch]:
        """Returns the batches that were sent and have not been collected."""
        return self._batches("sent IS NOT NULL")

    def borrow_headers(self, endpoints: Iterable[Endpoint]) -> None:
        """Restores the headers and URL tokens of outstanding batches, which the store does not keep.

        They are copied from the study's current endpoint that has the same address and API key variable.
        """
        lacking = {_account(batch.endpoint) for batch in self.outstanding()}
        if not lacking:
            return
        matched: set[int] = set()
        for endpoint in endpoints:
            for number, stored in self._endpoints.items():
                is_own = _account(stored) == _account(endpoint)
                if is_own or (number not in matched and _server(stored) == _server(endpoint)):
                    self._endpoints[number] = replace(stored, base_url=endpoint.base_url, headers=endpoint.headers)
                    matched |= {number} if is_own or endpoint.headers else set()
            lacking.discard(_account(endpoint))
            if not lacking:
                return

    def drafts(self) -> list[Batch]:
        return self._batches("sent IS NULL")

    def waiting(self) -> list[Waiting]:
        rows = self._execute(
            """SELECT r.endpoint, stage, count(*), sum(prompt_bytes) FROM batch_requests r
               JOIN batches b ON b.id = batch WHERE sent IS NOT NULL GROUP BY 1, 2"""
        ).fetchall()
        return [Waiting(self._endpoint(endpoint), *rest) for endpoint, *rest in rows]

    def is_sent(self, key: bytes) -> bool:
        """Tells whether the request with this key is in an outstanding batch."""
        query = "SELECT 1 FROM batch_requests JOIN batches ON id = batch WHERE key = ? AND sent IS NOT NULL"
        return bool(self._execute(query, (key,)).fetchall())

    def holds(self, key: bytes) -> bool:
        """Tells whether the request with this key is in an outstanding batch or in a draft."""
        return bool(self._execute("SELECT 1 FROM batch_requests WHERE key = ?", (key,)).fetchall())

    def remote_ids(self) -> set[str]:
        return {remote for (remote,) in self._execute("SELECT remote FROM batches WHERE remote IS NOT NULL")}

    def line(self, batch: Batch, key: bytes) -> Line | None:
        rows = self._execute(f"{_LINE} WHERE key = ? AND batch = ?", (key, batch.id)).fetchall()
        return self._line(*rows[0]) if rows else None

    def requests(self, batch: Batch) -> Iterator[Request]:
        """Yields a batch's requests as they are to be sent, with the reply limits that the budget added."""
        for row in self._execute(f"{_LINE} WHERE batch = ? ORDER BY rowid", (batch.id,)):
            line = self._line(*row)
            yield line.limits.applied_to(line.request)

    def unanswered(self, batch: Batch) -> list[bytes]:
        """Returns the keys of a batch's requests that have no stored reply."""
        query = "SELECT key FROM batch_requests WHERE batch = ? AND key NOT IN (SELECT key FROM calls)"
        return [key for (key,) in self._execute(query, (batch.id,))]

    def draft(self, endpoint: Endpoint) -> int:
        """Creates an empty draft batch, and returns its id."""
        row = (secrets.token_hex(16), self._endpoint_id(endpoint))
        return self._execute("INSERT INTO batches (token, endpoint) VALUES (?, ?)", row).lastrowid or 0

    def add(self, draft: int, line: Line, prompt_bytes: int) -> None:
        request, limits = line.request, json.dumps(line.limits)
        # A model's earlier reply is stored with its raw response as a third item.
        responses = iter(request.earlier_responses)
        turns = [[role, text, *islice(responses, role == "assistant")] for role, text in request.messages]
        messages = json.dumps(turns, ensure_ascii=False).encode("utf-8", "replace").decode("utf-8")
        endpoint, sample = self._endpoint_id(request.endpoint), json.dumps(request.sample)
        row = (request.key, draft, endpoint, request.stage, prompt_bytes, line.reserved, sample, messages, limits)
        self._execute("INSERT INTO batch_requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def mark_sent(self, batch: Batch, listed_since: float) -> None:
        """Records that a batch is about to be sent.

        The write is flushed to disk before this returns, so that even a power cut cannot hide that money may have been
        spent.
        """
        (usual,) = self._execute("PRAGMA synchronous").fetchone()
        self._execute("PRAGMA synchronous = FULL")
        try:
            row = (time.time(), listed_since, batch.id)
            self._execute("UPDATE batches SET sent = ?, listed_since = ? WHERE id = ?", row)
        finally:
            self._execute(f"PRAGMA synchronous = {usual}")

    def mark_found(self, batch: Batch, remote: str) -> Batch:
        """Records the provider's id for a batch, and returns the batch with that id."""
        self._execute("UPDATE batches SET remote = ? WHERE id = ?", (remote, batch.id))
        return batch._replace(remote=remote)

    def end(self, batch: Batch, misses: Iterable[tuple[bytes, int]]) -> None:
        """Marks a batch as collected, and deletes its requests.

        `misses` pairs request keys with the amounts to add to their counts of failed batches.
        """
        with transaction(self.connection):
            self.connection.executemany(
                "INSERT INTO batch_misses VALUES (?, ?) ON CONFLICT DO UPDATE SET misses = misses + excluded.misses",
                misses,
            )
            self._execute("DELETE FROM batch_requests WHERE batch = ?", (batch.id,))
            self._execute("UPDATE batches SET ended = ? WHERE id = ?", (time.time(), batch.id))

    def forget(self, batch: Batch) -> None:
        """Drops a batch that cannot be collected, which makes its requests pending again."""
        self._execute("DELETE FROM batches WHERE id = ?", (batch.id,))

    def forget_drafts(self) -> None:
        self._execute("DELETE FROM batches WHERE sent IS NULL")

    def misses(self, key: bytes) -> int:
        """Returns how many failed batches are counted against the request with this key."""
        rows = self._execute("SELECT misses FROM batch_misses WHERE key = ?", (key,)).fetchall()
        return rows[0][0] if rows else 0

    def queue_limit(self, endpoint: Endpoint) -> int | None:
        """Returns how many prompt bytes may wait in batches for this model, or None if no limit has been learnt."""
        query = "SELECT prompt_bytes FROM batch_queues WHERE base_url = ? AND model = ?"
        rows = self._execute(query, (hide_tokens(endpoint.base_url), endpoint.model)).fetchall()
        return rows[0][0] if rows else None

    def set_queue_limit(self, endpoint: Endpoint, prompt_bytes: int) -> None:
        row = (hide_tokens(endpoint.base_url), endpoint.model, prompt_bytes)
        self._execute("REPLACE INTO batch_queues VALUES (?, ?, ?)", row)

    def _batches(self, condition: str) -> list[Batch]:
        rows = self._execute(
            f"""SELECT id, token, b.endpoint, coalesce(sent, 0), coalesce(listed_since, 0), coalesce(remote, ''),
                       count(*), sum(prompt_bytes), total(reserved)
                FROM batches b JOIN batch_requests ON batch = id WHERE {condition} GROUP BY id ORDER BY id"""
        ).fetchall()
        return [Batch(number, token, self._endpoint(endpoint), *rest) for number, token, endpoint, *rest in rows]

    def _line(
        self, key: bytes, endpoint: int, stage: str, sample: str, messages: str, reserved: float, limits: str | None
    ) -> Line:
        try:
            turns = json.loads(messages)
            pairs = tuple((role, text) for role, text, *_ in turns)
            repeat_and_wave: Any = tuple(json.loads(sample) or ()) or None
            added = ReplyLimits(*json.loads(limits)) if limits else NO_LIMITS
        except (ValueError, TypeError):
            raise damaged(self.connection, "A request that waits in a batch", "Restore the store from a copy") from None
        request = Request(self._endpoint(endpoint), pairs, stage, sample=repeat_and_wave)
        request.key, request.earlier_responses = key, tuple(response for turn in turns for response in turn[2:])
        return Line(request, reserved, added)

    def _endpoint(self, number: int) -> Endpoint:
        if number not in self._endpoints:
            (text,) = self._execute("SELECT settings FROM batch_endpoints WHERE id = ?", (number,)).fetchone()
            settings = json.loads(text)
            price = settings.pop("price")
            self._endpoints[number] = Endpoint(**settings, price=price and Price(*price))
        return self._endpoints[number]

    def _endpoint_id(self, endpoint: Endpoint) -> int:
        if endpoint not in self._endpoint_ids:
            public = {name: getattr(endpoint, name) for name in _SETTINGS} | {"params": hide_secrets(endpoint.params)}
            public |= {"base_url": hide_tokens(endpoint.base_url), "same_as": hide_tokens(endpoint.same_as)}
            settings = (json.dumps(public),)
            self._execute("INSERT OR IGNORE INTO batch_endpoints VALUES (NULL, ?)", settings)
            (number,) = self._execute("SELECT id FROM batch_endpoints WHERE settings = ?", settings).fetchone()
            self._endpoint_ids[endpoint] = number
            # Drafts are sent by the run that made them, with the headers and secrets that the store leaves out.
            self._endpoints[number] = endpoint
        return self._endpoint_ids[endpoint]


def _account(endpoint: Endpoint) -> tuple[str, str | None, str]:
    return hide_tokens(endpoint.base_url), endpoint.api_key_env, endpoint.model


def _server(endpoint: Endpoint) -> tuple[str, str | None]:
    """Returns an endpoint's address without tokens, and the name of its API key variable.

    The tokens are left out because they may have been replaced since a batch was sent.
    """
    return FINGERPRINT.sub("", hide_tokens(endpoint.base_url)), endpoint.api_key_env
