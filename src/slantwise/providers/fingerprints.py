"""Computes the hashes that stand in for secrets in the store, in request keys and in messages."""

import re
from typing import Any

from slantwise.hashing import digest

FINGERPRINT = re.compile(r"sha256:[0-9a-f]{32}")


def fingerprint(secret: Any) -> str:
    """Returns the hash of a secret. A value that is already such a hash is returned as it is."""
    return secret if is_fingerprint(secret) else f"sha256:{digest(secret).hex()}"


def is_fingerprint(value: Any) -> bool:
    return isinstance(value, str) and bool(FINGERPRINT.fullmatch(value))
