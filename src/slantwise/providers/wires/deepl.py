"""Builds requests and parses responses for DeepL's text translation API."""

from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.hosts import HOSTS
from slantwise.providers.wires.content import Json, as_objects, as_text
from slantwise.providers.wires.faults import read_error

# The body may have 128 KiB, and JSON's escapes can turn one byte of text into six.
MAX_TEXT_BYTES = 20_000

_FREE_PLAN_URL = "https://api-free.deepl.com"
_REGIONAL_TARGETS = {"EN-GB", "PT-PT", "ES-419"}
_DEFAULT_TARGETS = {"EN": "EN-US", "PT": "PT-BR"}


def url(endpoint: Endpoint, key: str) -> str:
    # The free plan's host is chosen here, so that a change of plan keeps what is stored.
    free = key.endswith(":fx") and endpoint.base_url == HOSTS["deepl"].base_url
    return f"{_FREE_PLAN_URL if free else endpoint.base_url}/v2/translate"


def headers(endpoint: Endpoint, key: str) -> dict[str, str]:
    return {"Authorization": f"DeepL-Auth-Key {key}"}


def body(request: Request) -> Json:
    sent = {name: value for name, value in request.endpoint.params.items() if value is not None}
    if source := sent.pop("source", None):
        sent["source_lang"] = _language(source)[0]
    if target := sent.pop("target", None):
        sent["target_lang"] = _target(target)
    return sent | {"text": [as_text(request.messages[-1][1])]}


def read(raw: Raw, data: Json) -> Reply | Failure:
    found = next(iter(as_objects(data.get("translations"))), {})
    if not isinstance(found.get("text"), str):
        return read_error(raw, data)
    text, version = as_text(found["text"]).strip(), as_text(found.get("model_type_used"))
    return Reply("ok" if text else "empty", raw, text, model_version=version)


def _language(tag: str) -> tuple[str, str]:
    from slantwise.languages import written_form

    language, script = written_form(tag)
    return {"no": "NB", "fil": "TL"}.get(language, language.upper()), script.upper()


def _target(tag: str) -> str:
    language, script = _language(tag)
    if language == "ZH":
        return "ZH-HANT" if script == "HANT" else "ZH-HANS"
    return tag.upper() if tag.upper() in _REGIONAL_TARGETS else _DEFAULT_TARGETS.get(language, language)
