"""Exit statuses other than 0, which means answered."""

from enum import IntEnum


class Exit(IntEnum):
    REJECTED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
