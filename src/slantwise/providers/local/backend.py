"""Runs `local/<hub name or folder>` models in one worker thread, which groups concurrent calls into batches."""

import asyncio
import threading
import time
from concurrent.futures import Future
from queue import SimpleQueue

from slantwise.providers.base import Failure, Reply, Request
from slantwise.providers.local.core import ModelQueue

_GATHER_SECONDS = 0.03
# Generation stops at the next layer. A download cannot be stopped, and is not waited for.
_CLOSE_SECONDS = 3

_Result = Future[Reply | Failure]


class LocalBackend:
    """A backend that passes requests to a worker thread, which runs the local models."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None

    async def send(self, request: Request) -> Reply | Failure:
        if self._worker is None:
            self._worker = _Worker()
            self._worker.start()
        result: _Result = Future()
        self._worker.inbox.put((request, result))
        return await asyncio.wrap_future(result)

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.stopping = True
            worker.inbox.put(None)
            limit = time.monotonic() + _CLOSE_SECONDS
            while worker.is_alive() and time.monotonic() < limit:
                await asyncio.sleep(0.01)


class _Stopped(BaseException):
    """Unwinds a forward pass, past the handlers that turn errors into failures."""


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="slantwise-local", daemon=True)
        self.inbox: SimpleQueue[tuple[Request, _Result] | None] = SimpleQueue()
        self.stopping = False
        self._queues: dict[tuple[object, ...], ModelQueue] = {}
        self._results: dict[Request, list[_Result]] = {}

    def run(self) -> None:
        try:
            while True:
                self._collect()
                self._checkpoint()
                for queue in [each for each in self._queues.values() if each.unfinished]:
                    for request, outcome in queue.step():
                        for result in self._results.pop(request):
                            result.set_result(outcome)
        except _Stopped:
            while not self.inbox.empty():
                self._accept(self.inbox.get())
            for results in self._results.values():
                for result in results:
                    result.set_result(Failure("transient", "The run was stopped"))

    def _checkpoint(self) -> None:
        if self.stopping:
            raise _Stopped

    def _collect(self) -> None:
        if not self._results and not self.stopping:
            self._accept(self.inbox.get())
            time.sleep(_GATHER_SECONDS)
        while not self.inbox.empty():
            self._accept(self.inbox.get())

    def _accept(self, item: tuple[Request, _Result] | None) -> None:
        if item is None or not item[1].set_running_or_notify_cancel():
            return
        request, result = item
        if request not in self._results:
            endpoint = request.endpoint
            weights = (
                endpoint.folder,
                endpoint.model,
                endpoint.params.get("revision"),
                endpoint.params.get("dtype"),
            )
            self._queues.setdefault(weights, ModelQueue(endpoint, self._checkpoint)).add(request)
        self._results.setdefault(request, []).append(result)
