"""Provides canonical JSON and the hashes built on it. Stored keys depend on every byte that is produced here."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=True, allow_nan=False)


def canonical(value: Any) -> bytes:
    """Returns JSON that is identical for equal values: keys are sorted, text is ASCII, and 1.0 is written as 1."""
    return _ENCODER.encode(_plain(value)).encode("ascii")


def digest(value: Any) -> bytes:
    """Returns the first 128 bits of the SHA-256 hash of a value's canonical JSON."""
    return hashlib.sha256(canonical(value)).digest()[:16]


def chance(*parts: str | int) -> int:
    """Returns a uniform pseudo-random 64-bit integer that is a hash of the arguments.

    It takes the place of a random number generator, so that no draw depends on which other draws were made.
    """
    text = "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
