"""Which edges an undirected route repeats: the cheapest T-join, by the blossom method.

A T-join is a set of edges that gives an odd degree to exactly the vertices of a set T.
"""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.matching.blossom import Matcher
from icosian.routes.engine.matching.trees import DeadEnds, tree_join


class TJoin(NamedTuple):
    edges: Flags
    depths: Integers  # the duals


def cheapest_join(
    graph: Graph, costs: Integers, odd: Flags, free_ends: int, meter: Meter, *, finish: bool = True
) -> TJoin:
    """The cheapest T-join of the `odd` vertices, of which up to `free_ends` may be left out.

    Directions are ignored. If the meter runs out first, the duals prove a weaker bound. With
    `finish`, the join is then completed along a tree, for which the odd vertices must be connected.
    """
    unpaired = odd.copy()
    # Where an odd vertex may be left out, parity alone does not settle the dead ends.
    dead_ends = None if free_ends else DeadEnds(graph.tails, graph.heads, unpaired)
    kept = dead_ends.kept if dead_ends else slice(None)
    terminals = np.flatnonzero(unpaired).astype(np.int32)
    matcher = Matcher(graph.size, graph.tails[kept], graph.heads[kept], costs[kept], terminals)
    is_finished = matcher.run(free_ends, meter)
    edges, depths = np.zeros(len(graph), dtype=bool), matcher.depths()
    edges[kept] = matcher.edges()
    if dead_ends:
        dead_ends.put_back(edges, depths, costs)
    if finish and not is_finished:
        left = np.flatnonzero(odd ^ (graph.degrees(edges) % 2 == 1)).astype(np.int32)
        edges = edges ^ tree_join(graph.size, graph.tails, graph.heads, left)
    return TJoin(edges, depths)
