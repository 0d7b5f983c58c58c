"""An instance as an integer program, without the cuts, which are added as they are needed.

An open route is closed through a hub, with one link to its start and one from its end.

In an undirected graph the columns are 0 or 1, and count the traversals beyond the required one.
Each edge has a column that adds it once. Some have a second that adds it twice, and no edge needs
more (Ghiani and Laporte, 2000).

In any other graph the columns count all traversals, which must balance at every vertex. Each edge
has a column for those from tail to head, and a two-way edge has a second for the other direction.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import minimum_spanning_tree

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.linear import LinearProgram
from icosian.core.meter import Meter
from icosian.routes.engine.proof.reduction import Reduction, reduce_graph
from icosian.routes.engine.proof.sifting import SiftedProgram
from icosian.routes.model import PostmanInstance, TraversalCounts


class PostmanCuts(NamedTuple):
    """`rows @ x >= sides`"""

    rows: csr_array
    sides: Integers


class PostmanFormulation:
    """With `is_near`, the columns of the other edges are priced in as they are needed."""

    graph: Graph  # the instance's edges, and then the hub's links
    required: Flags
    required_vertices: Indices
    traversals: csr_array  # from the columns' values to the traversals that they count on each edge
    program: LinearProgram
    fixed_cost: int  # of the traversals that no column counts
    counts_parity: bool  # Whether the first columns say which edges are added once.

    def __init__(
        self, instance: PostmanInstance, costs: Integers, is_near: Flags | None = None
    ) -> None:
        graph, vertices = instance.graph, instance.required_vertices
        self.graph, self.required, self.required_vertices = graph, instance.required, vertices
        self._edge_count, self._is_near = len(graph), is_near
        self.cost_gcd = int(np.gcd.reduce(costs)) or 1  # Every route costs a multiple of this.
        link_sets = []
        if not instance.is_closed:
            starts, ends = instance.end_candidates()
            link_sets = np.split(len(graph) + np.arange(len(starts) + len(ends)), [len(starts)])
            self.graph = graph.with_hub(starts, ends, oneway=not graph.is_undirected)
            is_only_link = [np.full(len(links), len(links) == 1) for links in link_sets]
            self.required = np.concatenate([instance.required, *is_only_link])
            self.required_vertices = np.append(vertices, graph.size).astype(np.int32)
        self._lay_out(instance, np.pad(costs, (0, len(self.graph) - self._edge_count)))
        for links in link_sets:
            if len(links) > 1:
                row = csr_array(np.ones((1, len(links)), dtype=np.int64)) @ self.traversals[links]
                self.program.add_rows(row, np.ones(1, dtype=np.int64), equal=True)

    def _lay_out(self, instance: PostmanInstance, costs: Integers) -> None:
        self.counts_parity = self.graph.is_undirected
        if self.graph.is_undirected:
            self._lay_out_undirected(instance, costs)
        else:
            self._lay_out_directed(costs)

    def _lay_out_undirected(self, instance: PostmanInstance, costs: Integers) -> None:
        self._second = _worth_doubling(instance, costs[: self._edge_count])
        self.traversals = hstack([self._columns(), 2 * self._columns(self._second)], format="csr")
        upper = np.ones(self.traversals.shape[1], dtype=np.int64)
        upper[self._edge_count : len(self.graph)] = ~self.required[self._edge_count :]
        self.program = self._make_program(costs, 0 * upper, upper)
        self.fixed_cost = int(costs[self.required].sum())

    def _lay_out_directed(self, costs: Integers) -> None:
        graph, self._second = self.graph, np.flatnonzero(~self.graph.oneway)
        self.traversals = hstack([self._columns(), self._columns(self._second)], format="csr")
        # Between two required edges, a shortest route takes no edge twice.
        upper = np.full(self.traversals.shape[1], self.required.sum() + 2)
        upper[self._edge_count : len(graph)] = 1
        lower = np.pad(self.required & graph.oneway, (0, len(self._second))).astype(np.int64)
        self.program = self._make_program(costs, lower, upper)
        self.fixed_cost = 0
        net = hstack([self._columns(), -self._columns(self._second)], format="csr")
        self.program.add_rows(graph.incidence() @ net, np.zeros(graph.size, np.int64), equal=True)
        either_way = self.required & ~graph.oneway
        self.program.add_rows(self.traversals[either_way], np.ones(either_way.sum(), np.int64))

    def _make_program(self, costs: Integers, lower: Integers, upper: Integers) -> LinearProgram:
        costs = self.traversals.T @ costs
        if self._is_near is None:
            return LinearProgram(costs, lower, upper)
        is_far = np.pad(~self._is_near, (0, len(self.graph) - self._edge_count))
        return SiftedProgram(costs, lower, upper, self.traversals.T @ is_far == 0)

    def _columns(self, edges: Integers | None = None) -> csr_array:
        """A column for each of these edges, or for all."""
        edges = np.arange(len(self.graph)) if edges is None else edges
        entries = (np.ones(len(edges), dtype=np.int64), (edges, np.arange(len(edges))))
        return csr_array(entries, shape=(len(self.graph), len(edges)))

    def own_cuts(self, values: Floats) -> list[PostmanCuts]:
        """Any violated cuts that cannot be put in terms of the traversals of edges."""
        return []

    def times_and_net(self, values: Floats) -> tuple[Floats, Floats]:
        """For the instance's edges, as in `TraversalCounts`, though they may be fractions."""
        times, net = self.traversals @ values, values[: len(self.graph)].copy()
        if self.graph.is_undirected:
            times, net = times + self.required, np.abs(net - self.required)
        else:
            net[self._second] -= values[len(self.graph) :]
        return times[: self._edge_count], net[: self._edge_count]

    def counts(self, values: Floats) -> TraversalCounts | None:
        """The solution that whole values of the columns stand for, if there is one."""
        times, net = self.times_and_net(np.rint(values))
        return TraversalCounts(net.astype(np.int64), times > 0)


class ReducedFormulation(PostmanFormulation):
    """The program of an instance's `Reduction`. Its solutions are given in the instance's edges."""

    def __init__(self, instance: PostmanInstance, reduction: Reduction) -> None:
        self._reduction, edges = reduction, np.arange(len(reduction.graph), dtype=np.int32)
        start, end = (
            None if end is None else int(np.searchsorted(reduction.terminals, end))
            for end in (instance.start, instance.end)
        )
        required = edges < instance.required.sum()
        reduced = replace(
            instance, graph=reduction.graph, edges=edges, required=required, start=start, end=end
        )
        super().__init__(reduced, reduction.costs, reduction.is_near)

    def times_and_net(self, values: Floats) -> tuple[Floats, Floats]:
        (times, net), paths = super().times_and_net(values), self._reduction.paths
        net = net @ paths
        return times @ abs(paths), net % 2 if self.graph.is_undirected else net

    def counts(self, values: Floats) -> TraversalCounts | None:
        times = super().times_and_net(values)[0]
        return None if self._reduction.escapes(times) else super().counts(values)


def formulate(
    instance: PostmanInstance, costs: Integers, most_edges: int, meter: Meter
) -> PostmanFormulation | None:
    """The program of the reduced graph where that pays, or of the instance with `most_edges`."""
    graph, everywhere = instance.graph, np.ones(len(costs), dtype=bool)
    reduction = reduce_graph(
        graph, costs, instance.required, instance.required_vertices, everywhere, meter
    )
    # If no one-way edge is left, the solutions would not say which way to walk.
    if reduction is None or reduction.graph.is_undirected != graph.is_undirected:
        return PostmanFormulation(instance, costs) if len(graph) <= most_edges else None
    return ReducedFormulation(instance, reduction)


def _worth_doubling(instance: PostmanInstance, costs: Integers) -> Integers:
    """The edges that an undirected route may have to add twice, which it does only to connect.

    Of those that run directly between two groups of required edges, a minimum spanning tree is
    enough: any other can be traded for one in the tree that costs no more.
    """
    graph = instance.graph
    groups = graph.only(instance.required).components()
    is_required = np.isin(np.arange(graph.size), instance.required_vertices)
    pairs = np.sort([groups[graph.tails], groups[graph.heads]], axis=0).astype(np.int64)
    crosses, is_direct = pairs[0] != pairs[1], is_required[graph.tails] & is_required[graph.heads]

    direct = np.flatnonzero(crosses & is_direct)
    direct = direct[np.argsort(costs[direct], kind="stable")]
    ranks = np.unique(pairs[0, direct] * graph.size + pairs[1, direct], return_index=True)[1]
    ends = pairs[:, direct[ranks]].astype(np.int32)  # SciPy before 1.17.1 takes no larger type.
    by_rank = csr_array((ranks + 1.0, tuple(ends)), shape=(graph.size,) * 2)
    in_tree = direct[minimum_spanning_tree(by_rank).data.astype(np.int64) - 1]
    return np.sort(np.append(in_tree, np.flatnonzero(crosses & ~is_direct)))
