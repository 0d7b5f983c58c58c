"""Finding cuts that a fractional tour breaks: among subtours, in the pool, and among combs."""

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.cut_tree import CutTree
from icosian.core.meter import Meter
from icosian.tours.engine.proof.cuts import shrink
from icosian.tours.engine.proof.cuts.choose import choose
from icosian.tours.engine.proof.cuts.combs import Combs
from icosian.tours.engine.proof.cuts.pool import Pool
from icosian.tours.engine.proof.cuts.support import Support

NOTHING = 1e-6
BROKEN = -1e-3  # the most slack that a cut may have, to be worth a row
# The cuts of one round. More mean fewer rounds, but longer solves.
LEAST_CUTS, CUTS_PER_SITE = 30, 0.1
# A cut that has not been binding for this many rounds is no longer looked at.
OLDEST = 400
# Combs are sought in up to this many graphs a round, shrunk at random within these ranges.
MOST_GRAPHS = 10
SHARES, WIDEST = (0, 0.8), (2, 2.4)


class Separator:
    def __init__(self, pool: Pool, meter: Meter) -> None:
        self._pool, self._meter = pool, meter
        self._random = np.random.default_rng(0)
        self._most_cuts = LEAST_CUTS + int(CUTS_PER_SITE * pool.size)
        self._ages = np.zeros(0, dtype=np.int64)  # of each cut in the pool

    def find(self, graph: Support, binding: Indices) -> Indices:
        """Broken cuts, as numbers in the pool. There is one for sure if a subtour is broken."""
        # A new cut must show its worth sooner.
        self._ages = np.r_[self._ages + 1, np.full(len(self._pool) - len(self._ages), OLDEST // 2)]
        self._ages[binding] = 0
        found = self.subtours(graph)
        if 3 * len(found) < self._most_cuts:
            young = np.flatnonzero(self._ages < OLDEST).astype(np.int32)
            found.adopt(self._pool, young[self._pool.slacks(young, graph, self._meter) < BROKEN])
            self._add_combs(graph, binding, found)
        return self._pool.adopt(found, choose(found, graph, self._most_cuts))

    def subtours(self, graph: Support) -> Pool:
        found, shrunk = Pool(self._pool.size), shrink.for_subtours(graph)
        tails, heads, values, _ = shrunk.edges()
        tree = CutTree(shrunk.size, tails, heads, values)
        found.add_subtours(shrunk, *tree.light_sides(2 + BROKEN, self._meter))
        return found

    def _add_combs(self, graph: Support, binding: Indices, found: Pool) -> None:
        shrunk = shrink.for_combs(graph)
        combs = Combs(graph, shrunk, found)
        combs.from_cuts(self._pool, binding, self._meter)
        self._add_blossoms(shrink.for_combs(shrunk), combs)
        for _ in range(MOST_GRAPHS):
            if len(found) > 3 * self._most_cuts or self._meter.clock.is_over:
                break
            share, widest = self._random.uniform(*SHARES), self._random.uniform(*WIDEST)
            seed = int(self._random.integers(2**63))
            self._add_blossoms(shrink.at_random(shrunk, share, widest, seed), combs)

    def _add_blossoms(self, coarse: Support, combs: Combs) -> None:
        """An edge that leaves a handle adds its value to the slack, and less if it makes a good
        tooth. The best handle is among the light cuts under those weights (Letchford, Reinelt and
        Theis, 2008)."""
        tails, heads, values, borders = coarse.edges()
        weights = values + np.minimum(borders - 3, 0)
        kept = weights > NOTHING
        tree = CutTree(coarse.size, tails[kept], heads[kept], weights[kept])
        self._meter.add(100 * coarse.size)
        combs.from_handles(coarse, *tree.light_sides(1 + BROKEN, self._meter), self._meter)
