"""Directions for the two-way edges of a mixed graph that leave the fewest loose ends."""

import numpy as np

from icosian.core.arrays import Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.flow.balance import PLENTY, Arcs, cheapest_flow


def orient(graph: Graph, meter: Meter) -> tuple[Integers, Integers] | None:
    """1 or -1 for each edge, and the duals: 1, 0 or -1 for each vertex. None if time runs out.

    Turning an edge round moves a surplus of two from its tail to its head. What cannot be moved
    goes to or from a hub, at a cost, though an odd vertex may be one short as well as one over.
    """
    halves, is_odd = np.divmod(graph.surplus(), 2)
    hub, vertices, both_ways = graph.size, np.arange(graph.size, dtype=np.int32), ~graph.oneway
    groups = [
        Arcs(graph.tails[both_ways], graph.heads[both_ways], 0, 1),
        Arcs(hub, vertices[is_odd == 1], 0, 1),
        Arcs(hub, vertices, 1, PLENTY),
        Arcs(vertices, hub, 1, PLENTY),
    ]
    if (found := cheapest_flow(np.append(halves, -halves.sum()), groups, meter)) is None:
        return None
    flows, potentials = found
    directions = np.ones(len(graph), dtype=np.int64)
    directions[both_ways] -= 2 * flows[0]
    return directions, potentials[hub] - potentials[:hub]
