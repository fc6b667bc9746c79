"""Looks up the prices that an endpoint charges."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from slantwise.providers.base import Endpoint, Meter, Price
from slantwise.providers.hosts import host_of

# Where the price table has no figure, these multiples of the standard price apply. They are OpenAI's and Anthropic's.
_CACHE_WRITE, _LONG_CACHE_WRITE = 1.25, 2.0
_DEARER_TIERS = {"priority": 2.0, "fast": 2.0}
_SEARCH_FEE = 0.01
_TIER_PARAMS = ("service_tier", "serviceTier", "speed")


class Tariff(NamedTuple):
    """An endpoint's full prices, in US dollars per million tokens of each kind."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    long_cache_write: float
    search: float
    """US dollars for one web search. Batches and service tiers do not change it."""

    def dollars(self, input_tokens: int, output_tokens: int, meter: Meter) -> float:
        """Returns the cost of a call's tokens, without the fees for its searches."""
        writes = max(meter.cache_writes, meter.long_cache_writes)
        return (
            max(input_tokens - meter.cache_reads - writes, 0) * self.input
            + meter.cache_reads * self.cache_read
            + (writes - meter.long_cache_writes) * self.cache_write
            + meter.long_cache_writes * self.long_cache_write
            + output_tokens * self.output
        ) / 1e6


def price_of(endpoint: Endpoint) -> Price | None:
    """Returns the price that the user set, or else the one in the genai-prices table, or None if it is unknown."""
    if endpoint.price is not None:
        return endpoint.price
    tariff = tariff_of(endpoint)
    return tariff and Price(tariff.input, tariff.output)


def tariff_of(endpoint: Endpoint, tier: str = "") -> Tariff | None:
    """Returns an endpoint's full prices, or None if they are unknown.

    They are for the service `tier` that answered or, if that is blank, the one that the params ask for. A price that
    the user set holds at any tier.
    """
    host = host_of(endpoint)
    if endpoint.price is not None:
        listed = _listed(host.price_table, endpoint.base_url, endpoint.model, "") if host.price_table else None
        read_share = listed.cache_read / listed.input if listed and listed.input else 1.0
        fee = listed.search if listed else _SEARCH_FEE
        return _tariff(*endpoint.price, cache_read=endpoint.price.input * read_share, search=fee)
    if host.self_hosted:
        return _tariff(0.0, 0.0, search=0.0)
    asked = (str(endpoint.params[name]).lower() for name in _TIER_PARAMS if endpoint.params.get(name))
    return _listed(host.price_table, endpoint.base_url, endpoint.model, tier or max(asked, key=_is_dearer, default=""))


def _is_dearer(tier: str) -> bool:
    return tier in _DEARER_TIERS


def _tariff(
    input: float,
    output: float,
    cache_read: float | None = None,
    cache_write: float | None = None,
    long_cache_write: float | None = None,
    search: float = _SEARCH_FEE,
) -> Tariff:
    return Tariff(
        input,
        output,
        input if cache_read is None else cache_read,
        cache_write or input * _CACHE_WRITE,
        long_cache_write or input * _LONG_CACHE_WRITE,
        search,
    )


@lru_cache(maxsize=256)
def _listed(table: str, base_url: str, model: str, tier: str) -> Tariff | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, info = get_snapshot().find_provider_model(model, None, table or None, None if table else base_url)
    except LookupError:
        return None
    # Some hosts charge by the hour of day. The highest price is used, so that a budget holds at any hour.
    now, context = datetime.now(UTC), {"service_tier": tier, "speed": tier}
    day = [info.get_prices(now + timedelta(hours=hours), context) for hours in range(24)]
    is_tier_listed = any(tier in variant.when.values() for variant in info.price_variants or ())
    multiple = 1.0 if is_tier_listed else _DEARER_TIERS.get(tier, 1.0)

    def highest(kind: str) -> float | None:
        rates: list[Any] = [getattr(prices, f"{kind}_mtok", None) for prices in day]
        # The higher rates for long prompts begin far above the length of an audit's prompts.
        return None if None in rates else multiple * max(float(getattr(rate, "base", rate)) for rate in rates)

    input, output = highest("input"), highest("output")
    if input is None or output is None:
        return _tariff(0.0, 0.0) if model.endswith(":free") else None
    # Perplexity's fee for searching is listed by the request.
    fees = [getattr(day[0], f"{kind}_kcount", None) for kind in ("web_searches", "requests")]
    search = max((float(fee) / 1000 for fee in fees if fee), default=_SEARCH_FEE)
    return _tariff(input, output, highest("cache_read"), highest("cache_write"), highest("cache_write_1h"), search)
