"""Shortest ways between the junctions of a map, by SciPy's Dijkstra."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from icosian.core.arrays import Flags, Floats, Indices
from icosian.roads.streets import Streets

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
