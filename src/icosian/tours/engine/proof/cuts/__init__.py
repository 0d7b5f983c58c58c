"""Cuts: inequalities that every tour obeys. Separation finds those that a fractional tour violates.

It looks among subtour cuts, then among the cuts of earlier rounds, and then among combs.
"""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.cut_tree import CutTree
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts.combs import CombFinder
from icosian.tours.engine.proof.cuts.pool import TourCutPool, choose_cuts
from icosian.tours.engine.proof.cuts.support import (
    SupportGraph,
    shrink_at_random,
    shrink_for_combs,
    shrink_for_subtours,
)

EPSILON = 1e-6
VIOLATED = -1e-3  # A cut is added only if its slack is below this.
# One round adds up to LEAST_CUTS cuts, plus CUTS_PER_SITE for each site. More cuts mean fewer
# rounds, but longer solves. After a warm start nearly all are combs, which slow a solve more.
LEAST_CUTS, CUTS_PER_SITE, WARM_CUTS_PER_SITE = 30, 0.1, 0.03
# A cut that has not been binding for this many rounds is no longer looked at.
OLDEST = 400
# Each round seeks combs in up to MOST_GRAPHS graphs that are shrunk at random. The other two are
# the ranges from which the arguments of `shrink_at_random` are drawn.
MOST_GRAPHS = 10
SHARES, WIDEST = (0, 0.8), (2, 2.4)


class TourSeparator:
    def __init__(self, pool: TourCutPool, meter: Meter, *, is_warm: bool = False) -> None:
        self._pool, self._meter = pool, meter
        self._random = np.random.default_rng(0)
        self._most_cuts = LEAST_CUTS + int(
            (WARM_CUTS_PER_SITE if is_warm else CUTS_PER_SITE) * pool.size
        )
        self._ages = np.zeros(0, dtype=np.int64)  # of each cut in the pool

    def find(self, graph: SupportGraph, binding: Indices) -> Indices:
        """Violated cuts, as numbers in the pool. It never misses all the violated subtour cuts."""
        # A new cut starts at half the greatest age, so it is forgotten sooner if it never binds.
        self._ages = np.r_[self._ages + 1, np.full(len(self._pool) - len(self._ages), OLDEST // 2)]
        self._ages[binding] = 0
        found = self.subtours(graph)
        if 3 * len(found) < self._most_cuts:
            young = np.flatnonzero(self._ages < OLDEST).astype(np.int32)
            found.adopt(self._pool, young[self._pool.slacks(young, graph, self._meter) < VIOLATED])
            self._add_combs(graph, binding, found)
        return self._pool.adopt(found, choose_cuts(found, graph, self._most_cuts))

    def subtours(self, graph: SupportGraph) -> TourCutPool:
        found, shrunk = TourCutPool(self._pool.size), shrink_for_subtours(graph)
        tails, heads, values, _ = shrunk.edges()
        tree = CutTree(shrunk.size, tails, heads, values)
        found.add_subtours(shrunk, *tree.light_sides(2 + VIOLATED, self._meter))
        return found

    def _add_combs(self, graph: SupportGraph, binding: Indices, found: TourCutPool) -> None:
        shrunk = shrink_for_combs(graph)
        combs = CombFinder(graph, shrunk, found)
        combs.from_cuts(self._pool, binding, self._meter)
        self._add_blossoms(shrink_for_combs(shrunk), combs)
        for _ in range(MOST_GRAPHS):
            if len(found) > 3 * self._most_cuts or self._meter.clock.is_over:
                break
            share, widest = self._random.uniform(*SHARES), self._random.uniform(*WIDEST)
            seed = int(self._random.integers(2**63))
            self._add_blossoms(shrink_at_random(shrunk, share, widest, seed), combs)

    def _add_blossoms(self, coarse: SupportGraph, combs: CombFinder) -> None:
        """Find the handles of likely blossoms (Letchford, Reinelt and Theis, 2008).

        An edge that leaves a handle adds its value to the slack, or less if it makes a good tooth.
        Under those weights, the best handle is one side of a light cut.
        """
        tails, heads, values, borders = coarse.edges()
        weights = values + np.minimum(borders - 3, 0)
        kept = weights > EPSILON
        tree = CutTree(coarse.size, tails[kept], heads[kept], weights[kept])
        self._meter.add(100 * coarse.size)
        combs.from_handles(coarse, *tree.light_sides(1 + VIOLATED, self._meter), self._meter)
