"""Redacts API keys from what a server or a function sends back, before that is stored or shown."""

import re
from collections.abc import Iterable, Mapping

from slantwise.credentials import HIDDEN_KEY, keys_in
from slantwise.providers.base import Endpoint
from slantwise.providers.headers import header_secrets
from slantwise.providers.secret_addresses import tokens_in
from slantwise.providers.secret_params import secrets_in

# Providers quote a bad key with its middle starred out.
_STARRED_KEY = re.compile(r"[\w-]*\*{3,}[\w-]+")


class Blanker:
    """Replaces each of some secrets with `[key]`, also where JSON or a URL has escaped it."""

    def __init__(self, secrets: Iterable[object]) -> None:
        written = [str(secret) for secret in secrets]
        # A server may quote a key without what stood around it, such as the word Bearer.
        keys = {key for text in written if text.strip() for key in (text.split()[-1], *keys_in(text))}
        self._any = _matcher(keys)
        self._real = _matcher({key for key in keys if not _is_placeholder(key)})

    def body(self, body: bytes) -> bytes:
        """Redacts the secrets in a response body.

        Placeholder keys such as `none` are left, because replacing an ordinary word would change answers.
        """
        return self._real.sub(HIDDEN_KEY.encode(), body) if self._real else body

    def text(self, text: str) -> str:
        """Redacts the secrets in a text, by the same rules as `body`."""
        return self.body(text.encode("utf-8", "surrogatepass")).decode("utf-8", "surrogatepass")

    def message(self, message: str) -> str:
        """Redacts all secrets in an error message, including placeholder keys and keys that are partly starred out."""
        if not self._any:
            return message
        blanked = self._any.sub(HIDDEN_KEY.encode(), message.encode("utf-8", "replace")).decode("utf-8")
        return _STARRED_KEY.sub(HIDDEN_KEY, blanked)


def secrets_of(endpoint: Endpoint, env: Mapping[str, str]) -> list[object]:
    """Returns every secret that a call to this endpoint carries, in its key, headers, address and params."""
    key = env.get(endpoint.api_key_env or "", "")
    # Some servers have the model's name in their path, and replies must still say which model gave them.
    tokens = [token for token in tokens_in(endpoint.base_url) if token.casefold() not in endpoint.model.casefold()]
    return [key, *header_secrets(endpoint, env), *tokens, *secrets_in(endpoint.params)]


def _is_placeholder(key: str) -> bool:
    return len(key) < 6 or (len(key) < 16 and key.isalpha())


def _matcher(keys: set[str]) -> re.Pattern[bytes] | None:
    patterns = "|".join(map(_spellings, sorted(keys, key=len, reverse=True)))
    return re.compile(patterns.encode("utf-8", "replace")) if keys else None


def _spellings(key: str) -> str:
    """Returns a regular expression that matches a key as written, and as JSON or a URL may escape it."""
    pattern = "".join(
        char if char.isalnum() else rf"(?:\\*{re.escape(char)}|(?i:%{ord(char):02x}|\\+u{ord(char):04x}))"
        for char in key
    )
    return rf"\b{pattern}\b" if _is_placeholder(key) else pattern
