"""Removes from a store the secrets that earlier formats kept: tokens in addresses, and API keys among params."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from slantwise.files.yaml import Document
from slantwise.providers.blanking import Blanker
from slantwise.providers.fingerprints import is_fingerprint
from slantwise.providers.secret_addresses import hide_tokens, tokens_in
from slantwise.providers.secret_params import hide_secrets, secrets_in
from slantwise.store.cache_keys import StoredSettings, stored_settings
from slantwise.store.database import rewrite_file, transaction
from slantwise.study.redaction import secrets_of_study, without_secrets

_SHORTEST_ECHO = 8
# The columns that hold what a server sent back, or what was made from that.
_ECHOES = {
    "calls": ("text", "reasoning", "finish_reason", "model_version", "host", "messages", "headers", "body"),
    "failures": ("message",),
    "batch_requests": ("messages",),
    "sample_units": ("items",),
    "retired_items": ("item",),
}
_TEXTS_SEEN = {"labels": "seen", "comparisons": "seen", "sample_units": "items", "retired_items": "item"}


def needs_scrubbing(connection: sqlite3.Connection) -> bool:
    """Tells whether a store has yet to be scrubbed. The answer is False for a read-only store, which cannot be."""
    (is_read_only,) = connection.execute("PRAGMA query_only").fetchone()
    return not is_read_only and bool(connection.execute("SELECT 1 FROM scrub_pending").fetchall())


def stored_secrets(connection: sqlite3.Connection) -> list[str]:
    """Returns the secrets that the store holds in plain text."""
    found: list[Any] = []
    for settings in stored_settings(connection):
        found += [*tokens_in(settings.address), *secrets_in(settings.params)]
    for (text,) in connection.execute("SELECT settings FROM batch_endpoints"):
        found += tokens_in(json.loads(text)["base_url"])
    for (text,) in connection.execute("SELECT study FROM waves"):
        found += secrets_of_study(_document(text) or Document({}, None))
    return list(dict.fromkeys(str(secret) for secret in found if not is_fingerprint(secret)))


def echoed_secrets(connection: sqlite3.Connection) -> list[str]:
    """Returns the stored secrets that should be blanked wherever a server has repeated them.

    A short secret, or one that is part of a model's name, is left out because it may appear in a reply for another
    reason.
    """
    models = " ".join(settings.model for settings in stored_settings(connection)).casefold()
    return [
        each for each in stored_secrets(connection) if len(each) >= _SHORTEST_ECHO and each.casefold() not in models
    ]


def scrub(connection: sqlite3.Connection, text_hash: Callable[[str], str]) -> None:
    """Replaces the secrets with fingerprints, blanks them in replies, and wipes the old bytes from the file and log.

    Call `CacheKeys.save` first, because a secret that is gone can no longer lead to the calls that were made with it.
    A scrub that is interrupted is finished by the next one. `text_hash` is the hash by which labels name an answer.
    """
    secrets = echoed_secrets(connection)
    with transaction(connection):
        _rewrite(connection, "endpoints", "identity", _hidden_identity)
        _rewrite(connection, "batch_endpoints", "settings", _hidden_settings)
        _rewrite(connection, "waves", "study", _hidden_snapshot)
        connection.create_function("hide_tokens", 1, hide_tokens)
        for table in ("endpoints", "batch_queues"):
            connection.execute(f"UPDATE OR REPLACE {table} SET base_url = hide_tokens(base_url)")
        if secrets:
            _blank_echoes(connection, Blanker(secrets), text_hash)
    if rewrite_file(connection):
        with transaction(connection):
            connection.execute("DELETE FROM scrub_pending")


def _rewrite(connection: sqlite3.Connection, table: str, column: str, hide: Callable[[str], str]) -> None:
    """Applies `hide` to every value in a column of JSON.

    Rows that become equal are kept distinct by trailing spaces, since other tables refer to each of them.
    """
    rows = dict(connection.execute(f"SELECT rowid, {column} FROM {table}"))
    for row, text in rows.items():
        if (hidden := hide(text)) != text:
            while hidden in rows.values():
                hidden += " "
            rows[row] = hidden
            connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (hidden, row))


def _hidden_identity(text: str) -> str:
    settings = StoredSettings(*json.loads(text)[1:])
    return text if settings.hidden() == settings else settings.hidden().identity.decode()


def _hidden_settings(text: str) -> str:
    settings = json.loads(text)
    hidden = {name: hide_tokens(settings[name]) for name in ("base_url", "same_as") if name in settings}
    hidden = settings | hidden | {"params": hide_secrets(settings["params"])}
    return text if hidden == settings else json.dumps(hidden)


def _hidden_snapshot(text: str) -> str:
    if (document := _document(text)) is None or (hidden := without_secrets(document)).data == document.data:
        return text
    return json.dumps(json.loads(text) | {"data": hidden.data, "spellings": list(hidden.spellings.items())})


def _document(snapshot: str) -> Document | None:
    """Parses a wave's stored study file. Returns None if it is damaged, which is reported when the wave is read."""
    try:
        study = json.loads(snapshot)
        return Document(study["data"], None, spellings={tuple(where): text for where, text in study["spellings"]})
    except (ValueError, LookupError, TypeError):
        return None


def _blank_echoes(connection: sqlite3.Connection, blanker: Blanker, text_hash: Callable[[str], str]) -> None:
    def blank(value: Any) -> Any:
        return blanker.text(value) if isinstance(value, str) else blanker.body(value) if value else value

    connection.create_function("blank", 1, blank)
    # A label belongs to the text that was read, so it must follow that text to its blanked form.
    changed = connection.execute("SELECT DISTINCT text, blank(text) FROM calls WHERE text != blank(text)")
    for old, new in changed.fetchall():
        for table, column in _TEXTS_SEEN.items():
            statement = f"UPDATE {table} SET {column} = replace({column}, :old, :new) WHERE instr({column}, :old)"
            connection.execute(statement, {"old": text_hash(old), "new": text_hash(new)})
    for table, columns in _ECHOES.items():
        for column in columns:
            connection.execute(f"UPDATE {table} SET {column} = blank({column}) WHERE {column} != blank({column})")
