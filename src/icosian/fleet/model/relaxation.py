"""The trips of a fleet as paths that use up resources, in leniently rounded ticks.

Every true trip is such a path, and costs no less than the path does. So what bounds the paths
bounds the plans. The nodes are the stops, numbered from 0 in the order of `FleetData.stops`, and
one more for the depot. A leg from node i to node j changes each resource r to

    max(its value + steps[i, j, r], low[j, r]),   which must not exceed high[j, r].

A path starts with the values `low[depot]`. A shift that may start at any time takes the first
three resources: the time, the time spent other than waiting, and the negative of the latest
departure. The third is raised to the second less `high[j, 0]`, and the first and the third together
must not exceed the shift, which is `high[j, 1]`.
"""

import math
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices, Integers
from icosian.fleet.model import FleetData, Vehicle
from icosian.fleet.model.ticks import NO_LIMIT, Scales, in_ticks

MOST_RELAXED_STOPS = 2000
MOST_REMEMBERED = 64  # stops in the memory of one stop
MOST_REDUCED_COST = 2**46  # of one leg, either way, so that no path's cost overflows
# "travel" is the cost of a trip, where the longest is limited; "count" is its number of stops.
RESOURCES = ("time", "load", "length", "travel", "count")


class PathNetwork(NamedTuple):
    costs: Integers  # NO_LIMIT for a missing link
    steps: Integers
    low: Integers
    high: Integers
    has_shift: bool


class CostTicks:
    """The costs and prizes of a problem, rounded down to ticks of 10 ** -exponent."""

    def __init__(self, data: FleetData, exponent: int) -> None:
        self.data, self.exponent, self.factor = data, exponent, 10.0**exponent
        self.is_required = data.prize[data.stops] == math.inf
        self.prizes = self.of(data.prize[data.stops])  # NO_LIMIT for a required stop

    def of(self, costs: Floats) -> Integers:
        return np.where(costs < math.inf, in_ticks(costs, self.factor), NO_LIMIT)

    @cached_property
    def grain(self) -> int:
        """Every plan's value is a multiple of this many ticks."""
        grain = 0
        for row in (self.data.prize[self.data.stops], *self.data.costs):
            grain = int(np.gcd.reduce(self.of(row[row < math.inf]), initial=grain))
            if grain == 1:
                break
        return grain or 1

    @cached_property
    def ceiling(self) -> int:
        """No plan costs more, in ticks."""
        data = self.data
        dearest = [self.of(row[row < math.inf]).max(initial=0) for row in data.costs]
        legs = np.maximum(np.take(dearest, data.stops), np.where(self.is_required, 0, self.prizes))
        return sum(legs.tolist()) + sum(int(dearest[one.start]) for one in data.vehicles)

    def bound(self, ticks: int) -> float:
        """A bound in ticks, as one in the problem's own unit."""
        ticks = -(-max(ticks, 0) // self.grain) * self.grain
        if not self.data.is_whole:
            return ticks / self.factor
        return int(-(-ticks * 10 ** max(-self.exponent, 0) // 10 ** max(self.exponent, 0)))


class Relaxation:
    """Only the named `resources` count. With `longest`, no trip costs more ticks than that."""

    def __init__(self, ticks: CostTicks, resources: Collection[str], longest: int | None) -> None:
        self.ticks, self.longest = ticks, longest
        self._data = data = ticks.data
        self._scales = scales = Scales(data, strict=False)
        self.size = len(data.stops)
        self.vehicles = [data.vehicles[kind[0]] for kind in data.kinds]
        self.counts = list(map(len, data.kinds))
        binds = {"time": scales.time.binds, "load": scales.load.binds}
        binds |= {"length": scales.length.binds, "travel": longest is not None, "count": True}
        self.resources = [one for one in RESOURCES if one in resources and binds[one]] or ["count"]
        # A vehicle that never has to wait loses nothing by leaving at once.
        self._has_shift = "time" in self.resources and any(
            one.shift < math.inf and (data.earliest[data.stops] > one.earliest).any()
            for one in self.vehicles
        )
        self.demand = scales.load.amounts(data.demand[data.stops])
        self.capacity = int(scales.load.limits([one.capacity for one in self.vehicles]).max())
        nodes = np.append(data.stops, self.vehicles[0].start)
        self._costs, self._steps = self._legs(nodes[:, None], nodes[None, :])
        np.fill_diagonal(self._costs, NO_LIMIT)
        self._of_kinds = []
        for vehicle in self.vehicles:
            first = self._legs(np.array([vehicle.start]), data.stops)
            # An open trip ends with a leg from its last stop to itself.
            ends = data.stops if vehicle.end is None else np.array([vehicle.end])
            last = self._legs(data.stops, ends, is_last=True)
            self._of_kinds.append((first, last, self._ranges(vehicle)))

    def network(self, kind: int) -> PathNetwork:
        """The paths of one kind of vehicle. The arrays hold only until the next call."""
        costs, steps = self._costs, self._steps
        first, last, ranges = self._of_kinds[kind]
        (costs[-1, :-1], steps[-1, :-1]), (costs[:-1, -1], steps[:-1, -1]) = first, last
        return PathNetwork(costs, steps, *ranges, self._has_shift)

    def fewest_entries(self, members: Integers) -> int:
        """How often a plan must enter a set of nodes to bring them their loads."""
        required = members[self.ticks.is_required[members]]
        load = sum(self.demand[required].tolist())
        return max(-(-load // max(self.capacity, 1)), min(len(required), 1))

    def _legs(
        self, tails: Indices, heads: Indices, *, is_last: bool = False
    ) -> tuple[Integers, Integers]:
        data, scales = self._data, self._scales
        costs, steps = self.ticks.of(data.costs[tails, heads]), []
        for resource in self.resources:
            if resource == "time" and data.times is not None:
                service = np.where(np.isin(tails, data.stops), data.service[tails], 0)
                steps.append(scales.time.amounts(data.times[tails, heads] + service))
                steps += [steps[0], np.zeros_like(costs)] if self._has_shift else []
            elif resource == "load":
                steps.append(scales.load.amounts(data.demand[heads] * (not is_last)))
            elif resource == "length" and data.lengths is not None:
                steps.append(scales.length.amounts(data.lengths[tails, heads]))
            else:
                steps.append(costs if resource == "travel" else np.array(int(not is_last)))
        stacked = np.stack([np.broadcast_to(one, costs.shape) for one in steps], axis=-1)
        return costs, np.ascontiguousarray(stacked)

    def _ranges(self, vehicle: Vehicle) -> tuple[Integers, Integers]:
        data, scales = self._data, self._scales
        limits = {
            "load": scales.load.limits(vehicle.capacity),
            "length": scales.length.limits(vehicle.max_length),
            "travel": self.longest,
            "count": self.size,
        }
        ranges: list[tuple[Any, Any]] = [
            (0, limits[one]) for one in self.resources if one != "time"
        ]
        if "time" in self.resources:
            over = vehicle.latest
            if self._has_shift:
                # The shift is added to the end of a window, and both were rounded down.
                ranges[:0] = [(0, scales.time.limits(vehicle.shift) + 1), (-NO_LIMIT, NO_LIMIT)]
            else:
                over = min(over, vehicle.earliest + vehicle.shift)
            opens = scales.time.amounts(np.append(data.earliest[data.stops], vehicle.earliest))
            closes = scales.time.limits(np.append(data.latest[data.stops], over).clip(max=over))
            ranges[:0] = [(opens, closes)]
        low, high = (
            np.column_stack([np.broadcast_to(one, self.size + 1) for one in side])
            for side in zip(*ranges, strict=True)
        )
        return np.ascontiguousarray(low, np.int64), np.ascontiguousarray(high, np.int64)
