"""Which fast roads a route on foot may still use, once streets are chosen.

Stored answers depend on this rule, so its costs are whole numbers and its ties have one winner.
"""

from collections.abc import Sequence

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices
from icosian.routes.model import NetworkData, step_ends
from icosian.routes.model.split import arc_matrix

FAST_ROAD_WEIGHT = 10  # How many metres of other ways are as bad as one of a fast road.


def connectors(network: NetworkData, kept: Flags, ends: Sequence[int]) -> Flags:
    """The kept edges, with only those avoided ones that lead to a required edge or an end, or back.

    The ways are the cheapest from the route's first end, or else from its first required edge.
    Required edges cost next to nothing, as they are walked anyway.
    """
    assert network.avoided is not None
    required = network.required & kept
    goals = [*ends, *network.tails[required].tolist(), *network.heads[required].tolist()]
    is_open = kept & ~network.avoided
    if not goals:
        return is_open
    weights = np.where(required, 0, np.where(network.avoided, FAST_ROAD_WEIGHT, 1))
    tenths = np.round(10 * network.lengths.clip(max=1e6))
    steps = np.flatnonzero(network.open_steps(kept)).astype(np.int32)
    costs = (1 + weights * tenths)[steps >> 1]
    here, there = step_ends(network, steps >> 1, steps & 1 == 0)
    for tails, heads in ((here, there), (there, here)):
        is_open[steps[_path_arcs(len(network.vertices), tails, heads, costs, goals)] >> 1] = True
    return is_open


def _path_arcs(
    size: int, tails: Indices, heads: Indices, costs: Floats, goals: list[int]
) -> list[int]:
    """The arcs of the cheapest paths from the first goal to the others."""
    from scipy.sparse.csgraph import dijkstra

    away = dijkstra(arc_matrix(size, tails, heads, costs), indices=goals[:1])[0]
    tight = np.flatnonzero(np.isfinite(away[heads]) & (away[tails] + costs == away[heads]))
    reached, firsts = np.unique(heads[tight], return_index=True)
    arc_to = dict(zip(reached.tolist(), tight[firsts].tolist(), strict=True))
    arcs = []
    for vertex in goals:
        while (arc := arc_to.pop(vertex, None)) is not None:
            arcs.append(arc)
            vertex = int(tails[arc])
    return arcs
