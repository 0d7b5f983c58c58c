"""The options that every solver takes, checked once, and the budget that they set."""

import math
import os
import sys
from typing import Self

from icosian.core.answer import Stopped
from icosian.core.arrays import is_real, is_whole
from icosian.core.errors import InputError, argument
from icosian.core.meter import Clock, Meter

DEFAULT_SECONDS = 10.0
MOST_THREADS = 1024
STEPS_PER_WORK_UNIT = 1000
SECONDS_PER_ITEM = 1.3e-6  # to put an answer together
_ENDLESS_STEPS = 2**62


class Budget:
    """The time, work and threads of one solve. Its clock starts when it is made.

    Without any limit, a search gets the default time, and a method that `runs_to_end` gets as much
    as it needs. An answer with a great many `items` takes time to put together, so the clock then
    ends that much earlier.
    """

    def __init__(
        self,
        time_limit: float | None,
        work_limit: int | None,
        seed: int,
        threads: int | None,
        *,
        runs_to_end: bool = False,
        items: int = 0,
    ) -> None:
        if time_limit is None:
            time_limit = math.inf if runs_to_end or work_limit is not None else DEFAULT_SECONDS
        if not (is_real(time_limit) and time_limit >= 0):
            cause = f"must be 0 or more seconds, not {time_limit!r}"
            raise InputError(f"{argument('time_limit')} {cause}")
        allowed = min(time_limit, sys.float_info.max)
        grace = 0.1 * allowed + 0.1  # A limit may be missed by this much.
        too_late = items * SECONDS_PER_ITEM - grace
        self.seconds = max(allowed - max(too_late, 0), 0)
        self.clock = Clock(self.seconds)
        self.seed = whole_argument("seed", seed, least=0)
        self.threads = usable_cores()
        if threads is not None:
            self.threads = whole_argument("threads", threads, least=1, most=MOST_THREADS)
        self.counts_work = work_limit is not None
        self.steps_left = _ENDLESS_STEPS
        if work_limit is not None:
            steps = whole_argument("work_limit", work_limit, least=0) * STEPS_PER_WORK_UNIT
            self.steps_left = min(steps, _ENDLESS_STEPS)
        self._all_steps = self.steps_left

    @classmethod
    def unlimited(cls, threads: int | None = None) -> Self:
        """For work that has to be done in full, on so many threads."""
        return cls(time_limit=None, work_limit=None, seed=0, threads=threads, runs_to_end=True)

    def time_slices(self, count: int, *, steps: int, seconds: float | None) -> list[Meter]:
        """Meters for `count` time slices that run side by side.

        Under a work limit, or with no `seconds`, a slice is measured in steps, which makes a solve
        repeatable. Otherwise it is measured in seconds, so that no thread waits for another.
        """
        if self.counts_work or seconds is None:
            steps, seconds = min(steps, -(-self.steps_left // count)), math.inf
        else:
            steps = _ENDLESS_STEPS
        return [Meter(self.clock, steps, seconds) for _ in range(count)]

    def meter(self) -> Meter:
        """A meter for all of the budget that is left, for a solver on one thread."""
        return Meter(self.clock, self.steps_left, math.inf)

    def charge(self, meters: list[Meter]) -> None:
        """Subtract the steps that these meters counted from the work that is left."""
        self.steps_left -= sum(meter.steps for meter in meters)

    @property
    def part_spent(self) -> float:
        """From 0 to 1. Under a work limit only work counts, which keeps a solve repeatable."""
        if self.counts_work:
            return 1 - max(self.steps_left, 0) / max(self._all_steps, 1)
        return min(self.clock.seconds / self.seconds, 1) if self.seconds else 1

    @property
    def exhausted(self) -> Stopped | None:
        """The limit that has been reached, if any."""
        if self.clock.is_over:
            return "time"
        return "work" if self.steps_left <= 0 else None


def whole_argument(name: str, number: int, *, least: int, most: float = math.inf) -> int:
    """The value of an argument that must be a whole number in this range."""
    if is_whole(number) and least <= number <= most:
        return int(number)
    allowed = f"{least} or more" if most == math.inf else f"{least} to {most}"
    raise InputError(f"{argument(name)} must be a whole number, {allowed}, not {number!r}")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
