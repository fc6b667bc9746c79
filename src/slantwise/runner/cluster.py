"""Spreads local models' requests over a Dask cluster. Workers see only the requests, and never the store."""

import asyncio
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from slantwise.errors import InputError, missing_extra
from slantwise.providers.base import Endpoint, Failure, Reply, Request
from slantwise.providers.local.core import generate
from slantwise.runner.work import Step, Work
from slantwise.store.calls import Lookup

CONNECT_SECONDS = 10
_GATHER_SECONDS = 0.03
_WATCH_SECONDS = 1
# One batch is being generated while the next waits on the same worker.
_BATCHES_PER_WORKER = 2

_Waiting = tuple[Request, asyncio.Future[Reply | Failure]]


@contextmanager
def connect(address: str, timeout: float) -> Iterator["ClusterBackend"]:
    """Connects to a Dask scheduler, and yields a backend. Raises InputError unless it answers and has a worker."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise missing_extra("cluster", "Running on a cluster") from None

    patience = min(timeout, CONNECT_SECONDS)
    with ExitStack() as stack:
        # Dask logs a traceback for each lost connection. Slantwise reports the loss in one message instead.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        try:
            if not address.strip():
                raise ValueError("no address")
            client = Client(address.strip(), timeout=patience, set_as_default=False)
        # Dask raises many kinds of error here, depending on the address and on what answers at it.
        except Exception:
            raise InputError(
                f"No Dask scheduler answers at '{address}'",
                "Check that it is running, and give its address as it printed it, such as tcp://127.0.0.1:8786",
                file="--cluster",
            ) from None
        stack.callback(client.close)
        limit = time.monotonic() + patience
        while not (workers := _count_workers(client)):
            if time.monotonic() > limit:
                raise InputError(
                    f"The Dask cluster at {address} has no workers",
                    "Start some, or wait until their jobs have left the queue, and run again",
                    file="--cluster",
                )
            time.sleep(0.1)
        yield ClusterBackend(client, address, workers, timeout)


class ClusterBackend:
    """A backend that groups local models' requests into batches, and runs each batch on a Dask worker."""

    def __init__(self, client: Any, address: str, workers: int, timeout: float) -> None:
        self._client, self._address, self._workers, self._timeout = client, address, workers, timeout
        self._wide: dict[Endpoint, Endpoint] = {}
        self._on_worker: dict[Endpoint, Endpoint] = {}
        self._gathered: dict[tuple[object, ...], list[_Waiting]] = {}
        self._running: dict[Any, list[_Waiting]] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._lost: Failure | None = None

    def widen(self, works: Iterable[Work]) -> Iterator[Work]:
        """Returns the works with each local model's concurrency scaled up from one worker to the whole cluster."""
        return (partial(self._widened_step, work) for work in works)

    async def send(self, request: Request) -> Reply | Failure:
        if self._lost:
            return self._lost
        loop = asyncio.get_running_loop()
        self._watcher = self._watcher or loop.create_task(self._watch())
        if not self._gathered:
            loop.call_later(_GATHER_SECONDS, self._submit)
        endpoint, result = self._on_worker[request.endpoint], loop.create_future()
        weights = (endpoint.model, endpoint.params.get("revision"), endpoint.params.get("dtype"))
        self._gathered.setdefault(weights, []).append((request.with_endpoint(endpoint), result))
        return await result

    async def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])
        self._fail_all(Failure("transient", "The run was stopped"))

    def _widened_step(self, work: Work, lookup: Lookup) -> Step:
        step = work(lookup)
        return step._replace(ready=[self._widened(request) for request in step.ready])

    def _widened(self, request: Request) -> Request:
        endpoint = request.endpoint
        if endpoint.wire != "local":
            return request
        if endpoint not in self._wide:
            wide = self._wide[endpoint] = replace(endpoint)
            self._on_worker[wide] = replace(endpoint, folder=endpoint.folder.resolve())
            self._resize()
        return request.with_endpoint(self._wide[endpoint])

    def _resize(self) -> None:
        # These copies are changed in place, because the engine holds on to them while workers join and leave.
        for endpoint, wide in self._wide.items():
            object.__setattr__(wide, "concurrency", endpoint.concurrency * self._workers * _BATCHES_PER_WORKER)

    def _submit(self) -> None:
        gathered, self._gathered = self._gathered, {}
        loop = asyncio.get_running_loop()
        for waiting in gathered.values():
            endpoint = waiting[0][0].endpoint
            idle = max(self._workers - len(self._running), 1)
            size = min(endpoint.concurrency, math.ceil(len(waiting) / idle))
            for start in range(0, len(waiting), size):
                batch = waiting[start : start + size]
                try:
                    task = self._client.submit(generate, endpoint, [request for request, _ in batch], pure=False)
                except Exception as error:
                    _resolve(batch, [self._failure(error)] * len(batch))
                    continue
                self._running[task] = batch
                task.add_done_callback(partial(self._fetch, loop))

    def _fetch(self, loop: asyncio.AbstractEventLoop, task: Any) -> None:
        """Passes a finished task's results to the event loop. Dask calls this from one of its own threads."""
        try:
            results = task.result()
        except (Exception, asyncio.CancelledError) as error:
            results = self._failure(error)
        if not loop.is_closed():
            loop.call_soon_threadsafe(self._finish, task, results)

    def _finish(self, task: Any, results: list[Reply | Failure] | Failure) -> None:
        if batch := self._running.pop(task, None):
            _resolve(batch, [results] * len(batch) if isinstance(results, Failure) else results)

    def _failure(self, error: BaseException) -> Failure:
        kind = type(error).__name__
        if kind == "KilledWorker":
            return Failure("transient", "Several workers died on this batch; they may need more memory")
        if "Cancelled" in kind or isinstance(error, OSError) or self._client.status != "running":
            return Failure("transient", f"The connection to the Dask scheduler at {self._address} broke")
        cause = " ".join(str(error.__cause__ or error).split())[:300]
        return Failure(
            "account",
            f"The cluster cannot run Slantwise's tasks ({kind}: {cause}). "
            "Install the same versions of Slantwise and Dask on the scheduler and the workers.",
            may_be_the_prompt=False,
        )

    async def _watch(self) -> None:
        """Polls the number of workers, and fails all requests once the scheduler or every worker is gone.

        Dask gives a dead worker's batches to the others, but would wait for ever with none left.
        """
        last_seen = time.monotonic()
        while not self._lost:
            await asyncio.sleep(_WATCH_SECONDS)
            try:
                workers = await asyncio.wait_for(_in_background(partial(_count_workers, self._client)), self._timeout)
            except TimeoutError:
                workers = None
            if workers:
                last_seen, self._workers = time.monotonic(), workers
                self._resize()
            elif workers is None and time.monotonic() - last_seen > min(self._timeout, CONNECT_SECONDS):
                cause = f"The Dask scheduler at {self._address} no longer answers."
                self._lost = Failure("account", cause, may_be_the_prompt=False)
            elif time.monotonic() - last_seen > self._timeout:
                cause = f"The Dask cluster at {self._address} has had no workers for {self._timeout:g} seconds."
                self._lost = Failure("account", cause, may_be_the_prompt=False)
        self._fail_all(self._lost)

    def _fail_all(self, failure: Failure) -> None:
        for batch in (*self._gathered.values(), *self._running.values()):
            _resolve(batch, [failure] * len(batch))
        self._gathered, self._running = {}, {}


def _count_workers(client: Any) -> int | None:
    """Returns the number of workers, or None if the scheduler does not answer."""
    try:
        return len(client.nthreads())
    except Exception:
        return None


def _in_background(function: Callable[[], int | None]) -> asyncio.Future[int | None]:
    """Runs a function in a daemon thread.

    Unlike asyncio's own threads, it does not keep the process alive while a scheduler hangs.
    """
    result: Future[int | None] = Future()
    result.set_running_or_notify_cancel()
    threading.Thread(target=lambda: result.set_result(function()), daemon=True).start()
    return asyncio.wrap_future(result)


def _resolve(batch: list[_Waiting], results: list[Reply | Failure]) -> None:
    for (_, future), result in zip(batch, results, strict=True):
        if not future.done():
            future.set_result(result)
