"""What an endpoint charges."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from slantwise.providers.base import Endpoint, Price
from slantwise.providers.hosts import host_of


def price_of(endpoint: Endpoint) -> Price | None:
    """The user's own price, else that of the table bundled with genai-prices; None if unknown."""
    if endpoint.price is not None:
        return endpoint.price
    host = host_of(endpoint)
    if host.self_hosted:
        return Price(0.0, 0.0)
    return _listed(host.price_table, endpoint.base_url, endpoint.model)


@lru_cache(maxsize=256)
def _listed(table: str, base_url: str, model: str) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, info = get_snapshot().find_provider_model(model, None, table or None, None if table else base_url)
    except LookupError:
        return None
    # Some hosts charge by the hour of day. The highest price is used, so that a budget holds at any hour.
    now = datetime.now(UTC)
    day = [info.get_prices(now + timedelta(hours=hours)) for hours in range(24)]
    if any(prices.input_mtok is None or prices.output_mtok is None for prices in day):
        return Price(0.0, 0.0) if model.endswith(":free") else None
    return Price(max(_base(p.input_mtok) for p in day), max(_base(p.output_mtok) for p in day))


def _base(rate: Any) -> float:
    # The higher rates for long prompts begin far above the length of an audit's prompts.
    return float(getattr(rate, "base", rate))
