"""`SetCover`: the search and the proof take turns on the threads, until each part's two meet."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csc_array, csr_array

from icosian.boxes.engine.cover.proof import Proof
from icosian.boxes.engine.cover.weighting import Weighting
from icosian.boxes.engine.space.crew import Crew
from icosian.boxes.engine.space.tree import Tree
from icosian.boxes.engine.weights import MOST_ENTRIES
from icosian.core.arrays import Indices, Integers
from icosian.core.meter import Meter

# Turns start short, for the many covers that are soon proved. Until they reach their full length
# they go by steps, so that those covers repeat; then, if no work is counted, by time.
FIRST_TURN, LONGEST_TURN, RISE, STEPS_PER_SECOND = 200_000, 10_000_000, 1.5, 100_000_000
STEPS_PER_ENTRY = 10  # a turn takes at least, so that its bookkeeping does not count
# After so many iterations the duals can guide the search: they give the points their first weights,
# and choose its boxes. The larger the cover, the nearer to 1 must a box's load be.
GUIDING_ITERATIONS, BASE_WEIGHT, DUAL_WEIGHT = 60, 10, 30
SLACK_BOXES, LEAST_SLACK = 600, 0.17
# A search for a large cover first goes with this part of its gap dropped, and less at each turn.
LARGE, DROPPED, FADING = 2000, 0.5, 0.7


class SetCover:
    """Every point of the tree must be in some box, and every box must hold a point."""

    def __init__(
        self, crew: Crew, tree: Tree, boxes: Indices, start: Integers, random: np.random.Generator
    ) -> None:
        self._crew, self._random = crew, random
        self._by_box = crew.incidence(tree, boxes, MOST_ENTRIES)
        self._by_point = self._by_box.tocsr()
        crew.settle([])
        ones = np.ones(tree.size, dtype=np.int64)
        self.chosen = Weighting(self._by_point, self._by_box, ones, start, 0).cover
        crew.settle([])
        self.proof = Proof(self._by_point, self._by_box)
        self._turn, self._steps = 0, FIRST_TURN
        self._open: _OpenParts | None = None

    @property
    def is_proved(self) -> bool:
        return bool(len(self.chosen) == self.proof.bounds.sum())

    def take_turn(self, steps: int | None = None) -> list[Meter]:
        """Gives the meters, to be settled once the caller has taken note of the result."""
        budget, proof = self._crew.budget, self.proof
        self._turn += 1
        self._steps = min(int(self._steps * RISE), LONGEST_TURN)
        steps = steps or max(self._steps, STEPS_PER_ENTRY * self._by_box.nnz)
        is_timed = steps >= LONGEST_TURN
        if self._open is None or self._open.is_outdated(proof, self.chosen):
            seed = int(self._random.integers(2**62))
            self._open = _OpenParts(self._by_box, proof, self.chosen, seed)

        jobs: list[Callable[[Meter], list[Integers]]] = []
        if proof.wants(self._turn, self.chosen):
            jobs.append(partial(proof.advance, self.chosen))
        for number in range(max(budget.threads - len(jobs), 1)):
            jobs.append(partial(self._open.search, number, proof.bounds.copy()))
        seconds = steps / STEPS_PER_SECOND if is_timed else None

        def run(job: Callable[[Meter], list[Integers]]) -> tuple[list[Integers], Meter]:
            share = min(steps, 1 + budget.steps_left // len(jobs))
            (meter,) = budget.time_slices(1, steps=share, seconds=seconds)
            return ([] if meter.is_spent else job(meter)), meter

        results = list(self._crew.map(run, jobs))
        for covers, _ in results:
            for cover in covers:
                self._adopt(cover)
        return [meter for _, meter in results]

    def _adopt(self, cover: Integers) -> None:
        """Take this cover of some parts, in those where it is no larger."""
        sizes, parts = self.proof.sizes(cover), self.proof.box_parts
        is_taken = (sizes > 0) & (sizes <= self.proof.sizes(self.chosen))
        kept = self.chosen[~is_taken[parts[self.chosen]]]
        self.chosen = np.concatenate([kept, cover[is_taken[parts[cover]]]])


class _OpenParts:
    """The parts that are not proved yet, and a search of them for each thread."""

    def __init__(self, by_box: csc_array, proof: Proof, chosen: Integers, seed: int) -> None:
        relaxation, self._seed = proof.relaxation, seed
        self._is_open = proof.sizes(chosen) > proof.bounds
        self._is_guided = relaxation.iterations >= GUIDING_ITERATIONS
        chosen = chosen[self._is_open[proof.box_parts[chosen]]]
        is_used = self._is_open[proof.box_parts]
        if self._is_guided:
            is_used &= relaxation.loads() >= 1 - max(SLACK_BOXES / len(chosen), LEAST_SLACK)
            is_used[chosen] = True
        self._boxes = np.flatnonzero(is_used)
        self._start = np.searchsorted(self._boxes, chosen)
        points = np.flatnonzero(self._is_open[proof.point_parts])
        self._by_box: csc_array = by_box[:, self._boxes][points]
        self._by_point: csr_array = self._by_box.tocsr()
        self._weights = (BASE_WEIGHT + DUAL_WEIGHT * relaxation.duals[points]).astype(np.int64)
        self._searches: dict[int, tuple[Weighting, float]] = {}

    def is_outdated(self, proof: Proof, chosen: Integers) -> bool:
        sizes = proof.sizes(chosen)
        has_shrunk = sizes[sizes > proof.bounds].sum() < 0.8 * sizes[self._is_open].sum()
        return has_shrunk or self._is_guided < (proof.relaxation.iterations >= GUIDING_ITERATIONS)

    def search(self, number: int, bounds: Integers, meter: Meter) -> list[Integers]:
        least, size = int(bounds[self._is_open].sum()), len(self._start)
        if number not in self._searches:
            seed = self._seed + number
            search = Weighting(self._by_point, self._by_box, self._weights, self._start, seed)
            meter.add(self._by_box.nnz)
            self._searches[number] = search, DROPPED * (size > LARGE)
        search, part = self._searches[number]
        search.search(least, int(part * (len(search.cover) - least)), meter)
        self._searches[number] = search, FADING * part
        return [self._boxes[search.cover]]
