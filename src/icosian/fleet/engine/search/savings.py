"""A first plan by the savings method (Clarke and Wright, 1964), with hours and unlike vehicles."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.core.meter import Clock
from icosian.fleet.engine.search.translation import SearchTicks
from icosian.fleet.model import FleetData, Itinerary, Plan, Vehicle, fits

FEW = 200  # So many stops get a plan whatever the time limit.
CANDIDATES = 40  # Each stop may be joined to so many of its nearest.


class Chain(NamedTuple):
    """Stops in a row, with what it takes to say at once whether two chains can be joined.

    If service at its first stop starts from `opens` to `closes`, the chain is over after
    `duration`, which is the least that it can take (Vidal and others, 2013).
    """

    first: int
    last: int
    load: float
    length: float
    duration: float
    opens: float
    closes: float


def savings_plan(ticks: SearchTicks, clock: Clock, *, balance: bool) -> Plan:
    """Trips that keep to their limits. They lack the stops for which no vehicle was left."""
    data, waiting = ticks.data, ticks.data.stops
    trips: list[Itinerary] = []
    round_trips = np.array([_round_trips(data, data.vehicles[kind[0]]) for kind in data.kinds])
    # Large vehicles choose first. Each takes the stops that are nearest to it, and then any others.
    order = np.argsort([-data.vehicles[kind[0]].capacity for kind in data.kinds], kind="stable")
    free = list(map(len, data.kinds))
    for takes_any in (False, True)[: len(order)]:
        for kind in order.tolist():
            is_nearest = round_trips[kind, waiting] == round_trips[:, waiting].min(axis=0)
            own = waiting[is_nearest | takes_any]
            if free[kind] and len(own) and not (trips and clock.is_over and len(own) > FEW):
                new = _trips(ticks, data.kinds[kind][0], own, clock)
                new = list(islice((trip for trip in new if not data.fault(trip)), free[kind]))
                trips += new
                free[kind] -= len(new)
                waiting = np.setdiff1d(waiting, [stop for trip in new for stop in trip.stops])
    return _spread(data, trips, free) if balance else tuple(trips)


def _spread(data: FleetData, trips: list[Itinerary], free: list[int]) -> Plan:
    """Cut the trips into pieces of equal travel, one for each vehicle of their kinds."""
    travel, pieces = [data.total(data.costs, trip) for trip in trips], [1] * len(trips)
    for kind, count in zip(data.kinds, free, strict=True):
        own = [number for number, trip in enumerate(trips) if trip.vehicle == kind[0]]
        for _ in range(count if own else 0):
            pieces[max(own, key=lambda number: travel[number] / pieces[number])] += 1
    plan: list[Itinerary] = []
    for trip, count in zip(trips, pieces, strict=True):
        stops = np.array(trip.stops)
        along = np.append(0, np.cumsum(data.costs[stops[:-1], stops[1:]]))
        cuts = np.searchsorted(along, along[-1] * np.arange(1, count) / count)
        parts = [
            trip._replace(stops=tuple(one.tolist())) for one in np.split(stops, cuts) if len(one)
        ]
        plan += [trip] if any(map(data.fault, parts)) else parts
    return tuple(plan)


def _round_trips(data: FleetData, vehicle: Vehicle) -> Floats:
    home: Floats = data.costs[vehicle.start] + (
        0 if vehicle.end is None else data.costs[:, vehicle.end]
    )
    return home


def _trips(ticks: SearchTicks, number: int, stops: Indices, clock: Clock) -> list[Itinerary]:
    """For any number of vehicles like this one, the fullest first. A lone stop may not fit."""
    data, vehicle = ticks.data, ticks.data.vehicles[number]
    columns = np.column_stack([data.demand, data.service, data.earliest, data.latest])[stops]
    starting = {
        stop: Chain(stop, stop, load, 0, service, opens, closes)
        for stop, (load, service, opens, closes) in zip(
            stops.tolist(), columns.tolist(), strict=True
        )
    }
    ending, after = dict(starting), {}
    for tail, head in _best_legs(ticks, vehicle, stops, clock):
        if tail in ending and head in starting and ending[tail].first != head:
            chain = _joined(data, ending[tail], starting[head])
            if chain and _is_trip(data, vehicle, chain):
                del ending[tail], starting[head]
                starting[chain.first] = ending[chain.last] = chain
                after[tail] = head
    trips = []
    for first in starting:
        order = [first]
        while order[-1] in after:
            order.append(after[order[-1]])
        trips.append(Itinerary(number, tuple(order)))
    return sorted(trips, key=lambda trip: -len(trip.stops))


def _best_legs(
    ticks: SearchTicks, vehicle: Vehicle, stops: Indices, clock: Clock
) -> list[tuple[int, int]]:
    """Legs between near stops, by how much they save against going by way of the depots."""
    data, blocks = ticks.data, [np.zeros((0, min(CANDIDATES, len(stops) - 1)), dtype=np.int64)]
    for block in ticks.neighbours(stops, CANDIDATES):
        if clock.is_over and len(stops) > FEW:
            break
        blocks.append(block)
    nearest = np.vstack(blocks)
    ones, others = np.repeat(stops[: len(nearest)], nearest.shape[1]), stops[nearest.ravel()]
    tails, heads = np.concatenate([ones, others]), np.concatenate([others, ones])
    home = 0 if vehicle.end is None else data.costs[tails, vehicle.end]
    apart = ticks.proximity(tails, heads)
    saving = (home + data.costs[vehicle.start, heads]).clip(max=np.finfo(float).max) - apart
    order = np.argsort(-saving, kind="stable")[: np.count_nonzero(saving > -np.inf)]
    return list(zip(tails[order].tolist(), heads[order].tolist(), strict=True))


def _joined(data: FleetData, one: Chain, other: Chain) -> Chain | None:
    """The two in a row, unless the second would be late."""
    leg = one.last, other.first
    reach = one.duration + (0 if data.times is None else data.times.item(leg))
    if reach == math.inf or not fits(one.opens + reach, other.closes):
        return None
    wait = max(other.opens - reach - one.closes, 0)
    return Chain(
        one.first,
        other.last,
        one.load + other.load,
        one.length + other.length + (0 if data.lengths is None else data.lengths.item(leg)),
        reach + wait + other.duration,
        max(other.opens - reach, one.opens) - wait,
        min(other.closes - reach, one.closes),
    )


def _is_trip(data: FleetData, vehicle: Vehicle, chain: Chain) -> bool:
    if not fits(chain.load, vehicle.capacity):
        return False
    end = chain.last if vehicle.end is None else vehicle.end
    start = Chain(vehicle.start, vehicle.start, 0, 0, 0, vehicle.earliest, vehicle.latest)
    trip = _joined(data, start, chain)
    trip = trip and _joined(data, trip, Chain(end, end, 0, 0, 0, 0, vehicle.latest))
    return bool(
        trip and fits(trip.length, vehicle.max_length) and fits(trip.duration, vehicle.shift)
    )
