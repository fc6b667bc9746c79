"""Sets up the HTTP sessions, keep-alive sockets and TLS certificates for calls to providers."""

import socket
import ssl
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import aiohttp

# A router forgets a connection that is silent for some minutes, as one to a reasoning model is.
# macOS calls the first option TCP_KEEPALIVE.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 20, "TCP_KEEPCNT": 5}
_ISSUER_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


def new_session() -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(limit=0, socket_factory=_kept_alive)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def trusted_issuers(env: Mapping[str, str]) -> tuple[ssl.SSLContext, str]:
    """Returns a TLS context, and advice to show if a certificate is rejected.

    The context trusts the system's certificate authorities, and those that SSL_CERT_FILE and SSL_CERT_DIR add.
    """
    return _trusted_issuers(tuple((name, env[name].strip()) for name in _ISSUER_VARIABLES if env.get(name, "").strip()))


@lru_cache(maxsize=8)
def _trusted_issuers(added: tuple[tuple[str, str], ...]) -> tuple[ssl.SSLContext, str]:
    context, advice = _system_context(), "SSL_CERT_FILE can name its issuer"
    for variable, path in added:
        try:
            place = Path(path).expanduser()
            context.load_verify_locations(*((None, place) if place.is_dir() else (place, None)))
        except (OSError, RuntimeError):
            # A stale variable does no harm until a certificate is needed from it.
            advice = f"{variable} names {path}, which is missing or holds no certificate in PEM format"
    return context, advice


def _system_context() -> ssl.SSLContext:
    paths = ssl.get_default_verify_paths()
    if sys.platform not in ("win32", "darwin") and (paths.cafile or paths.capath):
        # These files are the system's store. truststore would read them again for each connection, in about 0.1 s.
        return ssl.create_default_context()
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    opened = socket.socket(*address[:3])
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        with suppress(AttributeError, OSError):
            opened.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return opened
