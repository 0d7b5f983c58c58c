"""Travel (TopCoder): the shortest round trip through cities on a sphere."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from math import atan2, cos, floor, hypot, radians, sin

from icosian.core.errors import InputError, excerpt

MOST_CITIES = 10
LARGEST_RADIUS = 1e100


def travel(radius: float, cities: Iterable[Sequence[float]]) -> int:
    """Find the length of the shortest round trip through cities on a sphere.

    Every order of the cities after the first is tried.

    Parameters
    ----------
    radius : float
        The radius of the sphere, above 0 and at most 1e100.
    cities : iterable of (float, float)
        From 1 to 10 cities, each as a latitude from -90 to 90 and a longitude from -360 to 360, in
        degrees.

    Returns
    -------
    int
        The length along great circles, in the unit of the radius. It is rounded to the nearest
        whole number, and a half is rounded up.

    Raises
    ------
    InputError
        If the radius, the number of cities or a coordinate is out of range.

    Examples
    --------
    >>> from icosian.classic import travel
    >>> travel(1000, [(0, 0), (0, 1)])
    35
    """
    cities = list(cities)
    _check(radius, cities)
    arc = [[_angle(a, b) for b in cities] for a in cities]

    def round_trip(order: tuple[int, ...]) -> float:
        total, here = 0.0, 0
        for city in order:
            total += arc[here][city]
            here = city
        return total + arc[here][0]

    # An order and its reverse are the same trip, so one of the two is enough.
    orders = (order for order in permutations(range(1, len(cities))) if order[:1] <= order[-1:])
    return floor(radius * min(map(round_trip, orders)) + 0.5)


def _angle(a: Sequence[float], b: Sequence[float]) -> float:
    """The central angle between two cities, by a formula that is accurate near 0 and near pi."""
    lat_a, lat_b, apart = radians(a[0]), radians(b[0]), radians(b[1] - a[1])
    east = cos(lat_b) * sin(apart)
    north = cos(lat_a) * sin(lat_b) - sin(lat_a) * cos(lat_b) * cos(apart)
    up = sin(lat_a) * sin(lat_b) + cos(lat_a) * cos(lat_b) * cos(apart)
    return atan2(hypot(east, north), up)


def _check(radius: float, cities: Sequence[Sequence[float]]) -> None:
    if not 0 < radius <= LARGEST_RADIUS:
        raise InputError(f"the radius must be above 0 and at most {LARGEST_RADIUS}, not {radius}")
    if not cities:
        raise InputError("there are no cities")
    if len(cities) > MOST_CITIES:
        raise InputError(
            f"the original problem has at most {MOST_CITIES} cities; "
            "`icosian tour` is the general command"
        )
    for row, city in enumerate(cities):
        if len(city) != 2 or not (abs(city[0]) <= 90 and abs(city[1]) <= 360):
            raise InputError(
                "a city is a latitude from -90 to 90 and a longitude from -360 to 360, "
                f"not {excerpt(city)}",
                row=row,
            )
