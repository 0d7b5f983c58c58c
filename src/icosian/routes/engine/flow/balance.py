"""The cheapest extra passes that let a route leave each vertex as often as it arrives."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.flow.min_cost import Flow

PLENTY = 2**30


class Arcs(NamedTuple):
    tails: Indices | int
    heads: Indices | int
    costs: Integers | int
    capacity: int


class Balance(NamedTuple):
    net: Integers  # the flow along each edge, less that against it
    potentials: Integers  # the duals


def cheapest_flow(
    supplies: Integers, groups: list[Arcs], meter: Meter
) -> tuple[list[Indices], Integers] | None:
    """The flow in each group of arcs, and the potentials. None if none is found in time."""
    columns = [np.broadcast_arrays(*group) for group in groups]
    tails, heads, costs, capacities = (
        np.concatenate(column, dtype=kind)
        for column, kind in zip(zip(*columns, strict=True), "iiqi", strict=True)
    )
    flow = Flow(supplies.astype(np.int32), tails, heads, costs, capacities)
    if not flow.run(meter):
        return None
    bounds = np.cumsum([len(column[0]) for column in columns])
    return np.split(flow.flows(), bounds[:-1]), flow.potentials()


def balance(
    graph: Graph,
    costs: Integers,
    supplies: Integers,
    meter: Meter,
    *,
    free: tuple[Flags, Flags],
    ends: tuple[Indices, Indices] | None = None,
) -> Balance | None:
    """Send the supplies along the edges. `free` edges take one unit for nothing, along and against.

    With `ends`, one more unit goes from any of the first vertices to any of the second.
    """
    both_ways, (along, against) = ~graph.oneway, free
    groups = [
        Arcs(graph.tails, graph.heads, costs, PLENTY),
        Arcs(graph.tails[along], graph.heads[along], 0, 1),
        Arcs(graph.heads[both_ways], graph.tails[both_ways], costs[both_ways], PLENTY),
        Arcs(graph.heads[against], graph.tails[against], 0, 1),
    ]
    if ends is not None:
        groups += [Arcs(graph.size, ends[0], 0, PLENTY), Arcs(ends[1], graph.size + 1, 0, PLENTY)]
        supplies = np.append(supplies, (1, -1))
    if (found := cheapest_flow(supplies, groups, meter)) is None:
        return None
    flows, potentials = found
    net = flows[0].astype(np.int64)
    net[along] += flows[1]
    net[both_ways] -= flows[2]
    net[against] -= flows[3]
    return Balance(net, potentials[: graph.size])
