"""Runs a coroutine to its end from ordinary code, also inside a notebook's event loop."""

import asyncio
import gc
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")

# At Python's default, calls in flight and a report's rows age into full collections, which take a tenth of the time.
_OBJECTS_PER_COLLECTION = 50_000
_COLLECTOR_LOCK = threading.Lock()
_usual_thresholds: list[tuple[int, int, int]] = []
"""For each run in progress, the thresholds that the process had before the first of them began."""


def run_to_end(coroutine: Coroutine[Any, Any, T]) -> T:
    """On Ctrl-C the coroutine is cancelled, and may clean up, before the interrupt goes on."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)
    ended: Future[None] = Future()

    def spin() -> None:
        try:
            with rare_collections():
                loop.run_until_complete(asyncio.wait([task]))
        finally:
            loop.close()
            ended.set_result(None)

    threading.Thread(target=spin, name="slantwise-runner", daemon=True).start()
    interrupted = False
    while not ended.done():
        try:
            # Short waits, because on Windows an endless one does not see Ctrl-C.
            wait([ended], timeout=0.2)
        except KeyboardInterrupt:
            interrupted = True
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(task.cancel)
    if interrupted:
        raise KeyboardInterrupt
    return task.result()


@contextmanager
def rare_collections() -> Iterator[None]:
    """The threshold belongs to the whole process, so only the last of several overlapping runs restores it."""
    with _COLLECTOR_LOCK:
        usual = _usual_thresholds[0] if _usual_thresholds else gc.get_threshold()
        _usual_thresholds.append(usual)
        # A threshold of 0 turns collection off, and stays.
        gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_PER_COLLECTION))
    try:
        yield
    finally:
        with _COLLECTOR_LOCK:
            _usual_thresholds.pop()
            if not _usual_thresholds:
                gc.set_threshold(*usual)
