"""Finds API keys among a model's params. They are sent as written, but only their fingerprints are stored or shown."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from slantwise.credentials import has_key_prefix
from slantwise.providers.fingerprints import fingerprint, is_fingerprint
from slantwise.providers.secret_addresses import is_url_with_secret

# Everything under a name that ends like this is secret: extra_headers, extra_query, apiKey, aws_session_token.
# A prompt_cache_key and a tokenizer's eos_token are no secrets.
_SECRET_NAME = re.compile(
    r"(headers?|(extra|default)query|.(?<!cache)key(id)?"
    r"|(?<!eos|bos|pad|unk)(?<!stop)token|secret|password|authorization|^auth|credentials?)$"
)
_OTHER_SECRET_NAME = re.compile(r"(^keys?|apikeys|passwd|pwd|passphrase|bearer|cookie|signature|jwt|connectionstring)$")
# These names hold credentials. Other secrets, such as a routing header, may determine which model is called.
_CREDENTIAL_NAME = re.compile(r"(^key|(api|access|secret|subscription)key|token|secret|password|authorization|^auth)$")
_SHORTEST_CREDENTIAL = 12
_SHORTEST_PIN = 6


def hide_secrets(params: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the params with a fingerprint in place of each secret. Applying this twice changes nothing more."""
    return map_secrets(params, fingerprint)


def hide_named_secrets(params: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the params as they went into the request keys of store format 8.

    That format recognised a secret only by its name, from a shorter list, and never by the look of its value.
    """
    return _mapped(params, (), lambda names, value: fingerprint(value) if _has_name(names, _SECRET_NAME) else value)


def map_secrets(params: Mapping[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """Returns a copy of the params with `change` applied to each secret."""
    return _mapped(params, (), lambda names, value: change(value) if _is_secret(names, value) else value)


def secrets_in(params: Mapping[str, Any]) -> list[Any]:
    return [value for names, value in _leaves(params) if _is_secret(names, value)]


def credentials_in(params: Mapping[str, Any]) -> list[str]:
    """Returns the secrets that serve only for authentication, so that replacing one leaves the model the same."""
    return [
        value
        for names, value in _leaves(params)
        if isinstance(value, str)
        and len(value) >= _SHORTEST_CREDENTIAL
        and _is_secret(names, value)
        and (_has_name(names[-1:], _CREDENTIAL_NAME) or _is_a_key(value))
    ]


def drop_secrets(value: Any, names: tuple[str, ...] = ()) -> Any:
    """Returns the params without their secrets, for a file that others will read.

    Switches, small numbers and the fields of a JSON schema stay, though they may be named like a secret.
    """
    if isinstance(value, Mapping):
        kept = {name: drop_secrets(item, (*names, str(name))) for name, item in value.items()}
        return {name: item for name, item in kept.items() if item == value[name] or item not in (None, {}, [])}
    if isinstance(value, list | tuple):
        return [kept for item in value if (kept := drop_secrets(item, names)) is not None or item is None]
    is_too_short = not isinstance(value, str) and len(str(value)) < _SHORTEST_PIN
    return None if _is_secret(() if "properties" in names else names, value) and not is_too_short else value


def _mapped(value: Any, names: tuple[str, ...], change: Callable[[tuple[str, ...], Any], Any]) -> Any:
    """Returns a copy of nested data with each leaf replaced by `change(names, leaf)`, where `names` is its path."""
    if isinstance(value, Mapping):
        return {name: _mapped(item, (*names, str(name)), change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(item, names, change) for item in value]
    return None if value is None else change(names, value)


def _leaves(params: Mapping[str, Any]) -> list[tuple[tuple[str, ...], Any]]:
    found: list[tuple[tuple[str, ...], Any]] = []
    _mapped(params, (), lambda names, value: found.append((names, value)))
    return found


def _is_secret(names: tuple[str, ...], value: Any) -> bool:
    if _has_name(names, _SECRET_NAME) or _has_name(names[-1:], _OTHER_SECRET_NAME):
        return True
    return isinstance(value, str) and (is_fingerprint(value) or _is_a_key(value) or is_url_with_secret(value))


def _is_a_key(value: str) -> bool:
    word = value.removeprefix("Bearer ")
    return bool(re.fullmatch(r"[\w.~+/=-]+", word)) and (word != value or has_key_prefix(word))


@lru_cache(maxsize=1024)
def _has_name(names: tuple[str, ...], pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(re.sub(r"[^a-z]", "", name.lower())) for name in names)
