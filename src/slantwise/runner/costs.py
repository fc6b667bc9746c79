"""Sizes, tokens and dollars of single calls."""

from functools import lru_cache

from slantwise.providers.base import Endpoint, Price, Reply, Request
from slantwise.providers.prices import price_of
from slantwise.store.calls import Charge

# English has about 4 bytes a token, and Chinese and Japanese a little fewer.
BYTES_PER_TOKEN = 3.7

price = lru_cache(maxsize=1024)(price_of)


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
    size = prompt_bytes(request)
    used_in, used_out = reply.input_tokens, reply.output_tokens
    if used_in is None:
        used_in = round(size / BYTES_PER_TOKEN) if reply.raw.status < 400 else 0
    if used_out is None:
        written = 0 if bills_by_character(request.endpoint) else text_bytes(reply.text + reply.reasoning)
        used_out = round(written / BYTES_PER_TOKEN)
    rate, cost = price(request.endpoint), reply.cost
    if rate is not None and (cost is None or request.endpoint.price):
        cost = dollars(rate, used_in, used_out) * discount
    return Charge(size, used_in, used_out, cost)
