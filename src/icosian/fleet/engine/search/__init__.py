"""The search for plans: annealing on all threads, and recombining the trips that it has seen.

A small problem is annealed whole, and each thread has a plan of its own. A large one has one plan,
and in each time slice each thread takes a few neighbouring trips of it. That is much quicker, as
every trial of PyVRP copies all the trips that it has been given.
"""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from icosian.core.arrays import Indices
from icosian.core.limits import Budget
from icosian.core.meter import Meter
from icosian.fleet.engine.incumbent import BestPlan
from icosian.fleet.engine.search.annealing import Annealed, Annealing, Region, SearchTicks
from icosian.fleet.engine.search.long_trips import is_long, reordered
from icosian.fleet.engine.search.partition import TripPool
from icosian.fleet.engine.search.savings import savings_plan
from icosian.fleet.model import Itinerary, Plan

MOST_WHOLE = 220  # stops of a problem that is annealed whole
REGION_STOPS, REGION_TRIPS = 100, 5  # A region grows until it has both.
LARGEST_REGION = 600  # It takes no more trips once it has so many stops.
SPARE_VEHICLES = 3  # of each kind, beyond those that a region's trips use
HOTTEST, COLDEST = 0.3, 0.01  # temperatures, as parts of the mean leg
# The temperature falls over so many trials for each stop, or over the time that is left.
TRIALS_PER_STOP = 400
VAIN_TRIALS = 5
RECOMBINE_EVERY = 6  # time slices

Task = Callable[[Meter], None]


@dataclass
class _Run:
    """One thread's part in a time slice."""

    region: Region
    penalties: list[float]
    seed: int
    longest: float | None
    found: Annealed | None = None
    offers: list[Plan] = field(default_factory=list)


class PlanSearch:
    """Call `tasks`, run them side by side, and call `merge`. Good plans go to `best`."""

    def __init__(self, best: BestPlan, budget: Budget, initial: Plan | None) -> None:
        self._best, self._budget, self._data = best, budget, best.data
        self._random = random.Random(budget.seed)
        self.ticks = SearchTicks(best.data)
        self.pool = TripPool(best.data)
        start = savings_plan(self.ticks, budget.clock) if initial is None else initial
        best.offer(start)
        self._plans = [start] * budget.threads  # Regions are taken from the first.
        self._penalties = [self.ticks.first_penalties() for _ in self._plans]
        self._visits = np.zeros(len(best.data))  # how often each place was in a region
        self._reordered: dict[Itinerary, Itinerary] = {}
        self._runs: list[_Run] = []
        self._vain_trials = 0
        self._slices, self._trials, self._cooling_from = 0, 0, budget.part_spent

    @property
    def is_whole(self) -> bool:
        best = self._best
        return len(self._data.stops) <= MOST_WHOLE or best.balance or best.plan is None

    @property
    def is_stale(self) -> bool:
        """Whether the search has tried so long in vain that its plan is most likely the best."""
        return self._vain_trials > VAIN_TRIALS * len(self._data.stops) ** 2

    @property
    def will_recombine(self) -> bool:
        """Whether the next time slice should be a long one."""
        is_due = self._slices % RECOMBINE_EVERY == RECOMBINE_EVERY - 1
        return is_due and self._best.plan is not None and len(self.pool) > 0

    def tasks(self, count: int) -> list[Task]:
        self._was_whole, recombines = self.is_whole, self.will_recombine
        if self.is_whole:
            stops, plans = self._data.stops, self._plans[:count]
            regions = [Region(stops, plan, self._vehicles(plan, plan, 1)) for plan in plans]
        else:
            regions = self._regions(count)
        self._runs = [
            _Run(region, penalties, self._random.getrandbits(32), self._aim())
            for region, penalties in zip(regions, self._penalties, strict=False)
        ]
        self._slices += 1
        temperature = self._temperature()
        return [
            partial(self._work, run, temperature, recombines and run is self._runs[0])
            for run in self._runs
        ]

    def _work(self, run: _Run, temperature: float, recombines: bool, meter: Meter) -> None:
        region = run.region
        if recombines and self._was_whole and self._best.plan is not None:
            run.offers.append(self.pool.recombine(self._best.plan, meter))
        if self._slices % RECOMBINE_EVERY == 1 or self._cooled() > 0.9:
            region = region._replace(trips=self._with_better_orders(region.trips, run.seed, meter))
            if self._was_whole and run is self._runs[0]:
                run.offers.append(self._with_better_orders(self._best.plan or (), run.seed, meter))
        if not meter.clock.is_over:
            annealing = Annealing(self.ticks, region, run.penalties, run.seed, run.longest)
            run.found = annealing.run(meter, temperature)
        elif self._was_whole:
            run.offers.append(region.trips)
        else:
            run.found = Annealed(region.trips, region.trips)

    def _with_better_orders(self, trips: Plan, seed: int, meter: Meter) -> Plan:
        return tuple(
            reordered(self._data, trip, seed, meter)
            if is_long(self._data, trip) and not meter.is_spent
            else trip
            for trip in trips
        )

    def merge(self) -> None:
        done = [(run, run.found) for run in self._runs if run.found]
        self._vain_trials += sum(found.trials for _, found in done)
        value = self._best.value
        self._trials += sum(found.trials for _, found in done) // (
            max(len(done), 1) if self._was_whole else 1
        )
        if self._was_whole:
            self._merge_plans()
        else:
            taken = {trip for run, _ in done for trip in run.region.trips}
            rest = tuple(trip for trip in self._plans[0] if trip not in taken)
            bests = (found.best or run.region.trips for run, found in done)
            self._best.offer(sum(bests, rest))
            currents = (found.current if found.best else run.region.trips for run, found in done)
            self._plans[0] = sum(currents, rest)
        if self._best.value < value:
            self._vain_trials = 0
        if self._cooled() >= 1:
            self._trials, self._cooling_from = 0, self._budget.part_spent

    def _merge_plans(self) -> None:
        for number, run in enumerate(self._runs):
            if found := run.found:
                self._plans[number] = found.current
                if found.best is not None:
                    self._best.offer(found.best)
                    value = self._data.value(found.best)
                    self.pool.add((trip, value + excess) for trip, excess in found.seen)
        for plan in (plan for run in self._runs for plan in run.offers):
            if self._best.offer(plan):
                self._plans[0] = plan
        if not self.is_whole and self._best.plan is not None:
            self._plans[0] = self._best.plan

    def _cooled(self) -> float:
        """How far the temperature has fallen, from 0 to 1."""
        spent = (self._budget.part_spent - self._cooling_from) / max(1 - self._cooling_from, 1e-9)
        return max(spent, self._trials / (TRIALS_PER_STOP * len(self._data.stops)))

    def _temperature(self) -> float:
        if not (plan := self._best.plan):
            return 0.0
        travel = math.fsum(self._data.total(self._data.costs, trip) for trip in plan)
        leg = travel / sum(len(trip.stops) + 1 for trip in plan)
        return float(leg * HOTTEST * (COLDEST / HOTTEST) ** self._cooled())

    def _aim(self) -> float | None:
        """For balanced trips, a limit on each that lies from the mean of the best to its longest."""
        if not self._best.balance:
            return None
        if not self._best.plan:
            return math.inf
        distances = [self._data.total(self.ticks.distances, trip) for trip in self._best.plan]
        longest, mean = max(distances), sum(distances) / len(self._data.vehicles)
        if longest > 1.3 * mean and self._slices % 2 == 0:
            return mean
        return longest - (longest - 0.95 * mean) * max(self._random.uniform(-0.3, 1), 0) ** 3

    def _vehicles(self, trips: Plan, plan: Plan, shares: int) -> dict[int, int]:
        """Those of these trips of a plan, and a share of the plan's unused ones."""
        own, used = (Counter(trip.vehicle for trip in some) for some in (trips, plan))
        is_started = self._best.plan is not None and not self._best.balance
        most = max(SPARE_VEHICLES, len(trips) // 4) if is_started else len(self._data.stops)
        counts = {
            first: own[first] + min((1 + len(others) - used[first]) // shares, most)
            for first, *others in self._data.kinds
        }
        return {first: count for first, count in counts.items() if count}

    def _regions(self, count: int) -> list[Region]:
        """Up to so many, each of the trips and left-out stops near a stop that was seldom in one."""
        data, plan = self._data, self._plans[0]
        parts = [trip.stops for trip in plan] + [(stop,) for stop in data.left_out(plan)]
        part_of = np.full(len(data), -1)
        for number, stops in enumerate(parts):
            part_of[list(stops)] = number
        regions: list[Region] = []
        waiting: Indices = data.stops
        while len(waiting) and len(regions) < count:
            noise = np.random.default_rng(self._random.getrandbits(32)).random(len(waiting))
            centre = waiting[np.argmin(self._visits[waiting] + 2 * noise)]
            apart = np.minimum(data.costs[centre, waiting], data.costs[waiting, centre])
            nearest = part_of[waiting[np.argsort(apart * (1 + noise), kind="stable")]]
            trips, members = [], list[int]()
            for part in dict.fromkeys(nearest.tolist()):
                members += parts[part]
                trips += plan[part : part + 1]
                enough = REGION_STOPS if len(trips) >= REGION_TRIPS else LARGEST_REGION
                if len(members) >= enough and len(trips) >= min(len(plan), 2):
                    break
            # The first region may use every spare vehicle, where there are too few to share.
            taken = plan + tuple(
                Itinerary(first, ())
                for region in regions
                for first in (Counter(region.vehicles) - _kinds(region.trips)).elements()
            )
            if vehicles := self._vehicles(tuple(trips), taken, 1):
                regions.append(Region(np.array(members, dtype=np.int32), tuple(trips), vehicles))
            self._visits[members] += 1
            waiting = np.setdiff1d(waiting, members)
        return regions


def _kinds(trips: Plan) -> Counter[int]:
    return Counter(trip.vehicle for trip in trips)
