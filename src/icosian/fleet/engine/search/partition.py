"""The trips that the search has seen, and the best plan that can be put together from them."""

from collections.abc import Iterable
from itertools import chain
from operator import itemgetter

import numpy as np
from scipy.sparse import csr_array

from icosian.core.meter import Meter
from icosian.core.simplex import Outcome, Simplex
from icosian.fleet.engine.search.regions import Region
from icosian.fleet.model import FleetData, Itinerary, Plan

# The most stops, summed over the trips: in the pool, in the linear program, and in the integer one.
MOST_POOLED, MOST_RELAXED, MOST_CHOSEN = 200_000, 15_000, 10_000
STEPS_PER_TRIP = 50


class TripPool:
    """For each kind of vehicle and set of stops, the cheapest trip that was seen."""

    def __init__(self, data: FleetData) -> None:
        self._data = data
        # The value of the best plan in which it was seen, its cost, and the trip.
        self._trips: dict[tuple[int, ...], tuple[float, float, Itinerary]] = {}
        self._size = 0

    def __len__(self) -> int:
        return len(self._trips)

    def add(self, trips: Iterable[tuple[Itinerary, float]]) -> None:
        """Each trip comes with the value of a plan that has it."""
        for trip, value in trips:
            if (old := self._trips.get(key := _key(trip))) is None:
                self._size += len(trip.stops)
            elif old[2] == trip and old[0] <= value:
                continue
            entry = (value, self._data.total(self._data.costs, trip), trip)
            self._trips[key] = (min(value, old[0]), *min(entry[1:], old[1:])) if old else entry
        if self._size > MOST_POOLED:
            self._trips = {_key(entry[2]): entry for entry in self._best(MOST_POOLED // 2)}
            self._size = sum(len(entry[2].stops) for entry in self._trips.values())

    def trips(self, most_stops: int) -> list[Itinerary]:
        """Those of the best plans, up to so many stops in all."""
        return [trip for _, _, trip in self._best(most_stops)]

    def _best(self, most_stops: int) -> list[tuple[float, float, Itinerary]]:
        entries = sorted(self._trips.values(), key=itemgetter(0))
        sizes = np.cumsum([len(entry[2].stops) for entry in entries])
        return entries[: np.searchsorted(sizes, most_stops, side="right")]

    def recombine(self, region: Region, meter: Meter) -> Plan:
        """Solve the set partitioning problem over a plan's trips and those that promise most."""
        data, plan, stops = self._data, region.trips, region.stops
        own, pooled = set(plan), self._best(MOST_RELAXED)
        entries = [(0.0, data.total(data.costs, trip), trip) for trip in plan]
        entries += [entry for entry in pooled if entry[2] not in own]
        trips = [trip for _, _, trip in entries]
        matrix = _incidence(data, trips)
        prizes = np.append(np.where(data.prize < np.inf, data.prize, 0), np.zeros(len(data.kinds)))
        costs = np.array([cost for _, cost, _ in entries]) - matrix @ prizes
        costs *= len(stops) / (np.abs(costs[: len(plan)]).sum() or 1)
        least, most = np.zeros((2, len(prizes)))
        least[stops], most[stops] = data.prize[stops] == np.inf, 1
        most[len(data) :] = [region.vehicles.get(kind[0], 0) for kind in data.kinds]

        simplex = Simplex()
        simplex.add_rows(csr_array((len(least), 0)), least, most)
        simplex.add_columns(costs, np.zeros(len(costs)), np.full(len(costs), np.inf), matrix)
        meter.add(STEPS_PER_TRIP * len(self))
        if not plan or simplex.solve(meter) is not Outcome.OPTIMAL:
            return plan
        # No trip is in a better plan if its reduced cost is more than the gap.
        reduced, gap = simplex.reduced_costs(), costs[: len(plan)].sum() - simplex.objective
        reduced[: len(plan)] = -np.inf
        order = np.argsort(reduced, kind="stable")[: np.count_nonzero(reduced < gap)]
        sizes = np.cumsum(np.diff(matrix.indptr)[order])
        kept = np.sort(order[: max(np.searchsorted(sizes, MOST_CHOSEN), len(plan))])
        if gap < 1e-7 or len(kept) == len(plan):
            return plan
        simplex.drop_columns(~np.isin(np.arange(len(costs)), kept))
        chosen = simplex.choose(kept < len(plan), meter)
        return tuple(trips[column] for column in kept[chosen].tolist())


def _key(trip: Itinerary) -> tuple[int, ...]:
    return trip.vehicle, *sorted(trip.stops)


def _incidence(data: FleetData, trips: list[Itinerary]) -> csr_array:
    """A row for each trip, with a column for each place and then one for each kind of vehicle."""
    column_of = {kind[0]: len(data) + number for number, kind in enumerate(data.kinds)}
    rows = [(*trip.stops, column_of[trip.vehicle]) for trip in trips]
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(trips), len(data) + len(data.kinds)
    return csr_array((np.ones(len(columns)), columns, starts), shape=shape)
