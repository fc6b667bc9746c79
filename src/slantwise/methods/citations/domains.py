"""Reduces a web address to its host and registrable domain. Nothing here uses the network."""

import re
from functools import cache, lru_cache
from ipaddress import ip_address

from publicsuffixlist import PublicSuffixList
from yarl import URL

_HOST = re.compile(r"[^\s.!-,/:-@\[-^`{-~]+(?:\.[^\s.!-,/:-@\[-^`{-~]+)*")
"""Matches labels that are joined by dots, and that hold no ASCII punctuation but hyphens and underscores."""
_SCHEME = re.compile(r"[a-z]+://", re.IGNORECASE)


@cache
def _suffixes() -> PublicSuffixList:
    # The list ships with the package.
    return PublicSuffixList()


def parse_address(address: str) -> URL | None:
    """Returns an address, which need not have a scheme, as a URL. It is None if the address has no valid host."""
    try:
        url = URL(address if _SCHEME.match(address) else f"https://{address}")
        host = (url.host or "").rstrip(".")
    except ValueError:
        return None
    return url if _HOST.fullmatch(host) or is_ip_address(host) else None


def host_of(address: str) -> str:
    """Returns an address's host in lower case and in Unicode, without user or port. It is blank if there is none."""
    url = parse_address(address)
    return (url.host or "").rstrip(".") if url else ""


@lru_cache(maxsize=2**16)
def registrable_domain(host: str) -> str:
    """Returns the part of a host that its owner registered, such as bbc.co.uk for news.bbc.co.uk.

    An IP address stands for itself. A public suffix that is a site too, such as gov.cn, is named as its `www.` form is.
    """
    if is_ip_address(host) or "." not in host:
        return host
    return _suffixes().privatesuffix(host) or f"www.{host}"


def has_known_suffix(host: str) -> bool:
    """Tells whether a host ends in a top-level domain that exists."""
    return _suffixes().publicsuffix(host, accept_unknown=False) is not None


def is_public_suffix(host: str) -> bool:
    """Tells whether different owners register their domains under this name, as under gov.cn."""
    return _suffixes().is_public(host)


def is_ip_address(host: str) -> bool:
    if not (":" in host or host[-1:].isdigit()):
        return False
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
