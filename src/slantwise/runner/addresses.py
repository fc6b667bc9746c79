"""Tells the user where calls, and with them keys and questions, are going."""

from collections import defaultdict
from collections.abc import Iterable

from slantwise.providers.base import Endpoint
from slantwise.providers.secret_addresses import hide_tokens


def address_notes(endpoints: Iterable[Endpoint]) -> list[str]:
    """Returns a sentence for each address, which names the models whose calls go there."""
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for endpoint in endpoints:
        if endpoint.base_url:
            source = f", from {endpoint.address_variable}" if endpoint.address_variable else ""
            names[hide_tokens(endpoint.base_url) + source][endpoint.name] = None
    return [f"Calls to {', '.join(models)} go to {address}." for address, models in names.items()]
