"""Plain facts that rule out every plan: about one stop, a few, or the sum of all."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.fleet.model import FleetData, Rule, Vehicle, fits


def least_travel(
    data: FleetData, matrix: Floats, origin: int, stay: Floats | None = None
) -> Floats:
    """From a place to each, by way of any stops, with a `stay` at each of those (Dijkstra).

    A matrix need not obey the triangle inequality, so the direct leg may not be the best way.
    """
    least: Floats = matrix[origin].copy()
    is_open = np.zeros(len(data), dtype=bool)
    is_open[data.stops] = True
    while (waiting := np.where(is_open, least, np.inf))[stop := waiting.argmin()] < np.inf:
        is_open[stop] = False
        np.minimum(
            least, least[stop] + (0 if stay is None else stay[stop]) + matrix[stop], out=least
        )
    return least


class Obstacle(NamedTuple):
    """A rule that every trip through a stop would break: the least that it needs, and the limit."""

    rule: Rule
    needed: float
    limit: float


class Reach:
    """What no trip of a vehicle can beat on its way to each stop, and on from there to its end."""

    def __init__(self, data: FleetData, vehicle: Vehicle, known: dict[Hashable, Floats]) -> None:
        self._data, self._vehicle, self._known = data, vehicle, known

    @cached_property
    def costs(self) -> Floats:
        return np.add(*self._out_and_back(self._data.costs, None))

    @property
    def arrivals(self) -> Floats:
        return self._vehicle.earliest + self._times[0]

    @cached_property
    def _times(self) -> tuple[Floats, Floats]:
        assert self._data.times is not None
        return self._out_and_back(self._data.times, self._data.service)

    @cached_property
    def _lengths(self) -> Floats:
        assert self._data.lengths is not None
        return np.add(*self._out_and_back(self._data.lengths, None))

    def _out_and_back(self, matrix: Floats, stay: Floats | None) -> tuple[Floats, Floats]:
        data, start, end = self._data, self._vehicle.start, self._vehicle.end

        def least(depot: int, *, is_out: bool) -> Floats:
            if (key := (id(matrix), depot, is_out, stay is None)) not in self._known:
                self._known[key] = least_travel(data, matrix if is_out else matrix.T, depot, stay)
            return self._known[key]

        back = np.zeros(len(data)) if end is None else least(end, is_out=False)
        return least(start, is_out=True), back

    def obstacle(self, stop: int) -> Obstacle | None:
        data, vehicle = self._data, self._vehicle
        if not fits(data.demand[stop], vehicle.capacity):
            return Obstacle("capacity", data.demand.item(stop), vehicle.capacity)
        if self.costs[stop] == math.inf:
            return Obstacle("link", math.inf, 0)
        if data.is_timed:
            out, back = (side.item(stop) for side in self._times)
            arrival, rest = vehicle.earliest + out, data.service.item(stop) + back
            if not fits(arrival, data.latest[stop]):
                return Obstacle("window", arrival, data.latest.item(stop))
            if not fits(end := max(arrival, data.earliest.item(stop)) + rest, vehicle.latest):
                return Obstacle("return", end, vehicle.latest)
            if not fits(end, end - out - rest + vehicle.shift):
                return Obstacle("shift", out + rest, vehicle.shift)
        if vehicle.max_length < math.inf and not fits(self._lengths[stop], vehicle.max_length):
            return Obstacle("length", self._lengths.item(stop), vehicle.max_length)
        return None


def reaches(data: FleetData) -> list[Reach]:
    """One for each kind of vehicle. Those with the same depots share their searches."""
    known: dict[Hashable, Floats] = {}
    return [Reach(data, data.vehicles[kind[0]], known) for kind in data.kinds]


def loads(data: FleetData) -> tuple[float, float]:
    """What the required stops need, and what all the vehicles hold."""
    needed = math.fsum(data.demand[data.required])
    return needed, math.fsum(vehicle.capacity for vehicle in data.vehicles)


def hours(data: FleetData) -> tuple[float, float]:
    """The least time that the required stops take, and the time that all the vehicles have."""
    available = math.fsum(vehicle.hours for vehicle in data.vehicles)
    if available == math.inf:
        return 0, available
    return math.fsum(data.least_times[data.required]), available


def all_clash(data: FleetData, stops: Sequence[int]) -> bool:
    """Whether no vehicle can serve two of these stops: for their loads, or for their windows."""
    chosen = np.array(stops)
    capacity = max(vehicle.capacity for vehicle in data.vehicles)
    can_share = fits(data.demand[chosen, None] + data.demand[chosen], capacity)
    np.fill_diagonal(can_share, False)
    if data.times is not None and can_share.any():
        travel = np.array([least_travel(data, data.times, stop, data.service) for stop in stops])
        arrivals = np.min([reach.arrivals[chosen] for reach in reaches(data)], axis=0)
        leaving = np.maximum(data.earliest[chosen], arrivals) + data.service[chosen]
        can_share &= fits(leaving[:, None] + travel[:, chosen], data.latest[chosen])
    return not can_share.any()
