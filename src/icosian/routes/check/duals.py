"""The lower bounds that a route's duals prove. Both are true for any network, in exact arithmetic.

Every bound that is reported with duals is computed here, by the solver as by `check`.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from icosian.core.arrays import Integers, exact_dot
from icosian.core.errors import CheckError
from icosian.routes.read.trip import Trip

LARGEST_DUAL = 2**61

Kind = Literal["depths", "potentials"]


@dataclass(frozen=True, eq=False)
class Duals:
    """A whole number for each vertex, on the scale where a cost is a length times 2**exponent."""

    kind: Kind
    exponent: int
    values: Integers

    def bound(self, trip: Trip, costs: Integers) -> int:
        """What every route costs at least. Raises `CheckError` if the duals are not valid."""
        prove = _moat_bound if self.kind == "depths" else _potential_bound
        return max(0, prove(trip, costs, self.values))


def _moat_bound(trip: Trip, costs: Integers, depths: Integers) -> int:
    """Each required edge once, and a crossing of each moat that has a loose end inside.

    Let water rise to level 0 over a landscape in which each vertex lies at its depth, in half
    costs, and each edge climbs at slope 1 from both ends to a ridge. At any level, a lake that
    holds an odd number of odd vertices must be left once more than the required edges leave it,
    unless the route's free end is in it. No two shores ever cross an edge at the same point, so the
    number of such lakes, summed over all levels, is a bound on the extra length.
    """
    graph = trip.graph
    at_tail, at_head = depths[graph.tails], depths[graph.heads]
    if (depths < 0).any() or (np.abs(at_tail - at_head) > 2 * costs).any():
        raise CheckError("the duals are not valid: a depth is negative, or an edge is too steep")
    ridges = at_tail + at_head - 2 * costs  # twice the depth of each
    flooded = np.flatnonzero(ridges > 0)
    flooded = flooded[np.argsort(-ridges[flooded])]

    is_odd = trip.odd_vertices(trip.required)
    odd, parents, unions = is_odd.tolist(), list(range(graph.size)), []
    ends = (graph.tails[flooded].tolist(), graph.heads[flooded].tolist())
    for edge, one, other in zip(flooded.tolist(), *ends, strict=True):
        while parents[one] != one:
            parents[one] = one = parents[parents[one]]
        while parents[other] != other:
            parents[other] = other = parents[parents[other]]
        if one != other:
            if odd[one] and odd[other]:
                unions.append(edge)
            parents[one] = other
            odd[other] ^= odd[one]

    # From the bottom up: an odd lake appears at each odd vertex, and two vanish at each union.
    levels = np.append(2 * depths[is_odd], ridges[unions])
    changes = np.append(np.ones(is_odd.sum(), dtype=np.int64), np.full(len(unions), -2))
    order = np.argsort(-levels)
    lakes = np.maximum(np.cumsum(changes[order]) - trip.free_ends, 0)
    quarters = exact_dot(lakes, -np.diff(levels[order], append=0))
    return exact_dot(costs, trip.required.astype(np.int64)) - (-quarters // 4)


def _potential_bound(trip: Trip, costs: Integers, potentials: Integers) -> int:
    """A walk costs its rise in potential plus its reduced costs, and none of those is negative."""
    graph = trip.graph
    rises = potentials[graph.heads] - potentials[graph.tails]
    reduced = costs - np.where(graph.oneway, rises, np.abs(rises))
    if (reduced < 0).any():
        raise CheckError("the duals are not valid: a potential rises by more than its edge's cost")
    bound = exact_dot(reduced, trip.required.astype(np.int64))
    if trip.is_closed or not len(trip.stops):
        return bound
    first, last = potentials[trip.choices(trip.start)], potentials[trip.choices(trip.end)]
    return bound + int(last.min()) - int(first.max())
