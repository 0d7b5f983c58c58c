"""Exit statuses other than 0, which means answered."""

from enum import IntEnum


class Exit(IntEnum):
    NO_SOLUTION = REJECTED = 1
    BAD_INPUT = 2
    NO_ANSWER_IN_TIME = 3
    INTERRUPTED = 130
