"""The exit statuses of the commands. Status 0 means that the command finished, even if a check in its report failed."""

DRIFTED = LIMIT_BROKEN = 1
BAD_INPUT = 2
WORK_LEFT = 3
INTERRUPTED = 130
