"""Covers that are the cheapest of their kind. Each keeps a connected set of edges `walked`.

With one-way and two-way edges the problem is hard, but it is a flow once either the directions or
the parities of the passes are chosen, so a search can go back and forth between the two. The first
covers are those of Frederickson (1979), and the flow in steps of two is Win's (1989).
"""

from dataclasses import dataclass

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.meter import Meter
from icosian.routes.engine.cover import Cover
from icosian.routes.engine.flow.balance import balance
from icosian.routes.engine.matching.join import cheapest_join
from icosian.routes.engine.walk.order import circuit_directions
from icosian.routes.read.trip import Trip


@dataclass(frozen=True)
class Moves:
    """A method that gives None has found no such cover, or has run out of time."""

    trip: Trip
    costs: Integers
    meter: Meter

    def by_matching(self, walked: Flags) -> tuple[Cover, Integers]:
        """The cheapest cover if directions are ignored, and its depths."""
        trip = self.trip
        odd = trip.odd_vertices(walked)
        join = cheapest_join(trip.graph, self.costs, odd, trip.free_ends, self.meter)
        return Cover((walked ^ join.edges).astype(np.int64), walked), join.depths

    def by_flow(self, walked: Flags, directions: Integers | int) -> tuple[Cover, Integers] | None:
        """The cheapest cover that walks two-way edges in these directions, and its potentials.

        Direction 0 leaves the choice to the flow, which may then walk the edge both ways.
        """
        trip, graph = self.trip, self.trip.graph
        laid = walked * np.where(graph.oneway, 1, directions)
        undecided = walked & (laid == 0)
        ends = None
        if not trip.is_closed:
            ends = trip.choices(trip.start), trip.choices(trip.end)
        supplies = -graph.surplus(laid)
        free = (undecided, undecided)
        found = balance(graph, self.costs, supplies, self.meter, free=free, ends=ends)
        return found and (Cover(laid + found.net, walked), found.potentials)

    def by_parity(self, walked: Flags, odd: Flags, like: Cover) -> Cover | None:
        """The cheapest cover that passes along just these edges an odd number of times.

        It has the same ends as `like`, with which `odd` must agree.
        """
        graph = self.trip.graph
        laid = np.where(odd, 1, 2 * (walked & graph.oneway))
        either_way = walked & (laid == 0)
        free = (either_way, either_way | (odd & ~graph.oneway))
        supplies = graph.surplus(like.net - laid) // 2
        found = balance(graph, self.costs, supplies, self.meter, free=free)
        return found and Cover(laid + 2 * found.net, walked)

    def nearest_parity(self, wanted: Flags, weights: Integers, like: Cover) -> Flags:
        """Odd edges for `by_parity`, which differ from the wanted ones by the least weight."""
        graph = self.trip.graph
        wrong = graph.degrees(like.net + wanted) % 2 == 1
        return wanted ^ cheapest_join(graph, weights, wrong, 0, self.meter).edges

    def undoubled(self, cover: Cover) -> Cover:
        """Trade the edges that are walked there and back for cheaper two-way paths."""
        two_way = ~self.trip.graph.oneway
        graph = self.trip.graph.only(two_way)
        doubled = (cover.walked & (cover.net == 0))[two_way]
        odd = graph.degrees(doubled) % 2 == 1
        join = cheapest_join(graph, self.costs[two_way], odd, 0, self.meter, finish=False)
        cycles = doubled ^ join.edges
        if (graph.degrees(cycles) % 2).any():
            return cover
        net = cover.net.copy()
        net[np.flatnonzero(two_way)[cycles]] += circuit_directions(graph.only(cycles))
        return Cover(net, cover.walked)
