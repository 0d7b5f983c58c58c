"""How many ends a network's trails must have, which shows that one is too few, or more are fewest.

Give each vertex a sign: 1 if more edges should leave it than arrive, -1 for the opposite, or 0.
Each one-way edge then forces the difference between its ends' signs in loose ends, each two-way
edge can take back at most that difference, and each odd vertex without a sign adds one. This holds
for any signs, and some reach the true minimum. With no one-way edges they are all 0.
"""

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph


def loose_ends(graph: Graph, signs: Integers, labels: Indices | None = None) -> Integers:
    """The least number of trail ends: in all, or among the vertices with each label."""
    labels = np.zeros(graph.size, dtype=np.int32) if labels is None else labels
    drops = signs[graph.tails] - signs[graph.heads]
    forced = np.where(graph.oneway, drops, -np.abs(drops))
    ends = np.bincount(labels, odd_vertices(graph, signs), 1)
    return (ends + np.bincount(labels[graph.tails], forced, len(ends))).astype(np.int64)


def odd_vertices(graph: Graph, signs: Integers) -> Flags:
    is_odd: Flags = (graph.degrees() % 2 == 1) & (signs == 0)
    return is_odd


def least_trails(graph: Graph, signs: Integers) -> int:
    """Each component with an edge needs half its loose ends in trails, and at least one."""
    components = graph.components()
    ends = loose_ends(graph, signs, components)[np.unique(components[graph.tails])]
    return int(np.maximum(-(-ends // 2), 1).sum())


def from_start(graph: Graph, start: int) -> Graph:
    """With an edge to `start` from a new vertex: a single trail has to begin there."""
    starts = np.array([start], dtype=np.int32)
    return graph.with_hub(starts, starts[:0], oneway=True)


def rules_out_trail(graph: Graph, signs: Integers, start: int | None, closed: bool) -> bool:
    if start is not None and not closed:
        graph, signs = from_start(graph, start), np.append(signs, 1)
    return bool(loose_ends(graph, signs).sum() > (0 if closed else 2))
