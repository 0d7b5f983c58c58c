"""The shortest tour by dynamic programming over subsets (Bellman, 1962; Held and Karp, 1962)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.tours.model import Circuit, exact

# O(2^n n^2) time whatever the costs, which is a few hundredths of a second at this size.
MOST_PLACES = 16


def fits(circuit: Circuit, nodes: int) -> bool:
    """Whether so many of the circuit's nodes are few enough."""
    return nodes // (1 + circuit.is_one_way) - (not circuit.trip.closed) <= MOST_PLACES


def shortest_cycle(circuit: Circuit, members: Indices) -> Indices | None:
    """An optimal order of these nodes, if they have a tour. They include all that have a pin."""
    if circuit.is_one_way:
        rows = _Paths(circuit.table, np.zeros_like(circuit.table, dtype=bool), circuit.whole).tour()
        return None if rows is None else circuit.doubled(rows)
    size = len(members)
    pairs = np.repeat(members, size), np.tile(members, size)
    costs, pins = (
        circuit.costs(*pairs).reshape(size, -1),
        circuit.are_pins(*pairs).reshape(size, -1),
    )
    order = _Paths(costs, pins, circuit.whole).tour()
    return None if order is None else members[order]


class _Paths:
    """The last row of the costs is home, and the others are the bits of a set.

    Whole costs are added exactly, however large; real ones lose a few parts in 10**16.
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
        if there != home:  # It must follow at once on a partner that has been visited.
            for partner in np.flatnonzero(self._pins[there, :home]).tolist():
                arrivals[np.ix_(visited >> partner & 1 == 1, np.arange(home) != partner)] = np.inf
        return arrivals
