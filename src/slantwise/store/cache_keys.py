"""Works out the cache key under which the store keeps a request's reply.

The key is usually the request's own hash. It differs in three cases: for a Python function, whose source code is part
of the key; for a model whose API key was replaced in the study file; and for calls that an earlier store format hashed
with a secret in plain text.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from slantwise.hashing import canonical
from slantwise.providers.base import KEY_VERSION, Endpoint, Request
from slantwise.providers.fingerprints import FINGERPRINT
from slantwise.providers.function_code import Sources, code_fingerprint
from slantwise.providers.secret_addresses import hide_tokens
from slantwise.providers.secret_params import hide_named_secrets, hide_secrets
from slantwise.store.database import bookkeeping_transaction

_IS_IN_USE = " UNION ALL ".join(
    f"SELECT 1 FROM {table} WHERE key = :key" for table in ("calls", "batch_requests", "exported", "failures")
)


class StoredSettings(NamedTuple):
    """The parts of an endpoint that go into request keys, as the store or a study file has them."""

    wire: str
    address: str
    model: str
    params: Mapping[str, Any]

    @property
    def identity(self) -> bytes:
        return canonical([KEY_VERSION, *self])

    def hidden(self) -> "StoredSettings":
        """Returns these settings with each secret replaced by its fingerprint."""
        return self._replace(address=hide_tokens(self.address), params=hide_secrets(self.params))


class _Identities(NamedTuple):
    current: bytes
    """The endpoint identity that goes into the keys of new calls."""
    earlier: tuple[bytes, ...]
    """The identities that an earlier store format may have used for the same calls."""


class CacheKeys:
    """Maps requests to the cache keys that one store uses for them."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        execute = connection.execute
        self._first_secrets: dict[str, str] = dict(execute("SELECT secret, first FROM replaced_secrets"))
        self.earlier_functions: dict[str, Sources | None] = {
            function: json.loads(sources or "null") for function, sources in execute("SELECT * FROM earlier_functions")
        }
        """For each function with replies from an earlier format, the code that they belong to, or None if unknown."""
        self._code: dict[str, str] = {}
        self._has_earlier_keys = bool(execute("SELECT 1 FROM earlier_keys LIMIT 1").fetchall())
        self._found: dict[bytes, bytes] = {}
        self._unscrubbed: defaultdict[bytes, list[bytes]] = defaultdict(list)
        for settings in stored_settings(connection):
            if (hidden := settings.hidden()) != settings:
                self._unscrubbed[hidden.identity].append(settings.identity)
        self._identities: WeakKeyDictionary[Endpoint, _Identities] = WeakKeyDictionary()

    def key_of(self, request: Request) -> bytes:
        """Returns the cache key of a request.

        A request whose key already differs from its own hash, such as one from a stored batch, keeps that key.
        """
        endpoint = request.endpoint
        current, earlier = self._identities_of(endpoint)
        if current == endpoint.identity and not (earlier or self._has_earlier_keys):
            return request.key
        if request.key != request.key_under(endpoint.identity):
            return request.key
        key, execute = request.key_under(current), self._connection.execute
        if rows := execute("SELECT earlier FROM earlier_keys WHERE key = ?", (key,)).fetchall():
            return rows[0][0]
        for earlier_key in map(request.key_under, earlier):
            if execute(_IS_IN_USE, {"key": earlier_key}).fetchall():
                self._found[key] = earlier_key
                return earlier_key
        return key

    def identity_of(self, endpoint: Endpoint) -> bytes:
        """Returns the identity that goes into an endpoint's cache keys. Endpoints with equal ones share replies."""
        return self._identities_of(endpoint).current

    def add_alias(self, request: Request, key: bytes) -> None:
        """Makes lookups of a request find the call that is stored under `key`, from the next `save` on."""
        self._found[request.key_under(self.identity_of(request.endpoint))] = key

    def first_secret(self, mark: str) -> str:
        """Returns the fingerprint that cache keys use for the API key whose fingerprint is `mark`.

        If that API key replaced others, this is the fingerprint of the first of them.
        """
        return self._first_secrets.get(mark, mark)

    def replace_secret(self, old: str, new: str) -> None:
        """Records that one API key replaced another, so that both share their replies. Both are fingerprints."""
        is_used = self._connection.execute("SELECT 1 FROM endpoints WHERE instr(identity, ?)", (new,)).fetchall()
        if not is_used and new not in (*self._first_secrets, *self._first_secrets.values()):
            self._first_secrets[new] = self.first_secret(old)
            self._identities.clear()

    def use_code(self, function: str, sources: Sources) -> None:
        """Registers a function's current source code, which becomes part of its cache keys.

        Earlier formats recorded no code, so their replies are attributed to the first code that is registered.
        """
        self._code[function] = code_fingerprint(sources)
        self._identities.clear()
        if sources and self.earlier_functions.get(function, {}) is None:
            self.earlier_functions[function] = sources
            with bookkeeping_transaction(self._connection):
                statement = "UPDATE earlier_functions SET sources = ? WHERE function = ? AND sources IS NULL"
                self._connection.execute(statement, (json.dumps(sources), function))

    def save(self) -> None:
        """Stores the earlier keys that lookups have found, and the API keys that were replaced."""
        with bookkeeping_transaction(self._connection):
            many = self._connection.executemany
            many("INSERT OR IGNORE INTO earlier_keys VALUES (?, ?)", self._found.items())
            many("INSERT OR IGNORE INTO replaced_secrets VALUES (?, ?)", self._first_secrets.items())
        self._has_earlier_keys |= bool(self._found)
        self._found.clear()

    def _identities_of(self, endpoint: Endpoint) -> _Identities:
        if (known := self._identities.get(endpoint)) is None:
            known = self._identities[endpoint] = self._compute_identities(endpoint)
        return known

    def _compute_identities(self, endpoint: Endpoint) -> _Identities:
        current = FINGERPRINT.sub(lambda mark: self.first_secret(mark[0]), endpoint.identity.decode()).encode()
        if endpoint.wire == "python":
            code = self._code.get(endpoint.model, "") if endpoint.code is None else endpoint.code
            if code not in ("", code_fingerprint(self.earlier_functions.get(endpoint.model) or {})):
                return _Identities(current + code.encode(), ())
        written = StoredSettings(endpoint.wire, endpoint.same_as or endpoint.base_url, endpoint.model, endpoint.params)
        format_8 = written._replace(params=hide_named_secrets(endpoint.params))
        earlier = dict.fromkeys([*self._unscrubbed.get(current, ()), written.identity, format_8.identity])
        return _Identities(current, tuple(each for each in earlier if each != current))


def stored_settings(connection: sqlite3.Connection) -> list[StoredSettings]:
    """Returns the settings of every endpoint that has been called or sent a batch."""
    rows = connection.execute("SELECT identity FROM endpoints ORDER BY id")
    found = [StoredSettings(*json.loads(identity)[1:]) for (identity,) in rows]
    for (text,) in connection.execute("SELECT settings FROM batch_endpoints"):
        batch = json.loads(text)
        address = batch.get("same_as") or batch["base_url"]
        found.append(StoredSettings(batch["wire"], address, batch["model"], batch["params"]))
    return found
