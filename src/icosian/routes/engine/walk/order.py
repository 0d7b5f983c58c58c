"""From passes along edges to trails of steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph
from icosian.routes.engine.walk.circuits import Circuits
from icosian.routes.model import NetworkData, Walks, step_ends


def order_passes(
    network: NetworkData,
    edges: Indices,
    forward: Flags,
    *,
    directed: bool,
    starts: Indices,
    ends: Indices,
) -> Walks:
    """Trails that make each pass once: from these starts to these ends, and then any circuits.

    Unless `directed`, a pass may be made either way, and starts and ends may change roles, though
    the first trail always leaves from the first start. The passes of one edge must be adjacent.
    """
    tails, heads = step_ends(network, edges, forward)
    passes = Graph(len(network.vertices), tails, heads, forward)
    joined = passes.with_hub(starts, ends, oneway=directed)
    links = len(joined) - len(edges)
    doors = np.column_stack([2 * edges + ~forward, 2 * edges + forward]).ravel()

    def links_first(values: NDArray[Any], filler: int) -> NDArray[Any]:
        return np.concatenate([np.full(2 * links, filler, dtype=values.dtype), values])

    entered, circuits = Circuits(
        joined.size,
        np.roll(joined.tails, links),
        np.roll(joined.heads, links),
        links_first(doors, -1),
        links_first(_streets(network)[doors >> 1], 0),
        links_first(_bearings(network)[doors], -1),
        directed=directed,
    ).walk()

    made = (entered >> 1) - links
    is_real = made >= 0
    follows_break = np.roll(~is_real, 1)
    follows_break[circuits] = True
    return Walks(
        edges[made[is_real]],
        forward[made[is_real]] ^ (entered[is_real] & 1).astype(bool),
        np.flatnonzero(follows_break[is_real]).astype(np.int32),
    )


def circuit_directions(graph: Graph) -> Integers:
    """1 or -1 for each edge of a graph with no odd vertex, so that every vertex is balanced."""
    nothing = np.full(2 * len(graph), -1, dtype=np.int16)
    doors = nothing.astype(np.int32)
    entered, _ = Circuits(
        graph.size, graph.tails, graph.heads, doors, nothing, nothing, directed=False
    ).walk()
    directions = np.empty(len(graph), dtype=np.int64)
    directions[entered >> 1] = 1 - 2 * (entered & 1)
    return directions


def _streets(network: NetworkData) -> NDArray[np.int16]:
    """A number for each edge's name. They wrap round, which could at worst cost a nicer turn."""
    if network.names is None:
        return np.zeros(len(network), dtype=np.int16)
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in network.names]).astype(
        np.int16
    )


def _bearings(network: NetworkData) -> NDArray[np.int16]:
    if network.lines is None:
        return np.full(2 * len(network), -1, dtype=np.int16)
    return np.nan_to_num(network.lines.bearings(), nan=-1).astype(np.int16)
