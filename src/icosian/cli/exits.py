"""Exit statuses other than 0, which means answered."""

from enum import IntEnum


class Exit(IntEnum):
    NO_SOLUTION = REJECTED = 1
    BAD_INPUT = 2
    NO_ANSWER = 3  # within the limits, the memory or the workers that there are
    BUG = 70
    INTERRUPTED = 130
    PIPE_CLOSED = 141  # as a shell reports SIGPIPE
