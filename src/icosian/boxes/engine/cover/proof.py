"""`Proof`: a bound for each linked part of a set cover, by its relaxation and then by branching."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from icosian.boxes.engine.cover.branch import Branching
from icosian.boxes.engine.cover.relax import Relaxation
from icosian.boxes.engine.weights import MOST_WEIGHT, linked_parts, part_bounds
from icosian.core.arrays import Integers
from icosian.core.meter import Meter

# The relaxation ends once it cannot raise a bound by more than this, or after so many iterations.
SLACK, PART_SLACK, MOST_ITERATIONS = 0.02, 2e-4, 20_000
# Branching gets every turn for a gap up to the first, and some turns for one up to the second.
NARROW_GAP, WIDE_GAP, TURNS_FOR_WIDE = 2, 8, 4


class Proof:
    def __init__(self, by_point: csr_array, by_box: csc_array) -> None:
        self._by_point, self._by_box = by_point, by_box
        self.point_parts, self.box_parts = linked_parts(by_box)
        self.bounds = np.ones(self.point_parts.max() + 1, dtype=np.int64)
        self.weights = np.zeros(by_box.shape[0], dtype=np.int64)
        self.weights[np.unique(self.point_parts, return_index=True)[1]] = 1
        self.relaxation = Relaxation(by_point, by_box)
        self._is_relaxing = True
        self._branchings: dict[int, tuple[Branching, Integers]] = {}

    def sizes(self, chosen: Integers) -> Integers:
        return np.bincount(self.box_parts[chosen], minlength=len(self.bounds))

    def wants(self, turn: int, chosen: Integers) -> bool:
        gaps = self.sizes(chosen) - self.bounds
        most = NARROW_GAP if turn % TURNS_FOR_WIDE else WIDE_GAP
        return self._is_relaxing or gaps[gaps > 0].min() <= most

    def advance(self, chosen: Integers, meter: Meter) -> list[Integers]:
        """Raise the bounds. Gives any smaller covers of parts that it comes upon."""
        sizes = self.sizes(chosen)
        if self._is_relaxing:
            self._relax(sizes, meter)
            return []
        gaps, covers = sizes - self.bounds, []
        for part in np.lexsort((sizes, gaps))[(gaps == 0).sum() :].tolist():
            if meter.is_spent:
                break
            if part not in self._branchings:
                points, boxes = self.point_parts == part, np.flatnonzero(self.box_parts == part)
                rows = self._by_point[np.flatnonzero(points)][:, boxes]
                self._branchings[part] = Branching(rows, self.weights[points], sizes[part]), boxes
            branching, boxes = self._branchings[part]
            if (cover := branching.run(sizes[part], meter)) is not None:
                covers.append(boxes[cover])
            self.bounds[part] = max(self.bounds[part], branching.bound)
            if self.bounds[part] == (sizes[part] if cover is None else len(cover)):
                del self._branchings[part]
        return covers

    def _relax(self, sizes: Integers, meter: Meter) -> None:
        self.relaxation.run(meter)
        new, parts = self.relaxation.weights(), self.point_parts
        is_better = np.bincount(parts, new) > np.bincount(parts, self.weights)
        self.weights = np.where(is_better[parts], new, self.weights)
        proved = part_bounds(self._by_box, self.weights, parts, self.box_parts)
        self.bounds = np.maximum(self.bounds, proved)

        least = np.bincount(parts, self.weights) / MOST_WEIGHT
        most = np.bincount(self.box_parts, self.relaxation.shares)
        most += np.bincount(parts, self.relaxation.shortfalls())
        is_settled = (self.bounds == sizes) | (most - least < SLACK + PART_SLACK * least)
        self._is_relaxing = not is_settled.all() and self.relaxation.iterations < MOST_ITERATIONS
