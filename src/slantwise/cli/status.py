"""Exit statuses. 0 is done, also where a check fails."""

DRIFTED = 1
BAD_INPUT = 2
WORK_LEFT = 3
INTERRUPTED = 130
