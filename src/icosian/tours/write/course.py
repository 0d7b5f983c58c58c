"""Where a tour runs: the positions of its stops, and the line of each leg."""

from dataclasses import dataclass

import numpy as np

from icosian.core.arrays import Floats, Indices
from icosian.geo.great_circles import central_longitude, near_longitude, unwrapped
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import EARTH_RADIUS_KM
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.tours.model import stops_of

_UNITS_IN_KM = np.array([1, 1.609344, 1.852, 0.001])  # km, miles, nautical miles, metres


@dataclass(frozen=True)
class Course:
    """Points are rows of (x, y) or, `on_sphere`, of (lon, lat)."""

    stops: Floats  # in visiting order, the start not repeated
    legs: Polylines
    on_sphere: bool
    note: str | None = None  # what a reader must know about these positions


def course_of(places: PlacesData, order: Indices, closed: bool) -> Course:
    degrees, roads = places.degrees, places.roads
    points, note = _flat_points(places, order) if degrees is None else (degrees[:, ::-1], None)
    stops = stops_of(order, closed)
    legs = Polylines.straight(points[stops[:-1]], points[stops[1:]])
    if roads and len(order) > 1:
        # Two stops at one spot may have no way between them at all.
        ways = enumerate(leg.line for leg in roads.legs(stops))
        legs = Polylines.of([way if len(way) else legs.line(leg) for leg, way in ways])
    return Course(points[order], legs, degrees is not None, note)


def is_on_earth(places: PlacesData) -> bool:
    """Whether the places' sphere is the Earth: a radius of its own may only change the unit."""
    is_near = np.abs(places.radius * _UNITS_IN_KM / EARTH_RADIUS_KM - 1) < 0.005
    return places.degrees is not None and bool(is_near.any())


def streets_around(places: PlacesData, course: Course) -> Polylines:
    """The streets, if costs run along any, up to twice the tour's own width from it."""
    if not places.roads:
        return Polylines.of([])
    points = np.vstack([course.stops, course.legs.points])
    centre = central_longitude(points[:, 0])
    points = near_longitude(points, centre)
    reach = max(2 * np.ptp(points, axis=0).max(), 0.02)  # degrees: at least a neighbourhood
    streets = unwrapped(places.roads.streets, centre)
    return streets.meeting(points.min(axis=0) - reach, points.max(axis=0) + reach)


def _flat_points(places: PlacesData, order: Indices) -> tuple[Floats, str | None]:
    if places.metric is not Metric.MATRIX:
        is_solid = places.array.shape[1] > 2
        return places.array[:, :2], "Seen from above: z is not shown." if is_solid else None
    if places.layout is not None:
        return places.layout, None
    from icosian.tours.write.layout import estimated_points

    return estimated_points(places.array, order), "Positions are estimated from the costs."
