"""Exit statuses. 0 is done, also where one of a report's checks fails."""

DRIFTED = LIMIT_BROKEN = 1
BAD_INPUT = 2
WORK_LEFT = 3
INTERRUPTED = 130
