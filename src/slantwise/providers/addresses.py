"""Normalises a base URL, however it was pasted. The result is part of the stored request keys."""

import re
from urllib.parse import urlsplit

from slantwise.errors import InputError
from slantwise.providers.hosts import HOSTS

_PASTED_PATH = {
    "openai": r"/(chat/completions|responses)$",
    "anthropic": r"/v1(/messages)?$",
    "gemini": r"/models(/[^/]+)?$",
    "google-translate": r"/language/translate(/v2)?$",
    "deepl": r"/v2(/translate)?$",
}
# Servers that answer only under one path, for which a bare host is enough.
_ONLY_PATH = {
    "azure": "/openai/v1",
    "bedrock": "/openai/v1",
    "bedrock-anthropic": "/anthropic",
    "gemini": "/v1beta",
    "vertex": "/v1/publishers/google",
    "ollama": "/v1",
    "vllm": "/v1",
}
_DEFAULT_PORT = {"http": 80, "https": 443}
_KEY_REMEDY = "Put a key in an environment variable and name that in api_key_env"


def clean_base_url(text: str, provider: str, setting: str = "base_url") -> str:
    """Returns the normalised base URL, or raises InputError.

    Errors name the `setting`, and never repeat the address, which may hold a key.
    """
    text = text.strip()
    if not re.match(r"https?://", text, re.IGNORECASE):
        raise InputError(f"{setting} must begin with http:// or https://", "For example: http://127.0.0.1:8000/v1")
    try:
        parts = urlsplit(text)
        hostname, port = parts.hostname or "", parts.port
        hostname.encode("idna")
    except ValueError:
        raise InputError(f"{setting} has a host or port that cannot be read") from None
    if "@" in parts.netloc:
        raise InputError(f"{setting} holds a user name or password, which would be stored", _KEY_REMEDY)
    if provider == "azure" and "/deployments/" in parts.path:
        raise InputError(
            f"{setting} is Azure's older address of one deployment",
            "Use https://<resource>.openai.azure.com, and write the model as azure/<deployment>",
        )
    if "?" in text or "#" in text:
        raise InputError(f"{setting} has a part after ? or #", f"Remove it. {_KEY_REMEDY}")
    if not hostname or re.search(r"[\s<>{}\\]", text) or not text.isprintable():
        raise InputError(f"{setting} has no host, or holds a space or a placeholder")

    path = re.sub(_PASTED_PATH[HOSTS[provider].wire], "", parts.path.rstrip("/")).rstrip("/")
    if not path or (provider, path) == ("azure", "/openai"):
        path = _ONLY_PATH.get(provider, "")
    host = f"[{hostname}]" if ":" in hostname else hostname
    if port not in (None, _DEFAULT_PORT[parts.scheme]):
        host += f":{port}"
    return f"{parts.scheme}://{host}{path}"
