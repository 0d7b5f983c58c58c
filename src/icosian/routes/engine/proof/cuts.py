"""Inequalities that every route obeys, and a fractional solution violates.

Each is about the edges that cross out of one set of vertices. Floating point only chooses the sets:
the rows are built in integers, and are valid for any set. A whole solution that violates none is a
route.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from icosian.core.arrays import Flags, Floats
from icosian.core.cut_tree import CutTree
from icosian.core.graph import Graph
from icosian.core.meter import Meter
from icosian.routes.engine.proof.formulation import PostmanCuts, PostmanFormulation

NOISE = 1e-6
LEAST_VIOLATION = 1e-3
# More cuts a round mean fewer rounds, but slower ones. Both limits are per edge of the graph.
MOST_CUTS, MOST_ENTRIES = 0.5, 8


def light_sets(
    graph: Graph, meter: Meter, weights: Floats, limit: float, uncut: Flags | bool = False
) -> csr_array:
    """Sets of vertices, a row each, whose crossing edges weigh less than the limit.

    No set is crossed by an edge that is `uncut`.
    """
    groups = graph.only((weights > limit - LEAST_VIOLATION) | uncut).components()
    tails, heads, count = groups[graph.tails], groups[graph.heads], int(groups.max()) + 1
    support = (weights > NOISE) & (tails != heads)
    tree = CutTree(count, tails[support], heads[support], weights[support])
    members, bounds = tree.light_sides(limit - LEAST_VIOLATION, meter)
    sets = csr_array((np.ones_like(members), members, bounds), shape=(len(bounds) - 1, count))
    vertices = np.arange(graph.size)
    return csr_array(sets @ csr_array((np.ones_like(vertices), (groups, vertices))))


class PostmanSeparator:
    """Finds the connectivity cuts and parity cuts that a fractional solution violates."""

    def __init__(self, formulation: PostmanFormulation, meter: Meter) -> None:
        self._formulation, self._graph, self._meter = formulation, formulation.graph, meter
        self._light_sets = partial(light_sets, formulation.graph, meter)
        self._incidence = formulation.graph.incidence()
        self._is_required = np.bincount(formulation.required_vertices, minlength=self._graph.size)
        columns = formulation.traversals.shape[1]
        self._hash_weights = np.random.default_rng(0).integers(2**40, size=columns)

    def separate(self, values: Floats) -> PostmanCuts:
        """The cuts that these values violate most for their size, without duplicates."""
        parity = self._cocircuit_cuts if self._formulation.counts_parity else self._odd_cuts
        found = [
            self._connectivity_cuts(values),
            parity(values),
            *self._formulation.own_cuts(values),
        ]
        rows = vstack([cuts.rows for cuts in found], format="csr")
        sides = np.concatenate([cuts.sides for cuts in found])
        self._meter.add(20 * len(self._graph) + rows.nnz)

        violations, sizes = sides - rows @ values, np.diff(rows.indptr)
        distinct = np.unique(rows @ self._hash_weights + sides, return_index=True)[1]
        violated = distinct[violations[distinct] > LEAST_VIOLATION]
        efficacy = violations[violated] / np.sqrt(sizes[violated] + 1)
        violated = violated[np.argsort(-efficacy, kind="stable")]
        fitting = np.searchsorted(np.cumsum(sizes[violated]), MOST_ENTRIES * len(self._graph))
        chosen = violated[: 1 + min(int(fitting), int(MOST_CUTS * len(self._graph)))]
        return PostmanCuts(rows[chosen], sides[chosen])

    def _connectivity_cuts(self, values: Floats) -> PostmanCuts:
        """A set with some required vertices, but not all, is crossed at least twice."""
        formulation = self._formulation
        traversals = formulation.traversals @ values
        sets = self._light_sets(traversals, 2, formulation.required)
        inside = sets @ self._is_required
        crossing = self._crossing(sets[(inside > 0) & (inside < self._is_required.sum())])
        return PostmanCuts(crossing @ formulation.traversals, np.full(crossing.shape[0], 2))

    def _odd_cuts(self, values: Floats) -> PostmanCuts:
        """R-odd cuts: a set that an odd number of required edges cross is crossed once more."""
        formulation = self._formulation
        sets = self._light_sets(formulation.traversals @ values - formulation.required, 1)
        crossing = self._crossing(sets)
        required = crossing @ formulation.required.astype(np.int64)
        is_odd = required % 2 == 1
        return PostmanCuts(crossing[is_odd] @ formulation.traversals, required[is_odd] + 1)

    def _cocircuit_cuts(self, values: Floats) -> PostmanCuts:
        """The crossing edges that are added once cannot be any set of the wrong parity.

        For each set of vertices, the nearest such set of edges is taken (Letchford, Reinelt and
        Theis, 2008), and at least one edge must differ from it.
        """
        once = values[: len(self._graph)]
        fractionality, is_taken = np.minimum(once, 1 - once), once > 0.5
        singles = eye_array(self._graph.size, dtype=np.int64, format="csr")
        sets = vstack([self._light_sets(fractionality, 1), singles], format="csr")
        crossing = self._crossing(sets)
        crossing = crossing[(np.diff(crossing.indptr) > 0) & (crossing @ fractionality < 1)]
        is_even = crossing @ (is_taken ^ self._formulation.required).astype(np.int64) % 2 == 0

        edges, starts = crossing.indices, crossing.indptr[:-1]
        taken = is_taken[edges]
        row_of = np.repeat(np.arange(len(starts)), np.diff(crossing.indptr))
        most_fractional = np.lexsort((-fractionality[edges], row_of))[starts]
        taken[most_fractional[is_even]] ^= True
        rows = csr_array(
            (1 - 2 * taken.astype(np.int64), edges, crossing.indptr),
            shape=(len(starts), len(values)),
        )
        return PostmanCuts(rows, 1 - np.bincount(row_of[taken], minlength=len(starts)))

    def _crossing(self, sets: csr_array) -> csr_array:
        """For each set, 1 for every edge with just one end in it."""
        crossing: csr_array = abs(sets @ self._incidence)
        crossing.eliminate_zeros()
        return crossing
