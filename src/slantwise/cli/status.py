"""The exit statuses of the commands. Status 0 means that the command finished, even if a check in its report failed."""

DRIFTED = LIMIT_BROKEN = 1
"""`compare` found drift, or `check` found a limit that does not hold."""
BAD_INPUT = 2
"""A file or an argument is wrong, and nothing was sent."""
WORK_LEFT = 3
"""Work is left, and it is safe to run the command again."""
CRASHED = 70
"""Slantwise met a fault of its own, and printed the traceback."""
INTERRUPTED = 130
"""The command was interrupted. Every reply so far is stored."""
