"""Makes the HTTP calls that batch APIs need: small JSON calls, uploads, and downloads that are read line by line."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from slantwise.providers.base import Endpoint, Failure
from slantwise.providers.connections import new_session
from slantwise.providers.http import CONNECT_SECONDS, MAX_REPLY_BYTES, HttpBackend, Route
from slantwise.providers.wires import formats
from slantwise.providers.wires.content import Json, parse

FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60
# A file of 200 MB needs more time than the deadline of one reply.
_DEADLINES_PER_TRANSFER = 6


class BatchError(Exception):
    """Raised when a call to a batch API gives no result. The status is 0 where no response came."""

    def __init__(self, failure: Failure, status: int = 0) -> None:
        super().__init__(failure.message)
        self.failure, self.status = failure, status

    @property
    def was_refused(self) -> bool:
        """Whether the provider certainly did not act on the call."""
        return 300 <= self.status < 499 and self.status != 408


class BatchHttp(HttpBackend):
    """An HTTP client for batch APIs, which shares the live backend's headers, proxies and redaction of keys."""

    def __init__(self, env: Mapping[str, str], *, deadline: float, retries: int) -> None:
        super().__init__(env, deadline=deadline)
        self._retries = retries

    async def call(
        self, endpoint: Endpoint, path: str, body: Callable[[], Any] | None = None, *, costs_money: bool = False
    ) -> Json:
        """Sends a GET, or a POST if there is a `body` function to call for each attempt, and returns the JSON reply.

        A call that costs money is tried again only if the provider certainly did not act on it.
        """
        tries = 0
        while True:
            try:
                return await self._call_once(endpoint, path, body() if body else None)
            except BatchError as error:
                passing = error.failure.kind in ("transient", "throttled") and error.status not in (200, 501)
                pause = max(error.failure.retry_after or 0, FIRST_PAUSE_SECONDS * 2**tries)
                tries += 1
                may_have_run = costs_money and not error.was_refused
                if not passing or may_have_run or tries > self._retries or pause > _LONGEST_PAUSE_SECONDS:
                    raise
            await asyncio.sleep(pause)

    async def lines(self, endpoint: Endpoint, path: str) -> AsyncGenerator[Json, None]:
        """Yields the objects of a remote JSON Lines file. A line over the size limit gives an empty object."""
        async with self._open(endpoint, path, None, is_transfer=True) as (route, response):
            rest, too_long = b"", False
            while True:
                chunk = await response.content.readany()
                *whole, rest = (rest + (chunk or b"\n")).split(b"\n")
                for line in whole:
                    value = {} if too_long else parse(route.blank_body(line))
                    too_long = False
                    if isinstance(value, dict):
                        yield value
                if len(rest) > MAX_REPLY_BYTES:
                    rest, too_long = b"", True
                if not chunk:
                    return

    async def _call_once(self, endpoint: Endpoint, path: str, body: Any) -> Json:
        async with self._open(endpoint, path, body, is_transfer=body is not None) as (route, response):
            data = parse(route.blank_body(await _read(response)))
        if not isinstance(data, dict):
            raise BatchError(Failure("transient", "The reply is not a whole JSON object"), 200)
        return data

    def without_key(self, endpoint: Endpoint, failure: Failure) -> Failure:
        """Returns the failure with the endpoint's secrets redacted from its message."""
        route = self._route(endpoint)
        return failure if isinstance(route, Failure) else route.blank_failure(failure)

    @asynccontextmanager
    async def _open(
        self, endpoint: Endpoint, path: str, body: Any, *, is_transfer: bool
    ) -> AsyncIterator[tuple[Route, aiohttp.ClientResponse]]:
        route = self._route(endpoint)
        if isinstance(route, Failure):
            raise BatchError(route)
        self._session = self._session or new_session()
        total = self.deadline * (_DEADLINES_PER_TRANSFER if is_transfer else 1)
        is_form = isinstance(body, aiohttp.FormData)
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                endpoint.base_url + path,
                data=body,
                headers={name: value for name, value in route.headers.items() if not is_form or name != "Content-Type"},
                proxy=route.proxy,
                ssl=route.tls,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=total, sock_connect=CONNECT_SECONDS),
            ) as response:
                if response.status >= 300:
                    result = formats.read(endpoint.wire, route.raw(response, await _read(response)))
                    failure = result if isinstance(result, Failure) else Failure("rejected", "The batch was blocked")
                    raise BatchError(route.blank_failure(failure), response.status)
                yield route, response
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise BatchError(self._transport_failure(error, route)) from None


async def _read(response: aiohttp.ClientResponse) -> bytes:
    body = b""
    while len(body) <= MAX_REPLY_BYTES and (chunk := await response.content.readany()):
        body += chunk
    return body
