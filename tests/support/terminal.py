"""A real pseudo-terminal for a command that runs in a process of its own."""

import os
import select
import sys


def attach_terminal(name):
    """Makes the terminal of this name the standard input and output of this process."""
    terminal = os.open(name, os.O_RDWR | os.O_NOCTTY)
    sys.stdin = os.fdopen(terminal, encoding="utf-8")
    sys.stdout = os.fdopen(os.dup(terminal), "w", encoding="utf-8")


def read_until(descriptor, text):
    shown = b""
    while text not in shown:
        assert select.select([descriptor], [], [], 5)[0], shown
        shown += os.read(descriptor, 65536)
    return shown
