"""T-joins: sets of edges that give exactly the wanted vertices an odd degree."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.matching.blossom import Matcher
from icosian.routes.engine.matching.dead_ends import DeadEnds
from icosian.routes.engine.matching.tree import tree_join


class Join(NamedTuple):
    edges: Flags
    depths: Integers  # the duals


def cheapest_join(
    graph: Graph, costs: Integers, odd: Flags, spare: int, meter: Meter, *, finish: bool = True
) -> Join:
    """Directions are ignored, and up to `spare` of the odd vertices may be left out.

    If the meter runs out first, the duals prove less. To `finish` the join even so, along a tree,
    the odd vertices must be connected.
    """
    unpaired = odd.copy()
    # Where an odd vertex may be left out, a dead end is no longer forced.
    dead_ends = None if spare else DeadEnds(graph.tails, graph.heads, unpaired)
    kept = dead_ends.kept if dead_ends else slice(None)
    terminals = np.flatnonzero(unpaired).astype(np.int32)
    matcher = Matcher(graph.size, graph.tails[kept], graph.heads[kept], costs[kept], terminals)
    is_finished = matcher.run(spare, meter)
    edges, depths = np.zeros(len(graph), dtype=bool), matcher.depths()
    edges[kept] = matcher.edges()
    if dead_ends:
        dead_ends.put_back(edges, depths, costs)
    if finish and not is_finished:
        left = np.flatnonzero(odd ^ (graph.degrees(edges) % 2 == 1)).astype(np.int32)
        edges = edges ^ tree_join(graph.size, graph.tails, graph.heads, left)
    return Join(edges, depths)
