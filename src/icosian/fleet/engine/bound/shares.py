"""The cheap bound: a share of the cost for each stop, such that no trip costs less than its shares.

A trip must get as far out as its farthest stop, and back. So a part, the `weight`, of what each leg
does to that end is taken off its cost, and is charged to the stops instead, by how much of a
vehicle each takes up. Of what is left of the legs, a stop is charged half of its cheapest two.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.core.meter import Clock
from icosian.fleet.model import FleetData
from icosian.fleet.model.relaxation import CostTicks
from icosian.fleet.model.ticks import MOST_TICKS

WEIGHTS = (0, 4, 8, 12, 14, 15, 16)  # in sixteenths
SAMPLE, BLOCK_ROWS = 100, 128
# The checker rounds down to integers. These keep the bound below the one that it finds.
MARGIN, LOST_TICKS = 1e-6, 8


class Shares(NamedTuple):
    shares: Floats  # for each stop, and no more than its prize
    total: int  # in ticks
    certificate: dict[str, Any]


def best_shares(ticks: CostTicks, clock: Clock) -> Shares | None:
    """By the weight and the resource that do best on a sample. It gives up if the clock is over."""
    data = ticks.data
    sample = data.stops[:: 1 + len(data.stops) // SAMPLE]
    takes = _parts_of_a_vehicle(data)
    out, back = (_nearest_depot(data, is_out=is_out) for is_out in (True, False))
    far = {name: (_finite(out) + _finite(back)) * part for name, part in takes.items()}
    resource = max(far, key=lambda name: far[name][data.stops].sum())

    def shares(stops: Indices, weight: int) -> Floats:
        local = _half_of_two_legs(data, stops, weight / 16, out, back)
        return np.minimum(local + weight / 16 * far[resource][stops], data.prize[stops])

    weight = max(WEIGHTS, key=lambda weight: shares(sample, weight).sum())
    blocks: list[Floats] = []
    for start in range(0, len(data.stops), BLOCK_ROWS):
        if blocks and clock.is_over:
            return None
        blocks.append(shares(data.stops[start : start + BLOCK_ROWS], weight))
    each = np.concatenate(blocks).clip(max=MOST_TICKS / 4 / ticks.factor)
    total = math.floor(math.fsum(each * ticks.factor - LOST_TICKS))
    certificate = {"exponent": ticks.exponent, "sixteenths": weight, "resource": resource}
    return Shares(each, total, {"kind": "shares", **certificate})


def _finite(costs: Floats) -> Floats:
    return np.where(costs < np.inf, costs, 0)


def _nearest_depot(data: FleetData, *, is_out: bool) -> Floats:
    ends = {vehicle.start if is_out else vehicle.end for vehicle in data.vehicles}
    if None in ends:
        return np.zeros(len(data))
    nearest: Floats = (data.costs if is_out else data.costs.T)[[end or 0 for end in ends]].min(
        axis=0
    )
    return nearest


def _parts_of_a_vehicle(data: FleetData) -> dict[str, Floats]:
    """What each place takes up of the largest vehicle: of its capacity, and of its hours."""
    capacity = max(vehicle.capacity for vehicle in data.vehicles)
    parts = {"load": data.demand / (capacity or math.inf)}
    if 0 < (hours := max(vehicle.hours for vehicle in data.vehicles)) < math.inf:
        parts["time"] = data.least_times / hours
    return {name: np.minimum(part, 1) * (1 - MARGIN) for name, part in parts.items()}


def _half_of_two_legs(
    data: FleetData, stops: Indices, weight: float, out: Floats, back: Floats
) -> Floats:
    """A stop's two legs lead to different stops, or to depots. Halves of these go to the others."""
    others, rows = data.stops, np.arange(len(stops))
    radii = [_finite(out), -_finite(back)]
    rises = [radius[stops, None] - radius[others] for radius in radii]
    sides = []
    for sign, legs, depot in ((1, data.costs.T, out), (-1, data.costs, back)):
        gains = sum((sign * rise).clip(min=0) for rise in rises)
        halves = (legs[stops][:, others] - weight * gains) / 2
        halves[stops[:, None] == others] = np.inf
        nearest = halves.argmin(axis=1)
        best, halves[rows, nearest] = halves[rows, nearest], np.inf
        direct = depot[stops] - weight * _finite(depot[stops])
        sides.append((nearest, np.minimum(best, direct), np.minimum(halves.min(axis=1), direct)))
    (before, arriving, arriving_else), (after, leaving, leaving_else) = sides
    apart = np.minimum(arriving + leaving_else, arriving_else + leaving)
    return np.asarray(np.where(before == after, apart, arriving + leaving), dtype=np.float64)
