"""Builds requests and parses responses for Google Cloud Translation, version 2."""

from urllib.parse import quote

from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.wires.content import Json, as_object, as_objects, as_text
from slantwise.providers.wires.faults import read_error

# Google advises at most 5,000 characters a request.
MAX_TEXT_BYTES = 5000

_REGIONAL = {"pt-PT", "fr-CA"}
_OWN_CODES = {"nb": "no", "fil": "tl"}


def url(endpoint: Endpoint, key: str) -> str:
    return f"{endpoint.base_url}/language/translate/v2?key={quote(key, safe='')}"


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {}


def body(request: Request) -> Json:
    sent = {name: value for name, value in request.endpoint.params.items() if value is not None}
    codes = {side: _code(sent[side]) for side in ("source", "target") if side in sent}
    # The default format, HTML, escapes quotes and loses line breaks.
    return sent | codes | {"q": [as_text(request.messages[-1][1])], "format": "text"}


def read(raw: Raw, data: Json) -> Reply | Failure:
    found = next(iter(as_objects(as_object(data.get("data")).get("translations"))), {})
    if not isinstance(found.get("translatedText"), str):
        return read_error(raw, data)
    text = as_text(found["translatedText"]).strip()
    return Reply("ok" if text else "empty", raw, text, model_version=as_text(found.get("model")))


def _code(tag: str) -> str:
    from slantwise.languages import written_form

    language, script = written_form(tag)
    if language == "zh":
        return "zh-TW" if script == "Hant" else "zh-CN"
    return tag if tag in _REGIONAL else _OWN_CODES.get(language, language)
