"""The best plan so far, which has passed the model's own tests."""

import math
from collections import Counter

from icosian.fleet.model import FleetData, Itinerary, Plan


class BestPlan:
    """In the engine, a trip names its vehicle by the first of its kind."""

    def __init__(self, data: FleetData, *, balance: bool) -> None:
        self.data, self.balance = data, balance
        self.plan: Plan | None = None
        self.value: float = math.inf
        self._total = math.inf  # It decides between plans whose longest trips are equal.
        self._counts = Counter({kind[0]: len(kind) for kind in data.kinds})

    def is_valid(self, plan: Plan) -> bool:
        data, known = self.data, set(self.plan or ())
        served = [stop for trip in plan for stop in trip.stops]
        return (
            len(served) == len(set(served))
            and Counter(trip.vehicle for trip in plan) <= self._counts
            and bool((data.prize[data.left_out(plan)] < math.inf).all())
            and not any(data.fault(trip) for trip in plan if trip not in known)
        )

    def offer(self, plan: Plan) -> bool:
        """Take the plan if it is better and valid, and say so."""
        total = self.data.value(plan)
        value = self.data.value(plan, balance=True) if self.balance else total
        if (value, total) < (self.value, self._total) and self.is_valid(plan):
            self.plan, self.value, self._total = plan, value, total
            return True
        return False

    def adopt(self, other: "BestPlan") -> None:
        """Take the other's plan, if it is better."""
        if (other.value, other._total) < (self.value, self._total):
            self.plan, self.value, self._total = other.plan, other.value, other._total


def by_kinds(data: FleetData, plan: Plan) -> Plan:
    first = {vehicle: kind[0] for kind in data.kinds for vehicle in kind}
    return tuple(trip._replace(vehicle=first[trip.vehicle]) for trip in plan)


def with_own_vehicles(data: FleetData, plan: Plan, earlier: Plan = ()) -> Plan:
    """Give each trip a vehicle of its kind: if it can, the one that had most of its stops."""
    had = {stop: trip.vehicle for trip in earlier for stop in trip.stops}
    free = {kind[0]: dict.fromkeys(kind) for kind in data.kinds}
    shared = Counter((trip, had[stop]) for trip in plan for stop in trip.stops if stop in had)
    chosen: dict[Itinerary, int] = {}
    for (trip, vehicle), _ in shared.most_common():
        if trip not in chosen and vehicle in free[trip.vehicle]:
            chosen[trip] = vehicle
            del free[trip.vehicle][vehicle]
    unused = {kind: iter(vehicles) for kind, vehicles in free.items()}
    for trip in sorted(set(plan) - chosen.keys(), key=lambda trip: min(trip.stops)):
        chosen[trip] = next(unused[trip.vehicle])
    return tuple(sorted(Itinerary(vehicle, trip.stops) for trip, vehicle in chosen.items()))
