"""The shortest tour by dynamic programming over subsets (Bellman, 1962; Held and Karp, 1962)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.places.metrics import TRUE_METRICS
from icosian.tours.engine.space.kdtree import SiteSpace
from icosian.tours.model import SymmetricTsp, exact

# O(2^n n^2) time whatever the costs, which is a few hundredths of a second at this size.
MOST_PLACES = 16


def fits(tsp: SymmetricTsp, nodes: int) -> bool:
    """Whether dynamic programming is quick for this number of nodes."""
    places = nodes // 2 if tsp.is_one_way else nodes
    return places <= (MOST_PLACES if tsp.trip.closed else MOST_PLACES + 1)


def shortest_cycle(tsp: SymmetricTsp, members: Indices) -> Indices | None:
    """An optimal order of these nodes, or None if they have no tour.

    They must include every node that has a pin.
    """
    if tsp.is_one_way:
        rows = _SubsetTable(tsp.table, np.zeros_like(tsp.table, dtype=bool), tsp.whole).tour()
        return None if rows is None else tsp.doubled(rows)
    size = len(members)
    pairs = np.repeat(members, size), np.tile(members, size)
    costs = tsp.costs(*pairs).reshape(size, -1)
    pins = tsp.are_pins(*pairs).reshape(size, -1)
    order = _SubsetTable(costs, pins, tsp.whole).tour()
    return None if order is None else members[order]


class _SubsetTable:
    """The shortest paths from home, which is the costs' last row, through each set of the others.

    A set is a bit mask. Whole costs are added exactly, however large; real ones lose a few parts
    in 10**16.
    """

    def __init__(self, costs: Floats, pins: Flags, whole: bool) -> None:
        self._home, self._pins = len(costs) - 1, pins
        self._costs: NDArray[Any] = costs
        if whole and len(costs) * costs.max(where=costs < np.inf, initial=0) >= 2**52:
            self._costs = np.array([exact(row, whole) for row in costs], dtype=object)
        # The shortest path from home through each set that ends at each of its members.
        self._lengths = np.full((1 << self._home, self._home), np.inf, dtype=self._costs.dtype)

    def tour(self) -> Indices | None:
        home, lengths = self._home, self._lengths
        sets = np.arange(1 << home)
        lengths[1 << np.arange(home), np.arange(home)] = self._costs[home, :home]
        for count in range(2, home + 1):
            layer = sets[np.bitwise_count(sets) == count]
            for last in range(home):
                if count == home or not self._pins[last, home]:
                    visited = layer[layer >> last & 1 == 1]
                    lengths[visited, last] = self._arrivals(visited ^ 1 << last, last).min(axis=1)

        order, left = [home], len(sets) - 1
        while left:
            arrivals = self._arrivals(np.array([left]), order[-1])[0]
            if arrivals.min() == np.inf:
                return None
            order.append(int(np.argmin(arrivals)))
            left ^= 1 << order[-1]
        return np.array(order[::-1], dtype=np.int32)

    def _arrivals(self, visited: Integers, there: int) -> NDArray[Any]:
        """The lengths of the paths through each set that go on to `there`, by their last stop."""
        home = self._home
        arrivals: NDArray[Any] = self._lengths[visited] + self._costs[:home, there]
        if there != home:  # It must come straight after a visited node that it is pinned to.
            for partner in np.flatnonzero(self._pins[there, :home]).tolist():
                arrivals[np.ix_(visited >> partner & 1 == 1, np.arange(home) != partner)] = np.inf
        return arrivals


# The size of `farthest_point_tour`'s sample. Each further site doubles its time, which is a few
# thousandths of a second.
SAMPLE_SIZE = 12


def farthest_point_tour(space: SiteSpace) -> Indices | None:
    """The shortest tour through a few sites, each the farthest from those chosen before it.

    With the triangle inequality, leaving places out never lengthens a tour, so its length is a
    lower bound. That is strong just where the Held-Karp ascent is slow: for places along a line, or
    in a few tight clusters.
    """
    tsp = space.costs.tsp
    if tsp.metric not in TRUE_METRICS or len(tsp.special) > SAMPLE_SIZE:
        return None
    sites = np.arange(space.size, dtype=np.int32)

    def costs_from(site: int) -> Integers:
        return space.between(np.full_like(sites, site), sites)

    sample = [int(np.argmax(costs_from(space.size - 1)))]
    apart = np.full(space.size, np.iinfo(np.int64).max)
    for _ in range(SAMPLE_SIZE - 1 - len(tsp.special)):
        apart = np.minimum(apart, costs_from(sample[-1]))
        sample.append(int(np.argmax(apart)))
    members = np.union1d(space.places()[sample], tsp.special)
    return shortest_cycle(tsp, members)
