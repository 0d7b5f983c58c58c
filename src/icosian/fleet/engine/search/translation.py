"""The problem as PyVRP takes it, in integers.

Limits are rounded strictly, and whatever PyVRP finds is tested again by the model before it counts.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyvrp

from icosian.core.arrays import Floats, Indices, Integers
from icosian.fleet.model import FleetData, Vehicle
from icosian.fleet.model.ticks import Scales, exponent_for, in_ticks, typical_leg

TICKS_PER_LEG = 10**6  # at most, for a typical leg
MISSING_LINK = 10**11
BLOCK_ROWS = 256
WAIT_WEIGHT = 0.2  # How far apart a wait makes two stops, against travel of the same time.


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

        def matrix(source: Floats, to_ticks: Callable[[Floats], Integers]) -> Any:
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

    @cached_property
    def _cost_per_time(self) -> float:
        assert self.data.times is not None
        return min(typical_leg(self.data.costs) / typical_leg(self.data.times), 1.0)


def _blocks(size: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, size, BLOCK_ROWS)]
