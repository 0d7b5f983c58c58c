"""`Pool`: a changing list of boxes, where all of them would be too many.

Each round covers the points anew, or those of a part of the best cover, with grown boxes. The
points that were the dearest in the last relaxation come first. The set cover search then picks from
old and new boxes, and those that the relaxation values least are forgotten.
"""

import numpy as np

from icosian.boxes.engine.cover.team import SetCover
from icosian.boxes.engine.record import Record
from icosian.boxes.engine.search.grow import Grower
from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.engine.space.maximal import hull
from icosian.boxes.engine.space.tree import Tree
from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Meter

CHOICE, PATIENCE, APART_STEPS = 300, 300, 2_000_000
# A round makes about so many boxes or, if that is more, takes so many steps on each thread.
NEW_BOXES, GROWING_STEPS = 100, 10_000_000
KEPT_PER_CHOSEN, LEAST_KEPT, MOST_KEPT_ENTRIES = 8, 300, 3_000_000
TURNS, COVERING_STEPS = 2, 2_000_000  # of the set cover, in a round


class Pool:
    """Making one already gives the record a greedy cover, and a bound."""

    def __init__(self, crew: Crew, wanted: Tree, forbidden: Tree, record: Record) -> None:
        self._crew, self._wanted, self._forbidden, self._record = crew, wanted, forbidden, record
        self._random = np.random.default_rng([crew.budget.seed, 1])
        self._spare = record.boxes[:0]
        self._prices: Floats = np.ones(wanted.size)  # by position in the tree
        if crew.each(forbidden.some_inside, around := hull(wanted.points))[0] < 0:
            record.offer(around)
        else:
            record.bound = max(record.bound, 2)
            self._cover_greedily()
            self._find_apart(APART_STEPS)

    def _cover_greedily(self) -> None:
        wanted, meter = self._wanted, self._crew.meter()
        everything = np.arange(wanted.size)
        boxes, left = Grower(wanted, self._forbidden, everything, meter).cover(
            everything, 0, PATIENCE
        )
        self._record.offer(np.vstack([boxes, np.tile(wanted.points[wanted.order[left]], 2)]))
        self._crew.settle([meter])

    def _find_apart(self, steps: int) -> None:
        """Points of which no two can share a box are a bound."""
        order, meter = self._order(self._random), self._crew.meter(steps)
        apart = self._wanted.order[Grower(self._wanted, self._forbidden, order, meter).apart(order)]
        self._record.raise_bound(len(apart), apart, np.ones(len(apart), dtype=np.int64))
        self._crew.settle([meter])

    def take_round(self) -> None:
        crew, best = self._crew, self._record.boxes
        meters = [crew.meter(GROWING_STEPS + 3000 * len(best)) for _ in range(crew.budget.threads)]
        grown = list(crew.map(self._grow, self._random.spawn(len(meters)), meters))
        crew.settle(meters)
        boxes = np.vstack([best, self._within_memory(np.vstack(grown)), self._spare])
        rows = boxes.view(f"V{boxes.strides[0]}").ravel()
        firsts = np.sort(np.unique(rows, return_index=True)[1])
        boxes, start = boxes[firsts], np.flatnonzero(firsts < len(best))
        cover = SetCover(crew, self._wanted, boxes, start, self._random)
        for _ in range(TURNS):
            meters = [] if cover.is_proved else cover.take_turn(COVERING_STEPS + 3000 * len(best))
            self._record.offer(boxes[cover.chosen])
            crew.settle(meters)

        relaxation = cover.proof.relaxation
        self._prices = (self._prices + relaxation.duals[self._wanted.order]) / 2
        kept = boxes[
            np.argsort(-relaxation.loads())[: max(KEPT_PER_CHOSEN * len(best), LEAST_KEPT)]
        ]
        self._spare = self._within_memory(kept)
        self._find_apart(APART_STEPS + 1000 * len(best))

    def _within_memory(self, boxes: Indices) -> Indices:
        return boxes[np.cumsum(self._crew.each(self._wanted.counts, boxes)) <= MOST_KEPT_ENTRIES]

    def _order(self, random: np.random.Generator) -> Integers:
        prices = self._prices + self._prices.mean() / 10
        return np.argsort(
            -prices * random.lognormal(sigma=random.uniform(0.2, 1.5), size=len(prices))
        )

    def _grow(self, random: np.random.Generator, meter: Meter) -> Indices:
        wanted, best = self._wanted, self._record.boxes
        grown = [best[:0]]
        while sum(map(len, grown)) < NEW_BOXES and not meter.is_spent:
            is_open, order = np.ones(wanted.size, dtype=bool), self._order(random)
            is_open[
                wanted.members(best[random.random(len(best)) < random.random() * 0.9], meter)
            ] = False
            order = order[is_open[wanted.order[order]]]
            grown.append(
                Grower(wanted, self._forbidden, order, meter).cover(order, CHOICE, PATIENCE)[0]
            )
            meter.add(10 * wanted.size)
        return np.vstack(grown)
