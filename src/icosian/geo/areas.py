"""Areas on the Earth: a circle, or polygons. An answer stores each as a GeoJSON geometry."""

from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Floats
from icosian.core.errors import InputError
from icosian.geo.sphere import metres_between

# Boundaries often run along streets. A point within so many degrees of one, about a metre, is
# inside, so that no last digit decides. Stored answers depend on it.
ON_BORDER = 1e-5

Polygon = list[Floats]  # Its outline, and then its holes, each in rows of (lon, lat).


def load_shapely() -> Any:
    try:
        import shapely
    except ImportError:
        raise InputError("polygons need one more package: pip install 'icosian[areas]'") from None
    return shapely


class CircleArea(NamedTuple):
    lat: float
    lon: float
    metres: float

    @property
    def stored(self) -> dict[str, Any]:
        return {"type": "Point", "coordinates": [self.lon, self.lat], "radius": self.metres}

    @property
    def middle(self) -> Floats:
        return np.array([self.lon, self.lat])

    def contains(self, points: Floats) -> Flags:
        """For rows of (lon, lat)."""
        return metres_between(self.middle, points) <= self.metres


class PolygonArea(NamedTuple):
    """All that is inside any of them. Their sides are straight in longitude and latitude."""

    polygons: list[Polygon]

    @classmethod
    def of_shape(cls, shape: Any) -> "PolygonArea":
        """From the polygons in a geometry of shapely."""
        shapely = load_shapely()
        parts = shapely.get_parts(shapely.get_parts(shape))
        rings = [shapely.get_rings(part) for part in parts]
        return cls([[shapely.get_coordinates(ring) for ring in one] for one in rings if len(one)])

    @property
    def stored(self) -> dict[str, Any]:
        coordinates = [[ring.tolist() for ring in polygon] for polygon in self.polygons]
        return {"type": "MultiPolygon", "coordinates": coordinates}

    @property
    def middle(self) -> Floats:
        middle: Floats = self.polygons[0][0].mean(axis=0)
        return middle

    def contains(self, points: Floats) -> Flags:
        """For rows of (lon, lat)."""
        shapely = load_shapely()
        shapes = [shapely.Polygon(outline, holes) for outline, *holes in self.polygons]
        found = shapely.STRtree(shapely.points(points)).query(shapes, "dwithin", ON_BORDER)[1]
        return np.bincount(found, minlength=len(points)) > 0


Area = CircleArea | PolygonArea
