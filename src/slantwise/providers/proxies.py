"""Which proxy the environment names for an address."""

import ipaddress
from collections.abc import Mapping

from yarl import URL


def proxy_for(url: URL, env: Mapping[str, str]) -> URL | None:
    """Raises ValueError for a proxy that cannot be used, without quoting its address or password."""
    named = _variable(f"{url.scheme}_proxy", env) or _variable("all_proxy", env)
    exempt = _variable("no_proxy", env).lower().replace(",", " ").split()
    if not named or any(_covers(entry, url) for entry in exempt):
        return None
    try:
        proxy = URL(named if "://" in named else f"http://{named}")
    except ValueError:
        proxy = URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise ValueError(f"Set {url.scheme.upper()}_PROXY to http://host:port; SOCKS and other forms do not work")
    return proxy


def _variable(name: str, env: Mapping[str, str]) -> str:
    return (env.get(name) or env.get(name.upper(), "")).strip()


def _covers(entry: str, url: URL) -> bool:
    host = url.host or ""
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        domain = entry.lstrip("*.")
        return entry == "*" or any(f".{name}".endswith(f".{domain}") for name in (host, f"{host}:{url.port}"))
