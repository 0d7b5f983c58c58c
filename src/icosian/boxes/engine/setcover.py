"""`SetCoverSolver`: choosing the fewest boxes from a list.

Local search and the lower bounds share the threads in time slices, until the cover of each
connected component meets its bound.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csc_array, csr_array

from icosian.boxes.engine.bounds import CoverBounds
from icosian.boxes.engine.box_tree import BoxKdTree
from icosian.boxes.engine.queries import Queries
from icosian.boxes.engine.weighting import RowWeightingSearch
from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

MOST_ENTRIES = 20_000_000  # In the matrix of points and boxes, which limits its memory.
# Time slices start short, for the many covers that are soon proved. Until they reach their full
# length they are measured in steps, which makes those covers repeatable. After that they are
# measured in seconds, unless there is a work limit.
FIRST_SLICE, LONGEST_SLICE, GROWTH, STEPS_PER_SECOND = 200_000, 10_000_000, 1.5, 100_000_000
STEPS_PER_ENTRY = 10  # The least length of a slice, so that its bookkeeping is a small part of it.
# After so many iterations of the relaxation, its duals guide the search. They give the points their
# first weights, and only boxes with a load near 1 are searched: the nearer, the larger the cover.
GUIDING_ITERATIONS, BASE_WEIGHT, DUAL_WEIGHT = 60, 10, 30
SLACK_BOXES, LEAST_SLACK = 600, 0.17
# The search of a large cover starts by dropping this fraction of the boxes by which it exceeds its
# bound. The fraction fades with each slice.
LARGE, DROPPED, FADING = 2000, 0.5, 0.7


class SetCoverSolver:
    """Every point of the tree must be in some box, and every box must hold a point."""

    def __init__(
        self,
        queries: Queries,
        tree: BoxKdTree,
        boxes: Indices,
        start: Integers,
        random: np.random.Generator,
    ) -> None:
        self._queries, self._random = queries, random
        self._by_box = queries.incidence(tree, boxes, MOST_ENTRIES)
        self._by_point = self._by_box.tocsr()
        queries.charge()
        ones = np.ones(tree.size, dtype=np.int64)
        self.chosen = RowWeightingSearch(self._by_point, self._by_box, ones, start, 0).cover
        queries.charge()
        self.bounds = CoverBounds(self._by_point, self._by_box)
        self._slices, self._steps = 0, FIRST_SLICE
        self._open: _OpenComponents | None = None

    @property
    def is_proved(self) -> bool:
        return bool(len(self.chosen) == self.bounds.values.sum())

    def run_time_slice(self, steps: int | None = None) -> list[Meter]:
        """Return the slice's meters. The caller charges them once it has saved the result."""
        budget, bounds = self._queries.budget, self.bounds
        self._slices += 1
        self._steps = min(int(self._steps * GROWTH), LONGEST_SLICE)
        steps = steps or max(self._steps, STEPS_PER_ENTRY * self._by_box.nnz)
        is_timed = steps >= LONGEST_SLICE
        if self._open is None or self._open.is_outdated(bounds, self.chosen):
            seed = int(self._random.integers(2**62))
            self._open = _OpenComponents(self._by_box, bounds, self.chosen, seed)

        tasks: list[Callable[[Meter], list[Integers]]] = []
        if bounds.needs_slice(self._slices, self.chosen):
            tasks.append(partial(bounds.advance, self.chosen))
        for number in range(max(budget.threads - len(tasks), 1)):
            tasks.append(partial(self._open.search, number, bounds.values.copy()))
        seconds = steps / STEPS_PER_SECOND if is_timed else None

        def run(task: Callable[[Meter], list[Integers]]) -> tuple[list[Integers], Meter]:
            share = min(steps, 1 + budget.steps_left // len(tasks))
            (meter,) = budget.time_slices(1, steps=share, seconds=seconds)
            return ([] if meter.is_spent else task(meter)), meter

        results = self._queries.workers.map(run, tasks)
        for covers, _ in results:
            for cover in covers:
                self._adopt(cover)
        return [meter for _, meter in results]

    def _adopt(self, cover: Integers) -> None:
        """Given a cover of some components, use it in each one where it is no larger than ours."""
        sizes, components = self.bounds.sizes(cover), self.bounds.box_components
        is_taken = (sizes > 0) & (sizes <= self.bounds.sizes(self.chosen))
        kept = self.chosen[~is_taken[components[self.chosen]]]
        self.chosen = np.concatenate([kept, cover[is_taken[components[cover]]]])


class _OpenComponents:
    """The components that are not proved yet, and a search of them for each thread."""

    def __init__(self, by_box: csc_array, bounds: CoverBounds, chosen: Integers, seed: int) -> None:
        relaxation, self._seed = bounds.relaxation, seed
        self._is_open = bounds.sizes(chosen) > bounds.values
        self._is_guided = relaxation.iterations >= GUIDING_ITERATIONS
        chosen = chosen[self._is_open[bounds.box_components[chosen]]]
        is_used = self._is_open[bounds.box_components]
        if self._is_guided:
            is_used &= relaxation.loads() >= 1 - max(SLACK_BOXES / len(chosen), LEAST_SLACK)
            is_used[chosen] = True
        self._boxes = np.flatnonzero(is_used)
        self._start = np.searchsorted(self._boxes, chosen)
        points = np.flatnonzero(self._is_open[bounds.point_components])
        self._by_box: csc_array = by_box[:, self._boxes][points]
        self._by_point: csr_array = self._by_box.tocsr()
        self._weights = (BASE_WEIGHT + DUAL_WEIGHT * relaxation.duals[points]).astype(np.int64)
        self._searches: dict[int, tuple[RowWeightingSearch, float]] = {}

    def is_outdated(self, bounds: CoverBounds, chosen: Integers) -> bool:
        """Whether many components have since been proved, or the duals have become usable."""
        sizes = bounds.sizes(chosen)
        has_shrunk = sizes[sizes > bounds.values].sum() < 0.8 * sizes[self._is_open].sum()
        can_be_guided = bounds.relaxation.iterations >= GUIDING_ITERATIONS
        return has_shrunk or (can_be_guided and not self._is_guided)

    def search(self, number: int, bounds: Integers, meter: Meter) -> list[Integers]:
        """Go on with the search of this number, and return a list of its best cover."""
        least, size = int(bounds[self._is_open].sum()), len(self._start)
        if number not in self._searches:
            seed = self._seed + number
            search = RowWeightingSearch(
                self._by_point, self._by_box, self._weights, self._start, seed
            )
            meter.add(self._by_box.nnz)
            self._searches[number] = search, (DROPPED if size > LARGE else 0)
        search, fraction = self._searches[number]
        search.search(least, int(fraction * (len(search.cover) - least)), meter)
        self._searches[number] = search, FADING * fraction
        return [self._boxes[search.cover]]
