"""Makes one attempt at a request over HTTP. Retries are left to the runner."""

import json
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import aiohttp
from yarl import URL

from slantwise.providers.base import Endpoint, Failure, Raw, Reply, Request
from slantwise.providers.blanking import Blanker, secrets_of
from slantwise.providers.connections import new_session, trusted_issuers
from slantwise.providers.headers import filled_headers
from slantwise.providers.params import token_limit
from slantwise.providers.presets import api_key, missing_key
from slantwise.providers.proxies import proxy_for
from slantwise.providers.wires import formats, gateways, gemini, ollama, routing
from slantwise.providers.wires.content import Json
from slantwise.providers.wires.streams import join_events

MAX_REPLY_BYTES = 8 * 2**20
# A stream wraps every token in an event of its own.
MAX_STREAM_BYTES = 64 * 2**20
CONNECT_SECONDS = 30
# Gemini pauses every 32,768 tokens, and writes at most about a million.
MAX_CONTINUATIONS = 32

_KEPT_HEADERS = ("retry-after", "retry-after-ms", "x-dashscope-partialresponse", *gateways.HEADERS)
# With these statuses a gateway says that it lost the model's server, which may have finished the call all the same.
_LOST_UPSTREAM = (408, 502, 504, 520, 524)
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True, slots=True)
class Route:
    """The URL, headers, proxy and TLS settings for an endpoint, with a redactor for its secrets."""

    endpoint: Endpoint
    url: URL
    headers: dict[str, str]
    proxy: URL | None
    tls: ssl.SSLContext | bool
    blanker: Blanker

    def blank_body(self, body: bytes) -> bytes:
        return self.blanker.body(body)

    def blank_failure(self, failure: Failure) -> Failure:
        return replace(failure, message=self.blanker.message(failure.message))

    def raw(self, response: aiohttp.ClientResponse, body: bytes) -> Raw:
        found = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        kept = {name: self.blank_body(value.encode("utf-8", "replace")).decode() for name, value in found.items()}
        return Raw(response.status, self.blank_body(body), kept)


class HttpBackend:
    """Calls every hosted provider through one session. The caller limits concurrency."""

    def __init__(self, env: Mapping[str, str], *, deadline: float = 600) -> None:
        self._env = env
        self.deadline = deadline
        self._timeout = aiohttp.ClientTimeout(total=deadline, sock_connect=CONNECT_SECONDS)
        self._routes: dict[tuple[object, ...], Route | Failure] = {}
        self._session: aiohttp.ClientSession | None = None
        self._contexts = ollama.Contexts()

    async def send(self, request: Request) -> Reply | Failure:
        endpoint = request.endpoint
        address = (endpoint.identity, endpoint.provider, endpoint.base_url, endpoint.api_key_env)
        settings = (*address, endpoint.api, endpoint.stream, *endpoint.headers.items())
        if settings not in self._routes:
            self._routes[settings] = self._route(routing.first_choice(endpoint))
        route, tried = self._routes[settings], set()
        while isinstance(route, Route):
            tried.add(_call_style(route.endpoint))
            raw, result = await self._send(request.with_endpoint(route.endpoint), route)
            if isinstance(result, Reply) or raw is None:
                return result
            wanted = routing.as_the_host_asks(route.endpoint, raw, result)
            if wanted is None or _call_style(wanted) in tried:
                return result
            # The host rejected this call without running it, so resending it in the form that it wants counts as the
            # same attempt.
            route = self._routes[settings] = self._route(wanted)
        return route

    async def _send(self, request: Request, route: Route) -> tuple[Raw | None, Reply | Failure]:
        """Sends a request by one route. Returns the response, if one came, and the resulting reply or failure."""
        body = formats.body(request)
        if route.endpoint.api == "ollama":
            body = self._contexts.fit(request, body)
        raw = await self._post(route, body)
        if isinstance(raw, Failure):
            return None, route.blank_failure(raw)
        if route.endpoint.wire == "gemini":
            return raw, await self._resume(request, route, body, raw)
        return raw, self._read(request, route, raw)

    async def _resume(self, request: Request, route: Route, body: Json, raw: Raw) -> Reply | Failure:
        """Completes a long answer that Gemini has paused, by sending the request again with its continuation token."""
        limit = token_limit(body)
        for _ in range(MAX_CONTINUATIONS):
            if not (token := gemini.continuation_token(raw)):
                break
            # The limit bounds the cost of the whole answer, so the answer is not resumed once it has been reached.
            meter = formats.read_for(request, raw).meter
            if limit and meter and (meter.output_tokens or 0) >= limit:
                break
            more = await self._post(route, body | {"continuationToken": token})
            result = route.blank_failure(more) if isinstance(more, Failure) else self._read(request, route, more)
            if isinstance(more, Raw):
                raw = gemini.join_continued(raw, more)
            if isinstance(result, Failure):
                # The parts that did come are billed, though they make no answer.
                return replace(result, meter=formats.read_for(request, raw).meter)
        return self._read(request, route, raw)

    def _read(self, request: Request, route: Route, raw: Raw) -> Reply | Failure:
        result = formats.read_for(request, raw)
        if not isinstance(result, Failure):
            return result
        if hint := _hint(route.endpoint, raw.status, result.message):
            result = replace(result, message=f"{result.message} ({hint})")
        if result.kind == "transient" and (raw.status < 300 or raw.status in _LOST_UPSTREAM):
            result = replace(result, may_be_billed=True)
        return route.blank_failure(result)

    async def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            await session.close()

    def _route(self, endpoint: Endpoint) -> Route | Failure:
        if problem := missing_key(endpoint, self._env):
            return Failure("account", str(problem), may_be_the_prompt=False)
        key = api_key(endpoint, self._env)
        url = URL(formats.url(endpoint, key))
        try:
            proxy = proxy_for(url, self._env)
        except ValueError as error:
            return Failure("account", str(error), may_be_the_prompt=False)
        own = filled_headers(endpoint, self._env)
        replaced = {name.lower() for name in own}
        headers = {
            name: value for name, value in formats.headers(endpoint, key).items() if name.lower() not in replaced
        }
        is_secure = "https" in (url.scheme, proxy and proxy.scheme)
        tls = trusted_issuers(self._env)[0] if is_secure else True
        return Route(endpoint, url, headers | own, proxy, tls, Blanker(secrets_of(endpoint, self._env)))

    async def _post(self, route: Route, sent: Json) -> Raw | Failure:
        self._session = self._session or new_session()
        try:
            async with self._session.post(
                route.url,
                data=_ENCODER.encode(sent).encode("utf-8", "replace"),
                headers=route.headers,
                proxy=route.proxy,
                ssl=route.tls,
                timeout=self._timeout,
                # A redirect would carry the key to a host that the user never named.
                allow_redirects=False,
            ) as response:
                body, limit = bytearray(), MAX_STREAM_BYTES if route.endpoint.stream else MAX_REPLY_BYTES
                while chunk := await response.content.readany():
                    body += chunk
                    if len(body) > limit:
                        response.close()
                        return Failure("transient", f"The reply is larger than {limit >> 20} MiB", may_be_billed=True)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            return self._transport_failure(error, route)
        # Events are joined before keys are blanked, since a key may be split over several.
        whole = _joined(bytes(body), route.endpoint)
        return (
            Failure("transient", "The stream ended before the answer did", may_be_billed=True)
            if whole is None
            else route.raw(response, whole)
        )

    def _transport_failure(self, error: Exception, route: Route) -> Failure:
        # aiohttp's own messages quote addresses, which may hold a key or a proxy's password.
        host = f"{route.url.host}:{route.url.port}" + (" through the proxy" if route.proxy else "")
        unreached = partial(Failure, may_be_the_prompt=False)
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            return unreached("account", f"The certificate of {host} is not trusted; {trusted_issuers(self._env)[1]}")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            message = f"Cannot connect to {host}, which answered HTTP {error.status}"
            return unreached("account" if error.status in (403, 407) else "transient", message)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return unreached("transient", f"Cannot connect to {host} ({type(error.__cause__ or error).__name__})")
        sent = partial(Failure, may_be_billed=True)
        if isinstance(error, TimeoutError):
            return sent("transient", f"No whole reply from {host} within {self.deadline:g} seconds")
        return sent("transient", f"The connection to {host} broke ({type(error).__name__})")


def _call_style(endpoint: Endpoint) -> tuple[object, ...]:
    return endpoint.base_url, endpoint.api, endpoint.stream


def _joined(body: bytes, endpoint: Endpoint) -> bytes | None:
    """Merges a streamed body into one JSON body, or returns None if it was cut short. Other bodies are unchanged."""
    if body[:64].lstrip().startswith((b"data:", b"event:", b":")):
        return join_events(body)
    return ollama.join_lines(body) if endpoint.api == "ollama" and endpoint.stream else body


def _hint(endpoint: Endpoint, status: int, message: str) -> str:
    """Returns advice for the errors that servers explain badly, or a blank."""
    if endpoint.api == "ollama" and status == 400 and "context" in message:
        return "raise or remove num_ctx under params, or use a model with a longer context"
    if endpoint.api == "ollama" and status == 500 and "memory" in message:
        return "a smaller context needs less memory: set num_ctx under params"
    if status == 404 and endpoint.provider == "openai-compatible":
        return "check the model's name, and base_url, which for most servers ends in /v1"
    if status == 401:
        return f"check the key in {endpoint.api_key_env}" if endpoint.api_key_env else "name a key with api_key_env"
    return ""
