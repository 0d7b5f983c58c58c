"""`Places`: the places of a tour and the cost of going from one to another."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.arrays import Floats, Indices
from icosian.core.earth import EARTH_RADIUS_KM
from icosian.core.frozen import Frozen
from icosian.files.tables import Table
from icosian.tours import validate
from icosian.tours.columns import from_frame
from icosian.tours.metrics import Metric, distances


@dataclass(frozen=True, kw_only=True)
class Source:
    """What a file said besides the problem itself, and how it was read."""

    options: Mapping[str, Any] = field(default_factory=dict)
    table: Table | None = None  # the user's own rows, one a place
    columns: tuple[str, ...] = ()  # the headings that coordinates and names came from
    layout: Floats | None = None  # where to draw the places of a matrix


class Places(Frozen):
    """Places to visit, with a symmetric cost between every two. Immutable and picklable.

    Make one with `from_latlon`, `from_xy`, `from_matrix` or `icosian.read_places`. `len(places)`
    is their number; `names` and `unit` are public, and the other attributes are not.

    >>> len(Places.from_xy([(0, 0), (3, 4)], names=["home", "work"]))
    2
    """

    names: tuple[str, ...] | None
    unit: str | None
    _metric: Metric
    _data: Floats  # a row of coordinates for each place, or the matrix
    _radius: float
    _whole: bool  # whether every cost is an integer
    _digest: str
    _source: Source

    def __init__(
        self,
        metric: Metric,
        data: Floats,
        *,
        names: Iterable[object] | None = None,
        radius: float | None = None,
        source: Source | None = None,
    ) -> None:
        """Check `data` and take it over. Not public: use one of the `from_` methods."""
        labels = None if names is None else tuple(map(str, names))
        validate.size(metric, data, labels)
        if metric is Metric.MATRIX:
            np.fill_diagonal(data, 0)
            validate.matrix(data, labels)
            whole = all((row == np.floor(row)).all() for row in data)
        else:
            validate.coordinates(metric, data)
            whole = metric not in (Metric.EUCLIDEAN, Metric.SPHERE)
        on_earth = metric is Metric.SPHERE and radius is None
        radius = EARTH_RADIUS_KM if radius is None else validate.radius(radius)
        self.__setstate__(
            {
                "names": labels,
                "unit": "km" if on_earth or metric is Metric.GEO else None,
                "_metric": metric,
                "_data": data,
                "_radius": radius,
                "_whole": bool(whole),
                "_digest": _digest(metric, data, radius),
                "_source": source or Source(),
            }
        )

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
        pairs, found = from_frame(lat, ("lat", "lon")) if lon is None else (None, None)
        data = validate.pairs(lat if pairs is None else pairs, lon)
        return cls(Metric.SPHERE, data, names=found if names is None else names, radius=radius)

    @classmethod
    def from_xy(
        cls, x: ArrayLike, y: ArrayLike | None = None, *, names: Iterable[object] | None = None
    ) -> Self:
        """Places in the plane: two columns, or one table of (x, y) rows. Nothing is rounded."""
        pairs, found = from_frame(x, ("x", "y")) if y is None else (None, None)
        data = validate.pairs(x if pairs is None else pairs, y)
        return cls(Metric.EUCLIDEAN, data, names=found if names is None else names)

    @classmethod
    def from_matrix(cls, costs: ArrayLike, *, names: Iterable[object] | None = None) -> Self:
        """Places with a symmetric matrix of costs, none negative. The diagonal is ignored.

        A data frame's column labels are the names, unless others are given.
        """
        costs, labels = validate.aligned(costs)
        data = validate.exact_floats(costs)
        return cls(Metric.MATRIX, data, names=labels if names is None else names)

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


def cost_array(places: Places, a: Indices, b: Indices) -> Floats:
    """The cost from each place in `a` to the one beside it in `b`."""
    if places._metric is Metric.MATRIX:
        return places._data[a, b]
    tails, heads = places._data.take(a, axis=0), places._data.take(b, axis=0)
    costs = distances(places._metric, tails, heads, places._radius)
    costs[a == b] = 0  # GEO's formula gives 1.
    return costs


def costs_between(places: Places, a: Indices, b: Indices) -> list[float]:
    """The same as a list, in which whole costs are exact ints."""
    costs: list[float] = cost_array(places, a, b).tolist()
    return list(map(int, costs)) if places._whole else costs


def legs(places: Places, order: Indices) -> list[float]:
    """The cost from each stop to the next, and from the last back to the first."""
    return costs_between(places, order, np.roll(order, -1))


def tour_length(places: Places, order: Indices) -> float:
    """The sum of the legs: exact for whole costs, and independent of their order otherwise."""
    return sum(legs(places, order)) if places._whole else math.fsum(legs(places, order))


def _digest(metric: Metric, data: Floats, radius: float) -> str:
    """Identifies the costs, whatever file they came from. Names play no part."""
    sphere = f" {radius.hex()}" if metric is Metric.SPHERE else ""
    digest = hashlib.sha256(f"{metric} {data.shape[0]} {data.shape[1]}{sphere}\n".encode())
    digest.update(np.ascontiguousarray(data, dtype="<f8").data)
    return f"sha256:{digest.hexdigest()}"
