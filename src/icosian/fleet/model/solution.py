"""A plan with all that is known of each trip, as answers and writers give it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Floats
from icosian.fleet.model import FleetData, Itinerary, Plan, plain_number
from icosian.places.legs import LegMeasures, measure_legs


class VehicleTrip(NamedTuple):
    """What one vehicle does. `FleetPlan` explains the fields."""

    vehicle: str
    stops: tuple[int, ...]
    departure: float | None
    arrivals: tuple[float, ...] | None
    waits: tuple[float, ...] | None
    end: float | None
    load: float
    travel: float
    distance: float | None


class LeftOut(NamedTuple):
    stop: int
    reason: str


@dataclass(frozen=True, eq=False)
class FleetSolution:
    data: FleetData
    plan: Plan  # in the order of the vehicles
    left_out: Sequence[LeftOut]

    @cached_property
    def legs(self) -> list[LegMeasures]:
        """For each trip, the legs along its `path`. Along streets, each takes a search."""
        return list(map(self._legs, self.plan))

    @cached_property
    def trips(self) -> tuple[VehicleTrip, ...]:
        return tuple(map(self._trip, self.plan, self.legs))

    def identities(self, stops: Sequence[int]) -> dict[str, Any]:
        """The stops' names and positions, by which a later problem can know them again."""
        places = self.data.places
        points = places.points
        return {
            "names": None if places.names is None else [places.names[stop] for stop in stops],
            "positions": None if points is None else points[list(stops)].tolist(),
        }

    def _legs(self, trip: Itinerary) -> LegMeasures:
        data, path = self.data, np.array(self.data.path(trip), dtype=np.int32)
        measured = measure_legs(data.places, path)

        def along(matrix: Floats | None, otherwise: Floats | None) -> Floats | None:
            return otherwise if matrix is None else matrix[path[:-1], path[1:]]

        distances = along(data.lengths, measured.distances)
        return LegMeasures(distances, along(data.times, None), measured.lines)

    def _trip(self, trip: Itinerary, legs: LegMeasures) -> VehicleTrip:
        data = self.data
        times = None if data.times is None else data.timetable(trip)
        return VehicleTrip(
            vehicle=data.vehicles[trip.vehicle].name,
            stops=trip.stops,
            departure=times and times.departure,
            arrivals=times and tuple(times.arrivals),
            waits=times and tuple(times.waits),
            end=times and times.end,
            load=plain_number(data.load(trip)),
            travel=data.exact(data.total(data.costs, trip)),
            distance=None if legs.distances is None else math.fsum(legs.distances),
        )
