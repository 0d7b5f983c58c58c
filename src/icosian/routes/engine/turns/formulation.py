"""The integer program of a route that makes no banned turn.

A column counts how often a route leaves a node by one exit, and the columns balance at every node.
They add up to traversals of edges, so the cuts of a route without bans hold for them as well.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.proof.cuts import NOISE
from icosian.routes.engine.proof.formulation import (
    PostmanCuts,
    PostmanFormulation,
)
from icosian.routes.engine.proof.reduction import Reduction, reduce_graph
from icosian.routes.engine.turns.states import RouteStates
from icosian.routes.model import PostmanInstance

MOST_CYCLE_CUTS = 100  # in one round


class RouteExits(NamedTuple):
    """The columns, as the edges of a graph on the nodes."""

    graph: Graph
    edges: Indices  # The instance's edge that each traverses, or the hub's.
    origins: Indices  # The vertex at which each is taken.
    is_first: Flags  # Whether it leaves the hub.
    is_last: Flags  # Whether it enters the hub.


class LegalFormulation(PostmanFormulation):
    """With a `reduction`, the instance and the exits are the reduced ones."""

    def __init__(
        self,
        instance: PostmanInstance,
        costs: Integers,
        exits: RouteExits,
        reduction: Reduction | None = None,
        is_near: Flags | None = None,
    ) -> None:
        self._exits, self._reduction = exits, reduction
        self._is_required = np.append(instance.required, True)  # with the hub's edge
        super().__init__(instance, costs, is_near)

    def flows(self, values: Floats) -> Floats:
        """The flow through each exit of the `RouteStates`."""
        return values if self._reduction is None else values @ self._reduction.paths

    def escapes(self, values: Floats) -> bool:
        return self._reduction is not None and self._reduction.escapes(values)

    def _lay_out(self, instance: PostmanInstance, costs: Integers) -> None:
        exits, edges, origins, is_first, is_last = self._exits
        columns = np.arange(len(exits))
        entries = [(edges[~is_last].astype(np.int64), columns[~is_last])]
        if not instance.is_closed:
            starts, ends = instance.end_candidates()
            start_links = np.searchsorted(starts, origins[is_first])
            end_links = len(starts) + np.searchsorted(ends, origins[is_last])
            entries.append((len(instance.edges) + start_links, columns[is_first]))
            entries.append((len(instance.edges) + end_links, columns[is_last]))
        where = tuple(np.concatenate(entries, axis=1))
        ones = np.ones(len(where[0]), dtype=np.int64)
        self.traversals = csr_array((ones, where), shape=(len(self.graph), len(exits)))

        has_choice = np.bincount(edges, minlength=len(self._is_required)) > 1
        lower = (self._is_required & ~has_choice)[edges].astype(np.int64)
        # Between two required edges, a shortest route enters no state twice.
        upper = np.where(is_last, 1, self.required.sum() + 2)
        self.program = self._make_program(costs, lower, upper)
        self.fixed_cost, self.counts_parity = 0, False
        self.program.add_rows(exits.incidence(), np.zeros(exits.size, np.int64), equal=True)
        either = np.flatnonzero(instance.required & has_choice[: len(instance.edges)])
        self.program.add_rows(self.traversals[either], np.ones(len(either), np.int64))
        if is_last.any():
            self.program.add_rows(csr_array(1 * is_last[None]), np.ones(1, np.int64), equal=True)

    def own_cuts(self, values: Floats) -> list[PostmanCuts]:
        """Cuts against cycles that meet only at junctions where no legal turn joins them.

        A route that never leaves a set of nodes lies inside it or outside it. So, for any two
        required edges, it leaves the set, or serves the first outside, or the second inside.
        """
        exits, edges, is_used = self._exits.graph, self._exits.edges, values > NOISE
        components = exits.only(is_used).components()
        at_tail, at_head = components[exits.tails], components[exits.heads]
        is_serving = is_used & self._is_required[edges]
        served, by = np.unique([edges[is_serving], at_tail[is_serving]], axis=1)
        is_sole = np.bincount(served)[served] == 1
        labels, firsts = np.unique(by[is_sole], return_index=True)
        rows = []
        for label, edge in zip(labels[:MOST_CYCLE_CUTS], served[is_sole][firsts], strict=False):
            if len(others := np.setdiff1d(served, served[by == label])):
                is_inside = at_tail == label
                row = np.where(is_inside, (at_head != label) | (edges == others[0]), edges == edge)
                rows.append(csr_array(row[None].astype(np.int64)))
        if not rows:
            return []
        return [PostmanCuts(vstack(rows, format="csr"), np.ones(len(rows), dtype=np.int64))]


def formulate_legal(
    instance: PostmanInstance, costs: Integers, states: RouteStates, most_edges: int, meter: Meter
) -> LegalFormulation | None:
    """As `formulate`. What is reduced is the graph of the exits, so its paths are legal."""
    nodes, entered = states.exits
    vertices = np.zeros(int(states.nodes.max()) + 1, dtype=np.int32)
    vertices[states.nodes] = states.ends
    graph = Graph(len(vertices), nodes, states.nodes[entered], np.ones(len(nodes), dtype=bool))
    edges, is_last = states.edges[entered], entered == states.hub
    is_first = (nodes == states.nodes[states.hub]) & (states.hub >= 0)
    origins = np.where(is_last, vertices[nodes], states.origins[entered])

    kept = states.required[edges] | is_first
    terminals = np.flatnonzero(graph.degrees(kept)).astype(np.int32)
    exit_costs, passable = np.append(costs, 0)[edges], ~(is_first | is_last)
    reduction = reduce_graph(graph, exit_costs, kept, terminals, passable, meter)
    if reduction is None:
        exits = RouteExits(graph, edges, origins, is_first, is_last)
        return LegalFormulation(instance, costs, exits) if len(costs) <= most_edges else None

    # The instance keeps the edges of the exits that were kept, and gains one for each other column.
    old, new = np.unique(edges[kept & ~is_last]), slice(kept.sum(), None)
    vertices = np.append(vertices[terminals], np.int32(instance.graph.size))
    tails, heads = vertices[reduction.graph.tails[new]], vertices[reduction.graph.heads[new]]
    streets, more = instance.graph.only(old), (0, len(tails))
    numbers = np.arange(len(old) + len(tails), dtype=np.int32)
    instance = replace(
        instance,
        graph=Graph(
            streets.size + 1,
            np.append(streets.tails, tails),
            np.append(streets.heads, heads),
            np.pad(streets.oneway, more, constant_values=True),
        ),
        edges=numbers,
        required=np.pad(instance.required[old], more),
    )
    edges = np.where(is_last, len(numbers), np.searchsorted(old, edges))[kept]
    exits = RouteExits(
        reduction.graph,
        np.append(edges, numbers[len(old) :]),
        np.append(origins[kept], tails),
        np.pad(is_first[kept], more),
        np.pad(is_last[kept], more),
    )
    is_near = np.append(np.ones(len(old), dtype=bool), reduction.is_near[new])
    costs = np.append(costs[old], reduction.costs[new])
    return LegalFormulation(instance, costs, exits, reduction, is_near)
