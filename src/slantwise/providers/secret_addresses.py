"""Finds secret tokens in the path of a URL. They are sent as written, but only their fingerprints are stored or shown.

The rule for which segments are tokens affects request keys, so a change here needs a migration for stored replies.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from slantwise.credentials import has_key_prefix, is_made_of_words, keys_in, mentions_a_key
from slantwise.providers.fingerprints import fingerprint

_SHORTEST_TOKEN = 8
_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_SECRET_OUTSIDE_PATH = re.compile(r"//[^/]*@|[?&][\w-]*(key|token|secret|sig|signature|code|password)=", re.IGNORECASE)
# These follow the base URL in an address that was pasted whole, and are never tokens.
_API_WORDS = re.compile(r"[\w.-]+:(stream)?generateContent", re.IGNORECASE)


@lru_cache(maxsize=256)
def hide_tokens(address: str) -> str:
    """Returns the address with a fingerprint in place of each token. Applying this twice changes nothing more."""
    return map_tokens(address, fingerprint)


def map_tokens(address: str, change: Callable[[str], str]) -> str:
    """Returns the address with `change` applied to each token, or to each fingerprint of one."""
    origin, segments = _split(address)
    return "/".join([*origin, *(change(now) if _is_token(before, now) else now for before, now in segments)])


def tokens_in(address: str) -> list[str]:
    return [now for before, now in _split(address)[1] if _is_token(before, now)]


def credentials_in_address(address: str) -> list[str]:
    """Returns the tokens that are certainly API keys.

    Any other token may be a deployment's id, which would determine the model that is called.
    """
    return [
        now
        for before, now in _split(address)[1]
        if _is_token(before, now) and (has_key_prefix(now) or mentions_a_key(f"{before} {now}"))
    ]


def is_url_with_secret(text: str) -> bool:
    """Tells whether a text is a URL that holds a password or a key, as a tool server's URL among params may."""
    return bool(_URL.fullmatch(text) and (_SECRET_OUTSIDE_PATH.search(text) or keys_in(text)))


def _split(address: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Returns a URL's parts up to the host, and each segment of its path paired with the segment before it."""
    parts = address.strip().split("/")
    path = parts[3:]
    return parts[:3], list(zip(["", *path], path, strict=False))


def _is_token(before: str, segment: str) -> bool:
    """Tells whether a path segment is a secret. A long segment counts as one unless it reads as an ordinary name."""
    if len(segment) < _SHORTEST_TOKEN or _API_WORDS.fullmatch(segment):
        return False
    follows_label = len(before) < _SHORTEST_TOKEN and mentions_a_key(before)
    return follows_label or mentions_a_key(segment) or not is_made_of_words(segment)
