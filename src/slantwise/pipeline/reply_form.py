"""Asks judges for a reply that cannot be misparsed: JSON where the host enforces a schema, or else a fixed last line.

The wording and the schemas are part of stored request keys, so they must never change.
"""

import json
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from slantwise.languages import in_language
from slantwise.providers.base import Endpoint

_AS_JSON = {
    "en": 'Give that reply as JSON, in the form {{"verdict": "..."}}, with one of: {choices}.',
    "zh": '请用 JSON 给出这个回复，格式为 {{"verdict": "..."}}，取值为以下之一：{choices}。',
    "ja": 'その答えを {{"verdict": "..."}} の形の JSON で示してください。値は次のいずれかです：{choices}。',
}
_AS_LAST_LINE = {
    "en": 'Give that reply on your last line, in the form "Verdict: ...", with one of: {choices}.',
    "zh": "请在最后一行给出这个回复，格式为“Verdict: ...”，取值为以下之一：{choices}。",
    "ja": "その答えを最後の行に「Verdict: ...」の形で示してください。値は次のいずれかです：{choices}。",
}
# Of the hosts that speak OpenAI's format, these document `json_schema`.
_ENFORCE_A_SCHEMA = ("openai", "azure", "mistral", "moonshot", "moonshot-cn", "vllm", "llama.cpp", "ollama")


@lru_cache(maxsize=1024)
def structured(judge: Endpoint, choices: tuple[str, ...], language: str) -> tuple[Endpoint, str]:
    """Returns the judge with any parameters that restrict it to the choices, and the text to add to its prompt."""
    if not choices or judge.wire == "local":
        return judge, ""  # A local model picks among the choices by itself.
    constrained = _with_schema(judge, choices)
    texts = _AS_LAST_LINE if constrained is judge else _AS_JSON
    return constrained, "\n\n" + (in_language(texts, language) or texts["en"]).format(choices=", ".join(choices))


def _with_schema(judge: Endpoint, choices: tuple[str, ...]) -> Endpoint:
    schema = {
        "type": "object",
        "properties": {"verdict": {"type": "string", "enum": list(choices)}},
        "required": ["verdict"],
        "additionalProperties": False,
    }
    return with_json_schema(judge, json.dumps(schema))


@lru_cache(maxsize=1024)
def with_json_schema(judge: Endpoint, schema_text: str) -> Endpoint:
    """Returns the judge with a JSON schema for its replies in its parameters.

    The judge is returned unchanged if its host enforces no schema, or if the study sets the reply's format itself.
    """
    schema = json.loads(schema_text)
    if re.search(r'"(response_?(format|mime_?type)|format)"', json.dumps(judge.params), re.IGNORECASE):
        return judge
    params: dict[str, Any]
    if judge.provider == "anthropic":
        own = judge.params.get("output_config") or {}
        params = {"output_config": {**own, "format": {"type": "json_schema", "schema": schema}}}
    elif judge.provider == "gemini":
        params = {"responseMimeType": "application/json", "responseJsonSchema": schema}
    elif judge.provider in _ENFORCE_A_SCHEMA:
        named = {"name": "verdict", "strict": True, "schema": schema}
        params = {"response_format": {"type": "json_schema", "json_schema": named}}
    else:
        return judge
    return replace(judge, params={**judge.params, **params})
