"""Eulerian augmentation: the cheapest traversals that make a route of the edges that are `walked`.

If those edges are not connected, the result is only a relaxation of a route.

With both one-way and two-way edges the problem is hard. But it is a minimum-cost flow once either
the directions or the parities of the traversals are fixed, so a search can alternate between the
two. The first solutions are those of Frederickson (1979), and the flow in steps of two is Win's
(1989).
"""

from dataclasses import dataclass

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.meter import Meter
from icosian.routes.engine.flow import balance
from icosian.routes.engine.matching import cheapest_join
from icosian.routes.engine.walk_order import circuit_directions
from icosian.routes.model import PostmanInstance, TraversalCounts


@dataclass(frozen=True)
class Augmenter:
    """A method returns None if there is no such solution, or if it has run out of time."""

    instance: PostmanInstance
    costs: Integers
    meter: Meter

    def by_matching(self, walked: Flags) -> tuple[TraversalCounts, Integers]:
        """The cheapest solution if directions are ignored, and its duals, which are depths."""
        instance = self.instance
        odd = instance.odd_vertices(walked)
        join = cheapest_join(instance.graph, self.costs, odd, instance.free_ends, self.meter)
        return TraversalCounts((walked ^ join.edges).astype(np.int64), walked), join.depths

    def by_flow(
        self, walked: Flags, directions: Integers | int
    ) -> tuple[TraversalCounts, Integers] | None:
        """The cheapest solution that walks two-way edges in these directions, and its potentials.

        Direction 0 leaves the choice to the flow, which may then walk the edge both ways.
        """
        instance, graph = self.instance, self.instance.graph
        fixed = walked * np.where(graph.oneway, 1, directions)
        undecided = walked & (fixed == 0)
        ends = None if instance.is_closed else instance.end_candidates()
        supplies = -graph.surplus(fixed)
        free = (undecided, undecided)
        found = balance(graph, self.costs, supplies, self.meter, free=free, ends=ends)
        return found and (TraversalCounts(fixed + found.net, walked), found.potentials)

    def by_parity(self, walked: Flags, odd: Flags, like: TraversalCounts) -> TraversalCounts | None:
        """The cheapest solution that traverses exactly the `odd` edges an odd number of times.

        It has the same ends as `like`, so `odd` must give each vertex the parity that it has there.
        """
        graph = self.instance.graph
        fixed = np.where(odd, 1, 2 * (walked & graph.oneway))
        either_way = walked & (fixed == 0)
        free = (either_way, either_way | (odd & ~graph.oneway))
        supplies = graph.surplus(like.net - fixed) // 2
        found = balance(graph, self.costs, supplies, self.meter, free=free)
        return found and TraversalCounts(fixed + 2 * found.net, walked)

    def nearest_parity(self, wanted: Flags, weights: Integers, like: TraversalCounts) -> Flags:
        """Odd edges for `by_parity`, which differ from the wanted ones by the least weight."""
        graph = self.instance.graph
        wrong = graph.degrees(like.net + wanted) % 2 == 1
        return wanted ^ cheapest_join(graph, weights, wrong, 0, self.meter).edges

    def replace_doubled(self, counts: TraversalCounts) -> TraversalCounts:
        """Replace the second traversals of edges walked there and back by cheaper two-way paths."""
        two_way = ~self.instance.graph.oneway
        graph = self.instance.graph.only(two_way)
        doubled = (counts.walked & (counts.net == 0))[two_way]
        odd = graph.degrees(doubled) % 2 == 1
        join = cheapest_join(graph, self.costs[two_way], odd, 0, self.meter, finish=False)
        cycles = doubled ^ join.edges
        if (graph.degrees(cycles) % 2).any():
            return counts
        net = counts.net.copy()
        net[np.flatnonzero(two_way)[cycles]] += circuit_directions(graph.only(cycles))
        return TraversalCounts(net, counts.walked)
