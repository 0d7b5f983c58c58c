"""Raising the bound, in three stages that each leave a true one.

1. Every site has two edges, which cost at least as much as its two cheapest.
2. The Held-Karp bound. Penalties are found on a sparse graph, where that is quick. What counts is
   only the bound that they give on the complete graph; an edge that it needs joins the sparse one.
3. For few sites, branch and bound closes the rest of the gap.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter
from icosian.tours.proof.ascent import Ascent
from icosian.tours.proof.branch import Branching
from icosian.tours.proof.complete import complete_one_tree
from icosian.tours.proof.graph import Graph
from icosian.tours.search.fragments import Fragments
from icosian.tours.space.candidates import Candidates
from icosian.tours.space.kdtree import Space

# Past this, branching seldom ends, and its thread does more good in the search.
MOST_SITES_TO_BRANCH = 250
# Ascent steps between two bounds on the complete graph, each of which costs 10 to 20 of them.
FIRST_CLIMB = 15
LONGEST_CLIMB = 100
# A stalled ascent starts again, until an attempt closes less than this part of the gap.
WORTHWHILE = 0.01
LEAST_ATTEMPTS = 3


class Prover:
    """`bound` holds for every tour of the space, in its integer costs."""

    def __init__(self, space: Space, candidates: Candidates, tour: Indices) -> None:
        self.bound = int(candidates.costs[:, :2].sum()) // 2
        self.finished = False
        self.better_tour: Indices | None = None  # if the last turn found one
        self._space = space
        self._stages = self._run(candidates, tour)
        self._meter: Meter
        self._edges: Indices  # of the sparse graph
        self._length = space.length(tour)

    def know_tour(self, length: int) -> None:
        self._length = min(self._length, length)

    def advance(self, meter: Meter) -> None:
        self._meter, self.better_tour = meter, None
        for _ in self._stages:
            if meter.is_spent or self.better_tour is not None:
                return
        self.finished = True

    def _run(self, candidates: Candidates, tour: Indices) -> Iterator[None]:
        """The stages, with a yield wherever a turn may end."""
        size = self._space.size
        tree = self._price(np.zeros(size, dtype=np.int64))
        yield
        tails, heads, _ = candidates.edges()
        # With a tour among its edges, the sparse graph's bound cannot rise for ever.
        self._edges = _distinct(
            np.vstack([np.c_[tails, heads], np.c_[tour, np.roll(tour, 1)], tree])
        )
        yield
        ascent = Ascent(self._graph(self._edges), self._space.costs.dearest)
        # Where many edges tie, the first attempts go by in learning the direction.
        for attempt in count(1):
            before = self.bound
            yield from self._climb(ascent)
            gain, gap = self.bound - before, self._length - self.bound
            if self.bound >= self._cutoff or (
                attempt >= LEAST_ATTEMPTS and gain <= WORTHWHILE * gap
            ):
                break
            ascent.spur()
        if size <= MOST_SITES_TO_BRANCH and self.bound < self._cutoff:
            ascent.move_to(self._graph(np.column_stack(np.triu_indices(size, 1)).astype(np.int32)))
            yield from self._branch(Branching(ascent))

    def _climb(self, ascent: Ascent) -> Iterator[None]:
        while not ascent.stalled and self.bound < self._cutoff:
            until = ascent.steps + min(FIRST_CLIMB + ascent.steps // 2, LONGEST_CLIMB)
            while ascent.steps < until and ascent.best < self._cutoff:
                ascent.climb(self._meter, until, self._length, self._cutoff)
                yield
            tree = self._price(ascent.best_penalties())
            yield
            if self.bound < ascent.best:
                self._edges = _distinct(np.vstack([self._edges, tree]))
                ascent.move_to(self._graph(self._edges))

    def _branch(self, branching: Branching) -> Iterator[None]:
        while not branching.finished:
            edges = branching.run(self._meter, self._length, self._cutoff)
            self.bound = max(self.bound, branching.bound)
            if edges is not None:
                self.better_tour = _as_order(edges)
                self.know_tour(self._space.length(self.better_tour))
            yield

    @property
    def _cutoff(self) -> int:
        return self._space.costs.cutoff(self._length)

    def _price(self, penalties: Integers) -> Indices:
        """Take the bound of these penalties on the complete graph, and return its 1-tree."""
        found = complete_one_tree(self._space, penalties, self._meter)
        if found is None:  # The clock ran out, so no turn follows.
            return np.empty((0, 2), dtype=np.int32)
        self.bound = max(self.bound, found[0])
        return found[1]

    def _graph(self, edges: Indices) -> Graph:
        costs = self._space.between(edges[:, 0].copy(), edges[:, 1].copy())
        return Graph(self._space.size, edges, costs)


def _distinct(edges: Indices) -> Indices:
    low, high = np.minimum(*edges.T).astype(np.int64), np.maximum(*edges.T)
    keys = np.sort(low << 32 | high)
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def _as_order(cycle: Indices) -> Indices:
    fragments = Fragments(len(cycle))
    fragments.join(cycle[:, 0].copy(), cycle[:, 1].copy())
    return fragments.order()
