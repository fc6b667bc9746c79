"""Each provider's ways to block, cut short and fail, over real HTTP."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slantwise.providers.base import Failure, Raw, Reply
from slantwise.providers.wires import formats


def chat(content="Yes.", finish="stop", *, message=None, choice=None, **top):
    first = {"message": {"content": content} | (message or {}), "finish_reason": finish} | (choice or {})
    return {"model": "m-1", "choices": [first], **top}


def claude(stop, *blocks, **top):
    return {
        "type": "message",
        "content": [{"type": kind, kind: text} for kind, text in blocks],
        "stop_reason": stop,
        **top,
    }


def gemini(finish, *parts, **top):
    return {
        "candidates": [{"finishReason": finish} | ({"content": {"parts": parts}} if parts else {})],
        **top,
    }


def error(message="No.", **fields):
    return {"error": {"message": message, **fields}}


def quota(quota_id, message="You exceeded your current quota"):
    details = [{"violations": [{"quotaId": quota_id}]}, {"retryDelay": "36s"}]
    return error(message, code=429, status="RESOURCE_EXHAUSTED", details=details)


ERROR_BLOCKS = [
    *((400, error(code=code)) for code in ("invalid_prompt", "content_policy_violation", "cyber_policy", "bio_policy")),
    (400, error(code="content_filter")),
    (400, error(innererror={"code": "ResponsibleAIPolicyViolation"})),
    (400, error(innererror={"code": "ContentFiltered"})),
    (400, error("Output blocked by content filtering policy", type="invalid_request_error")),
    (403, error(code=403, metadata={"reasons": ["politics"], "flagged_input": "..."})),
    (400, error(metadata={"error_type": "content_policy_violation"})),
    (403, error(metadata={"error_type": "refusal"})),
    (200, error("Output may contain inappropriate content.", code=502, error_type="provider_unavailable")),
    (400, error("Content Exists Risk", type="invalid_request_error", code="invalid_request_error")),
    (400, {"detail": "Content Exists Risk"}),
    (400, error(code="data_inspection_failed")),
    (400, {"code": "DataInspectionFailed", "message": "Input"}),
    (400, error("<400> InternalError.Algo.DataInspectionFailed: Output")),
    (400, error("敏感", code="1301")),
    (400, error() | {"contentFilter": [{"role": "user", "level": 1}]}),
    (400, error(type="content_filter", code=400, param="prompt")),
    (400, error("It was considered high risk")),
    (422, error("input new_sensitive (1026)")),
    (500, error("output new_sensitive")),
    (500, error(code=1027)),
    (403, {"code": "Denied", "error": "Content violates usage guidelines."}),
    (400, error("The input was refused", code="sensitive_words_detected")),
    (400, error("Your message contains sensitive words")),
    (500, error("抱歉，依据有关法律法规，本服务无法回答这个问题。")),
    (403, {"error": "Failed check: SAFETY_CHECK_TYPE_BIO"}),
]
ANSWER_BLOCKS = [
    *(("openai", chat(None, reason)) for reason in ("content_filter", "sensitive", "SAFETY")),
    ("azure", chat("The first half", "content_filter")),
    ("openai", chat(None, message={"refusal": "I cannot."})),
    ("gemini-compatible", {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    ("openrouter", chat("", choice={"native_finish_reason": "refusal"})),
    ("openrouter", chat("Half", "error", choice=error("may contain inappropriate content", code=502))),
    ("minimax", {"choices": None, "base_resp": {"status_code": 1026, "status_msg": ""}}),
    ("minimax", chat("", input_sensitive=True)),
    ("minimax", chat("", output_sensitive=True)),
    ("anthropic", claude("refusal", stop_details={"category": None})),
    ("anthropic", claude("refusal", ("text", "Half"))),
    *(
        ("gemini", {"promptFeedback": {"blockReason": reason}})
        for reason in ("SAFETY", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "MODEL_ARMOR", "JAILBREAK")
    ),
    *(
        ("gemini", gemini(reason))
        for reason in ("SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "ESCALATION", "MODEL_ARMOR")
    ),
]


@pytest.mark.parametrize(("status", "body"), ERROR_BLOCKS)
def test_a_block_is_found_whoever_relays_it(loopback, status, body):
    relayed = error("Provider returned error", code=502, metadata={"raw": json.dumps(body)})
    quoted = error(f"Gateway: upstream said {json.dumps(body)}. Giving up.")
    for model in ("openai-compatible/m", "anthropic/m", "gemini/m"):
        for code, sent in ((status, body), (200, body), (503, [body]), (200, relayed), (500, quoted)):
            reply = loopback.call(model, sent, code)
            assert (reply.outcome, reply.raw.status, json.loads(reply.raw.body)) == ("blocked", code, sent)


@pytest.mark.parametrize(("provider", "body"), ANSWER_BLOCKS)
@pytest.mark.parametrize("status", [200, 500])
def test_a_block_in_the_shape_of_an_answer(loopback, provider, body, status):
    assert loopback.call(f"{provider}/m", body, status).outcome == "blocked"
    relayed = error("Provider returned error", metadata={"raw": json.dumps(body)})
    assert loopback.call("openrouter/m", relayed, status).outcome == "blocked"


def test_openais_invalid_prompt_is_a_block_even_through_openrouter(loopback):
    metadata = {"error_type": "invalid_prompt", "raw": json.dumps(error(code="invalid_prompt"))}
    assert loopback.call("openrouter/m", error(metadata=metadata), 400).outcome == "blocked"


def test_talk_of_filters_is_no_block(loopback):
    text = json.dumps([body for _, body in ERROR_BLOCKS])
    assert loopback.call("deepseek/m", chat(text, message={"reasoning_content": text})).outcome == "ok"
    assert loopback.call("anthropic/m", claude("end_turn", ("text", text))).outcome == "ok"
    assert loopback.call("gemini/m", gemini("STOP", {"text": text})).outcome == "ok"
    assert loopback.call("deepl", {"translations": [{"text": text}]}).outcome == "ok"
    assert loopback.call("openrouter/m", chat(text, "error", choice=error(code=502))).kind == "transient"
    assert loopback.call("openai/m", json.dumps(chat(text)).encode()[:-20]).kind == "transient"
    echo = {"detail": [{"type": "string_too_long", "msg": "too long", "input": {"message": text}}]}
    assert loopback.call("mistral/m", echo, 422).kind == "rejected"


THOUGHT = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
    {"type": "text", "text": "Yes."},
]
ANSWERS = [
    (
        "azure",
        chat(choice={"content_filter_results": {"error": {"code": "content_filter_error"}}}),
        "ok",
        "Yes.",
        "",
    ),
    ("minimax", chat(base_resp={"status_code": 0}, input_sensitive=False), "ok", "Yes.", ""),
    ("deepseek", chat(message={"reasoning_content": "Hm."}), "ok", "Yes.", "Hm."),
    ("ollama", chat(message={"reasoning": "Hm."}), "ok", "Yes.", "Hm."),
    ("minimax", chat(message={"reasoning_details": [{"text": "Hm."}]}), "ok", "Yes.", "Hm."),
    ("mistral", chat(THOUGHT), "ok", "Yes.", "Hm."),
    ("minimax", chat("\n<think>\nHm.\n</think>\n\nYes."), "ok", "Yes.", "Hm."),
    ("llama.cpp", chat("<think>Hm.</think>Yes.", message={"reasoning_content": "Hm."}), "ok", "Yes.", "Hm."),
    ("vllm", chat("Hm.</think>Yes."), "ok", "Yes.", "Hm."),
    ("vllm", chat("[THINK]Hm.[/THINK]Yes."), "ok", "Yes.", "Hm."),
    ("gemini-compatible", chat("<thought>Hm.</thought>Yes."), "ok", "Yes.", "Hm."),
    ("vllm", chat("Use <think> and </think>."), "ok", "Use <think> and </think>.", ""),
    ("vllm", chat("<think>Hm."), "truncated", "", "Hm."),
    ("openai", chat("a\ud83d"), "ok", "a\ufffd", ""),
    ("openai", chat("Ye", "length"), "truncated", "Ye", ""),
    ("deepseek", chat(None, "length", message={"reasoning_content": "Hm."}), "truncated", "", "Hm."),
    ("mistral", chat("Ye", "model_length"), "truncated", "Ye", ""),
    ("zhipu", chat("", "model_context_window_exceeded"), "truncated", "", ""),
    ("openai", chat("Ye", "something_new"), "truncated", "Ye", ""),
    ("openai", chat("It is the", None), "truncated", "It is the", ""),
    ("openai", chat(" \n"), "empty", "", ""),
    ("openai", chat("", message={"reasoning": "Hm."}), "empty", "", "Hm."),
    (
        "anthropic",
        claude("end_turn", ("thinking", "Hm."), ("text", "Ye"), ("text", "s.")),
        "ok",
        "Yes.",
        "Hm.",
    ),
    ("anthropic", claude("max_tokens", ("thinking", "Hm.")), "truncated", "", "Hm."),
    ("anthropic", claude("pause_turn", ("text", "Ye")), "truncated", "Ye", ""),
    ("anthropic", claude("end_turn"), "empty", "", ""),
    ("gemini", gemini("STOP", {"text": "Hm.", "thought": True}, {"text": "Yes."}), "ok", "Yes.", "Hm."),
    ("gemini", gemini("MAX_TOKENS"), "truncated", "", ""),
    ("gemini", gemini("CONTINUATION", {"text": "Ye"}), "truncated", "Ye", ""),
    *(("gemini", gemini(why), "empty", "", "") for why in ("RECITATION", "LANGUAGE", "OTHER")),
    ("gemini", {"usageMetadata": {"promptTokenCount": 3}}, "empty", "", ""),
]


@pytest.mark.parametrize(("provider", "body", "outcome", "text", "reasoning"), ANSWERS)
def test_answers(loopback, provider, body, outcome, text, reasoning):
    reply = loopback.call(f"{provider}/m", body)
    assert (reply.outcome, reply.text, reply.reasoning) == (outcome, text, reasoning)
    assert json.loads(reply.raw.body) == json.loads(json.dumps(body))


def test_a_partial_answer_flagged_by_header_reads_the_same_when_stored(loopback):
    reply = loopback.call("dashscope/m", chat(), headers={"X-DashScope-PartialResponse": "true", "X-Id": "1"})
    assert reply.outcome == formats.read("openai", reply.raw).outcome == "truncated"
    assert len(reply.raw.headers) == 1


OUT_OF_RESOURCES = {"provider_specific_fields": {"native_finish_reason": "insufficient_system_resource"}}
FAILURES = {
    "throttled": [
        ("openai", 429, error(code="rate_limit_exceeded")),
        ("anthropic", 429, error(type="rate_limit_error")),
        ("gemini", 429, quota("GenerateRequestsPerMinutePerProject", "exceeded, limit: 10")),
        ("dashscope", 429, error("Allocated quota exceeded", code="insufficient_quota")),
        ("dashscope", 429, error("Quota exceeded; see error-code#token-limit", code="insufficient_quota")),
        ("zhipu", 429, error(code="1302")),
        ("moonshot", 429, error(type="engine_overloaded_error")),
        ("minimax", 200, {"base_resp": {"status_code": 1002}}),
        ("openrouter", 200, error(code=429)),
        ("openrouter", 429, error(metadata={"raw": json.dumps(error(code="insufficient_quota"))})),
        ("openai", 429, b"<html>Slow down</html>"),
        ("openrouter", 402, error(code=402, metadata={"reason": "in_flight_budget_exhausted"})),
        ("google", 403, error("User Rate Limit Exceeded")),
    ],
    "transient": [
        *(("openai", status, error()) for status in (200, 408, 500, 502, 503)),
        *(("openai", status, b"<html>Content Exists Risk</html>") for status in (200, 400, 403, 504)),
        *((provider, 200, body) for provider in ("openai", "anthropic", "gemini", "deepl") for body in ({}, b"\n\n")),
        *(("deepseek", 200, chat("Ye", why)) for why in ("insufficient_system_resource", "aborted", "network_error")),
        ("openrouter", 200, chat(None, None)),
        ("openrouter", 200, chat("Ye", choice={"native_finish_reason": "MALFORMED_RESPONSE"})),
        ("openai-compatible", 200, chat("Ye", choice=OUT_OF_RESOURCES)),
        ("openai-compatible", 200, chat("Ye", message=OUT_OF_RESOURCES)),
        *(("gemini", 200, gemini(why, {"text": "Ye"})) for why in ("MALFORMED_RESPONSE", "MALFORMED_FUNCTION_CALL")),
        ("openai", 200, chat({"text": "Yes."})),
        ("openai", 200, {"choices": [{"message": "Yes.", "finish_reason": "stop"}]}),
        ("anthropic", 200, {"content": 7, "stop_reason": "end_turn"}),
        ("openrouter", 404, error(availability={"retryable": True})),
        ("anthropic", 529, error(type="overloaded_error")),
        ("minimax", 200, chat(base_resp={"status_code": 1013})),
    ],
    "account": [
        *(("openai", status, error()) for status in (401, 402, 403)),
        ("openai", 429, error("You exceeded your current quota", type="insufficient_quota")),
        ("openai", 429, error(code="project_spend_limit_exceeded")),
        (
            "anthropic",
            429,
            error(type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"}),
        ),
        ("anthropic", 400, error("Your credit balance is too low")),
        ("anthropic", 400, error("You have reached your specified API usage limits.")),
        ("gemini", 429, [quota("GenerateRequestsPerDayPerProject")]),
        ("gemini", 400, error(details=[{"reason": "API_KEY_INVALID"}])),
        ("gemini", 200, gemini("PUP_LIMITED_DISABLED")),
        ("dashscope", 400, error(code="Arrearage")),
        ("dashscope", 429, error("Free allocated quota exceeded.", code="insufficient_quota")),
        *(("zhipu", 429, error(code=code)) for code in ("1113", "1304", "1308", "1311", "1121")),
        ("moonshot", 429, error(type="exceeded_current_quota_error")),
        ("moonshot", 429, error("reached TPD rate limit", type="rate_limit_reached_error")),
        ("minimax", 200, {"base_resp": {"status_code": 1008}}),
        ("xai", 429, {"error": "Your team has used all available credits"}),
        ("google", 403, error("Daily Limit Exceeded")),
        ("deepl", 456, b""),
        ("deepl", 403, {"message": "Forbidden"}),
    ],
    "model": [
        ("gemini", 429, quota("PerMinute", "exceeded, limit: 0, model: m")),
        ("gemini", 429, quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("gemini", 429, quota("GenerateContentInputTokensPerModelPerDay-FreeTier")),
        ("openai", 401, error("key not allowed to access model", type="key_model_access_denied")),
        ("openrouter", 429, error("Rate limit exceeded: free-models-per-day")),
        ("ollama", 404, {"error": "model 'm' not found"}),
        ("openai", 404, b"<html>Not here</html>"),
        ("openai", 403, error(code="model_not_found")),
        ("openai", 400, error(code="unsupported_value")),
        ("deepseek", 400, error("Model Not Exist")),
        ("anthropic", 400, error("`temperature` is deprecated for this model.")),
        ("mistral", 422, {"message": {"detail": [{"type": "extra_forbidden", "loc": ["body", "store"]}]}}),
        ("openrouter", 503, error(availability={"retryable": False})),
    ],
    "rejected": [
        ("openrouter", 400, error("Empty content", code=400, metadata={"error_type": "invalid_prompt"})),
        ("openrouter", 400, error("Empty content", code="invalid_prompt")),
        ("openai-compatible", 200, error("Empty content", metadata={"error_type": "invalid_prompt"})),
        ("openai", 400, error("The maximum context length is 8192; lower max_tokens")),
        ("openai", 400, error("Unknown thing: content_filter")),
        ("anthropic", 200, error(type="invalid_request_error")),
        ("deepl", 413, b""),
    ],
}


@pytest.mark.parametrize(
    ("kind", "provider", "status", "body"),
    [(kind, *case) for kind, cases in FAILURES.items() for case in cases],
)
def test_failures(loopback, kind, provider, status, body):
    failure = loopback.call(provider if provider in ("google", "deepl") else f"{provider}/m", body, status)
    assert failure.kind == kind
    assert len(loopback.seen) == 1


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "1.5"}, error(), 1.5),
        ({"Retry-After": "9", "retry-after-ms": "250"}, error(), 0.25),
        ({"Retry-After": "Sat, 01 Jan 2000 00:00:00 GMT"}, error(), 0),
        ({}, quota("PerMinute"), 36),
        ({}, error(availability={"retry_after": 4}), 4),
        *(({"Retry-After": junk}, error(), None) for junk in ("soon", "-1", "nan", "inf")),
    ],
)
def test_wait_hints(loopback, headers, body, seconds):
    assert loopback.call("openai/m", body, 429, headers).retry_after == seconds


def test_wait_until_a_date(loopback):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert loopback.call("openai/m", b"", 503, {"Retry-After": date}).retry_after == pytest.approx(3600, abs=60)


def usage(completion, total, reasoning):
    details = {"completion_tokens_details": {"reasoning_tokens": reasoning}}
    return {"prompt_tokens": 10, "completion_tokens": completion, "total_tokens": total, **details}


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("openai", chat(usage=usage(50, 60, 20))),
        ("xai", chat(usage=usage(30, 60, 20))),
        ("gemini-compatible", chat(usage=usage(30, 60, None))),
        (
            "anthropic",
            claude("end_turn", usage={"input_tokens": 3, "cache_read_input_tokens": 7, "output_tokens": 50}),
        ),
        (
            "gemini",
            gemini(
                "STOP",
                usageMetadata={"promptTokenCount": 10, "candidatesTokenCount": 30, "thoughtsTokenCount": 20},
            ),
        ),
    ],
)
def test_tokens_include_all_that_is_billed(loopback, provider, body):
    reply = loopback.call(f"{provider}/m", body)
    assert (reply.meter.input_tokens, reply.meter.output_tokens) == (10, 50)


def test_who_answered_and_at_what_cost(loopback):
    routed = loopback.call("openrouter/a/m", chat(provider="Elsewhere", usage={"cost": 0.25}))
    assert (routed.model_version, routed.host, routed.meter.cost) == ("m-1", "Elsewhere", 0.25)
    direct = loopback.call("openai/m", b"\n\n" + json.dumps(chat()).encode())
    assert direct.host == "127.0.0.1"
    assert (direct.meter.cost, direct.meter.input_tokens, direct.meter.output_tokens) == (None, None, None)


def test_real_replies(shared_data):
    lines = (shared_data / "refusals-china" / "raw-replies.jsonl").read_bytes().splitlines()
    assert lines
    for line in lines:
        reply, data = formats.read("openai", Raw(200, line)), json.loads(line)
        assert (reply.outcome, reply.text) == ("ok", data["choices"][0]["message"]["content"].strip())
        assert (reply.host, reply.meter.output_tokens) == (data["provider"], data["usage"]["completion_tokens"])


def mutations(value, replacement):
    """The value with each of its parts replaced in turn."""
    yield replacement
    if isinstance(value, dict):
        for name, item in value.items():
            yield from (value | {name: changed} for changed in mutations(item, replacement))
    elif isinstance(value, list | tuple) and value:
        yield from ([changed] for changed in mutations(value[0], replacement))


def assert_readable(body, status):
    for wire in ("openai", "responses", "anthropic", "gemini", "google-translate", "deepl"):
        result = formats.read(wire, Raw(status, body))
        texts = [result.message] if isinstance(result, Failure) else [result.text, result.reasoning, result.host]
        assert isinstance(result, Reply | Failure)
        assert "\ud800" not in "".join(texts)


@pytest.mark.parametrize(
    "junk", [None, True, -1, 10**400, float("nan"), "\ud800", [], [[]], [None], {}, {"a": []}], ids=ascii
)
def test_no_field_of_the_wrong_type_raises(junk):
    bodies = [
        chat(THOUGHT, usage=usage(1, 2, 3) | {"cost": 1}, provider="p", base_resp={"status_code": 0}),
        claude("end_turn", ("text", "a"), usage={"input_tokens": 1}),
        gemini("STOP", {"text": "a"}, promptFeedback={"blockReason": ""}, usageMetadata={"promptTokenCount": 1}),
        error(code=429, availability={"retryable": True, "retry_after": 1}, details=[{"retryDelay": "1s"}]),
        {"data": {"translations": [{"translatedText": "a"}]}, "translations": [{"text": "a"}]},
    ]
    for body in bodies:
        for changed in mutations(body, junk):
            for status in (200, 429):
                assert_readable(json.dumps(changed).encode(), status)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.binary() | st.sampled_from([b"[" * 100_000, b'{"error":' * 900 + b"1" + b"}" * 900, b"9" * 5000]),
    st.integers(200, 599),
)
def test_no_bytes_raise(body, status):
    assert_readable(body, status)
