"""Sharing the threads between the search and the prover, which gets as much as one walker."""

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.tours.proof.prover import Prover
from icosian.tours.search.searcher import Walker

# Threads meet after each turn to merge their results, which takes O(n). Short turns end a solve
# soon after its proof, and long ones waste less on meetings.
SHORTEST_TURN = 0.01  # seconds
TURN_PER_SITE = 2e-5
STEPS_PER_SECOND = 50_000_000  # to size the turns under a work limit


class Turns:
    """A step of the prover can outlast many turns. Given a thread of its own and no work limit, it
    runs on while the walkers meet. Otherwise it sits out until they have caught up."""

    def __init__(self, budget: Budget, walkers: list[Walker], prover: Prover, size: int) -> None:
        self._budget, self._walkers, self._prover = budget, walkers, prover
        self._seconds = max(SHORTEST_TURN, TURN_PER_SITE * size)
        self._pool = ThreadPoolExecutor(budget.threads, thread_name_prefix="icosian")
        self._runs_on = budget.threads > 1 and not budget.counts_work
        self._running: Future[None] | None = None
        self._lead = 1.0  # of the prover, in turns. The first is the walkers', to give it a tour.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._prover.stop()
        self._pool.shutdown()
        if self._running is not None:
            self._running.result()

    def take(self) -> tuple[list[Walker], Indices | None]:
        """Run one turn. Returns the walkers that had it, and a tour if the prover found one."""
        budget, prover = self._budget, self._prover
        proving = self._running is not None or (self._lead <= 0 and not prover.finished)
        walking = self._walkers[: budget.threads - proving]
        steps = int(self._seconds * STEPS_PER_SECOND)
        meters = budget.turns(budget.threads, steps=steps, seconds=self._seconds)
        started = time.perf_counter()
        if proving and self._running is None:
            meter = Meter(budget.clock, 2**62, math.inf) if self._runs_on else meters[-1]
            self._running = self._pool.submit(prover.advance, meter)
        list(self._pool.map(lambda walker, meter: walker.advance(meter), walking, meters))
        self._lead = max(self._lead - bool(walking), 0)

        found = None
        if self._running is not None and (not self._runs_on or self._running.done()):
            self._running.result()
            self._running, found = None, prover.better_tour
            if budget.counts_work:
                self._lead += meters[-1].steps / steps - bool(walking)
            elif not self._runs_on:
                self._lead += (time.perf_counter() - started) / self._seconds
        budget.charge(meters)
        return walking, found
