"""Minimum-cost flows that choose which way edges are walked, and how often."""

from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.min_cost_flow import MinCostFlow

UNLIMITED = 2**30


class ArcGroup(NamedTuple):
    """Arcs of a flow network. A field that is one number holds for all of them."""

    tails: Indices | int
    heads: Indices | int
    costs: Integers | int
    capacity: int


class EdgeFlow(NamedTuple):
    net: Integers  # the flow along each edge, less that against it
    potentials: Integers  # the duals


def cheapest_flow(
    supplies: Integers, groups: list[ArcGroup], meter: Meter
) -> tuple[list[Indices], Integers] | None:
    """The flow in each group of arcs, and the potentials. None if none is found in time."""
    columns = [np.broadcast_arrays(*group) for group in groups]
    tails, heads, costs, capacities = (
        np.concatenate(column, dtype=kind)
        for column, kind in zip(zip(*columns, strict=True), "iiqi", strict=True)
    )
    flow = MinCostFlow(supplies.astype(np.int32), tails, heads, costs, capacities)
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
) -> EdgeFlow | None:
    """The cheapest extra traversals that send the supplies along the edges, if found in time.

    `free` gives the edges that carry one unit at no cost: from tail to head, and from head to tail.
    With `ends`, one more unit goes from any of the first vertices to any of the second.
    """
    both_ways, (along, against) = ~graph.oneway, free
    groups = [
        ArcGroup(graph.tails, graph.heads, costs, UNLIMITED),
        ArcGroup(graph.tails[along], graph.heads[along], 0, 1),
        ArcGroup(graph.heads[both_ways], graph.tails[both_ways], costs[both_ways], UNLIMITED),
        ArcGroup(graph.heads[against], graph.tails[against], 0, 1),
    ]
    if ends is not None:
        groups += [
            ArcGroup(graph.size, ends[0], 0, UNLIMITED),
            ArcGroup(ends[1], graph.size + 1, 0, UNLIMITED),
        ]
        supplies = np.append(supplies, (1, -1))
    if (found := cheapest_flow(supplies, groups, meter)) is None:
        return None
    flows, potentials = found
    net = flows[0].astype(np.int64)
    net[along] += flows[1]
    net[both_ways] -= flows[2]
    net[against] -= flows[3]
    return EdgeFlow(net, potentials[: graph.size])


def orient(graph: Graph, meter: Meter) -> tuple[Integers, Integers] | None:
    """The directions of a mixed graph's edges that need the fewest trails. None if time runs out.

    Returns 1 or -1 for each edge, and the duals, which are the signs of `check.trail_bound`.

    Reversing an edge moves a surplus of two from its tail to its head. A surplus that cannot be
    moved goes to or from a hub, at a cost. A vertex of odd degree is off by one either way, so it
    may take one unit from the hub at no cost.
    """
    halves, is_odd = np.divmod(graph.surplus(), 2)
    hub, vertices, both_ways = graph.size, np.arange(graph.size, dtype=np.int32), ~graph.oneway
    groups = [
        ArcGroup(graph.tails[both_ways], graph.heads[both_ways], 0, 1),
        ArcGroup(hub, vertices[is_odd == 1], 0, 1),
        ArcGroup(hub, vertices, 1, UNLIMITED),
        ArcGroup(vertices, hub, 1, UNLIMITED),
    ]
    if (found := cheapest_flow(np.append(halves, -halves.sum()), groups, meter)) is None:
        return None
    flows, potentials = found
    directions = np.ones(len(graph), dtype=np.int64)
    directions[both_ways] -= 2 * flows[0]
    return directions, potentials[hub] - potentials[:hub]
