"""A tour as maps and pictures show it: the position and name of each stop, and each leg's line."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from icosian.core.arrays import Floats, Indices, Integers
from icosian.geo.great_circles import central_longitude, near_longitude, unwrapped
from icosian.geo.polylines import Polylines
from icosian.geo.sphere import EARTH_RADIUS_KM
from icosian.places.metrics import Metric
from icosian.places.model import PlacesData
from icosian.tours.model import TourSolution

# The positions of a matrix's places are estimated from their costs to this many of them.
LANDMARKS = 200
# A detour round a missing link may use this many of each place's cheapest links.
NEIGHBOURS = 8
STRAIGHT_LEGS = "Legs are drawn as straight lines; their costs are those of the matrix."
_UNITS_IN_KM = np.array([1, 1.609344, 1.852, 0.001])  # km, miles, nautical miles, metres


@dataclass(frozen=True)
class TourGeometry:
    """Points are rows of (x, y) or, `on_sphere`, of (lon, lat)."""

    stops: Floats  # in visiting order, the start not repeated
    legs: Polylines
    on_sphere: bool
    note: str | None = None  # what a reader must know about these positions


def geometry_of(solution: TourSolution) -> TourGeometry:
    places, order = solution.places, solution.order
    degrees, roads = places.degrees, places.roads
    points, note = _flat_points(places, order) if degrees is None else (degrees[:, ::-1], None)
    stops = solution.stops
    legs = Polylines.straight(points[stops[:-1]], points[stops[1:]])
    if roads and len(order) > 1:
        # Two stops at one spot may have no way between them at all.
        ways = enumerate(solution.legs.lines or ())
        legs = Polylines.of([way if len(way) else legs.line(leg) for leg, way in ways])
    elif not roads and places.positions is not None:
        note = STRAIGHT_LEGS
    return TourGeometry(points[order], legs, degrees is not None, note)


def is_on_earth(places: PlacesData) -> bool:
    """Whether the places' sphere is the Earth: a radius of its own may only change the unit."""
    is_near = np.abs(places.radius * _UNITS_IN_KM / EARTH_RADIUS_KM - 1) < 0.005
    return places.degrees is not None and bool(is_near.any())


def streets_around(places: PlacesData, geometry: TourGeometry) -> Polylines:
    """The streets, if costs run along any, up to twice the tour's own width from it."""
    if not places.roads:
        return Polylines.of([])
    points = np.vstack([geometry.stops, geometry.legs.points])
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
    return estimated_points(places.array, order), "Positions are estimated from the costs."


def stop_names(places: PlacesData, order: Indices) -> list[str]:
    """For use beside the stops' numbers, from which a place's own number must stand apart."""
    names = places.names
    return [(names and names[place]) or f"place {place + 1}" for place in order.tolist()]


def estimated_points(costs: Floats, order: Indices) -> Floats:
    """Points whose distances are like the costs, each in its cheaper direction."""
    from icosian.render.pictures import estimated_positions

    landmarks = np.linspace(0, len(costs) - 1, min(len(costs), LANDMARKS)).astype(np.int64)
    apart = np.minimum(costs[:, landmarks], costs[landmarks].T)
    # A link that costs more than the whole trip is as good as missing, and would flatten the rest.
    is_missing = apart > costs[order[:-1], order[1:]].sum()
    if is_missing.any():
        apart[is_missing] = _detour_lengths(costs, order, landmarks)[is_missing]
    return estimated_positions(apart, landmarks)


def _detour_lengths(costs: Floats, order: Indices, landmarks: Integers) -> Floats:
    """From each place to each landmark, over cheap links and the trip, which connects them all."""
    from scipy.sparse.csgraph import dijkstra

    count = min(NEIGHBOURS + 1, len(costs))
    nearest = np.concatenate([np.argpartition(row, count - 1)[:count].copy() for row in costs])
    cheap = [np.repeat(np.arange(len(costs)), count), nearest]
    tails, heads = np.unique(np.hstack([cheap, [order[:-1], order[1:]]]), axis=1)
    links = csr_array((costs[tails, heads], (tails, heads)), shape=costs.shape)
    lengths: Floats = dijkstra(links, directed=False, indices=landmarks).T
    return lengths
