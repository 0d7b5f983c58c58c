"""Inequalities that every route obeys, and a fractional solution breaks.

Each is about the edges that cross out of one set of vertices. Floating point only chooses the sets:
the rows are built in integers, and are valid for any set. A whole solution that breaks none is a
route.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from icosian.core.arrays import Flags, Floats, Integers
from icosian.core.cut_tree import CutTree
from icosian.core.meter import Meter
from icosian.routes.engine.proof.model import Model, incidence

NOISE = 1e-6
LEAST_VIOLATION = 1e-3
# More cuts a round mean fewer rounds, but slower ones. Both limits are for each edge of the graph.
MOST_CUTS, MOST_ENTRIES = 0.5, 8


class Cuts(NamedTuple):
    """`rows @ x >= sides`"""

    rows: csr_array
    sides: Integers


class Separator:
    def __init__(self, model: Model, meter: Meter) -> None:
        self._model, self._graph, self._meter = model, model.graph, meter
        self._incidence = incidence(model.graph)
        self._is_stop = np.bincount(model.stops, minlength=model.graph.size)
        self._marks = np.random.default_rng(0).integers(2**40, size=model.passes.shape[1])

    def separate(self, values: Floats) -> Cuts:
        """The broken cuts that promise most for their size."""
        parity = self._blossoms if self._graph.is_undirected else self._odd_cuts
        found = [self._connections(values), parity(values)]
        rows = vstack([cuts.rows for cuts in found], format="csr")
        sides = np.concatenate([cuts.sides for cuts in found])
        self._meter.add(20 * len(self._graph) + rows.nnz)

        violations, sizes = sides - rows @ values, np.diff(rows.indptr)
        distinct = np.unique(rows @ self._marks + sides, return_index=True)[1]
        broken = distinct[violations[distinct] > LEAST_VIOLATION]
        broken = broken[np.argsort(-violations[broken] / np.sqrt(sizes[broken] + 1), kind="stable")]
        fitting = np.searchsorted(np.cumsum(sizes[broken]), MOST_ENTRIES * len(self._graph))
        chosen = broken[: 1 + min(int(fitting), int(MOST_CUTS * len(self._graph)))]
        return Cuts(rows[chosen], sides[chosen])

    def _connections(self, values: Floats) -> Cuts:
        """A set with some stops but not all is entered and left: at least two passes cross."""
        model = self._model
        passes = model.passes @ values
        sets = self._light_sets(passes, 2, model.required)
        inside = sets @ self._is_stop
        crossing = self._crossing(sets[(inside > 0) & (inside < len(model.stops))])
        return Cuts(crossing @ model.passes, np.full(crossing.shape[0], 2))

    def _odd_cuts(self, values: Floats) -> Cuts:
        """Crossings are even in number, so an odd number of required edges need one more."""
        model = self._model
        sets = self._light_sets(model.passes @ values - model.required, 1)
        crossing = self._crossing(sets)
        required = crossing @ model.required.astype(np.int64)
        is_odd = required % 2 == 1
        return Cuts(crossing[is_odd] @ model.passes, required[is_odd] + 1)

    def _blossoms(self, values: Floats) -> Cuts:
        """The crossing edges that are added once cannot be any set of the wrong parity.

        For each set of vertices, the nearest such set of edges is taken (Letchford, Reinelt and
        Theis, 2008), and at least one edge must differ from it.
        """
        once = values[: len(self._graph)]
        doubt, is_taken = np.minimum(once, 1 - once), once > 0.5
        singles = eye_array(self._graph.size, dtype=np.int64, format="csr")
        crossing = self._crossing(vstack([self._light_sets(doubt, 1), singles], format="csr"))
        crossing = crossing[(np.diff(crossing.indptr) > 0) & (crossing @ doubt < 1)]
        is_even = crossing @ (is_taken ^ self._model.required).astype(np.int64) % 2 == 0

        edges, starts = crossing.indices, crossing.indptr[:-1]
        taken = is_taken[edges]
        row_of = np.repeat(np.arange(len(starts)), np.diff(crossing.indptr))
        least_sure = np.lexsort((-doubt[edges], row_of))[starts]
        taken[least_sure[is_even]] ^= True
        rows = csr_array(
            (1 - 2 * taken.astype(np.int64), edges, crossing.indptr),
            shape=(len(starts), len(values)),
        )
        return Cuts(rows, 1 - np.bincount(row_of[taken], minlength=len(starts)))

    def _light_sets(self, weights: Floats, limit: float, uncut: Flags | bool = False) -> csr_array:
        """A row for each of some sets whose crossing edges weigh less than the limit."""
        graph = self._graph
        groups = graph.only((weights > limit - LEAST_VIOLATION) | uncut).components()
        tails, heads, count = groups[graph.tails], groups[graph.heads], int(groups.max()) + 1
        support = (weights > NOISE) & (tails != heads)
        tree = CutTree(count, tails[support], heads[support], weights[support])
        members, bounds = tree.light_sides(limit - LEAST_VIOLATION, self._meter)
        sets = csr_array((np.ones_like(members), members, bounds), shape=(len(bounds) - 1, count))
        vertices = np.arange(graph.size)
        return csr_array(sets @ csr_array((np.ones_like(vertices), (groups, vertices))))

    def _crossing(self, sets: csr_array) -> csr_array:
        """For each set, 1 for every edge with just one end in it."""
        crossing: csr_array = abs(sets @ self._incidence)
        crossing.eliminate_zeros()
        return crossing
