"""Runs a user's function in another thread, so that it cannot hold up the run."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

FAULTS = (Exception, SystemExit, asyncio.CancelledError)
"""All that counts as the function's own failure."""

_Ending = tuple[object, BaseException | None]
"""What a call returned, or what it raised."""


async def in_thread(call: Callable[[], object]) -> object:
    ending = _new_ending()

    def work() -> None:
        try:
            ending.set_result((call(), None))
        except FAULTS as error:
            ending.set_result((None, error))

    _start(work)
    return await _value_of(ending)


class OwnLoop:
    """One event loop for all async functions, since they may share a client that belongs to one loop."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_DaemonThreads())
        _start(self._spin)

    async def run(self, call: Callable[[], Awaitable[object]], on_start: Callable[[], None]) -> object:
        """A function that blocks keeps the others from starting. One that is given up by then never starts."""
        started: Future[None] = Future()
        ending = _new_ending()

        async def work() -> None:
            if started.set_running_or_notify_cancel():
                started.set_result(None)
                try:
                    ending.set_result((await call(), None))
                except FAULTS as error:
                    ending.set_result((None, error))

        task = asyncio.run_coroutine_threadsafe(work(), self._loop)
        try:
            await asyncio.wrap_future(started)
            on_start()
            return await _value_of(ending)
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
    """Serves a function's own `asyncio.to_thread`."""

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
    """In a daemon thread, since a pool's thread that hangs would keep the process from ending."""
    threading.Thread(target=work, name="slantwise-function", daemon=True).start()


def _new_ending() -> Future[_Ending]:
    """It counts as running, so it can still be given its result after the caller has stopped waiting."""
    ending: Future[_Ending] = Future()
    ending.set_running_or_notify_cancel()
    return ending


async def _value_of(ending: Future[_Ending]) -> object:
    value, error = await asyncio.wrap_future(ending)
    if error:
        raise error
    return value
