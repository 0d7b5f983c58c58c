"""PyVRP's local search on one region, under simulated annealing."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyvrp
from pyvrp.search import OPERATORS, LocalSearch, PerturbationManager, PerturbationParams

from icosian.core.meter import Meter
from icosian.fleet.engine.search.regions import Region
from icosian.fleet.engine.search.translation import SearchTicks
from icosian.fleet.model import Itinerary, Plan

NEIGHBOURS = 20  # of each stop. More find more in a trial, and fewer make more trials.
MOST_PERTURBED = 25  # stops that a trial takes out and puts in again
PENALTY_STEP, PENALTY_PERIOD = 1.2, 25  # A penalty moves by up to this factor, in so many trials.
LEAST_PENALTY, MOST_PENALTY = 1e-9, 1e5  # The largest keeps PyVRP's sums from overflowing.
BALANCE_PENALTY = 10.0  # It stays the same, as the aim for the longest trip may be out of reach.
POOLED_WITHIN = 0.01  # Trips are kept from plans that cost at most this part more than the best.
STEPS_PER_TRIAL, STEPS_PER_STOP = 20_000, 50

_NO_PLAN: tuple[float, ...] = (math.inf,)


class Aim(NamedTuple):
    temperature: float  # in the unit of the costs
    feasible_part: float  # of the trials, that the penalties should make keep to each limit
    longest: float | None  # For balanced trips, the distance above which a trip pays a penalty.


@dataclass
class Annealed:
    """What a run found. Its `current` plan may break limits, and the other two do not."""

    current: Plan
    settled: Plan | None = None  # the last that it went through
    best: Plan | None = None
    # Each trip of a good plan, and what that plan cost beyond the best.
    seen: list[tuple[Itinerary, float]] = field(default_factory=list)
    trials: int = 0


class Annealing:
    """One run. It adapts the `penalties` in place: those for load, for time and for distance."""

    def __init__(
        self,
        ticks: SearchTicks,
        region: Region,
        aim: Aim,
        penalties: list[float],
        seed: int,
    ) -> None:
        self._ticks, self._region, self._penalties = ticks, region, penalties
        self._aim, self._is_balanced = aim, aim.longest is not None
        self._random = random.Random(seed)
        self._stops, self._vehicles = region.stops.tolist(), list(region.vehicles)
        limit = math.inf if aim.longest is None else aim.longest
        self._problem = ticks.problem(region.stops, region.vehicles, limit)
        clients = [
            pyvrp.Activity(pyvrp.ActivityType.CLIENT, one) for one in range(len(self._stops))
        ]
        rows = (row for rows in ticks.neighbours(region.stops, NEIGHBOURS) for row in rows.tolist())
        self._search = LocalSearch(
            self._problem,
            pyvrp.RandomNumberGenerator(seed=seed % 2**32),
            {
                one: [clients[other] for other in row]
                for one, row in zip(clients, rows, strict=True)
            },
            PerturbationManager(PerturbationParams(1, MOST_PERTURBED)),
        )
        for operator in OPERATORS:
            if operator.supports(self._problem):
                self._search.add_operator(operator(self._problem))
        self._kept = [0, 0, 0]  # How many trials of this period kept to each limit.
        self._prices = self._new_prices()

    def run(self, meter: Meter) -> Annealed:
        found, temperature = Annealed(()), self._aim.temperature * self._ticks.cost_factor
        current = trial = self._solution(self._region.trips)
        cost, settled, best, least = math.inf, None, None, _NO_PLAN
        seen: dict[tuple[int, ...], tuple[float, pyvrp.Route]] = {}
        while True:
            new_cost = self._cost(trial)
            if (score := self._score(trial, new_cost)) < least:
                least, best = score, trial
            if new_cost <= cost - temperature * math.log(1 - self._random.random()):
                if score < _NO_PLAN:
                    settled = trial
                    if new_cost != cost and new_cost <= least[0] * (1 + POOLED_WITHIN):
                        self._note_trips(trial, new_cost, seen)
                current, cost = trial, new_cost if trial.is_complete() else math.inf
            if self._count(trial, found):
                cost = self._cost(current)
            meter.add(STEPS_PER_TRIAL + STEPS_PER_STOP * len(self._stops))
            if meter.clock.is_over or (meter.is_spent and found.trials > 1):
                break
            # The first trial looks at every stop, and the others only near what they perturb.
            trial = self._search(current, self._prices, exhaustive=found.trials == 1)
        found.current = self._plan(current.routes())
        found.settled = None if settled is None else self._plan(settled.routes())
        found.best = None if best is None else self._plan(best.routes())
        for cost, route in seen.values():
            if cost <= least[0] * (1 + POOLED_WITHIN):
                found.seen.append((self._trip(route), (cost - least[0]) / self._ticks.cost_factor))
        return found

    def _cost(self, solution: pyvrp.Solution) -> float:
        cost: float = self._prices.penalised_cost(solution)
        if self._ticks.distances is not self._ticks.data.costs:
            cost += sum(map(self._travel, solution.routes())) - solution.distance()
        return cost

    def _travel(self, route: pyvrp.Route) -> float:
        ticks = self._ticks
        if ticks.distances is ticks.data.costs:
            return route.distance()
        return route.travel_duration() * ticks.cost_factor / ticks.scales.time.factor

    def _score(self, solution: pyvrp.Solution, cost: float) -> tuple[float, ...]:
        """What makes one plan better than another. It is worst for one that breaks a limit."""
        if not self._is_balanced:
            return (cost,) if solution.is_feasible() else _NO_PLAN
        if solution.has_excess_load() or solution.has_time_warp() or not solution.is_complete():
            return _NO_PLAN
        routes, vehicles = solution.routes(), self._ticks.data.vehicles
        if self._ticks.scales.length.binds and any(
            route.distance()
            > vehicles[self._vehicles[route.vehicle_type()]].max_length * self._ticks.factor
            for route in routes
        ):
            return _NO_PLAN
        travel = list(map(self._travel, routes))
        return max(travel), sum(travel)

    def _count(self, trial: pyvrp.Solution, found: Annealed) -> bool:
        """Count a trial, and say whether the penalties have changed."""
        self._kept[0] += not trial.has_excess_load()
        self._kept[1] += not trial.has_time_warp()
        self._kept[2] += not trial.has_excess_distance()
        found.trials += 1
        if found.trials % PENALTY_PERIOD:
            return False
        for limit, kept in enumerate(self._kept):
            miss = 1 - kept / PENALTY_PERIOD / self._aim.feasible_part
            penalty = self._penalties[limit] * PENALTY_STEP ** max(miss, -1)
            self._penalties[limit] = min(max(penalty, LEAST_PENALTY), MOST_PENALTY)
        if self._is_balanced and self._aim.longest != math.inf:
            self._penalties[-1] = BALANCE_PENALTY
        self._kept, self._prices = [0, 0, 0], self._new_prices()
        return True

    def _new_prices(self) -> pyvrp.CostEvaluator:
        load, time, distance = self._penalties
        return pyvrp.CostEvaluator([load], time, distance)

    @staticmethod
    def _note_trips(
        solution: pyvrp.Solution,
        cost: float,
        seen: dict[tuple[int, ...], tuple[float, pyvrp.Route]],
    ) -> None:
        """A route's stops are slow to read, so it is known by its totals until the run ends."""
        for route in solution.routes():
            key = (route.distance(), len(route), route.vehicle_type(), *route.delivery())
            if key not in seen or cost < seen[key][0]:
                seen[key] = cost, route

    def _solution(self, trips: Plan) -> pyvrp.Solution:
        client_of = {stop: client for client, stop in enumerate(self._stops)}
        routes = [
            pyvrp.Route(
                self._problem, [client_of[stop] for stop in stops], self._vehicles.index(vehicle)
            )
            for vehicle, stops in trips
        ]
        return pyvrp.Solution(self._problem, routes)

    def _plan(self, routes: Sequence[pyvrp.Route]) -> Plan:
        return tuple(map(self._trip, routes))

    def _trip(self, route: pyvrp.Route) -> Itinerary:
        stops = [self._stops[visit.idx] for visit in route if visit.is_client()]
        return Itinerary(self._vehicles[route.vehicle_type()], tuple(stops))
