"""The bound on trips: a linear program with cuts chooses the multipliers of a `TripProof`."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from icosian.core.arrays import Floats, Integers
from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex
from icosian.routes.check.trip_cuts import FINE_BITS, TripCuts, TripProof
from icosian.routes.engine.augment import Augmenter
from icosian.routes.engine.proof.cuts import LEAST_VIOLATION
from icosian.routes.engine.split.separation import TripSeparator
from icosian.routes.model import DualKind, RouteDuals

MOST_EDGES = 200_000  # Past this, one linear program takes longer than anyone waits.
IDLE_ROUNDS = 6  # A cut that has been slack for more rounds than this may be dropped.
# It ends once so many rounds have raised the linear program by less than this part.
STALLED_ROUNDS, STALLED = 25, 2e-4
MOST_ENTRIES = 10  # of the cuts of one round, for each edge


class TripProver:
    """The columns count the traversals of each edge beyond the required one.

    Where some edges are one-way, the traversals must also balance at each vertex. An edge then has
    a column for each direction, and a required one has a third for the direction of its service.
    A one-way edge's second column counts only in the cuts, so that no reduced cost is negative.
    """

    def __init__(self, cuts: TripCuts, longest: float | None, seed: int) -> None:
        self.total = Fraction(0)  # No trips are shorter together.
        self.proof: TripProof | None = None
        self.is_done = False
        self._cuts, self._longest, self._seed = cuts, longest, seed
        self._graph, self._required = cuts.instance.graph, cuts.instance.required.astype(np.int64)
        self._unit = float(cuts.costs.mean()) or 1.0
        self._simplex: Simplex | None = None
        # The set of each cut, whether it is for reach, and for how many rounds it has been slack.
        self._sets = csr_array((0, self._graph.size), dtype=np.int64)
        self._is_reach, self._idle = np.zeros(0, dtype=bool), np.zeros(0, dtype=np.int64)
        self._objectives: list[float] = []
        self._hash_weights = np.random.default_rng(0).integers(2**40, size=len(self._graph))

    def start(self, meter: Meter) -> None:
        """The bound on one route, and the same with the rings round the start."""
        self._prove(np.zeros(0), meter)
        if not meter.clock.is_over and self._cuts.rings[1]:
            self._prove(np.zeros(0), meter, has_rings=True)
        self.is_done = len(self._graph) > MOST_EDGES

    def run(self, meter: Meter) -> None:
        """Go on with rounds of cuts."""
        simplex = self._simplex or self._lay_out()
        while not (meter.is_spent or self.is_done):
            outcome = simplex.solve(meter)
            if outcome is not Outcome.OPTIMAL or (duals := simplex.duals()) is None:
                self.is_done = outcome is not Outcome.PAUSED
                return
            values, objectives = simplex.values(), self._objectives
            objectives.append(
                simplex.objective + int(self._cuts.costs @ self._required) / self._unit
            )
            if len(objectives) > 1 and objectives[-1] > objectives[-2]:
                self._prove(duals[self._first_cut :], meter)
            if len(objectives) > STALLED_ROUNDS:
                self.is_done = objectives[-1] <= objectives[-STALLED_ROUNDS] * (1 + STALLED)
            self._drop_idle_cuts(simplex)
            count = len(self._graph)
            extra = values[: self._directions * count].reshape(-1, count).sum(axis=0)
            self._add_cuts(simplex, extra, meter)

    def witness(self) -> dict[str, Any] | None:
        if (proof := self.proof) is None:
            return None
        rows = np.split(proof.sets.indices, proof.sets.indptr[1:])
        sets = [
            {"vertices": sorted(vertices.tolist()), "crossing": crossing, "reach": reach}
            for vertices, crossing, reach in zip(
                rows, proof.crossing.tolist(), proof.reach.tolist(), strict=False
            )
        ]
        duals = {"scale": proof.duals.exponent, proof.duals.kind: proof.duals.values.tolist()}
        return {
            "kind": "cuts",
            "longest": proof.longest,
            "rings": proof.has_rings,
            "sets": sets,
            **duals,
        }

    def _lay_out(self) -> Simplex:
        graph, costs, required = self._graph, self._cuts.costs / self._unit, self._required
        simplex = self._simplex = Simplex()
        self._separator = TripSeparator(self._cuts, self._seed)
        self._directions, self._first_cut = (1, 0) if graph.is_undirected else (2, graph.size)
        costs = np.tile(costs, self._directions)
        simplex.add_columns(
            costs, np.zeros(len(costs)), np.full(len(costs), np.inf), csr_array((len(costs), 0))
        )
        if not graph.is_undirected:
            lower = np.where(graph.oneway, 1, -1)[required > 0]
            simplex.add_columns(0.0 * lower, lower, np.ones(len(lower)), csr_array((len(lower), 0)))
            along, zeros = graph.incidence(), np.zeros(graph.size)
            net = hstack([along, -along * ~graph.oneway, along[:, required > 0]], format="csr")
            net.eliminate_zeros()
            simplex.add_rows(net, zeros, zeros)
        return simplex

    def _add_cuts(self, simplex: Simplex, extra: Floats, meter: Meter) -> None:
        cuts, required = self._cuts, self._required
        sets, reach_sets = self._separator.separate(extra, meter)
        edges, _, least = cuts.borders(sets)
        sides, sizes = least - edges @ required, np.diff(edges.indptr)
        violations = (sides - edges @ extra) * (sizes > 0)
        chosen = np.unique(edges @ self._hash_weights, return_index=True)[1]
        chosen = chosen[violations[chosen] > LEAST_VIOLATION]
        chosen = chosen[np.argsort(-violations[chosen] / np.sqrt(sizes[chosen]), kind="stable")]
        chosen = chosen[: 1 + np.searchsorted(np.cumsum(sizes[chosen]), MOST_ENTRIES * len(extra))]
        weights = [
            cuts.reach(row) for row in np.split(reach_sets.indices, reach_sets.indptr[1:])[:-1]
        ]
        reach = csr_array(np.reshape(weights, (-1, len(extra))) / max(cuts.half, 1))
        rows = vstack([edges[chosen], reach], format="csr")
        sides = np.append(sides[chosen], -reach @ required)
        simplex.add_rows(
            hstack([rows] * self._directions, format="csr"), sides, np.full(len(sides), np.inf)
        )
        meter.add(4 * (sets.nnz + rows.nnz))
        self._sets = vstack([self._sets, sets[chosen], reach_sets], format="csr")
        self._is_reach = np.append(self._is_reach, np.arange(len(sides)) >= len(chosen))
        self._idle = np.pad(self._idle, (0, len(sides)))

    def _drop_idle_cuts(self, simplex: Simplex) -> None:
        if len(self._idle):
            self._idle = (self._idle + 1) * simplex.basic()[1][self._first_cut :]
        if (self._idle > 2 * IDLE_ROUNDS).any():
            kept = self._idle <= IDLE_ROUNDS
            simplex.drop_rows(np.pad(~kept, (self._first_cut, 0)))
            self._sets, self._is_reach = self._sets[kept], self._is_reach[kept]
            self._idle = self._idle[kept]

    def _prove(self, duals: Floats, meter: Meter, *, has_rings: bool = False) -> None:
        """A matching knows all about parity, and a flow about directions. Each gives a proof."""
        cuts, instance, used = self._cuts, self._cuts.instance, duals > 1e-9
        duals, is_reach = duals[used] * self._unit * 2**FINE_BITS, self._is_reach[used]
        sets, borders = self._sets[used], cuts.borders(self._sets[used])
        crossing = (duals * ~is_reach).astype(np.int64)
        reach = np.minimum(duals * is_reach / max(cuts.half, 1), 2**FINE_BITS * 4).astype(np.int64)
        own = Meter(meter.clock, 2**62, math.inf)  # A proof that is half done is no use.
        kinds: list[DualKind] = ["potentials", "depths"]
        for kind in kinds[self._graph.is_undirected :]:
            if kind == "depths":
                crossing = crossing * (borders.least > borders.even)
            crossing, reach, costs = self._within_costs(sets, borders.edges, crossing, reach)
            augmenter = Augmenter(instance, costs - cuts.rings[0] if has_rings else costs, own)
            if kind == "depths":
                values = augmenter.by_matching(instance.required)[1]
            elif found := augmenter.by_flow(instance.required, 0):
                values = found[1]
            else:
                continue
            kept = crossing + reach > 0
            proved = RouteDuals(kind, cuts.exponent, values)
            proof = TripProof(
                self._longest, sets[kept], crossing[kept], reach[kept], has_rings, proved
            )
            if (total := cuts.total(proof)) > self.total:
                self.total, self.proof = total, proof
        meter.add(own.steps + 50 * len(self._graph))

    def _within_costs(
        self, sets: csr_array, edges: csr_array, crossing: Integers, reach: Integers
    ) -> tuple[Integers, Integers, Integers]:
        """Lower the multipliers until rounding leaves no reduced cost negative, and give those."""
        rows = np.repeat(np.arange(len(crossing)), np.diff(edges.indptr))
        while (costs := self._cuts.reduced(sets, crossing, reach)[0]).min() < 0:
            taken = crossing @ edges
            if (costs + taken).min() < 0:
                reach = reach * 49 // 50
            shares = np.ones(len(crossing))
            kept = np.where(costs < 0, (1 + (costs - 1) / np.maximum(taken, 1)).clip(0), 1)
            np.minimum.at(shares, rows, kept[edges.indices])
            crossing = (crossing * shares).astype(np.int64)
        return crossing, reach, costs
