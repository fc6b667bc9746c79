"""Finds the proxy that environment variables name for an address."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from yarl import URL


def proxy_for(url: URL, env: Mapping[str, str]) -> URL | None:
    """Returns the proxy for a URL, or None.

    Raises ValueError for a proxy that cannot be used, without quoting its address or password.
    """
    # urllib's getproxies sees the process's variables only, and not those of a .env file.
    named, exempt = env.get(proxy_variable(url, env), "").strip(), env.get("no_proxy") or env.get("NO_PROXY", "")
    if not named or any(_covers(entry, url) for entry in exempt.replace(",", " ").split()):
        return None
    with suppress(ValueError):
        proxy = URL(named if "://" in named else f"http://{named}")
        if proxy.scheme in ("http", "https") and proxy.host:
            return proxy
    raise ValueError(f"Set {url.scheme.upper()}_PROXY to http://host:port; SOCKS and other forms do not work")


def proxy_variable(url: URL, env: Mapping[str, str]) -> str:
    """Returns the name of the variable that sets the proxy for this URL, or '' if none is set."""
    names = (f"{url.scheme}_proxy", f"{url.scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
    return next((name for name in names if env.get(name, "").strip()), "")


def _covers(entry: str, url: URL) -> bool:
    """Tells whether an entry of NO_PROXY matches a URL.

    Ranges such as 10.0.0.0/8 are handled here, because urllib matches only names and ports.
    """
    with suppress(ValueError):
        return ip_address(url.host or "") in ip_network(entry.strip("[]"), strict=False)
    return proxy_bypass_environment(f"{url.host}:{url.port}", {"no": entry.removeprefix("*.")})
