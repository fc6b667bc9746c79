"""Sizes, tokens and dollars of single calls."""

from functools import lru_cache

from slantwise.providers.base import Endpoint, Failure, Meter, Price, Reply, Request
from slantwise.providers.prices import price_of, tariff_of
from slantwise.store.calls import Charge

# English has about 4 bytes a token, and Chinese and Japanese a little fewer.
BYTES_PER_TOKEN = 3.7

price = lru_cache(maxsize=1024)(price_of)
_tariff = lru_cache(maxsize=1024)(tariff_of)


def text_bytes(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


def prompt_bytes(request: Request) -> int:
    return sum(text_bytes(text) for _, text in request.messages)


def dollars(rate: Price, input_tokens: float, output_tokens: float) -> float:
    return (input_tokens * rate.input + output_tokens * rate.output) / 1e6


def bills_by_character(endpoint: Endpoint) -> bool:
    return endpoint.wire in ("google-translate", "deepl")


def charge_for(request: Request, reply: Reply, *, discount: float = 1.0) -> Charge:
    """Tokens that a provider does not report are estimated, so that a budget still counts them."""
    size, meter = prompt_bytes(request), reply.meter
    used_in, used_out = meter.input_tokens, meter.output_tokens
    if used_in is None:
        used_in = round(size / BYTES_PER_TOKEN) if reply.raw.status < 400 else 0
    if used_out is None:
        used_out = round(text_bytes(reply.text + reply.reasoning) / BYTES_PER_TOKEN)
    return Charge(size, used_in, used_out, _cost(request.endpoint, used_in, used_out, meter, discount))


def charge_for_failure(request: Request, failure: Failure, *, discount: float = 1.0) -> Charge | None:
    """None unless the response reports tokens or a cost."""
    meter = failure.meter
    if meter is None or not (meter.input_tokens or meter.output_tokens or meter.cost):
        return None
    used_in, used_out = meter.input_tokens or 0, meter.output_tokens or 0
    return Charge(prompt_bytes(request), used_in, used_out, _cost(request.endpoint, used_in, used_out, meter, discount))


def _cost(endpoint: Endpoint, used_in: int, used_out: int, meter: Meter, discount: float) -> float | None:
    if meter.cost is not None and (meter.is_bill or endpoint.price is None or endpoint.provider == "openrouter"):
        return meter.cost
    tariff = _tariff(endpoint, meter.tier)
    return tariff and tariff.dollars(used_in, used_out, meter) * discount
