"""Classifies a provider's error as a content block, a reason to retry, or a reason to stop.

Gateways relay one another's errors, so every rule applies to every wire format. Only the error is
searched, never an answer or an echoed prompt, either of which may quote a filter's words.
"""

import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from slantwise.providers.base import Failure, Raw, Reply
from slantwise.providers.wires.content import Json, as_amount, as_object, as_objects, as_text, is_block, parse

Kind = Literal["transient", "throttled", "rejected", "model", "account"]

_CODE_FIELDS = {"code", "type", "error_type", "error_code", "status", "status_code", "reason", "quotaId"}
_MESSAGE_FIELDS = {"message", "msg", "detail", "error", "status_msg", "raw"}
_ECHO_FIELDS = {"input", "flagged_input", "messages", "content", "request", "body", "prompt"}
_FINISH_FIELDS = {"finish_reason", "native_finish_reason", "stop_reason", "finishReason"}
_MESSAGE_LIMIT = 400
_PROMPTS_CAN_CAUSE = ("transient", "rejected")
# OpenAI's code `invalid_prompt` is a block. OpenRouter's means a malformed message, and is renamed to this.
_INVALID_MESSAGE = "invalid_message"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_BLOCK_CODES = {
    *("invalid_prompt", "content_policy_violation", "cyber_policy", "bio_policy"),  # OpenAI
    "misalignment_policy_violation",  # OpenAI
    *("content_filter", "contentfiltered", "responsibleaipolicyviolation"),  # Azure, Moonshot
    *("data_inspection_failed", "datainspectionfailed"),  # DashScope
    "refusal",  # OpenRouter
    "1301",  # Zhipu
    *("1026", "1027"),  # MiniMax
    "sensitive_words_detected",  # New API, a gateway
}
_BLOCK_WORDS = _any_of(
    "content exists risk",  # DeepSeek
    "blocked by content filtering policy",  # Anthropic
    "data_?inspection_?failed|may contain inappropriate content",  # DashScope
    "considered high risk",  # Moonshot
    "(in|out)put new_sensitive",  # MiniMax
    "content violates usage guidelines|safety_check_type_",  # xAI
    "可能包含不安全或敏感内容|potentially unsafe or sensitive content",  # Zhipu
    "contains? sensitive words|包含敏感词",  # gateways with a word list
    "法律法规.{0,40}(无法|不能)(提供|回答|显示)",  # iFlytek
    "responsibleaipolicyviolation|triggering .{0,30}content management policy",  # Azure
    "(content|misalignment)_?policy_?violation|flagged as potentially violating|prohibited_content",
)
_ACCOUNT_CODES = {
    *("insufficient_quota", "credit_balance_exhausted", "invalid_api_key", "billing_hard_limit_reached"),
    *(
        "organization_spend_limit_exceeded",
        "project_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
    ),
    *("enforced_spend_limit_reached", "billing_error", "authentication_error"),  # Anthropic
    *("api_key_invalid", "dailylimitexceeded"),  # Google
    *("arrearage", "allocationquota.freetieronly", "budgetlimitexceeded", "prepaidbilloverdue"),  # DashScope
    *("1112", "1113", "1121", "1304", "1308", "1309", "1310", "1311"),  # Zhipu
    "exceeded_current_quota_error",  # Moonshot
    *("1004", "1008"),  # MiniMax
}
_ACCOUNT_WORDS = _any_of(
    "credit balance is too low|reached your specified .{0,20}usage limits|spend(ing)? limit",
    "used all available credits|insufficient balance|free allocated quota exceeded",
    "daily limit exceeded|tpd rate limit",
    "api key not valid|incorrect api key|location is not supported",
)
# These quotas are spent for one model, or for the free ones, while the account's other models can go on.
_MODEL_QUOTA = _any_of(r"perday\w*permodel|per_?model_?per_?day|limit: 0(?!\.?\d)|free-models-per-day")
# OpenRouter answers 402 while too much of the balance is reserved for calls in flight.
_IN_FLIGHT = _any_of("in_flight_budget|in-flight (request|budget)")
_BROKEN_OFF = _any_of(
    "^(error|network_error|insufficient_system_resource|abort(ed)?|schema_enforcement_failed)$|malformed_"
)
_THROTTLE_CODES = {
    *("rate_limit_exceeded", "slow_down", "rate_limit_error", "rate_limit_reached_error"),
    *("userratelimitexceeded", "ratelimitexceeded", "1002", "1302", "1303", "1305", "1312"),
}
# DashScope calls its limit of tokens a minute `insufficient_quota`, as OpenAI calls an empty account.
_PER_MINUTE = _any_of(r"token-limit|(?<!free )allocated quota exceeded|per.minute|\b[tr]pm\b")
_TOO_LONG = _any_of("context.(length|window|size)|too long|maximum number of tokens|input length")
_MODEL_CODES = {
    *("model_not_found", "deploymentnotfound", "invalid_model", "not_found_error", "1211"),
    *("unsupported_parameter", "unsupported_value", "unknown_parameter", "extra_forbidden"),
}
_MODEL_WORDS = _any_of(
    "model.{0,80}(not found|not exist|not available|not supported)|(invalid|unknown|not a valid) model",
    "(unsupported|unknown|unrecognized) (request )?(parameter|value|argument|name|field)|extra inputs",
    r"\b(temperature|top_?p|top_k|max_tokens|max_completion_tokens|reasoning_effort|enable_thinking)\b",
)
# The statuses that decide a failure's kind. A web page with any other status counts as transient.
_BY_STATUS: dict[int, Kind] = {
    **dict.fromkeys((401, 402, 407, 456), "account"),
    **dict.fromkeys((301, 302, 303, 307, 308, 404, 405), "model"),
    413: "rejected",
    429: "throttled",
}


@dataclass
class _Error:
    """The codes and messages anywhere in an error body."""

    codes: set[str] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)
    flagged: bool = False

    @property
    def text(self) -> str:
        return " ".join(" ".join(dict.fromkeys(self.messages)).split())

    def gather(self, value: Any, *, upstream: bool, name: str = "error", depth: int = 0) -> "_Error":
        if depth > 12 or name in _ECHO_FIELDS or (name == "raw" and not upstream):
            return self
        if isinstance(value, dict):
            self.flagged |= bool(value.get("contentFilter") or ("reasons" in value and "flagged_input" in value))
            for key, item in value.items():
                self.gather(item, upstream=upstream, name=key, depth=depth + 1)
        elif isinstance(value, list):
            for item in value[:50]:
                self.gather(item, upstream=upstream, name=name, depth=depth + 1)
        elif name in _FINISH_FIELDS:
            self.flagged |= is_block(as_text(value))
        elif name in ("input_sensitive", "output_sensitive"):
            self.flagged |= value is True
        elif name in ("blockReason", "refusal"):
            self.flagged |= bool(as_text(value)) and not as_text(value).endswith("UNSPECIFIED")
        elif (name, value) == ("error_type", "invalid_prompt"):
            self.codes.add(_INVALID_MESSAGE)
        elif name in _CODE_FIELDS and isinstance(value, str | int):
            self.codes.add(str(value).lower())
        elif name in (*_MESSAGE_FIELDS, "loc") and isinstance(value, str):
            # A gateway quotes the upstream's JSON, often after some words of its own.
            before, brace, rest = value.partition("{")
            quoted = parse(brace + rest[: rest.rfind("}") + 1]) if brace else None
            self.messages.append(as_text(before if quoted else value)[:4000])
            # MiniMax ends a message with its code.
            self.codes.update(re.findall(r"\((10\d\d)\)$", value[-6:]))
            if quoted:
                self.gather(quoted, upstream=upstream, depth=depth + 1)
        return self


def read_error(raw: Raw, error: Any) -> Reply | Failure:
    """Classifies an error body, or an error inside an HTTP 200.

    A content block gives a blocked Reply whatever the status, and anything else gives a Failure.
    """
    everything = _Error().gather(error, upstream=True)
    if everything.flagged or everything.codes & _BLOCK_CODES or _BLOCK_WORDS.search(everything.text):
        return Reply("blocked", raw, finish_reason="content_filter")
    top = as_object(error[0] if isinstance(error, list) and error else error)
    inner = as_object(top.get("error")) or top
    # A gateway's upstream may be out of credit while the user's account is fine.
    own = _Error().gather(error, upstream=False)
    kind, may_be_the_prompt = _kind(_status(raw, inner, own), own, everything)
    retryable = as_object(inner.get("availability")).get("retryable")
    if isinstance(retryable, bool) and retryable != (kind in ("transient", "throttled")):
        kind, may_be_the_prompt = "transient" if retryable else "model", True
    detail = everything.text or ", ".join(sorted(everything.codes)) or "the reply holds no answer"
    return replace(_failure(kind, raw, as_text(detail), inner), may_be_the_prompt=may_be_the_prompt)


def rename_openrouters_code(data: Json) -> None:
    """Renames OpenRouter's code `invalid_prompt` in place, so that it is not mistaken for OpenAI's content block."""
    error = as_object(data.get("error"))
    if error.get("code") == "invalid_prompt":
        error["code"] = _INVALID_MESSAGE


def broken_off(*finish_reasons: str) -> Failure | None:
    """Returns a transient failure if a finish reason shows that the host aborted its answer, or else None."""
    reason = next(filter(_BROKEN_OFF.search, finish_reasons), None)
    return Failure("transient", f"The host broke off its answer ({_printable(reason)})") if reason else None


def read_unparsed(raw: Raw) -> Reply | Failure:
    """Reads a body that is not a JSON object: a web page, plain text, or a reply cut short."""
    text = raw.body[:4000].decode("utf-8", "replace").strip()
    if 300 <= raw.status < 400:
        return _failure("model", raw, "a redirect, which is not followed; check base_url", {})
    if text.startswith("<"):
        return _failure(_BY_STATUS.get(raw.status, "transient"), raw, "a web page came in place of JSON", {})
    if raw.status < 300:
        return _failure("transient", raw, "the reply is not a whole JSON object", {})
    return read_error(raw, text)


def with_error(reply: Reply, error: Any) -> Reply | Failure:
    """Reads an error that came beside partial text. If it is a block, the text and the tokens are kept."""
    result = read_error(reply.raw, error)
    if isinstance(result, Failure):
        return result
    return replace(reply, outcome="blocked", finish_reason=result.finish_reason)


def header(raw: Raw, name: str) -> str:
    return next((value for key, value in raw.headers.items() if key.lower() == name), "")


def _status(raw: Raw, inner: Json, error: _Error) -> int:
    """Returns the HTTP status or, for an error inside an HTTP 200, the status that the error stands for."""
    if raw.status >= 300:
        return raw.status
    code = str(inner.get("code"))
    if re.fullmatch(r"[45][0-9][0-9]", code):
        return int(code)
    return 400 if error.codes & {"invalid_request_error", "2013", _INVALID_MESSAGE, *_MODEL_CODES} else 500


def _kind(status: int, own: _Error, everything: _Error) -> tuple[Kind, bool]:
    """Returns the kind of failure, and whether this one prompt may have caused it."""
    if kind := _kind_for_any_prompt(status, own):
        return kind, False
    if status >= 499 or status in (408, 409, 425) or own.codes & {"1000", "1001", "1013"}:
        return "transient", True
    if status == 413 or _TOO_LONG.search(everything.text) or "guardrail" in everything.text.lower():
        return "rejected", True
    if everything.codes & _MODEL_CODES:
        return "model", False
    # What follows is a guess: a message may quote the prompt, and a firewall may answer 403 to a word in it.
    if _MODEL_WORDS.search(everything.text):
        return "model", True
    return "account" if status == 403 else "rejected", True


def _kind_for_any_prompt(status: int, own: _Error) -> Kind | None:
    said = " ".join([own.text, *own.codes])
    if status == 429 and "insufficient_quota" in own.codes and _PER_MINUTE.search(own.text):
        return "throttled"
    if status == 402 and _IN_FLIGHT.search(said):
        return "throttled"
    if status in (403, 429) and _MODEL_QUOTA.search(said):
        return "model"
    if any(code.endswith("model_access_denied") for code in own.codes):  # LiteLLM, with status 401
        return "model"
    daily = any("perday" in code for code in own.codes)
    if _BY_STATUS.get(status) == "account" or daily or own.codes & _ACCOUNT_CODES or _ACCOUNT_WORDS.search(own.text):
        return "account"
    if own.codes & _THROTTLE_CODES or "rate limit exceeded" in own.text.lower():
        return "throttled"
    return None if status == 413 else _BY_STATUS.get(status)


def _failure(kind: Kind, raw: Raw, detail: str, inner: Json) -> Failure:
    wait = _retry_after(raw, inner) if kind in ("transient", "throttled") else None
    return Failure(kind, f"HTTP {raw.status}: {_printable(detail)}", wait, may_be_the_prompt=kind in _PROMPTS_CAN_CAUSE)


def _printable(text: str) -> str:
    """Shortens a server's message and removes its control characters, which must not reach the terminal."""
    return "".join(filter(str.isprintable, text[:_MESSAGE_LIMIT]))


def _retry_after(raw: Raw, inner: Json) -> float | None:
    milliseconds = _seconds(header(raw, "retry-after-ms"))
    hints = (
        None if milliseconds is None else milliseconds / 1000,
        _seconds(header(raw, "retry-after")),
        _seconds_until(header(raw, "retry-after")),
        _seconds(as_object(inner.get("availability")).get("retry_after")),
        _seconds(as_object(as_object(inner.get("metadata")).get("headers")).get("Retry-After")),
        *(_seconds(detail.get("retryDelay")) for detail in as_objects(inner.get("details"))),
    )
    return next((hint for hint in hints if hint is not None), None)


def _seconds(value: Any) -> float | None:
    try:
        return as_amount(float(value.strip().removesuffix("s")) if isinstance(value, str) else value)
    except ValueError:
        return None


def _seconds_until(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
