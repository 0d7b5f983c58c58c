"""What the stages of a search share: the best tour, and how much effort is left."""

from collections.abc import Callable, Iterator

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock, Meter
from icosian.tours.engine.search.crossover import cross
from icosian.tours.engine.space.candidates import Candidates
from icosian.tours.engine.space.kdtree import Space

# What one thread does in a turn, given its number, how many threads take part, and its meter.
Work = Callable[[int, int, Meter], None]
# A stage is a generator. It yields the work of a turn, and merges the results when it resumes.
Stage = Iterator[Work]


class Search:
    """Threads read this during their turns; it changes only between turns.

    Whoever runs the turns keeps `spent` and `left` up to date. They count steps under a work limit,
    and otherwise the seconds of each thread.
    """

    def __init__(
        self,
        space: Space,
        candidates: Candidates,
        start: Indices,
        clock: Clock,
        *,
        seed: int,
        threads: int,
    ) -> None:
        self.space, self.candidates, self.clock = space, candidates, clock
        self.best, self.length = start, space.length(start)
        self.threads = threads  # the most that take part in a turn
        self.random = np.random.default_rng(seed)
        self.spent = self.left = 0.0

    def seeds(self) -> list[int]:
        """A new one for each thread."""
        seeds: list[int] = self.random.integers(2**63, size=self.threads).tolist()
        return seeds

    def offer(self, order: Indices) -> None:
        if (length := self.space.length(order)) <= self.length:
            self.best, self.length = order, length

    def absorb(self, order: Indices) -> None:
        """Merge the good parts of another tour with those of the best."""
        before = self.best
        self.offer(order)
        if not self.clock.is_over:
            other = before if self.best is order else order
            self.offer(cross(self.space, self.best, other, self.clock))
