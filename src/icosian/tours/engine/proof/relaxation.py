"""The linear program: a column for each edge of a sparse core, and a row for each site and cut."""

import math
from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex
from icosian.tours.engine.proof.cuts.pool import TourCutPool
from icosian.tours.engine.proof.cuts.support import SupportGraph
from icosian.tours.engine.proof.edges import Fixed, RemainingEdges, TourDuals

EPSILON = 1e-7  # An edge with a smaller value is unused.
# HiGHS's tolerances are absolute, so costs are scaled until an average edge of a good tour costs
# LEAST_COST. They are scaled further, up to MOST_COST, if the least difference between tours that
# matters would be below LEAST_RESOLUTION.
LEAST_COST, MOST_COST, LEAST_RESOLUTION = 1e3, 1e9, 1e-4
# A solve pauses after this many iterations times rows, so that a time slice can end.
WORK_AT_ONCE = 20_000_000
# A cut or an edge leaves after this many idle rounds. Higher ages mean fewer but slower rounds.
OLDEST_CUT = 2
OLDEST_EDGE = 12
FEWEST_EDGES_PER_SITE = 2.5


class LpSnapshot(NamedTuple):
    edges: Integers
    cuts: Indices
    basis: object


class CoreLp:
    """The linear program over the core's edges and the current cuts.

    HiGHS sees each edge's cost less the `potentials` of its ends, which changes all tours alike.
    Pins stay at 0. `length` is that of a good tour, and tours that differ by less than `resolution`
    count as equal.
    """

    def __init__(
        self,
        edges: RemainingEdges,
        pool: TourCutPool,
        potentials: Integers,
        length: int,
        resolution: int,
        meter: Meter,
    ) -> None:
        self._all, self._pool, self._potentials, self._meter = edges, pool, potentials, meter
        self._size = edges.size
        self._paid = 2 * sum(potentials.tolist()) - sum(
            potentials[np.r_[edges.ends(edges.pinned)]].tolist()
        )
        self._max_cost = max(length - self._paid, 1)
        usual = self._max_cost / self._size
        self._unit = min(max(resolution / LEAST_RESOLUTION, usual / MOST_COST), usual / LEAST_COST)
        self.edges = np.zeros(0, dtype=np.int64)
        self.cuts = np.zeros(0, dtype=np.int32)
        self._edge_ages = np.zeros(0, dtype=np.int64)
        self._cut_ages = np.zeros(0, dtype=np.int64)
        self._lower: Flags = np.zeros(0, dtype=bool)
        self._upper: Flags = np.zeros(0, dtype=bool)
        self._simplex = Simplex()
        twos = np.full(self._size, 2.0)
        self._simplex.add_rows(csr_array((self._size, 0), dtype=np.int64), twos, twos)

    def add_edges(self, edges: Integers) -> int:
        """Add those that are not there yet, and count them."""
        edges = edges[~np.isin(edges, self.edges)]
        if count := len(edges):
            tails, heads = self._all.ends(edges)
            costs = self._all.costs(edges) - self._potentials[tails] - self._potentials[heads]
            ends = np.ones(2 * count), (np.r_[tails, heads], np.tile(np.arange(count), 2))
            rows = [csr_array(ends, shape=(self._size, count)), self._rows(self.cuts, edges)[0]]
            zeros, ones = np.zeros(count, dtype=bool), np.ones(count, dtype=bool)
            costs = np.minimum(costs, 4 * self._max_cost) * ~np.isin(edges, self._all.pinned)
            self._simplex.add_columns(costs / self._unit, zeros, ones, vstack(rows).T.tocsr())
            self.edges = np.r_[self.edges, edges]
            self._edge_ages = np.r_[self._edge_ages, np.zeros(count, dtype=np.int64)]
            self._lower, self._upper = np.r_[self._lower, zeros], np.r_[self._upper, ones]
        return count

    def add_cuts(self, cuts: Indices) -> int:
        """Add those that are not there yet, and count them."""
        cuts = cuts[~np.isin(cuts, self.cuts)]
        if count := len(cuts):
            rows, right_sides = self._rows(cuts, self.edges)
            self._simplex.add_rows(rows, right_sides, np.full(count, math.inf))
            self.cuts = np.r_[self.cuts, cuts]
            self._cut_ages = np.r_[self._cut_ages, np.zeros(count, dtype=np.int64)]
        return count

    def fix(self, fixed: Fixed) -> None:
        """Free all edges but these, the pins, and those that have been ruled out."""
        used = np.array([edge for edge in fixed if fixed[edge]], dtype=np.int64)
        used = np.r_[used, self._all.pinned]
        unused = np.array([edge for edge in fixed if not fixed[edge]], dtype=np.int64)
        self.add_edges(np.r_[used, unused])
        lower = np.isin(self.edges, used)
        upper = lower | self._all.are_left(self.edges) & ~np.isin(self.edges, unused)
        changed = np.flatnonzero((lower != self._lower) | (upper != self._upper)).astype(np.int32)
        self._simplex.set_limits(changed, lower[changed], upper[changed])
        self._lower, self._upper = lower, upper

    @property
    def are_free(self) -> Flags:
        return self._lower < self._upper

    def solve(self, enough: float, *, primal: bool = False) -> Generator[None, None, Outcome]:
        """Solve to the end, or until the objective passes `enough`."""
        iterations = WORK_AT_ONCE // (self._size + len(self.cuts))
        while True:
            outcome = self._simplex.solve(
                self._meter,
                iterations=iterations,
                enough=(enough - self._paid) / self._unit,
                primal=primal,
            )
            yield
            if outcome is not Outcome.PAUSED:
                return outcome
            iterations *= 2  # Each start costs time, and could undo the last one's progress.

    def probe(self, column: int, value: float, iterations: int, enough: float) -> float:
        """Estimate, from a few iterations, the objective with this column fixed at this value."""
        columns, basis = np.array([column], dtype=np.int32), self._simplex.save_basis()
        self._simplex.set_limits(columns, np.full(1, value), np.full(1, value))
        outcome = self._simplex.solve(
            self._meter, iterations=iterations, enough=(enough - self._paid) / self._unit
        )
        is_over = outcome in (Outcome.INFEASIBLE, Outcome.ABOVE)
        objective = enough if is_over else min(self.objective, enough)
        self._simplex.set_limits(columns, self._lower[columns], self._upper[columns])
        self._simplex.load_basis(basis)
        return objective

    @property
    def objective(self) -> float:
        return self._paid + self._simplex.objective * self._unit

    def values(self) -> Floats:
        return self._simplex.values()

    def support(self, values: Floats) -> SupportGraph:
        used = values > EPSILON
        return SupportGraph(self._size, *self._all.ends(self.edges[used]), values[used])

    def duals(self, *, ray: bool) -> TourDuals | None:
        """The last solve's duals or, if it was infeasible, its dual ray, rounded to integers."""
        found = self._simplex.ray() if ray else self._simplex.duals()
        if found is None or not found.any():
            found = np.zeros(self._size + len(self.cuts))
        found = found * (2.0**36 / (np.abs(found).max() or 1) if ray else self._unit)
        sites, weights = found[: self._size], found[self._size :]
        cuts, weights = self.cuts[weights >= 1], weights[weights >= 1]
        # A cut has at most as many sets as its right-hand side. Weights past this limit could
        # overflow in pricing.
        if not 2 * np.abs(sites).max() + 3 * weights @ self._pool.right_sides(cuts) < 2.0**61:
            return None
        whole = np.rint(weights).astype(np.int64)
        potentials = (0 if ray else self._potentials) - self._pool.small_loads(cuts, whole)
        return TourDuals(np.rint(sites).astype(np.int64) + potentials, cuts, whole, ray)

    def age(self, values: Floats, oldest_edge: int = OLDEST_EDGE) -> None:
        """Drop the cuts and edges that have long been idle. The solution stays optimal."""
        basic_edges, idle_rows = self._simplex.basic()
        idle_cuts = idle_rows[self._size :]
        idle_edges = ~basic_edges & (values < EPSILON)
        self._cut_ages = (self._cut_ages + 1) * idle_cuts
        self._edge_ages = (self._edge_ages + 1) * idle_edges
        old_edges = idle_edges & ~self._all.are_left(self.edges)
        spare = len(self.edges) - int(FEWEST_EDGES_PER_SITE * self._size)
        if spare > 0:
            costs = self._simplex.reduced_costs() * self.are_free
            costly = costs > max(np.partition(costs, -spare)[-spare], 0)
            old_edges |= costly & (self._edge_ages > oldest_edge)
        self._drop(old_edges, self._cut_ages > OLDEST_CUT)

    def save(self) -> LpSnapshot:
        return LpSnapshot(self.edges, self.cuts, self._simplex.save_basis())

    def load(self, snapshot: LpSnapshot) -> None:
        """Go back to the columns, rows and basis of another subproblem."""
        self._drop(
            _past_common_prefix(self.edges, snapshot.edges),
            _past_common_prefix(self.cuts, snapshot.cuts),
        )
        self.add_edges(snapshot.edges)
        self.add_cuts(snapshot.cuts)
        self._simplex.load_basis(snapshot.basis)

    def _drop(self, edges: Flags, cuts: Flags) -> None:
        if cuts.any():
            self._simplex.drop_rows(np.r_[np.zeros(self._size, dtype=bool), cuts])
            self.cuts, self._cut_ages = self.cuts[~cuts], self._cut_ages[~cuts]
        if edges.any():
            self._simplex.drop_columns(edges)
            self.edges, self._edge_ages = self.edges[~edges], self._edge_ages[~edges]
            self._lower, self._upper = self._lower[~edges], self._upper[~edges]

    def _rows(self, cuts: Indices, edges: Integers) -> tuple[csr_array, Integers]:
        graph = SupportGraph(self._size, *self._all.ends(edges), np.zeros(len(edges)))
        parts, right_sides = self._pool.rows(cuts, graph)
        rows = csr_array(parts, shape=(len(cuts), len(edges)))
        rows.sum_duplicates()
        rows.eliminate_zeros()
        self._meter.add(4 * rows.nnz + len(edges))
        return rows, right_sides


def _past_common_prefix(items: Integers | Indices, others: Integers | Indices) -> Flags:
    """Which items must be dropped, so that the rest are a prefix of `others`."""
    kept = np.flatnonzero(np.isin(items, others))
    agree = items[kept] == others[: len(kept)]
    going = np.ones(len(items), dtype=bool)
    going[kept[: len(kept) if agree.all() else int(np.argmin(agree))]] = False
    return going
