"""A lower bound on the number of trails that use each edge once, found by counting their ends.

It proves that no single trail exists, or that a set of trails is the smallest.

Give each vertex a sign: 1 if more edges should leave it than arrive, -1 for the opposite, or 0. The
number of trail ends is then at least the sum of three terms. A one-way edge counts its tail's sign
less its head's. A two-way edge counts the same in whichever direction gives less. A vertex of odd
degree and sign 0 counts 1. The bound holds for any signs, and the best signs make it exact. With no
one-way edges, the best signs are all 0.
"""

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph


def least_trail_ends(graph: Graph, signs: Integers, labels: Indices | None = None) -> Integers:
    """The least number of trail ends: in all, or among the vertices with each label."""
    labels = np.zeros(graph.size, dtype=np.int32) if labels is None else labels
    drops = signs[graph.tails] - signs[graph.heads]
    forced = np.where(graph.oneway, drops, -np.abs(drops))
    ends = np.bincount(labels, odd_vertices(graph, signs), 1)
    return (ends + np.bincount(labels[graph.tails], forced, len(ends))).astype(np.int64)


def odd_vertices(graph: Graph, signs: Integers) -> Flags:
    """The vertices of odd degree whose sign is 0."""
    is_odd: Flags = (graph.degrees() % 2 == 1) & (signs == 0)
    return is_odd


def least_trails(graph: Graph, signs: Integers) -> int:
    """Each component with an edge needs one trail for every two trail ends, and at least one."""
    components = graph.components()
    ends = least_trail_ends(graph, signs, components)[np.unique(components[graph.tails])]
    return int(np.maximum(-(-ends // 2), 1).sum())


def with_forced_start(graph: Graph, start: int) -> Graph:
    """The graph with an edge to `start` from a new vertex, where a single trail has to begin."""
    starts = np.array([start], dtype=np.int32)
    return graph.with_hub(starts, starts[:0], oneway=True)


def rules_out_trail(graph: Graph, signs: Integers, start: int | None, closed: bool) -> bool:
    """Whether the signs show more trail ends than one trail has."""
    if start is not None and not closed:
        graph, signs = with_forced_start(graph, start), np.append(signs, 1)
    return bool(least_trail_ends(graph, signs).sum() > (0 if closed else 2))
