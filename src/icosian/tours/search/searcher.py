"""Steering the chains of Lin-Kernighan, one a thread, and merging what they find.

At first every chain polishes the one best tour, which is the quickest way down. Once that slows,
each goes on excursions of its own: it starts warm, so that it accepts some longer tours, and cools.
Every other excursion starts from a new greedy tour, because kicks cannot reorder whole clusters.
After each turn, partition crossover moves the chains' good parts into the best tour.
"""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.meter import Clock, Meter
from icosian.tours.search.crossover import cross
from icosian.tours.search.greedy import greedy_tour
from icosian.tours.search.kicks import Chain
from icosian.tours.search.lin_kernighan import LinKernighan
from icosian.tours.search.tour import ArrayTour
from icosian.tours.space.candidates import Candidates
from icosian.tours.space.kdtree import Space

# Lengths, in kicks for each site. Short excursions give variety, and long ones give depth.
POLISHING = 1.0
FIRST_EXCURSION = 3.0
GROWTH = 1.15
# An excursion's first temperature, in mean edges of the best tour.
WARMTH = 0.5
# The part of an excursion after which it is cold, and settles into its nearest optimum.
COOLING = 0.9


class Searcher:
    """The best tour so far. Walkers read it during their turns; it changes only between turns."""

    def __init__(self, space: Space, candidates: Candidates, clock: Clock) -> None:
        self.space, self.candidates, self.clock = space, candidates, clock
        self.best = greedy_tour(space, candidates, clock)
        self.length = space.length(self.best)
        self.kicks = 0

    def absorb(self, order: Indices) -> bool:
        """Merge another tour into the best. True if that made it shorter."""
        before = self.length
        if (length := self.space.length(order)) <= before:
            self.best, self.length, order = order, length, self.best
        if not self.clock.is_over:
            self.best = cross(self.space, self.best, order, self.clock)
            self.length = self.space.length(self.best)
        return self.length < before


class Walker:
    """One thread's chain."""

    def __init__(self, searcher: Searcher, seed: int, number: int) -> None:
        self._searcher = searcher
        self._random = np.random.default_rng([seed, number])
        self._chain: Chain | None = None
        self._kicks_reported = 0
        self._excursions = 0
        self._kicks_planned = 0.0
        self._fresh = number % 2 == 0

    def advance(self, meter: Meter) -> None:
        searcher = self._searcher
        if searcher.clock.is_over:
            return
        if searcher.kicks < POLISHING * searcher.space.size:
            if self._chain is None or self._chain.kicks:  # Let the first descent finish.
                self._start(searcher.best, descend=searcher.kicks == 0)
        elif self._chain is None or self._chain.kicks >= self._kicks_planned:
            self._start_excursion()
        assert self._chain is not None
        if self._excursions:
            left = max(0.0, 1 - self._chain.kicks / (COOLING * self._kicks_planned))
            self._chain.temperature = WARMTH * left * searcher.length / searcher.space.size
        self._chain.run(meter)

    def report(self) -> bool:
        """Hand the last turn's tours to the searcher. True if its best became shorter."""
        if self._chain is None:
            return False
        if self._searcher.clock.is_over and self._chain.best_length >= self._searcher.length:
            return False
        self._searcher.kicks += self._chain.kicks - self._kicks_reported
        self._kicks_reported = self._chain.kicks
        gains = [self._searcher.absorb(order) for order in self._chain.tours()]
        return any(gains)

    def _start_excursion(self) -> None:
        searcher = self._searcher
        self._kicks_planned = FIRST_EXCURSION * GROWTH**self._excursions * searcher.space.size
        self._excursions += 1
        self._fresh = not self._fresh
        if self._fresh:
            start = greedy_tour(searcher.space, searcher.candidates, searcher.clock, self._random)
            self._start(start, descend=True)
        else:
            self._start(searcher.best, descend=False)

    def _start(self, order: Indices, *, descend: bool) -> None:
        search = LinKernighan(ArrayTour(self._searcher.space, order), *self._searcher.candidates)
        if descend:
            search.wake_all(order)
        self._chain = Chain(search, int(self._random.integers(2**63)))
        self._kicks_reported = 0
