"""PyVRP's local search on some of the stops and vehicles, under simulated annealing.

PyVRP works in integers. Its limits are rounded strictly, and whatever it finds is tested again by
the model before it counts.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyvrp
from pyvrp.search import OPERATORS, LocalSearch, PerturbationManager, PerturbationParams

from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.meter import Meter
from icosian.fleet.model import FleetData, Itinerary, Plan, Vehicle
from icosian.fleet.model.ticks import Scales, exponent_for, in_ticks, typical_leg

TICKS_PER_LEG = 10**6  # at most, for a typical leg
MISSING_LINK = 10**11
BLOCK_ROWS = 256
NEIGHBOURS = 20  # of each stop. More find more in an iteration, and fewer make more iterations.
MOST_PERTURBED = 25  # stops that an iteration takes out and puts in again
WAIT_WEIGHT = 0.2  # How far apart a wait makes two stops, against travel of the same time.
# Each penalty is moved by this factor, so often, until this part of the trials keeps to its limit.
PENALTY_STEP, PENALTY_PERIOD, FEASIBLE_PART = 1.2, 25, 0.5
LEAST_PENALTY, MOST_PENALTY = 1e-9, 1e5  # The largest keeps PyVRP's sums from overflowing.
BALANCE_PENALTY = 10.0  # It stays the same, as the aim for the longest trip may be out of reach.
POOLED_WITHIN = 0.01  # Trips are kept from plans that cost at most this part more than the best.
STEPS_PER_TRIAL, STEPS_PER_STOP = 6000, 30


class SearchTicks:
    """The problem as PyVRP is to see it.

    PyVRP has one matrix for both the cost of a trip and its length. Where lengths are limited and
    times are the cost, it is given the lengths, and times decide which of its plans are accepted.
    """

    def __init__(self, data: FleetData) -> None:
        self.data, self.scales = data, Scales(data, strict=True)
        is_limited = data.lengths is not None and self.scales.length.binds
        self.distances = data.lengths if is_limited and data.lengths is not None else data.costs
        leg, prizes = typical_leg(data.costs), data.prize[data.stops]
        self.leg_ratio = typical_leg(self.distances) / leg
        size = np.clip(prizes.max(where=prizes < np.inf, initial=0) / 1000, leg, 1000 * leg)
        self.factor = 10.0 ** exponent_for(size * self.leg_ratio, TICKS_PER_LEG)
        self.cost_factor = self.factor * self.leg_ratio  # ticks for each unit of cost
        self._leg = leg * self.cost_factor

    def first_penalties(self) -> list[float]:
        """For a tick of excess load, of lateness and of excess distance."""
        data, scales = self.data, self.scales
        load = scales.load.factor * data.demand[data.stops].mean()
        time = 1.0 if data.times is None else scales.time.factor * typical_leg(data.times)
        return [self._leg / max(load, 1), 10 * self._leg / max(time, 1), 10.0]

    def problem(
        self, stops: Indices, vehicles: Mapping[int, int], longest: float
    ) -> pyvrp.ProblemData:
        """For so many vehicles like each of these, with no trip's distance above `longest`."""
        data, load, time = self.data, self.scales.load, self.scales.time
        used = [data.vehicles[vehicle] for vehicle in vehicles]
        depots = list(dict.fromkeys(end for one in used for end in (one.start, one.end)))
        places = np.array([*(depot or 0 for depot in depots), *stops])

        def matrix(source: Floats, to_ticks: Callable[[Floats], Integers]) -> Integers:
            ticks = np.empty((len(places), len(places)), dtype=np.int64)
            for rows in _blocks(len(places)):
                ticks[rows] = to_ticks(source[places[rows, None], places]).clip(max=MISSING_LINK)
            if None in depots:  # Open trips end at a depot that is no way from anywhere.
                ticks[:, depots.index(None)] = 0
            return ticks

        durations = distances = matrix(self.distances, lambda x: in_ticks(x, self.factor, up=True))
        if data.times is not None and (time.binds or self.distances is not data.costs):
            durations = matrix(data.times, time.amounts)
        prizes = in_ticks(data.prize[stops], self.cost_factor).clip(max=MISSING_LINK // 10)
        columns = (
            load.amounts(data.demand[stops]),
            time.amounts(data.service[stops]),
            *self._hours(data.earliest[stops], data.latest[stops]),
            np.where(data.prize[stops] < np.inf, prizes, -1),
        )
        clients = [
            pyvrp.Client(
                location,
                delivery=[demand],
                service_duration=service,
                tw_early=opens,
                tw_late=closes,
                prize=max(prize, 0),
                required=prize < 0,
            )
            for location, (demand, service, opens, closes, prize) in enumerate(
                np.column_stack(columns).tolist(), len(depots)
            )
        ]
        return pyvrp.ProblemData(
            [pyvrp.Location(0, 0)] * len(places),
            clients,
            [pyvrp.Depot(location) for location in range(len(depots))],
            [
                self._vehicle_type(vehicle, count, depots, longest)
                for vehicle, count in zip(used, vehicles.values(), strict=True)
            ],
            [distances],
            [durations],
        )

    def _hours(self, earliest: Floats | float, latest: Floats | float) -> tuple[Integers, Integers]:
        """Rounding would turn a window of one instant inside out."""
        closes = self.scales.time.limits(latest)
        return np.minimum(self.scales.time.amounts(earliest), closes), closes

    def _vehicle_type(
        self, vehicle: Vehicle, count: int, depots: list[int | None], longest: float
    ) -> pyvrp.VehicleType:
        opens, closes = self._hours(vehicle.earliest, vehicle.latest)
        length = min(vehicle.max_length if self.scales.length.binds else math.inf, longest)
        return pyvrp.VehicleType(
            num_available=count,
            capacity=[int(self.scales.load.limits(vehicle.capacity))],
            start_depot=depots.index(vehicle.start),
            end_depot=depots.index(vehicle.end),
            tw_early=int(opens),
            tw_late=int(closes),
            shift_duration=int(self.scales.time.limits(vehicle.shift)),
            max_distance=int(in_ticks(length, self.factor)),
        )

    def neighbours(self, stops: Indices, count: int) -> Iterator[Integers]:
        """For a block of the stops at a time, the positions among them of the nearest others."""
        count = min(count, len(stops) - 1)
        for rows in _blocks(len(stops)):
            some = stops[rows, None]
            apart = np.minimum(self.proximity(some, stops), self.proximity(stops, some))
            apart = apart.clip(max=np.finfo(float).max)
            apart[some == stops] = np.inf
            nearest = np.argpartition(apart, count, axis=1)[:, :count]
            order = np.argsort(np.take_along_axis(apart, nearest, axis=1), axis=1, kind="stable")
            yield np.take_along_axis(nearest, order, axis=1)

    def proximity(self, tails: Indices, heads: Indices) -> Floats:
        """The cost of a leg, and more if it must wait or be late (Vidal and others, 2013)."""
        data = self.data
        if data.times is None or not self.scales.time.binds or data.latest.min() == np.inf:
            return data.costs[tails, heads]
        travel = data.service[tails] + data.times[tails, heads].clip(max=np.finfo(float).max / 8)
        wait = (data.earliest[heads] - travel - data.latest[tails]).clip(min=0)
        late = (data.earliest[tails] + travel - data.latest[heads]).clip(min=0)
        per_time = 1.0 if data.times is data.costs else self._cost_per_time
        apart: Floats = data.costs[tails, heads] + per_time * (WAIT_WEIGHT * wait + late)
        return apart

    @property
    def _cost_per_time(self) -> float:
        assert self.data.times is not None
        return min(typical_leg(self.data.costs) / typical_leg(self.data.times), 1.0)


def _blocks(size: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, size, BLOCK_ROWS)]


class Region(NamedTuple):
    """What one task works on. Its trips name each vehicle by the first of its kind."""

    stops: Indices
    trips: Plan  # They need not serve all the stops, nor keep to their limits.
    vehicles: Mapping[int, int]  # how many there are of each kind, those of the trips included


@dataclass
class Annealed:
    """What a task found."""

    current: Plan  # where it ended: the last plan that kept to the limits, if there was one
    best: Plan | None = None
    # Each trip of a good plan, and what that plan cost beyond the best.
    seen: list[tuple[Itinerary, float]] = field(default_factory=list)
    trials: int = 0


class Annealing:
    """One run on one region. With `longest`, it looks for the plan of shortest longest trip."""

    def __init__(
        self,
        ticks: SearchTicks,
        region: Region,
        penalties: list[float],
        seed: int,
        longest: float | None = None,
    ) -> None:
        self._ticks, self._region, self._penalties = ticks, region, penalties
        self._is_balanced = longest is not None
        self._random = random.Random(seed)
        self._stops, self._vehicles = region.stops.tolist(), list(region.vehicles)
        limit = math.inf if longest is None else longest
        self._problem = ticks.problem(region.stops, region.vehicles, limit)
        clients = [pyvrp.Activity(pyvrp.ActivityType.CLIENT, one) for one in range(len(self._stops))]
        rows = (row for rows in ticks.neighbours(region.stops, NEIGHBOURS) for row in rows.tolist())
        self._search = LocalSearch(
            self._problem,
            pyvrp.RandomNumberGenerator(seed=seed % 2**32),
            {one: [clients[other] for other in row] for one, row in zip(clients, rows, strict=True)},
            PerturbationManager(PerturbationParams(1, MOST_PERTURBED)),
        )
        for operator in OPERATORS:
            if operator.supports(self._problem):
                self._search.add_operator(operator(self._problem))
        self._kept = [0, 0, 0]  # How many trials of this period kept to each limit.
        self._prices = self._new_prices()

    def run(self, meter: Meter, temperature: float) -> Annealed:
        """Make at least one trial. The temperature is in the unit of the costs."""
        current = self._solution(self._region.trips)
        found, settled, best = Annealed(self._region.trips), None, None
        least: tuple[float, ...] = (math.inf,)
        seen: dict[tuple[int, ...], tuple[float, pyvrp.Route]] = {}
        trial = current if current.is_feasible() else self._search(current, self._prices, True)
        current, cost = trial, math.inf
        while True:
            worse_by = -temperature * math.log(1 - self._random.random())
            if (new_cost := self._cost(trial)) <= cost + worse_by * self._ticks.cost_factor:
                is_new, current, cost = new_cost != cost, trial, new_cost
                if is_new and trial.is_feasible():
                    settled = trial
                    if not self._is_balanced and cost <= least[0] * (1 + POOLED_WITHIN):
                        self._note_trips(trial, cost, seen)
            if (score := self._score(trial, new_cost)) < least:
                least, best = score, trial
            if self._count(trial, found):
                cost = self._cost(current)
            meter.add(STEPS_PER_TRIAL + STEPS_PER_STOP * len(self._stops))
            if meter.is_spent:
                break
            trial = self._search(current, self._prices)
        found.current = self._plan((settled or current).routes())
        found.best = best and self._plan(best.routes())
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
        """What makes one plan better than another. It is inf for one that breaks a limit."""
        if not self._is_balanced:
            return (cost if solution.is_feasible() else math.inf,)
        if solution.has_excess_load() or solution.has_time_warp():
            return (math.inf,)
        routes, vehicles = solution.routes(), self._ticks.data.vehicles
        if self._ticks.scales.length.binds and any(
            route.distance()
            > vehicles[self._vehicles[route.vehicle_type()]].max_length * self._ticks.factor
            for route in routes
        ):
            return (math.inf,)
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
            miss = 1 - kept / PENALTY_PERIOD / FEASIBLE_PART
            penalty = self._penalties[limit] * PENALTY_STEP ** max(miss, -1)
            self._penalties[limit] = min(max(penalty, LEAST_PENALTY), MOST_PENALTY)
        if self._is_balanced:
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
