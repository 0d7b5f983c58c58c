"""Shortest ways between the junctions of a map, by SciPy's Dijkstra."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.problem import Frozen
from icosian.geo.polylines import Shapes
from icosian.streets.graph import Streets
from icosian.streets.snap import SAME, Snaps

# Distances held at once. More saves little time, and delays Ctrl-C.
BATCH_CELLS = 1_000_000
# A search stops at a known distance, which it may add up in another order.
SLACK = 1 + 1e-6


class Arcs:
    """The cheapest step from each junction to each neighbour. Step 2e + 1 is street e backwards."""

    def __init__(self, streets: Streets) -> None:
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
        # No way is longer than that through one of the stops. So the searches for a town's stops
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

    def way(self, source: int, target: int, km: float) -> tuple[Indices, Flags]:
        """The streets of a shortest way that is known to be so long, and which go forward."""
        limit = SLACK * km
        before = dijkstra(self.graph, indices=[source], limit=limit, return_predecessors=True)[1][0]
        backwards = [target]
        while backwards[-1] != source:
            backwards.append(before[backwards[-1]])
        passed = np.array(backwards[::-1], dtype=np.int64)
        steps = self.steps[np.searchsorted(self.keys, passed[:-1] * self.size + passed[1:])]
        return (steps // 2).astype(np.int32), steps % 2 == 0


def cut_at(streets: Streets, snaps: Snaps) -> tuple[Streets, Indices]:
    """The same map with more junctions, and the junction of each stop."""
    posts, starts, edges = streets.mileposts(), streets.shapes.starts, snaps.edges
    along = posts[snaps.rows] + snaps.onward
    at_tail = along - posts[starts[edges]] < SAME
    at_head = posts[starts[edges + 1] - 1] - along < SAME
    junctions = np.where(at_tail, streets.tails[edges], streets.heads[edges])

    between = np.flatnonzero(~(at_tail | at_head))
    between = between[np.argsort(along[between], kind="stable")]
    is_new = np.diff(along[between], prepend=-np.inf) >= SAME
    junctions[between] = streets.size + np.cumsum(is_new) - 1
    return _cut(streets, snaps, between[is_new]), junctions


def _cut(streets: Streets, snaps: Snaps, stops: Integers) -> Streets:
    """These stops lie apart, in the order of the lines, and become the next junctions."""
    edges, rows, count = snaps.edges[stops], snaps.rows[stops] + 1, len(stops)
    old, added = streets.shapes, streets.size + np.arange(count)
    # Each new point comes twice: it ends one line and starts the next.
    points = np.insert(old.points, rows.repeat(2), snaps.points[stops].repeat(2, axis=0), axis=0)
    moved = old.starts + 2 * np.searchsorted(rows, old.starts)
    shapes = Shapes(points, np.insert(moved, edges + 1, rows + 2 * np.arange(count) + 1), True)

    # A street's cost, which may be the file's own, is shared in proportion to the parts' lines.
    owners = np.insert(np.arange(len(streets.km)), edges, edges)
    km, parts = streets.km[owners], np.flatnonzero(np.isin(owners, edges))
    metres = shapes.along(parts.astype(np.int32), np.ones(len(parts), dtype=bool)).lengths()
    km[parts] *= (metres / np.bincount(owners[parts], metres)[owners[parts]])[:, None]
    tails, heads = (
        np.insert(streets.tails, edges + 1, added),
        np.insert(streets.heads, edges, added),
    )
    return Streets(streets.size + count, tails, heads, km, shapes)


class StopsOnStreets(Frozen):
    """The `Roads` of `tours.problem`. Its `km` is the places' own matrix, not a copy."""

    degrees: Floats
    digest: str
    km: Floats
    warnings: tuple[str, ...]  # those of the places' warnings that are about this map
    _points: Floats  # where each stop meets its street
    _junctions: Indices
    _shapes: Shapes
    _arcs: Arcs

    def __init__(
        self, degrees: Floats, streets: Streets, snaps: Snaps, digest: str, warnings: list[str]
    ) -> None:
        streets, junctions = cut_at(streets, snaps)
        arcs = Arcs(streets)
        self.__setstate__(
            {
                "degrees": degrees,
                "digest": digest,
                "warnings": tuple(warnings),
                "_points": snaps.points,
                "_junctions": junctions,
                "_shapes": streets.shapes,
                "_arcs": arcs,
            }
        )
        # Still writeable: `Places` evens out its rounding, and then freezes it.
        self.__dict__["km"] = arcs.matrix(junctions)

    def paths(self, stops: Indices) -> list[Floats]:
        """Each has at least two points, which are the same if the stops meet the street at one."""
        return [self._path(a, b) for a, b in pairwise(np.asarray(stops).tolist())]

    def streets(self) -> list[Floats]:
        return replace(self._shapes, points=self._shapes.points.copy()).lines()

    def _path(self, a: int, b: int) -> Floats:
        edges, forward = self._arcs.way(self._junctions[a], self._junctions[b], self.km[a, b])
        line = self._shapes.along(edges, forward).joined()
        return line if len(line) > 1 else self._points[[a, a]]
