"""Runs a coroutine to its end from ordinary code, also inside a notebook's event loop."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine on a new event loop in another thread, and returns its result.

    On Ctrl-C the coroutine is cancelled, and may clean up, before KeyboardInterrupt is raised.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)
    ended: Future[None] = Future()

    def spin() -> None:
        try:
            loop.run_until_complete(asyncio.wait([task]))
        finally:
            loop.close()
            ended.set_result(None)

    threading.Thread(target=spin, name="slantwise-runner", daemon=True).start()
    interrupted = False
    while not ended.done():
        try:
            # The waits are short because on Windows an endless wait does not see Ctrl-C.
            wait([ended], timeout=0.2)
        except KeyboardInterrupt:
            interrupted = True
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(task.cancel)
    if interrupted:
        raise KeyboardInterrupt
    return task.result()
