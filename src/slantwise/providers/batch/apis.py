"""Gives OpenAI's Batch API and Anthropic's Message Batches one common interface."""

import asyncio
import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from datetime import datetime
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from urllib.parse import quote

import aiohttp

from slantwise.providers.base import Endpoint, Failure, Raw
from slantwise.providers.batch.http import FIRST_PAUSE_SECONDS, BatchError, BatchHttp
from slantwise.providers.batch.lines import CHAT_PATH, sells_batches
from slantwise.providers.wires.content import Json, as_amount, as_count, as_object, as_objects, as_text
from slantwise.providers.wires.faults import read_error

Lines = Callable[[], Iterable[bytes]]
"""A function that gives a batch's request lines. It is called again for each attempt at an upload."""

_METADATA_NAME = "slantwise"
_LONGEST_POLL_SECONDS = 10
_QUEUE_TOKENS = re.compile(r"Limit: (\d[\d,]{0,15}) enqueued")
_FULL_QUEUE = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)


class Remote(NamedTuple):
    """A batch as its provider describes it."""

    id: str
    created: float
    ended: bool
    requests: int
    replies: int
    result_paths: list[str]
    token: str = ""
    failure: Failure | None = None
    """Why the batch failed as a whole."""
    queue_is_full: bool = False
    queue_tokens: int | None = None
    """How many tokens the provider's queue can hold, if its error says so."""


class Limits(NamedTuple):
    """The most requests and bytes that one batch may hold."""

    requests: int
    size: int


def limits_of(endpoint: Endpoint) -> Limits:
    """Returns the size limits of an endpoint's batches.

    The byte limits are a little under the providers' own, and hosts that copy OpenAI's API often stop at 100 MB.
    """
    if endpoint.wire == "anthropic":
        return Limits(100_000, 250_000_000)
    return Limits(50_000, 195_000_000 if sells_batches(endpoint) else 95_000_000)


class BatchApi(ABC):
    """The operations of one provider's batch API."""

    path: str
    cursor: str

    def __init__(self, http: BatchHttp, endpoint: Endpoint) -> None:
        self._http, self._endpoint = http, endpoint

    @abstractmethod
    async def prepare(self, lines: Lines, token: str) -> Callable[[], object]:
        """Does the steps that are free and safe to repeat, such as an upload.

        Returns a function that builds the body for `start`.
        """

    @abstractmethod
    def _describe(self, data: Json) -> Remote: ...

    async def start(self, body: Callable[[], object]) -> Remote:
        return self._remote(await self._http.call(self._endpoint, self.path, body, costs_money=True))

    async def look_up(self, remote_id: str) -> Remote:
        return self._remote(await self._http.call(self._endpoint, f"{self.path}/{quote(remote_id, safe='')}"))

    async def newest_time(self) -> float:
        """Returns the creation time of the account's newest batch, by the provider's clock, or 0 if there is none."""
        page = await self._page("limit=1")
        return max((self._remote(data).created for data in as_objects(page["data"])), default=0.0)

    async def made_since(self, moment: float) -> list[Remote]:
        """Returns the account's batches that were created at or after this time, by the provider's clock."""
        found: dict[str, Remote] = {}
        query = "limit=100"
        while True:
            page = await self._page(query)
            remotes = [self._remote(data) for data in as_objects(page["data"])]
            new = {each.id: each for each in remotes if each.created >= moment and each.id not in found}
            found |= new
            if not new or not page.get("has_more"):
                return list(found.values())
            query = f"limit=100&{self.cursor}={quote(remotes[-1].id, safe='')}"

    async def results(self, remote: Remote) -> AsyncGenerator[Json, None]:
        for path in remote.result_paths:
            async with aclosing(self._http.lines(self._endpoint, path)) as lines:
                async for line in lines:
                    yield line

    async def _page(self, query: str) -> Json:
        page = await self._http.call(self._endpoint, f"{self.path}?{query}")
        if not isinstance(page.get("data"), list):
            raise BatchError(Failure("transient", "The reply is not a list of batches"), 200)
        return page

    def _remote(self, data: Json) -> Remote:
        if not as_text(data.get("id")):
            raise BatchError(Failure("transient", "The reply names no batch"), 200)
        return self._describe(data | {"id": as_text(data["id"])})


class _OpenAi(BatchApi):
    path, cursor = "/batches", "after"

    async def prepare(self, lines: Lines, token: str) -> Callable[[], object]:
        def form() -> aiohttp.FormData:
            data = aiohttp.FormData({"purpose": "batch"})
            content = _spooled(b"", lines(), b"\n", b"\n")
            data.add_field("file", content, filename=f"slantwise-{token}.jsonl", content_type="application/jsonl")
            return data

        uploaded = await self._once_processed(await self._http.call(self._endpoint, "/files", form))
        order = {
            "input_file_id": uploaded.get("id"),
            "endpoint": CHAT_PATH,
            "completion_window": "24h",
            "metadata": {_METADATA_NAME: token},
        }
        return lambda: json.dumps(order).encode("ascii")

    async def _once_processed(self, file: Json) -> Json:
        """Waits until the provider has checked an uploaded file. Azure rejects a batch that is started sooner."""
        path, pause = f"/files/{quote(as_text(file.get('id')), safe='')}", FIRST_PAUSE_SECONDS
        limit = time.monotonic() + self._http.deadline
        while file.get("status") in ("pending", "running"):
            if time.monotonic() > limit:
                raise BatchError(Failure("transient", "The provider is still checking the uploaded file"), 200)
            await asyncio.sleep(pause)
            file, pause = await self._http.call(self._endpoint, path), min(2 * pause, _LONGEST_POLL_SECONDS)
        if file.get("status") == "error":
            why = "".join(filter(str.isprintable, as_text(file.get("status_details"))[:400])) or "no reason was given"
            raise BatchError(Failure("rejected", f"The provider turned the uploaded file down: {why}"), 200)
        return file

    def _describe(self, data: Json) -> Remote:
        counts, errors = as_object(data.get("request_counts")), as_objects(as_object(data.get("errors")).get("data"))
        files = filter(None, (as_text(data.get(name)) for name in ("output_file_id", "error_file_id")))
        failure = read_error(Raw(400, b""), {"error": errors[0]}) if errors else None
        stated = _QUEUE_TOKENS.search(json.dumps(errors))
        return Remote(
            data["id"],
            as_amount(data.get("created_at")) or 0.0,
            data.get("status") in ("completed", "failed", "expired", "cancelled"),
            as_count(counts.get("total")) or 0,
            as_count(counts.get("completed")) or 0,
            [f"/files/{quote(file, safe='')}/content" for file in files],
            as_text(as_object(data.get("metadata")).get(_METADATA_NAME)),
            self._http.without_key(self._endpoint, failure) if isinstance(failure, Failure) else None,
            bool(_FULL_QUEUE.search(json.dumps(errors))),
            int(stated[1].replace(",", "")) if stated else None,
        )


class _Anthropic(BatchApi):
    path, cursor = "/v1/messages/batches", "after_id"

    async def prepare(self, lines: Lines, token: str) -> Callable[[], object]:
        return lambda: _spooled(b'{"requests":[', lines(), b",", b"]}")

    def _describe(self, data: Json) -> Remote:
        counts = as_object(data.get("request_counts"))
        try:
            created = datetime.fromisoformat(as_text(data.get("created_at"))).timestamp()
        except ValueError:
            created = 0.0
        return Remote(
            data["id"],
            created,
            data.get("processing_status") == "ended",
            as_count(*counts.values()) or 0,
            as_count(counts.get("succeeded")) or 0,
            # The reply's results_url is not used, since it could send the key to a host that the user never named.
            [f"{self.path}/{quote(data['id'], safe='')}/results"],
        )


def batch_api(http: BatchHttp, endpoint: Endpoint) -> BatchApi:
    return _Anthropic(http, endpoint) if endpoint.wire == "anthropic" else _OpenAi(http, endpoint)


def _spooled(opening: bytes, lines: Iterable[bytes], between: bytes, closing: bytes) -> IO[bytes]:
    """Writes the lines to a temporary file, and returns it. It is deleted when aiohttp closes it after sending."""
    file = TemporaryFile()  # noqa: SIM115
    file.write(opening)
    for number, line in enumerate(lines):
        file.write(between + line if number else line)
    file.write(closing)
    file.seek(0)
    return file
