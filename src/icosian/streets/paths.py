"""Shortest paths between stops on a map. Each stop becomes a junction, for SciPy's Dijkstra."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.geo.polylines import Polylines
from icosian.streets.graph import StreetGraph
from icosian.streets.snap import SAME, Snaps

# Distances held at once. More saves little time, and delays Ctrl-C.
BATCH_CELLS = 1_000_000
# A search stops at a known distance, which it may add up in another order.
SLACK = 1 + 1e-6


class Adjacency:
    """The cheapest step from each junction to each neighbour. Step 2e + 1 is street e backwards."""

    def __init__(self, streets: StreetGraph) -> None:
        ends = np.column_stack([streets.tails, streets.heads])
        tails, heads, km = ends.ravel(), ends[:, ::-1].ravel(), streets.km.ravel()
        self.size = streets.size
        # SciPy would add up parallel arcs. One that costs 0 it keeps, as long as it is stored.
        steps = np.flatnonzero(np.isfinite(km))
        steps = steps[np.argsort(km[steps], kind="stable")]
        self.keys, cheapest = np.unique(
            tails[steps].astype(np.int64) * self.size + heads[steps], return_index=True
        )
        self.steps = steps = steps[cheapest]
        starts = np.searchsorted(tails[steps], np.arange(self.size + 1)).astype(np.int32)
        self.graph = csr_array((km[steps], heads[steps], starts), shape=(self.size, self.size))

    def matrix(self, junctions: Indices) -> Floats:
        """The distance from each of these to each. They must lie in one piece of the map."""
        sources, source_of = np.unique(junctions, return_inverse=True)
        # No path is longer than that through one of the stops. So the searches for a town's stops
        # stay near that town, however large the map is.
        onward = dijkstra(self.graph, indices=sources[0])[sources].max()
        limits = SLACK * (dijkstra(self.graph.T, indices=sources[0])[sources] + onward)
        costs = np.empty((len(junctions), len(junctions)))
        batch = max(1, BATCH_CELLS // max(self.size, len(junctions)))
        for low in range(0, len(sources), batch):
            some = slice(low, low + batch)
            found = dijkstra(self.graph, indices=sources[some], limit=limits[some].max())
            rows = np.flatnonzero((low <= source_of) & (source_of < low + batch))
            costs[rows] = found[:, junctions][source_of[rows] - low]
        return costs

    def path(self, source: int, target: int, km: float) -> tuple[Indices, Flags]:
        """The streets of a shortest path that is known to be so long, and which go forward."""
        limit = SLACK * km
        before = dijkstra(self.graph, indices=[source], limit=limit, return_predecessors=True)[1][0]
        backwards = [target]
        while backwards[-1] != source:
            backwards.append(before[backwards[-1]])
        passed = np.array(backwards[::-1], dtype=np.int64)
        steps = self.steps[np.searchsorted(self.keys, passed[:-1] * self.size + passed[1:])]
        return (steps // 2).astype(np.int32), steps % 2 == 0


def cut_at(streets: StreetGraph, snaps: Snaps) -> tuple[StreetGraph, Indices]:
    """The same map with more junctions, and the junction of each stop."""
    posts, starts, edges = streets.mileposts(), streets.lines.starts, snaps.edges
    along = posts[snaps.rows] + snaps.onward
    at_tail = along - posts[starts[edges]] < SAME
    at_head = posts[starts[edges + 1] - 1] - along < SAME
    junctions = np.where(at_tail, streets.tails[edges], streets.heads[edges])

    between = np.flatnonzero(~(at_tail | at_head))
    between = between[np.argsort(along[between], kind="stable")]
    is_new = np.diff(along[between], prepend=-np.inf) >= SAME
    junctions[between] = streets.size + np.cumsum(is_new) - 1
    return _cut(streets, snaps, between[is_new]), junctions


def _cut(streets: StreetGraph, snaps: Snaps, stops: Integers) -> StreetGraph:
    """These stops lie apart, in the order of the lines, and become the next junctions."""
    edges, rows, count = snaps.edges[stops], snaps.rows[stops] + 1, len(stops)
    old, added = streets.lines, streets.size + np.arange(count)
    # Each new point comes twice: it ends one line and starts the next.
    points = np.insert(old.points, rows.repeat(2), snaps.points[stops].repeat(2, axis=0), axis=0)
    moved = old.starts + 2 * np.searchsorted(rows, old.starts)
    lines = Polylines(points, np.insert(moved, edges + 1, rows + 2 * np.arange(count) + 1), True)

    # A street's cost, which may be the file's own, is shared in proportion to the parts' lines.
    owners = np.insert(np.arange(len(streets.km)), edges, edges)
    km, parts = streets.km[owners], np.flatnonzero(np.isin(owners, edges))
    metres = lines.along(parts.astype(np.int32), np.ones(len(parts), dtype=bool)).lengths()
    km[parts] *= (metres / np.bincount(owners[parts], metres)[owners[parts]])[:, None]
    tails, heads = (
        np.insert(streets.tails, edges + 1, added),
        np.insert(streets.heads, edges, added),
    )
    return StreetGraph(streets.size + count, tails, heads, km, lines)


@dataclass(frozen=True, kw_only=True, eq=False)
class StreetPaths:
    """What places keep of their map, to draw and export the paths between them."""

    degrees: Floats  # A row of (lat, lon) for each stop, as it was given.
    km: Floats  # From each stop to each. It is the places' own matrix, and not a copy.
    map_digest: str
    warnings: tuple[str, ...]  # Those of the places' warnings that are about this map.
    streets: Polylines  # The whole map, cut at the stops.
    points: Floats  # Where each stop meets its street.
    junctions: Indices  # The junction at that point.
    adjacency: Adjacency

    def paths(self, stops: Indices) -> list[Floats]:
        """The path from each of these stops to the next, as two or more rows of (lon, lat)."""
        return [self._path(a, b) for a, b in pairwise(np.asarray(stops).tolist())]

    def _path(self, a: int, b: int) -> Floats:
        edges, forward = self.adjacency.path(self.junctions[a], self.junctions[b], self.km[a, b])
        line = self.streets.along(edges, forward).joined()
        return line if len(line) > 1 else self.points[[a, a]]
