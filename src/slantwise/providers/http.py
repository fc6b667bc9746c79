"""One attempt at a request, over HTTP."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import aiohttp
from yarl import URL

from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.presets import api_key, missing_key
from slantwise.providers.proxies import proxy_for
from slantwise.providers.wires import formats

MAX_REPLY_BYTES = 8 * 2**20
CONNECT_SECONDS = 30

_KEPT_HEADERS = ("retry-after", "retry-after-ms", "x-dashscope-partialresponse")
_BLANK = "[key]"
# Providers quote a bad key with its middle starred out.
_STARRED_KEY = re.compile(r"[\w-]*\*{3,}[\w-]+")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Route:
    """How to reach an endpoint, and which key to blank from its replies. It is worked out once."""

    url: URL
    headers: dict[str, str]
    proxy: URL | None
    key: re.Pattern[bytes] | None
    key_is_word: bool
    """Whether the key is a placeholder such as `none`. Blanking an ordinary word would change answers."""

    def blank_body(self, body: bytes) -> bytes:
        return self.key.sub(_BLANK.encode(), body) if self.key and not self.key_is_word else body

    def blank_failure(self, failure: Failure) -> Failure:
        if not self.key:
            return failure
        message = self.key.sub(_BLANK.encode(), failure.message.encode("utf-8", "replace")).decode("utf-8")
        return replace(failure, message=_STARRED_KEY.sub(_BLANK, message))

    def raw(self, response: aiohttp.ClientResponse, body: bytes) -> Raw:
        kept = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        return Raw(response.status, self.blank_body(body), kept)


class HttpBackend:
    """Calls every hosted provider through one session. The caller limits concurrency."""

    def __init__(self, env: Mapping[str, str], *, deadline: float = 600) -> None:
        self._env = env
        self._deadline = deadline
        self._routes: dict[tuple[str, str, str, str | None], Route | Failure] = {}
        self._session: aiohttp.ClientSession | None = None

    async def send(self, request: Request) -> Reply | Failure:
        endpoint = request.endpoint
        address = (endpoint.provider, endpoint.base_url, endpoint.model, endpoint.api_key_env)
        route = self._routes.get(address) or self._routes.setdefault(address, self._route(endpoint))
        if isinstance(route, Failure):
            return route
        raw = await self._post(route, _ENCODER.encode(formats.body(request)).encode("utf-8", "replace"))
        result = raw if isinstance(raw, Failure) else formats.read_for(request, raw)
        if not isinstance(result, Failure):
            return result
        if isinstance(raw, Raw) and (hint := _hint(endpoint, raw.status)):
            result = replace(result, message=f"{result.message} ({hint})")
        return route.blank_failure(result)

    async def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            await session.close()

    def _route(self, endpoint: Endpoint) -> Route | Failure:
        if problem := missing_key(endpoint, self._env):
            return Failure("account", str(problem))
        key = api_key(endpoint, self._env)
        url = URL(formats.url(endpoint, key))
        try:
            proxy = proxy_for(url, self._env)
        except ValueError as error:
            return Failure("account", str(error))
        is_word = len(key) < 6 or (len(key) < 16 and key.isalpha())
        return Route(url, formats.headers(endpoint, key), proxy, _spellings(key, is_word) if key else None, is_word)

    async def _post(self, route: Route, payload: bytes) -> Raw | Failure:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=self._deadline, sock_connect=CONNECT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        try:
            # A redirect would carry the key to a host that the user never named.
            async with self._session.post(
                route.url, data=payload, headers=route.headers, proxy=route.proxy, allow_redirects=False
            ) as response:
                body = bytearray()
                while chunk := await response.content.readany():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        response.close()
                        return Failure("transient", f"The reply is larger than {MAX_REPLY_BYTES >> 20} MiB")
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            return self._transport_failure(error, route)
        return route.raw(response, bytes(body))

    def _transport_failure(self, error: Exception, route: Route) -> Failure:
        # aiohttp's own messages quote addresses, which may hold a key or a proxy's password.
        host = f"{route.url.host}:{route.url.port}" + (" through the proxy" if route.proxy else "")
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            return Failure("account", f"The certificate of {host} is not trusted; SSL_CERT_FILE can name its issuer")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            message = f"Cannot connect to {host}, which answered HTTP {error.status}"
            return Failure("account" if error.status in (403, 407) else "transient", message)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return Failure("transient", f"Cannot connect to {host} ({type(error.__cause__ or error).__name__})")
        if isinstance(error, TimeoutError):
            return Failure("transient", f"No whole reply from {host} within {self._deadline:g} seconds")
        return Failure("transient", f"The connection to {host} broke ({type(error).__name__})")


def _hint(endpoint: Endpoint, status: int) -> str:
    """Advice for the HTTP statuses that servers explain badly."""
    if status == 404 and endpoint.provider == "openai-compatible":
        return "check the model's name, and base_url, which for most servers ends in /v1"
    if status == 401:
        return f"check the key in {endpoint.api_key_env}" if endpoint.api_key_env else "name a key with api_key_env"
    return ""


def _spellings(key: str, is_word: bool) -> re.Pattern[bytes]:
    """Matches a key as it stands, and as JSON or a URL may escape it."""
    pattern = "".join(
        char if char.isalnum() else rf"(?:\\*{re.escape(char)}|(?i:%{ord(char):02x}|\\+u{ord(char):04x}))"
        for char in key
    )
    return re.compile((rf"\b{pattern}\b" if is_word else pattern).encode("ascii"))
