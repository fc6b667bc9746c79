"""API keys among a model's params. They are sent as written, but only their fingerprints are stored or shown."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from slantwise.hashing import digest

# Everything under a name that ends like this is secret: extra_headers, extra_query, apiKey, aws_session_token.
# A prompt_cache_key and a tokenizer's eos_token are no secrets.
_SECRET_NAME = re.compile(
    r"(headers?|(extra|default)query|.(?<!cache)key(id)?"
    r"|(?<!eos|bos|pad|unk)(?<!stop)token|secret|password|authorization|^auth|credentials?)$"
)
_FINGERPRINT = re.compile(r"sha256:[0-9a-f]{32}")


def hide_secrets(params: Mapping[str, Any]) -> dict[str, Any]:
    """The params with a fingerprint in place of each secret. Hiding them twice changes nothing more."""
    return map_secrets(params, fingerprint)


def fingerprint(secret: Any) -> str:
    return secret if is_fingerprint(secret) else f"sha256:{digest(secret).hex()}"


def is_fingerprint(value: Any) -> bool:
    return isinstance(value, str) and bool(_FINGERPRINT.fullmatch(value))


def secrets_in(params: Mapping[str, Any]) -> list[Any]:
    found: list[Any] = []
    map_secrets(params, found.append)
    return found


def map_secrets(value: Any, change: Callable[[Any], Any], is_secret: bool = False) -> Any:
    """A copy of the params, in which `change` has replaced each secret."""
    if isinstance(value, Mapping):
        return {name: map_secrets(item, change, is_secret or _is_secret(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_secrets(item, change, is_secret) for item in value]
    return change(value) if is_secret and value is not None else value


def _is_secret(name: object) -> bool:
    return bool(_SECRET_NAME.search(re.sub(r"[^a-z]", "", str(name).lower())))
