"""Sharing threads between the search and the prover, which gets one, or half of the only one."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Self

from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.tours.engine.proof.prover import Prover
from icosian.tours.engine.search.plan import improve
from icosian.tours.engine.search.state import Search

# Threads meet after each turn to merge their results, which takes O(n). Short turns end a solve
# soon after its proof, and long ones waste less on meetings.
SHORTEST_TURN, LONGEST_TURN = 0.01, 3  # seconds
TURN_PER_SITE = 1e-5
STEPS_PER_SECOND = 50_000_000  # to size the turns under a work limit
BUSY = 0.9  # the part of its time that a thread of the search does not spend waiting


class Turns:
    """A step of the prover can outlast many turns. Given a thread of its own and no work limit, it
    runs on while the others meet. Otherwise it sits out until they have caught up."""

    def __init__(
        self, budget: Budget, search: Search, given: Indices, prover: Prover | None
    ) -> None:
        self._budget, self._search, self._prover = budget, search, prover
        self._seconds = min(max(SHORTEST_TURN, TURN_PER_SITE * search.space.size), LONGEST_TURN)
        self._pool = ThreadPoolExecutor(budget.threads, thread_name_prefix="icosian")
        self._runs_on = budget.threads > 1 and not budget.counts_work
        self._proving: Future[float] | None = None
        self._lead = (
            1e-9  # of the prover's effort. The first turn is the search's, to give it a tour.
        )
        self._stages = improve(search, given)
        self._work = next(self._stages)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._prover is not None:
            self._prover.stop()
        self._pool.shutdown()
        if self._proving is not None:
            self._proving.result()

    def take(self) -> Indices | None:
        """Run one turn. Returns a better tour if the prover found one."""
        budget, prover = self._budget, self._prover
        steps = int(self._seconds * STEPS_PER_SECOND)
        meters = budget.time_slices(budget.threads, steps=steps, seconds=self._seconds)
        if prover and not prover.finished and self._lead <= 0 and self._proving is None:
            meter = Meter(budget.clock, 2**62, math.inf) if self._runs_on else meters[-1]
            self._proving = self._pool.submit(self._effort, prover.advance, meter)
        count = budget.threads - (self._proving is not None)
        tasks = [partial(self._work, number, count) for number in range(count)]
        efforts = list(self._pool.map(self._effort, tasks, meters))
        self._lead -= max(efforts, default=0)

        found = None
        if prover and self._proving and (not self._runs_on or self._proving.done()):
            self._lead += self._proving.result() * (not self._runs_on)
            self._proving, found = None, prover.better_tour
        budget.charge(meters)
        if efforts:
            self._search.spent += sum(efforts)
            self._search.left = self._left_to_search()
            self._work = next(self._stages)
        return found

    def _effort(self, task: Callable[[Meter], None], meter: Meter) -> float:
        started = time.perf_counter()
        task(meter)
        return meter.steps if self._budget.counts_work else time.perf_counter() - started

    def _left_to_search(self) -> float:
        budget = self._budget
        is_shared = self._prover is not None and not self._prover.finished
        threads = max(budget.threads - is_shared, 0.5)
        if budget.counts_work:
            in_time = budget.seconds * threads * BUSY * STEPS_PER_SECOND - self._search.spent
            return min(budget.steps_left * threads / budget.threads, in_time)  # without the clock
        return (budget.seconds - budget.clock.seconds) * threads * BUSY
