"""A graph on only the vertices that a route must visit, its *terminals*, with paths as its edges.

Where few edges are required, cuts in the network itself raise the bound very slowly: each moves
the fractional solution by one street. Between terminals, one cut does the work of all those.

Between its required edges a route may as well take shortest paths, and `DirectPaths` keeps every
distance. So both graphs have the same optimum, in the same integer costs.

On a huge network, the search for paths may stop at some radius. The paths that it has missed are
then stood in for by links to one more vertex, the *escape*, which cost no more than they do. That
can only lower the optimum, so a bound stays true, but a solution that uses a link is no route.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.proof.direct_paths import DirectPaths

MOST_TERMINALS = 0.8  # As a part of the vertices. With more, there is too little to gain.
# The work of all the searches for paths, for each million arcs. With less, more are cut off.
MOST_SEARCH_STEPS = 20_000_000
MOST_PATHS, MOST_PATHS_PER_EDGE = 400_000, 12  # A star has a path for each pair of its leaves.
FEWEST_REACHED = 8  # Searches that are cut off with fewer terminals would spoil the bound.
NEAREST = 4  # So many paths from each terminal are in the first linear program.


@dataclass(frozen=True, eq=False)
class Reduction:
    """The edges that were kept, then the paths, and then the links. The escape is the last vertex.

    Paths and links are one-way, unless the original graph is undirected.
    """

    graph: Graph
    costs: Integers
    terminals: Indices  # The original's number for each vertex but the escape, in rising order.
    paths: csr_array  # For each edge, the original's: 1 where it runs along them, and -1 against.
    is_near: Flags  # The edges that a route is most likely to need.

    def escapes(self, times: Floats) -> bool:
        """Whether a whole solution, with so many traversals of each edge, uses a link."""
        return bool((times[np.diff(self.paths.indptr) == 0] > 0.5).any())


def reduce_graph(
    graph: Graph, costs: Integers, kept: Flags, terminals: Indices, passable: Flags, meter: Meter
) -> Reduction | None:
    """Replace all but the `kept` edges, whose ends must be terminals, by paths of `passable` ones.

    None if that would not pay, or if the meter runs out.
    """
    if len(terminals) > min(MOST_TERMINALS * np.count_nonzero(graph.degrees()), MOST_PATHS / 4):
        return None
    if costs.sum(dtype=float) > 2.0**60:  # A distance could overflow.
        return None
    is_terminal = (graph.degrees(passable) > 0) & np.isin(np.arange(graph.size), terminals)
    if (found := _direct_paths(graph, costs, is_terminal, passable, meter)) is None:
        return None
    sources, targets, paths, radii = found
    ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
    is_new = (np.diff(paths.indptr) > 1) | ~kept[paths.indices[paths.indptr[:-1]]]
    paths = vstack([eye_array(len(graph), dtype=np.int64, format="csr")[kept], paths[is_new]])

    tails, heads = (
        np.searchsorted(terminals, np.append(ends[kept], more[is_new])).astype(np.int32)
        for ends, more in ((graph.tails, sources), (graph.heads, targets))
    )
    is_directed, radii = not graph.is_undirected, radii[terminals]
    oneway = np.append(graph.oneway[kept], np.full(is_new.sum(), is_directed))
    # A missing path is as long as the radius of its source and, if it is two-way, of its target.
    cut_off = np.flatnonzero(radii >= 0).astype(np.int32)
    entries = np.flatnonzero(is_terminal[terminals] & is_directed & bool(len(cut_off)))
    link_costs = np.append(0 * entries, radii[cut_off] // (1 if is_directed else 2))
    reduced = Graph(len(terminals), tails, heads, oneway)
    reduced = reduced.with_hub(entries.astype(np.int32), cut_off, oneway=is_directed)
    is_near = np.concatenate([kept[kept], ranks[is_new] < NEAREST, np.zeros(len(link_costs), bool)])
    reduced_costs = np.append(abs(paths) @ costs, link_costs)
    paths = vstack([paths, csr_array((len(link_costs), len(graph)), dtype=np.int64)])
    return Reduction(reduced, reduced_costs, terminals, csr_array(paths), is_near)


def _direct_paths(
    graph: Graph, costs: Integers, is_terminal: Flags, passable: Flags, meter: Meter
) -> tuple[Indices, Indices, csr_array, Integers] | None:
    """The sources, targets and edges of the paths, and the radius of the search at each vertex."""
    along, against = np.flatnonzero(passable), np.flatnonzero(passable & ~graph.oneway)
    tails = np.append(graph.tails[along], graph.heads[against])
    order = np.argsort(tails, kind="stable")
    tails, heads = tails[order], np.append(graph.heads[along], graph.tails[against])[order]
    edges, signs = np.append(along, against)[order], np.where(order < len(along), 1, -1)
    first = np.searchsorted(tails, np.arange(graph.size + 1)).astype(np.int32)
    search = DirectPaths(first, tails, heads, costs[edges], is_terminal, graph.is_undirected)
    most_steps = MOST_SEARCH_STEPS * (1 + len(edges) // 10**6)
    most_paths = min(MOST_PATHS, MOST_PATHS_PER_EDGE * len(edges))
    if not search.run(most_steps, most_paths, FEWEST_REACHED, meter):
        return None
    sources, targets, arcs, bounds = search.paths()
    paths = csr_array((signs[arcs], edges[arcs], bounds), shape=(len(sources), len(graph)))
    return sources, targets, paths, search.radii()
