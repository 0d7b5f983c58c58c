"""`Places`: the places of a tour and the cost of going from one to another."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.arrays import Floats, Indices
from icosian.core.errors import InputError
from icosian.core.problem import Frozen
from icosian.files.tables import Table
from icosian.geo.sphere import EARTH_RADIUS_KM
from icosian.places import validate
from icosian.places.metrics import Metric, distances, geo_degrees

WAYS_TO_MAKE = "with Places.from_latlon, from_xy or from_matrix, or with read_places"


class Roads(Protocol):
    """The streets along which the costs of a matrix were measured."""

    @property
    def degrees(self) -> Floats:
        """A row of (lat, lon) for each place, as it was given."""

    @property
    def digest(self) -> str:
        """Identifies the places and the streets, which the last digits of a cost must not."""

    def paths(self, stops: Indices) -> list[Floats]:
        """The way from each of these places to the next, as rows of (lon, lat)."""

    def streets(self) -> list[Floats]:
        """The lines of the whole map, in the same form."""


@dataclass(frozen=True, kw_only=True)
class Source:
    """What a file said besides the problem itself, and how it was read."""

    options: Mapping[str, Any] = field(default_factory=dict)
    table: Table | None = None  # the user's own rows, one a place
    columns: tuple[str, ...] = ()  # the headings that coordinates and names came from
    layout: Floats | None = None  # where to draw the places of a matrix
    roads: Roads | None = None
    warnings: tuple[str, ...] = ()


class Places(Frozen):
    """Places to visit, and the costs of going between them. Immutable and picklable.

    Make one with `from_latlon`, `from_xy`, `from_matrix` or `icosian.read_places`. `len(places)`
    is their number; `names` and `unit` are public, and the other attributes are not.

    >>> len(Places.from_xy([(0, 0), (3, 4)], names=["home", "work"]))
    2
    """

    names: tuple[str, ...] | None
    unit: str | None
    _metric: Metric
    _data: Floats  # a row of coordinates for each place, or the matrix, with inf for no link
    _radius: float
    _fixed: Indices  # rows of two places that must follow one another
    _symmetric: bool  # whether every cost is the same both ways
    _complete: bool  # whether no link is missing
    _whole: bool  # whether every cost is an integer
    _digest: str
    _source: Source

    def __init__(self, *_: object, **__: object) -> None:
        raise InputError(f"make Places {WAYS_TO_MAKE}")

    @classmethod
    def _of(
        cls,
        metric: Metric,
        data: Floats,
        *,
        names: Iterable[object] | None = None,
        radius: float | None = None,
        fixed: ArrayLike = (),
        one_way: bool = False,
        source: Source | None = None,
    ) -> Self:
        """Check `data` and take it over.

        A `fixed` edge must be travelled in its own direction if the costs differ by direction, or
        if the matrix is said to be `one_way`.
        """
        source, symmetric, complete = source or Source(), True, True
        labels = None if names is None else tuple(map(str, names))
        validate.size(metric, data, labels)
        data = np.ascontiguousarray(data)  # as the kernels need it
        if metric is Metric.MATRIX:
            np.fill_diagonal(data, 0)
            validate.matrix(data, labels)
            symmetric = not one_way and validate.symmetrised(data)
            complete = bool(data.max() < np.inf)
            whole = not source.roads and all((row == np.floor(row)).all() for row in data)
        else:
            validate.coordinates(metric, data)
            whole = metric not in (Metric.EUCLIDEAN, Metric.SPHERE)
        # A radius among the reading options is in km. Any other has a unit that we are not told.
        in_km = metric is Metric.SPHERE and (radius is None or "radius" in source.options)
        radius = EARTH_RADIUS_KM if radius is None else validate.radius(radius)
        edges = validate.fixed_edges(fixed, len(data), symmetric=symmetric)
        kind = f"{metric} one-way" if len(edges) and not symmetric else metric
        sphere = f" {radius.hex()}" if metric is Metric.SPHERE else ""
        heading = f"{kind} {data.shape[0]} {data.shape[1]}{sphere}\n"
        places = cls.__new__(cls)
        places.__setstate__(
            {
                "names": labels,
                "unit": "km" if in_km or source.roads or metric is Metric.GEO else None,
                "_metric": metric,
                "_data": data,
                "_radius": radius,
                "_fixed": edges,
                "_symmetric": symmetric,
                "_complete": complete,
                "_whole": bool(whole),
                "_digest": source.roads.digest if source.roads else _digest(heading, data, edges),
                "_source": source,
            }
        )
        return places

    @classmethod
    def from_latlon(
        cls,
        lat: ArrayLike,
        lon: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
        radius: float | None = None,
    ) -> Self:
        """Places on a sphere, in degrees: two columns, or one table of (lat, lon) rows.

        A data frame's columns are found by their headings. Lengths are great-circle km on the
        Earth, or in the unit of `radius` if that is given.
        """
        from icosian.places.read.columns import from_frame

        pairs, found = from_frame(lat, ("lat", "lon")) if lon is None else (None, None)
        data = validate.points(lat if pairs is None else pairs, [lon], widths=(2,))
        return cls._of(Metric.SPHERE, data, names=found if names is None else names, radius=radius)

    @classmethod
    def from_xy(
        cls,
        x: ArrayLike,
        y: ArrayLike | None = None,
        z: ArrayLike | None = None,
        *,
        names: Iterable[object] | None = None,
    ) -> Self:
        """Places in the plane or in space: columns, or one table of (x, y) or (x, y, z) rows.

        Distances are straight lines, and are not rounded.
        """
        if y is None and z is not None:
            raise InputError("a column of z needs columns of x and y")
        from icosian.places.read.columns import from_frame

        rows, found = from_frame(x, ("x", "y")) if y is None else (None, None)
        data = validate.points(x if rows is None else rows, [y, z], widths=(2, 3))
        return cls._of(Metric.EUCLIDEAN, data, names=found if names is None else names)

    @classmethod
    def from_matrix(cls, costs: ArrayLike, *, names: Iterable[object] | None = None) -> Self:
        """Places with a matrix of costs, from each row to each column. None is negative.

        None, NaN and inf mean that there is no link, and the diagonal is ignored.
        A data frame's column labels are the names, unless others are given.
        """
        costs, labels = validate.aligned(costs)
        data = validate.exact_floats(costs)
        return cls._of(Metric.MATRIX, data, names=labels if names is None else names)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return f"<Places: {len(self)}, {self._metric}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Places):
            return NotImplemented
        return (self._digest, self.names) == (other._digest, other.names)

    def __hash__(self) -> int:
        return hash(self._digest)


def name_of(places: Places, index: int) -> str:
    """A place's name or, without one, its number from 1."""
    return (places.names and places.names[index]) or str(index + 1)


def degrees_of(places: Places) -> Floats | None:
    """A row of (lat, lon) for each place, if they have those."""
    if places._source.roads:
        return places._source.roads.degrees
    if places._metric is Metric.GEO:
        return geo_degrees(places._data)
    return places._data if places._metric is Metric.SPHERE else None


def cost_array(places: Places, a: Indices, b: Indices) -> Floats:
    """The cost from each place in `a` to the one beside it in `b`."""
    if places._metric is Metric.MATRIX:
        return places._data[a, b]
    tails, heads = places._data.take(a, axis=0), places._data.take(b, axis=0)
    costs = distances(places._metric, tails, heads, places._radius)
    costs[a == b] = 0  # GEO's formula gives 1.
    return costs


def exact(costs: Floats, whole: bool) -> list[float]:
    """As a list, in which whole costs are ints. A missing link stays inf."""
    if whole and costs.max(initial=0) >= 2**62:
        return [cost if cost == math.inf else int(cost) for cost in costs.tolist()]
    return list(costs.astype(np.int64 if whole else np.float64).tolist())


def total(costs: Floats, whole: bool) -> float:
    """Exact for whole costs, and independent of their order otherwise."""
    return sum(exact(costs, whole)) if whole else math.fsum(costs.tolist())


def stops_of(order: Indices, closed: bool) -> Indices:
    """The places in the order of arrival: a closed trip comes back to its first."""
    return np.append(order, order[0]) if closed else order


def leg_costs(places: Places, order: Indices, closed: bool = True) -> Floats:
    stops = stops_of(order, closed)
    return cost_array(places, stops[:-1], stops[1:])


def legs(places: Places, order: Indices, closed: bool = True) -> list[float]:
    return exact(leg_costs(places, order, closed), places._whole)


def tour_length(places: Places, order: Indices, closed: bool = True) -> float:
    return total(leg_costs(places, order, closed), places._whole)


def _digest(heading: str, data: Floats, fixed: Indices) -> str:
    """Identifies the costs, whatever file they came from. Names play no part."""
    digest = hashlib.sha256(heading.encode())
    digest.update(np.ascontiguousarray(data, dtype="<f8").data)
    digest.update(fixed.astype("<i4").tobytes())
    return f"sha256:{digest.hexdigest()}"
