"""`BoxPool`: a changing list of candidate boxes, for scenes with too many maximal ones to list.

It is a heuristic form of column generation. Each round grows new boxes over all the points, or over
those of a part of the best cover, starting from the points with the highest dual prices in the last
relaxation. The set cover search then chooses among old and new boxes, and the boxes that the
relaxation values least are forgotten.
"""

import numpy as np

from icosian.boxes.engine.box_tree import BoxKdTree
from icosian.boxes.engine.grow import BoxGrower
from icosian.boxes.engine.incumbent import Incumbent
from icosian.boxes.engine.maximal import hull
from icosian.boxes.engine.queries import Queries
from icosian.boxes.engine.setcover import SetCoverSolver
from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Meter

CANDIDATES, PATIENCE = 300, 300  # See `BoxGrower.cover`.
INDEPENDENT_SET_STEPS = 2_000_000
# In a round, each thread grows boxes until it has so many, or has taken so many steps.
NEW_BOXES, GROWING_STEPS = 100, 10_000_000
# The boxes kept for the next round: so many for each in the best cover, but at least so many, and
# with no more than so many points in all.
KEPT_PER_CHOSEN, LEAST_KEPT, MOST_KEPT_ENTRIES = 8, 300, 3_000_000
TIME_SLICES, COVERING_STEPS = 2, 2_000_000  # What the set cover gets in a round.


class BoxPool:
    """Its constructor gives the incumbent a greedy cover and a first bound."""

    def __init__(
        self, queries: Queries, wanted: BoxKdTree, forbidden: BoxKdTree, incumbent: Incumbent
    ) -> None:
        self._queries, self._incumbent = queries, incumbent
        self._wanted, self._forbidden = wanted, forbidden
        self._random = np.random.default_rng([queries.budget.seed, 1])
        self._spare = incumbent.boxes[:0]
        self._prices: Floats = np.ones(wanted.size)  # By position in the tree.
        if queries.run_split(forbidden.find_inside, around := hull(wanted.points))[0] < 0:
            incumbent.offer(around)
        else:
            incumbent.bound = max(incumbent.bound, 2)
            self._cover_greedily()
            self._find_independent_set(INDEPENDENT_SET_STEPS)

    def _cover_greedily(self) -> None:
        wanted, meter = self._wanted, self._queries.meter()
        everything = np.arange(wanted.size)
        grower = BoxGrower(wanted, self._forbidden, everything, meter)
        boxes, left = grower.cover(everything, 0, PATIENCE)
        self._incumbent.offer(np.vstack([boxes, np.tile(wanted.points[wanted.order[left]], 2)]))
        self._queries.charge([meter])

    def _find_independent_set(self, steps: int) -> None:
        """Find points of which no two can share a box. Their number is a lower bound."""
        order, meter = self._order(self._random), self._queries.meter(steps)
        grower = BoxGrower(self._wanted, self._forbidden, order, meter)
        points = self._wanted.order[grower.independent_set(order)]
        self._incumbent.raise_bound(len(points), points, np.ones(len(points), dtype=np.int64))
        self._queries.charge([meter])

    def run_round(self) -> None:
        queries, best = self._queries, self._incumbent.boxes
        steps = GROWING_STEPS + 3000 * len(best)
        meters = [queries.meter(steps) for _ in range(queries.budget.threads)]
        grown = queries.workers.map(self._grow, self._random.spawn(len(meters)), meters)
        queries.charge(meters)
        boxes = np.vstack([best, self._within_memory(np.vstack(grown)), self._spare])
        rows = boxes.view(f"V{boxes.strides[0]}").ravel()
        firsts = np.sort(np.unique(rows, return_index=True)[1])
        boxes, start = boxes[firsts], np.flatnonzero(firsts < len(best))
        cover = SetCoverSolver(queries, self._wanted, boxes, start, self._random)
        steps = COVERING_STEPS + 3000 * len(best)
        for _ in range(TIME_SLICES):
            meters = [] if cover.is_proved else cover.run_time_slice(steps)
            self._incumbent.offer(boxes[cover.chosen])
            queries.charge(meters)

        relaxation = cover.bounds.relaxation
        self._prices = (self._prices + relaxation.duals[self._wanted.order]) / 2
        count = max(KEPT_PER_CHOSEN * len(best), LEAST_KEPT)
        self._spare = self._within_memory(boxes[np.argsort(-relaxation.loads())[:count]])
        self._find_independent_set(INDEPENDENT_SET_STEPS + 1000 * len(best))

    def _within_memory(self, boxes: Indices) -> Indices:
        entries = np.cumsum(self._queries.run_split(self._wanted.counts, boxes))
        return boxes[entries <= MOST_KEPT_ENTRIES]

    def _order(self, random: np.random.Generator) -> Integers:
        """The positions of the points, from the highest price down, with random noise."""
        prices = self._prices + self._prices.mean() / 10
        noise = random.lognormal(sigma=random.uniform(0.2, 1.5), size=len(prices))
        return np.argsort(-prices * noise)

    def _grow(self, random: np.random.Generator, meter: Meter) -> Indices:
        """Keep a random part of the best cover, grow boxes over the other points, and repeat."""
        wanted, best = self._wanted, self._incumbent.boxes
        grown = [best[:0]]
        while sum(map(len, grown)) < NEW_BOXES and not meter.is_spent:
            is_uncovered, order = np.ones(wanted.size, dtype=bool), self._order(random)
            kept = best[random.random(len(best)) < random.random() * 0.9]
            is_uncovered[wanted.members(kept, meter)] = False
            order = order[is_uncovered[wanted.order[order]]]
            grower = BoxGrower(wanted, self._forbidden, order, meter)
            grown.append(grower.cover(order, CANDIDATES, PATIENCE)[0])
            meter.add(10 * wanted.size)
        return np.vstack(grown)
