"""A fleet problem in whole numbers, called ticks.

Rounding is either strict, so that a trip which fits in ticks also fits in truth, or lenient, so
that no true trip is lost. Scales are powers of ten, which keeps numbers with few decimals exact.
"""

import math
from typing import Any

import numpy as np

from icosian.core.arrays import Floats, Integers
from icosian.fleet.model import FleetData

MOST_TICKS = 2**45  # Larger amounts are cut down to this.
NO_LIMIT = 2**60
TICKS_PER_LIMIT = 10**9  # at most
SAMPLE_ROWS = 50
# The part of a number by which its float, times a power of ten, may miss a whole number.
NOISE = 4e-15
# The ticks by which a lenient limit is raised before it is rounded down. It covers the model's
# tolerance, and the noise of all the amounts of a trip.
LENIENCE = 0.05


def in_ticks(amounts: Any, scale: float, *, up: bool = False) -> Integers:
    scaled = np.minimum(amounts, MOST_TICKS / scale) * (scale * (1 - NOISE if up else 1 + NOISE))
    return np.asarray(np.ceil(scaled) if up else np.floor(scaled), dtype=np.int64)


def exponent_for(size: float, ticks: float) -> int:
    """The largest power of ten by which an amount of this size has at most so many ticks."""
    return math.floor(math.log10(ticks / size)) if 0 < size < math.inf else 0


def typical_leg(matrix: Floats) -> float:
    """The median of a sample of the legs that are neither free nor missing, or else 1."""
    sample = matrix[:: 1 + len(matrix) // SAMPLE_ROWS]
    legs = sample[(sample > 0) & (sample < np.inf)]
    return float(np.median(legs)) if len(legs) else 1.0


def longest_legs(matrix: Floats) -> Floats:
    """The longest link out of each place."""
    return np.array([row.max(where=row < np.inf, initial=0) for row in matrix])


class TickScale:
    """The ticks of one quantity, of which no trip needs more than `most`."""

    def __init__(self, limits: Any, most: float, *, strict: bool) -> None:
        limits = np.asarray(limits, dtype=np.float64)
        self._most, self._strict = most, strict
        self.binds = bool((limits < most).any())
        largest = limits.max(where=limits < most, initial=0)
        self.factor = 10.0 ** exponent_for(largest or most, TICKS_PER_LIMIT)

    def amounts(self, amounts: Any) -> Integers:
        return in_ticks(amounts, self.factor, up=self._strict)

    def limits(self, limits: Any) -> Integers:
        ticks = in_ticks(np.add(limits, 0 if self._strict else LENIENCE / self.factor), self.factor)
        return np.where(np.less(limits, self._most), ticks, NO_LIMIT)


class Scales:
    """The scales of loads, times and lengths. That of a quantity with no limit does not bind."""

    def __init__(self, data: FleetData, *, strict: bool) -> None:
        stops, vehicles = data.stops, [data.vehicles[kind[0]] for kind in data.kinds]
        capacities = [vehicle.capacity for vehicle in vehicles]
        self.load = TickScale(capacities, math.fsum(data.demand[stops]), strict=strict)

        lengths = [vehicle.max_length for vehicle in vehicles]
        farthest = 0.0
        if data.lengths is not None and min(lengths) < math.inf:
            farthest = math.fsum(longest_legs(data.lengths))
        self.length = TickScale(lengths, farthest, strict=strict)

        opening = max(data.earliest[stops].max(initial=0), *(one.earliest for one in vehicles))
        hours = [*data.latest[stops], *(one.latest for one in vehicles)]
        hours += [opening, *(start + one.shift for one in vehicles for start in (0, opening))]
        longest = 0.0
        if data.times is not None and data.is_timed:
            longest = opening + math.fsum([*longest_legs(data.times), *data.service[stops]])
        self.time = TickScale(hours, longest, strict=strict)
