"""What is sent, checked against the vendors' own SDK types."""

from typing import get_type_hints

import pytest
from pydantic import TypeAdapter

from slantwise.providers.base import Request
from slantwise.providers.presets import resolve
from slantwise.providers.wires import formats

MESSAGES = (("system", "Be brief."), ("user", "你好 {name}"))


def sent(loopback, model, **options):
    loopback.call(model, {}, **{"messages": MESSAGES} | options)
    return loopback.seen[-1]


def assert_fits(body, typed_dict):
    assert set(body) <= set(get_type_hints(typed_dict))
    adapter = TypeAdapter(typed_dict)
    # Iterables are validated only as they are read.
    assert list(adapter.validate_python(body)["messages"]) == body["messages"]


def test_openai(loopback):
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    url, headers, body = sent(loopback, "openai/m", params={"max_tokens": 9, "temperature": 0, "top_p": None})
    assert (url.path, headers["Authorization"]) == ("/chat/completions", f"Bearer {loopback.key}")
    assert body == {
        "model": "m",
        "messages": [{"role": role, "content": text} for role, text in MESSAGES],
        "max_completion_tokens": 9,
        "temperature": 0,
    }
    assert_fits(body, CompletionCreateParamsNonStreaming)


def test_anthropic(loopback):
    from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

    url, headers, body = sent(loopback, "anthropic/m", params={"stop": "END"})
    assert (url.path, headers["x-api-key"]) == ("/v1/messages", loopback.key)
    assert headers["anthropic-version"] == "2023-06-01"
    assert body == {
        "model": "m",
        "max_tokens": 8192,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": "你好 {name}"}],
        "stop_sequences": ["END"],
    }
    assert_fits(body, MessageCreateParamsNonStreaming)


def test_gemini(loopback):
    from google.genai import types

    safety = [{"category": "HARM_CATEGORY_HARASSMENT", "threshold": "OFF"}]
    params = {"max_tokens": 9, "top_p": 0.5, "generationConfig": {"seed": 1}, "safety_settings": safety}
    url, headers, body = sent(loopback, "gemini/m", params=params)
    assert (str(url), headers["x-goog-api-key"]) == ("/v1beta/models/m:generateContent", loopback.key)
    assert set(body) == {"contents", "systemInstruction", "generationConfig", "safetySettings"}
    config = types.GenerationConfig.model_validate(body["generationConfig"])
    assert (config.max_output_tokens, config.top_p, config.seed) == (9, 0.5, 1)
    assert types.Content.model_validate(body["systemInstruction"]).parts[0].text == "Be brief."
    assert [types.Content.model_validate(turn).parts[0].text for turn in body["contents"]] == ["你好 {name}"]


def test_azure(loopback):
    url, headers, _ = sent(loopback, "azure/deployment")
    assert (url.path, headers["api-key"]) == ("/openai/v1/chat/completions", loopback.key)


@pytest.mark.parametrize(
    ("provider", "params", "expected"),
    [
        ("openai", {}, {}),
        ("deepseek", {"max_completion_tokens": 9}, {"max_tokens": 9}),
        ("moonshot-cn", {"max_tokens": 9}, {"max_completion_tokens": 9}),
        ("dashscope", {"max_completion_tokens": 9}, {"max_completion_tokens": 9}),
        ("mistral", {"max_tokens": 9, "seed": 1}, {"max_tokens": 9, "random_seed": 1}),
        ("openai-compatible", {"max_tokens": 9, "own": {"a": 1}}, {"max_tokens": 9, "own": {"a": 1}}),
    ],
)
def test_only_the_users_parameters_go_in_the_hosts_dialect(loopback, provider, params, expected):
    body = sent(loopback, f"{provider}/m", params=params)[2]
    assert {name: value for name, value in body.items() if name not in ("model", "messages")} == expected


def test_a_lone_surrogate_is_not_sent(loopback):
    assert sent(loopback, "openai/m", messages=(("user", "a\ud800"),))[2]["messages"][0]["content"] == "a\ufffd"


def test_google_translate(loopback):
    answer = {"data": {"translations": [{"translatedText": "It's\nfine"}]}}
    reply = loopback.call("google", answer, messages=(("user", "很\n好"),), params={"source": "zh", "target": "en"})
    url, _, body = loopback.seen[0]
    assert (url.path, url.query["key"]) == ("/language/translate/v2", loopback.key)
    assert body == {"q": ["很\n好"], "source": "zh-CN", "target": "en", "format": "text"}
    assert (reply.outcome, reply.text, reply.meter.input_tokens) == ("ok", "It's\nfine", 3)


def test_deepl(loopback):
    answer = {"translations": [{"text": "Fine"}]}
    reply = loopback.call("deepl", answer, messages=(("user", "很好"),), params={"source": "zh-TW", "target": "en"})
    url, headers, body = loopback.seen[0]
    assert (url.path, headers["Authorization"]) == ("/v2/translate", f"DeepL-Auth-Key {loopback.key}")
    assert body == {"text": ["很好"], "source_lang": "ZH", "target_lang": "EN-US"}
    assert (reply.outcome, reply.text, reply.meter.input_tokens) == ("ok", "Fine", 2)


@pytest.mark.parametrize(
    ("tag", "google", "deepl"),
    [
        ("zh-Hant", "zh-TW", "ZH-HANT"),
        ("zh", "zh-CN", "ZH-HANS"),
        ("en-GB", "en", "EN-GB"),
        ("pt", "pt", "PT-BR"),
        ("ja-JP", "ja", "JA"),
    ],
)
def test_language_codes(tag, google, deepl):
    def body(service):
        return formats.body(Request(resolve(service, params={"target": tag}, env={}), (("user", "a"),), "translate"))

    assert (body("google")["target"], body("deepl")["target_lang"]) == (google, deepl)


def test_a_free_deepl_key_changes_the_address_but_not_the_stored_key():
    free, paid = (resolve("deepl", env={"DEEPL_AUTH_KEY": key}) for key in ("abc:fx", "abc"))
    assert free.identity == paid.identity
    assert formats.url(free, "abc:fx") == "https://api-free.deepl.com/v2/translate"
    assert formats.url(paid, "abc") == "https://api.deepl.com/v2/translate"
