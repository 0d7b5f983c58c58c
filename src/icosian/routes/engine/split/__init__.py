"""`SplitSolver`: round trips that share the required edges, which is capacitated arc routing."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from icosian.core.answer import Status, proves_optimal
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.core.solver import Progress
from icosian.core.wording import counted, some_of, value_text
from icosian.core.workers import Workers
from icosian.geo.units import quantity_text
from icosian.routes.check.duals import REAL_MARGIN
from icosian.routes.check.trip_cuts import TripCuts, tick_exponent, value_bound
from icosian.routes.engine.route_solver import RouteSolver, refuse_too_long
from icosian.routes.engine.split.arcs import TripGraph
from icosian.routes.engine.split.best import BestTrips, MeasuredTrip
from icosian.routes.engine.split.bound import TripProver
from icosian.routes.engine.split.cutting import RouteCutter
from icosian.routes.engine.split.exact import MOST_TASKS, best_trips
from icosian.routes.engine.split.region import TripRegion
from icosian.routes.engine.split.search import TripSearch
from icosian.routes.engine.turns import LegalRouteSolver
from icosian.routes.model import (
    NetworkData,
    NetworkSolution,
    PostmanInstance,
    Walks,
    edge_text,
    total_length,
    walk_lengths,
)
from icosian.routes.model.split import Split
from icosian.routes.read.split import too_far_text

SLICE_SECONDS, SLICE_STEPS = 0.1, 20_000_000
PROOF_UNTIL = 0.6  # The part of the budget after which the search has all threads.


class SplitSolver:
    """One solve. It has the same attributes as a `RouteSolver`."""

    def __init__(
        self, network: NetworkData, instance: PostmanInstance, split: Split, budget: Budget
    ) -> None:
        self.budget = budget
        self.value: float | None = None
        self.bound: float = 0 if network.is_whole else 0.0
        self.solution: NetworkSolution | None = None
        self.reason: str | None = None
        self.witness: dict[str, Any] | None = None
        self._network, self._instance, self._split = network, instance, split
        self._vehicles = counted(split.limits.vehicles or 0, "trip")

    @property
    def status(self) -> Status:
        if self.value is None:
            return Status.INFEASIBLE if self.reason else Status.UNKNOWN
        return Status.OPTIMAL if proves_optimal(self.value, self.bound) else Status.FEASIBLE

    @property
    def is_finished(self) -> bool:
        return self.status in (Status.OPTIMAL, Status.INFEASIBLE)

    def progress(self) -> Progress:
        bound = self.bound  # Read first, so that it is never above a value that is falling.
        return Progress(self.budget.clock.seconds, self.value, bound)

    def run(self) -> None:
        network, instance = self._network, self._instance
        if self._find_obstacle():
            return
        if not instance.required.any():
            nothing = Walks(instance.edges[:0], instance.required[:0], instance.edges[:0])
            self.value, self.solution = self.bound, NetworkSolution(nothing, None, nothing.forward)
            return
        graph = TripGraph(network, instance)
        best = self._best = BestTrips(network, graph, self._split, instance.required)
        is_small = instance.required.sum() <= MOST_TASKS
        if not (first := self._exact_trips(graph) if is_small else self._first_trips(graph)):
            return
        best.price_stubs(0 if is_small else sum(trip.length for trip in first))
        best.offer(first)
        self.value = best.value
        prover = self._prover()
        self._improve(None if is_small else TripSearch(graph, best, first, self.budget), prover)
        self.witness = prover.witness() if best.trips or self.reason else None
        if best.trips:
            refuse_too_long(sum(len(trip.walk.arcs) for trip in best.trips))
            trips = sorted(best.trips, key=lambda trip: -trip.length)
            walks, serves = graph.as_steps([trip.walk for trip in trips])
            self.solution = NetworkSolution(walks, None, serves)
            is_balanced = self._split.limits.is_balanced
            value = (
                max(walk_lengths(network, walks))
                if is_balanced
                else total_length(network, walks.edges)
            )
            if is_small and (not network.is_whole or graph.far * MOST_TASKS < 2**53):
                self.bound = max(
                    self.bound, value if network.is_whole else value * (1 - REAL_MARGIN)
                )
            self.value = value

    def _find_obstacle(self) -> bool:
        """Say why there are no trips, if that is plain."""
        network, instance, split = self._network, self._instance, self._split
        too_far = instance.edges[split.too_far() & instance.required].tolist()
        too_heavy = instance.edges[split.demands > split.heaviest].tolist()
        capacity, load = split.limits.capacity or 0, math.fsum(split.demands)

        def text(amount: float) -> str:
            whole = int(amount) if float(amount).is_integer() else amount
            return (
                quantity_text(amount, network.unit)
                if network.demands is None and network.unit
                else value_text(whole)
            )

        if too_far:
            self.reason = too_far_text(network, instance, split)
            self.witness = {"kind": "too_far", "edges": too_far}
        elif too_heavy:
            edges = some_of([edge_text(network, edge) for edge in too_heavy])
            self.reason = f"a trip can serve {text(capacity)}, which is too little for {edges}"
            self.witness = {"kind": "too_heavy", "edges": too_heavy}
        elif load > (split.limits.vehicles or math.inf) * max(split.heaviest, 1e-300):
            self.reason = (
                f"{self._vehicles} can serve {text(capacity)} each, and the edges need {text(load)}: "
                f"that takes at least {math.ceil(load / split.heaviest):,} trips"
            )
            self.witness = {"kind": "load"}
        return self.reason is not None

    def _exact_trips(self, graph: TripGraph) -> list[MeasuredTrip]:
        required = self._instance.required
        singles = list(map(graph.shortest_trip, np.flatnonzero(required).tolist()))
        region = TripRegion(graph, self._split.demands, singles, required)
        region.measure(Budget.unlimited().meter())
        if (trips := best_trips(region, self._split)) is None:
            self.reason = f"no way to share the edges among {self._vehicles} keeps to the limits"
        return [self._best.measured(region.trip(modes)) for modes in trips or ()]

    def _first_trips(self, graph: TripGraph) -> list[MeasuredTrip]:
        """They are cut from one route. If the turns allow none, each edge gets a trip."""
        instance = self._instance
        kind = RouteSolver if instance.turns is None else LegalRouteSolver
        solver = kind(self._network, instance, self.budget, is_quick=True)
        solver.run()
        if solver.solution is not None:
            arcs = graph.follow(solver.solution.walks.steps)
            walks = RouteCutter(graph, self._split, instance.required, arcs).trips()
        else:
            edges = [] if self.budget.exhausted else np.flatnonzero(instance.required).tolist()
            walks = list(map(graph.shortest_trip, edges))
        return list(map(self._best.measured, walks))

    def _prover(self) -> TripProver:
        """With its first bound. Balanced trips that beat the best so far are each shorter."""
        lengths = self._network.lengths[self._instance.edges]
        lengths = lengths if self._network.is_whole else lengths * (1 - REAL_MARGIN)
        self._assumed = self.value if self._split.limits.is_balanced else None
        longest = self._split.longest if self._assumed is None else self._assumed
        exponent = tick_exponent(lengths, longest)
        cuts = TripCuts(self._instance, self._split, lengths, longest, exponent)
        prover, meter = TripProver(cuts, self._assumed, self.budget.seed), self.budget.meter()
        prover.start(meter)
        self.budget.charge([meter])
        self._take_bound(prover.total)
        return prover

    def _improve(self, search: TripSearch | None, prover: TripProver) -> None:
        """The prover has a thread or, if there is only one, every other slice."""
        budget, best, turn = self.budget, self._best, 0
        with Workers(budget) as workers:
            while not (budget.exhausted or self.reason):
                is_settled = not search or search.is_idle or (best.is_optimal and not best.has_stub)
                proves = not (prover.is_done or best.is_optimal)
                if is_settled and not proves:
                    break
                turn += 1
                is_due = budget.part_spent < PROOF_UNTIL and (budget.threads > 1 or turn % 2 == 0)
                tasks: list[Callable[[Meter], None]] = [prover.run] * (
                    proves and (is_due or is_settled)
                )
                if search and not is_settled:
                    tasks += search.work(budget.threads - len(tasks))
                meters = budget.time_slices(len(tasks), steps=SLICE_STEPS, seconds=SLICE_SECONDS)
                workers.map(lambda task, meter: task(meter), tasks, meters)
                budget.charge(meters)
                if search:
                    search.collect(is_last=budget.exhausted is not None)
                self.value = best.value
                self._take_bound(prover.total)

    def _take_bound(self, total: Fraction) -> None:
        network, split = self._network, self._split
        farthest = split.round_trips[self._instance.required].max() * (1 - REAL_MARGIN)
        bound = value_bound(split, farthest, total, self._assumed, is_whole=network.is_whole)
        self.bound = self._best.bound = bound
        if total > (split.limits.vehicles or math.inf) * max(split.longest, 1e-300):
            limit = split.limits.max_length or 0
            self.reason = (
                f"{self._vehicles} of {quantity_text(limit, network.unit)} cannot cover the edges: "
                f"that takes at least {math.ceil(total / Fraction(split.longest)):,}"
            )
