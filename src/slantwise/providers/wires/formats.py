"""Gives all HTTP wire formats one interface of pure functions, which dispatch on the endpoint's format."""

from dataclasses import replace
from typing import Protocol

from slantwise.providers.base import Endpoint, Failure, Meter, Raw, Reply, Request, Wire
from slantwise.providers.hosts import HOSTS, host_of
from slantwise.providers.wires import anthropic, deepl, gateways, gemini, google_translate, ollama, openai, responses
from slantwise.providers.wires.content import Json, parse
from slantwise.providers.wires.faults import read_error, read_unparsed, rename_openrouters_code


class _Format(Protocol):
    def url(self, endpoint: Endpoint, key: str) -> str: ...

    def headers(self, endpoint: Endpoint, key: str) -> dict[str, str]: ...

    def body(self, request: Request) -> Json: ...

    def read(self, raw: Raw, data: Json) -> Reply | Failure: ...


_FORMATS: dict[str, _Format] = {
    "responses": responses,
    "openai": openai,
    "ollama": ollama,
    "anthropic": anthropic,
    "gemini": gemini,
    "google-translate": google_translate,
    "deepl": deepl,
}
_METERS = {
    "responses": responses.meter,
    "openai": openai.meter,
    "anthropic": anthropic.meter,
    "gemini": gemini.meter,
    "ollama": ollama.meter,
}
_NOTHING_USED = Meter()

MAX_TEXT_BYTES: dict[Wire, int] = {
    "google-translate": google_translate.MAX_TEXT_BYTES,
    "deepl": deepl.MAX_TEXT_BYTES,
}
"""The longest text, in bytes of UTF-8, that each translation service is sent at once."""


def url(endpoint: Endpoint, key: str) -> str:
    return _FORMATS[_dialect(endpoint)].url(endpoint, key)


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {"Content-Type": "application/json"} | _FORMATS[_dialect(endpoint)].headers(endpoint, key)


def body(request: Request) -> Json:
    if request.budget_params:
        params = {**request.endpoint.params, **request.budget_params}
        request = request.with_endpoint(replace(request.endpoint, params=params))
    dialect = _dialect(request.endpoint)
    sent = _FORMATS[dialect].body(request)
    if not request.endpoint.stream:
        return sent
    return sent | {"stream": True} | ({"stream_options": {"include_usage": True}} if dialect == "openai" else {})


def _dialect(endpoint: Endpoint) -> str:
    return endpoint.api if endpoint.api in ("responses", "ollama") else endpoint.wire


def read(wire: str, raw: Raw, *, is_openrouter: bool = False) -> Reply | Failure:
    """Parses a response in the given wire format into a Reply or a Failure. No body makes this raise."""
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
    """Parses a response as `read` does, and adds what depends on the request.

    That is the host, any gateway fallback, and the characters that a translation service bills.
    """
    endpoint = request.endpoint
    result = read(_dialect(endpoint), raw, is_openrouter=host_of(endpoint) is HOSTS["openrouter"])
    if isinstance(result, Failure):
        return result
    meter = Meter(len(request.messages[-1][1]), 0) if endpoint.wire in MAX_TEXT_BYTES else result.meter
    version = gateways.model_that_replied(raw, result.model_version, endpoint.model)
    return replace(result, host=result.host or endpoint.host, model_version=version, meter=meter)
