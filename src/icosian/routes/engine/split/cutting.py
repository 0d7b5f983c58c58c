"""The first trips: one route over all required edges, cut where that costs least (Ulusoy, 1985)."""

import math
from collections import deque
from itertools import pairwise

import numpy as np

from icosian.core.arrays import Integers
from icosian.routes.engine.split.arcs import ArcWalk, TripGraph
from icosian.routes.model.split import Split

HALVINGS = 40


class RouteCutter:
    """The route serves its edges in turn, and a trip takes those from some i to some j."""

    def __init__(self, graph: TripGraph, split: Split, route: ArcWalk) -> None:
        arcs, self._at = route.arcs, np.flatnonzero(route.serves)
        self._graph, self._split, self._route, served = graph, split, route, arcs[self._at]
        walked = np.append(0, np.cumsum(graph.lengths[arcs]))
        # That trip is `_opening[i] + _closing[j]` long. Neither would need evening out, but for
        # rounding: a trip gets no shorter by taking more edges.
        opening = graph.out[graph.tails[served]] - walked[self._at]
        self._opening = np.maximum.accumulate(opening[::-1])[::-1]
        self._closing = np.maximum.accumulate(
            walked[self._at + 1] + graph.home[graph.heads[served]]
        )
        loads = np.append(0, np.cumsum(split.demands[graph.edges[served]]))
        self._light_from = np.searchsorted(loads, loads[1:] - split.heaviest)

    def trips(self) -> list[ArcWalk]:
        """Within the limits of a trip. They are no more than the vehicles, if this order allows."""
        longest, vehicles = self._split.longest, self._split.limits.vehicles or math.inf
        if self._split.limits.is_balanced:
            low = self._split.round_trips[self._graph.edges[self._route.arcs[self._at]]].max()
            longest = 2 * float(self._opening[0] + self._closing[-1])
            for _ in range(HALVINGS):
                middle = (low + longest) / 2
                fits = self._are_few_enough(middle, vehicles)
                low, longest = (low, middle) if fits else (middle, longest)
        cuts = self._cheapest_cuts(longest, 0)
        if len(cuts) - 1 > vehicles:
            cuts = self._cheapest_cuts(longest, 2 * self._graph.far * len(cuts))
        return [self._trip(start, stop) for start, stop in pairwise(cuts)]

    def _earliest(self, longest: float) -> Integers:
        """For each j, the least i that keeps to the limits. One edge alone always does."""
        short_from = np.searchsorted(-self._opening, self._closing - longest)
        earliest = np.maximum(short_from, self._light_from)
        return np.where(earliest < (lasts := np.arange(len(earliest))), earliest, lasts)

    def _are_few_enough(self, longest: float, vehicles: float) -> bool:
        earliest, left, count = self._earliest(longest), len(self._at), 0
        while left and count < vehicles:
            left, count = earliest[left - 1], count + 1
        return not left

    def _cheapest_cuts(self, longest: float, per_trip: float) -> list[int]:
        """Bellman's recursion, with a queue of the starts that may yet be best (Vidal, 2016)."""
        cost, before = 0.0, [0]
        queue: deque[tuple[float, int]] = deque()
        columns = (self._opening.tolist(), self._closing.tolist(), self._earliest(longest).tolist())
        for last, (opening, closing, earliest) in enumerate(zip(*columns, strict=True)):
            while queue and queue[-1][0] > cost + opening:
                queue.pop()
            queue.append((cost + opening, last))
            while queue[0][1] < earliest:
                queue.popleft()
            cost = queue[0][0] + closing + per_trip
            before.append(queue[0][1])
        cuts = [len(self._at)]
        while cuts[-1]:
            cuts.append(before[cuts[-1]])
        return cuts[::-1]

    def _trip(self, start: int, stop: int) -> ArcWalk:
        part = self._route.part(self._at[start], self._at[stop - 1] + 1)
        if stop - start == 1:  # The other direction may be the one that fits.
            return self._graph.shortest_trip(self._graph.edges[part.arcs[0]])
        return self._graph.round_trip(part)
