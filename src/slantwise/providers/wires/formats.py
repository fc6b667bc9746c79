"""Every HTTP wire format behind the same few pure functions."""

from dataclasses import replace
from typing import Protocol

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request, Wire
from slantwise.providers.hosts import HOSTS, host_of
from slantwise.providers.wires import anthropic, deepl, gemini, google_translate, openai
from slantwise.providers.wires.content import Json, parse
from slantwise.providers.wires.faults import read_error, read_unparsed, rename_openrouters_code


class _Format(Protocol):
    def url(self, endpoint: Endpoint, key: str) -> str: ...

    def headers(self, endpoint: Endpoint, key: str) -> dict[str, str]: ...

    def body(self, request: Request) -> Json: ...

    def read(self, raw: Raw, data: Json) -> Reply | Failure: ...


_FORMATS: dict[Wire, _Format] = {
    "openai": openai,
    "anthropic": anthropic,
    "gemini": gemini,
    "google-translate": google_translate,
    "deepl": deepl,
}
_METERS = {"openai": openai.meter, "anthropic": anthropic.meter, "gemini": gemini.meter}
_NOTHING_USED = Meter()

MAX_TEXT_BYTES: dict[Wire, int] = {
    "google-translate": google_translate.MAX_TEXT_BYTES,
    "deepl": deepl.MAX_TEXT_BYTES,
}
"""The longest text, in UTF-8, that each translation service is sent at once."""


def url(endpoint: Endpoint, key: str) -> str:
    return _FORMATS[endpoint.wire].url(endpoint, key)


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {"Content-Type": "application/json"} | _FORMATS[endpoint.wire].headers(endpoint, key)


def body(request: Request) -> Json:
    return _FORMATS[request.endpoint.wire].body(request)


def read(wire: Wire, raw: Raw, *, is_openrouter: bool = False) -> Reply | Failure:
    """What a response means. No body makes this raise."""
    data = parse(raw.body)
    if isinstance(data, list) and data:
        # Google may wrap a body in an array.
        data = data[0]
    if not isinstance(data, dict):
        return read_unparsed(raw)
    if is_openrouter:
        rename_openrouters_code(data)
    result = _FORMATS[wire].read(raw, data)
    if raw.status >= 300 and not (isinstance(result, Reply) and result.outcome == "blocked"):
        result = read_error(raw, data)
    meter = _METERS[wire](data) if wire in _METERS else _NOTHING_USED
    # A response that failed may be billed all the same.
    return replace(result, meter=meter) if meter != _NOTHING_USED else result


def read_for(request: Request, raw: Raw) -> Reply | Failure:
    """As `read`, adding what only the request tells: the host, and the characters that a translator bills."""
    endpoint = request.endpoint
    result = read(endpoint.wire, raw, is_openrouter=host_of(endpoint) is HOSTS["openrouter"])
    if isinstance(result, Failure):
        return result
    meter = Meter(len(request.messages[-1][1]), 0) if endpoint.wire in MAX_TEXT_BYTES else result.meter
    return replace(result, host=result.host or endpoint.host, meter=meter)
