"""Runs a user's function in another thread, so that it cannot hold up the run."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

FAULTS = (Exception, SystemExit, asyncio.CancelledError)
"""The exceptions that count as a failure of the user's function."""

_CallResult = tuple[object, BaseException | None]
"""The value that a call returned, and the exception that it raised, if any."""


async def in_thread(call: Callable[[], object]) -> object:
    """Runs a blocking call in a daemon thread, and returns its result or raises its error."""
    result = _running_future()

    def work() -> None:
        try:
            result.set_result((call(), None))
        except FAULTS as error:
            result.set_result((None, error))

    _start(work)
    return await _value_of(result)


class OwnLoop:
    """An event loop in its own thread, on which all of the user's async functions run.

    They share one loop because they may share a client that is tied to it.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_DaemonThreads())
        _start(self._spin)

    async def run(self, call: Callable[[], Awaitable[object]], on_start: Callable[[], None]) -> object:
        """Runs an async call on this loop, and calls `on_start` when it begins.

        A call that is cancelled while it waits behind a blocking function never starts.
        """
        started: Future[None] = Future()
        result = _running_future()

        async def work() -> None:
            if started.set_running_or_notify_cancel():
                started.set_result(None)
                try:
                    result.set_result((await call(), None))
                except FAULTS as error:
                    result.set_result((None, error))

        task = asyncio.run_coroutine_threadsafe(work(), self._loop)
        try:
            await asyncio.wrap_future(started)
            on_start()
            return await _value_of(result)
        finally:
            started.cancel()
            task.cancel()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _spin(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            while True:
                # `sys.exit` in a task ends the loop too, before the function that awaits the task hears of it.
                with suppress(SystemExit):
                    return runner.get_loop().run_forever()


class _DaemonThreads(ThreadPoolExecutor):
    """An executor that gives a function's own `asyncio.to_thread` calls daemon threads."""

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        result: Future[Any] = Future()
        result.set_running_or_notify_cancel()

        def work() -> None:
            try:
                result.set_result(call(*arguments, **options))
            except FAULTS as error:
                result.set_exception(error)

        _start(work)
        return result


def _start(work: Callable[[], None]) -> None:
    """Starts work in a daemon thread. A pool's thread that hangs would keep the process from exiting."""
    threading.Thread(target=work, name="slantwise-function", daemon=True).start()


def _running_future() -> Future[_CallResult]:
    """Returns a future that is marked as running, so that it accepts a result after its waiter was cancelled."""
    result: Future[_CallResult] = Future()
    result.set_running_or_notify_cancel()
    return result


async def _value_of(result: Future[_CallResult]) -> object:
    value, error = await asyncio.wrap_future(result)
    if error:
        raise error
    return value
