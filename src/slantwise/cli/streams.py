"""Keeps a closed pipe or an unencodable character from ending a command, so that its exit status keeps its meaning."""

import errno
import io
import os
import sys
from collections.abc import Callable
from typing import Any


class _ForgivingStream:
    """A stream that discards output once its pipe is closed, as in `slantwise compare study | head`."""

    def __init__(self, stream: io.TextIOWrapper) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if error.errno not in (errno.EPIPE, errno.EINVAL, errno.EBADF):  # Windows says EINVAL for a closed pipe.
                raise


def protect_streams() -> None:
    """Replaces `sys.stdout` and `sys.stderr` with streams that tolerate closed pipes and any character."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # It was closed before the command started.
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            # Chinese in a message must not fail on a console or a pipe that cannot encode it.
            stream.reconfigure(errors="backslashreplace")
            setattr(sys, name, _ForgivingStream(stream))
