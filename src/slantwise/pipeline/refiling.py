"""Keeps stored replies usable when an API key that is part of their request keys is replaced or removed."""

import sqlite3
from collections.abc import Callable, Iterable

from slantwise.files.yaml import Document
from slantwise.pipeline.attachment import text_hash
from slantwise.providers.base import Endpoint, Request
from slantwise.providers.blanking import Blanker
from slantwise.runner.work import Work
from slantwise.store.cache_keys import CacheKeys
from slantwise.store.calls import Calls, Stored
from slantwise.store.scrubbing import echoed_secrets, needs_scrubbing, scrub, stored_secrets
from slantwise.store.waves import WaveLog
from slantwise.study.design import Design
from slantwise.study.redaction import replaced_keys, secrets_of_study


def follow_replaced_keys(design: Design, waves: WaveLog, cache_keys: CacheKeys) -> None:
    """Tells the store to treat requests that carry a new API key as the same as those that carried the old one."""
    if not (waves.last_run and secrets_of_study(design.document)):
        return
    last_run = Document(waves.snapshot(waves.last_run).study["data"], None)
    for old, new in replaced_keys(last_run, design.document):
        cache_keys.replace_secret(old, new)
    first_with: dict[bytes, Endpoint] = {}
    for endpoint in design.roster.endpoints:
        if (other := first_with.setdefault(cache_keys.identity_of(endpoint), endpoint)).identity != endpoint.identity:
            raise design.document.error(
                design.roster.places[endpoint.name],
                f"'{endpoint.name}' would share the replies of '{other.name}', since one's key replaced the other's",
                "Remove one entry, or set another output",
            )


def remove_stored_secrets(connection: sqlite3.Connection, calls: Calls, works: Callable[[], Iterable[Work]]) -> None:
    """Removes the secrets from a store of an earlier format, once. `works` returns the units of work of every wave.

    Removing a secret changes some request keys. The store does not hold the judges' prompts, so the new keys can only
    be found by going through the units of work.
    """
    if not needs_scrubbing(connection):
        return
    if stored_secrets(connection):
        blanker = Blanker(echoed_secrets(connection))

        def look_up(request: Request) -> Stored | None:
            stored = calls.lookup(request)
            # An answer that echoed a secret is about to lose it, and so is every prompt that quotes the answer.
            messages = tuple((role, blanker.text(text)) for role, text in request.messages)
            if stored and messages != request.messages:
                blanked = Request(
                    request.endpoint, messages, request.stage, sample=request.sample, choices=request.choices
                )
                calls.cache_keys.add_alias(blanked, request.key)
            return stored

        for work in works():
            work(look_up)
        calls.cache_keys.save()
    scrub(connection, text_hash)
