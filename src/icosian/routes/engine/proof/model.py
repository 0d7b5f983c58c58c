"""A trip as an integer program, without the cuts, which are added as they are needed.

An open trip is closed through a hub, with one link to its start and one from its end.

In an undirected graph the columns count passes beyond the required one: `once` for each edge and
then `twice` for some, since no edge needs more than two (Ghiani and Laporte, 2000). Otherwise they
count all passes: along each edge and then against the two-way ones, balanced at every vertex.
"""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import minimum_spanning_tree

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.linear import LinearProgram
from icosian.routes.engine.cover import Cover
from icosian.routes.read.trip import Trip


class Model:
    graph: Graph  # the trip's edges, and then the hub's links
    required: Flags
    stops: Indices
    passes: csr_array  # from the columns' values to the passes that they count on each edge
    program: LinearProgram
    fixed_cost: int  # of the passes that no column counts

    def __init__(self, trip: Trip, costs: Integers) -> None:
        self.graph, self.required, self.stops = trip.graph, trip.required, trip.stops
        self._edges = len(trip.graph)
        link_sets = []
        if not trip.is_closed:
            starts, ends = trip.choices(trip.start), trip.choices(trip.end)
            link_sets = np.split(self._edges + np.arange(len(starts) + len(ends)), [len(starts)])
            self.graph = trip.graph.with_hub(starts, ends, oneway=not trip.graph.is_undirected)
            is_only_link = [np.full(len(links), len(links) == 1) for links in link_sets]
            self.required = np.concatenate([trip.required, *is_only_link])
            self.stops = np.append(trip.stops, trip.graph.size).astype(np.int32)
        edge_costs = np.pad(costs, (0, len(self.graph) - self._edges))
        if self.graph.is_undirected:
            self._lay_out_undirected(trip, edge_costs)
        else:
            self._lay_out_directed(edge_costs)
        for links in link_sets:
            if len(links) > 1:
                row = csr_array(np.ones((1, len(links)), dtype=np.int64)) @ self.passes[links]
                self.program.add_rows(row, np.ones(1, dtype=np.int64), equal=True)

    def _lay_out_undirected(self, trip: Trip, costs: Integers) -> None:
        self._second = _worth_doubling(trip, costs[: self._edges])
        self.passes = hstack([self._columns(), 2 * self._columns(self._second)], format="csr")
        upper = np.ones(self.passes.shape[1], dtype=np.int64)
        upper[self._edges : len(self.graph)] = ~self.required[self._edges :]
        self.program = LinearProgram(self.passes.T @ costs, 0 * upper, upper)
        self.fixed_cost = int(costs[self.required].sum())

    def _lay_out_directed(self, costs: Integers) -> None:
        graph, self._second = self.graph, np.flatnonzero(~self.graph.oneway)
        self.passes = hstack([self._columns(), self._columns(self._second)], format="csr")
        # Between two required edges, a shortest route takes no edge twice.
        upper = np.full(self.passes.shape[1], self.required.sum() + 2)
        upper[self._edges : len(graph)] = 1
        lower = np.pad(self.required & graph.oneway, (0, len(self._second))).astype(np.int64)
        self.program = LinearProgram(self.passes.T @ costs, lower, upper)
        self.fixed_cost = 0
        net = hstack([self._columns(), -self._columns(self._second)], format="csr")
        self.program.add_rows(incidence(graph) @ net, np.zeros(graph.size, np.int64), equal=True)
        either_way = self.required & ~graph.oneway
        self.program.add_rows(self.passes[either_way], np.ones(either_way.sum(), np.int64))

    def _columns(self, edges: Integers | None = None) -> csr_array:
        """A column for each of these edges, or for all."""
        edges = np.arange(len(self.graph)) if edges is None else edges
        entries = (np.ones(len(edges), dtype=np.int64), (edges, np.arange(len(edges))))
        return csr_array(entries, shape=(len(self.graph), len(edges)))

    def times_and_net(self, values: Floats) -> tuple[Floats, Floats]:
        """For the trip's edges, as in a `Cover`, though they may be fractions."""
        times, net = self.passes @ values, values[: len(self.graph)].copy()
        if self.graph.is_undirected:
            times, net = times + self.required, np.abs(net - self.required)
        else:
            net[self._second] -= values[len(self.graph) :]
        return times[: self._edges], net[: self._edges]

    def cover(self, values: Floats) -> Cover:
        times, net = self.times_and_net(np.rint(values))
        return Cover(net.astype(np.int64), times > 0)


def incidence(graph: Graph) -> csr_array:
    """A row for each vertex: 1 for the edges that leave it, and -1 for those that arrive."""
    edges = np.arange(len(graph), dtype=np.int32)
    entries = np.repeat(np.array([1, -1], dtype=np.int64), len(graph))
    where = (np.append(graph.tails, graph.heads), np.append(edges, edges))
    matrix = csr_array((entries, where), shape=(graph.size, len(graph)))
    matrix.eliminate_zeros()
    return matrix


def _worth_doubling(trip: Trip, costs: Integers) -> Integers:
    """The edges that an undirected route may have to add twice, which it does only to connect.

    Of those that run straight between two groups of required edges, a minimum spanning tree is
    enough: any other can be traded for one in the tree that costs no more.
    """
    graph = trip.graph
    groups = graph.only(trip.required).components()
    is_stop = np.isin(np.arange(graph.size), trip.stops)
    pairs = np.sort([groups[graph.tails], groups[graph.heads]], axis=0).astype(np.int64)
    crosses, is_straight = pairs[0] != pairs[1], is_stop[graph.tails] & is_stop[graph.heads]

    straight = np.flatnonzero(crosses & is_straight)
    straight = straight[np.argsort(costs[straight], kind="stable")]
    ranks = np.unique(pairs[0, straight] * graph.size + pairs[1, straight], return_index=True)[1]
    by_rank = csr_array((ranks + 1.0, tuple(pairs[:, straight[ranks]])), shape=(graph.size,) * 2)
    in_tree = straight[minimum_spanning_tree(by_rank).data.astype(np.int64) - 1]
    return np.sort(np.append(in_tree, np.flatnonzero(crosses & ~is_straight)))
