"""Holds Python's garbage collector back while many objects are made, few of which are garbage."""

import atexit
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# At Python's default, calls in flight and a report's rows age into full collections, which take a tenth of the time.
_OBJECTS_PER_COLLECTION = 50_000
_COLLECTOR_LOCK = threading.Lock()
_usual_thresholds: list[tuple[int, int, int]] = []
"""For each run in progress, the thresholds that the process had before the first of them began."""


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


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector, which would spend longer scanning millions of rows than we spend reading them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For a command: the collector never scans what is made here, nor what is left when the process ends."""
    with collector_paused():
        yield
        gc.freeze()
    atexit.register(gc.freeze)
