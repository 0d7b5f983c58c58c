"""What places must satisfy. They are checked here, once, so that kernels need not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.arrays import Floats, Indices, as_floats, first, is_real, is_whole
from icosian.core.errors import InputError
from icosian.places.metrics import Metric, unit_vectors

MOST_PLACES = 10_000_000
MOST_MATRIX_PLACES = 15_000
# Squares and sums of these stay far from overflow and underflow.
LARGEST = 1e100
SMALLEST_EXTENT = 1e-100
# TSPLIB's distances are whole numbers, which a float holds exactly only up to 2**53.
LARGEST_TSPLIB_COORDINATE = 1e13
# The two ways of computing one real distance may differ by this part of it, from rounding.
ROUNDING = 1e-9


def count(places: int, *, as_matrix: bool) -> None:
    """Readers call this before they allocate anything."""
    most, kind = (MOST_MATRIX_PLACES, " in a matrix") if as_matrix else (MOST_PLACES, "")
    if places > most:
        raise InputError(f"{places:,} places are more than the limit of {most:,}{kind}")
    if places < 1:
        raise InputError("there are no places")


def size(metric: Metric, data: Floats, names: Sequence[str] | None) -> None:
    count(len(data) if data.ndim else 0, as_matrix=metric is Metric.MATRIX)
    if metric is Metric.MATRIX and data.shape != (len(data), len(data)):
        raise InputError(f"a matrix of costs must be square, not of shape {data.shape}")
    if names is not None and len(names) != len(data):
        raise InputError(f"there are {len(data)} places but {len(names)} names")


def points(one: ArrayLike, others: Sequence[ArrayLike | None], widths: tuple[int, ...]) -> Floats:
    """Rows of coordinates, from such rows or from their columns."""
    data, *rest = (as_floats(part, "coordinates") for part in (one, *others) if part is not None)
    if rest:
        if data.ndim != 1 or any(data.shape != column.shape for column in rest):
            shapes = " and ".join(str(column.shape) for column in (data, *rest))
            raise InputError(
                f"the coordinates must be columns of one length, not of shapes {shapes}"
            )
        return np.column_stack([data, *rest])
    if data.size and (data.ndim != 2 or data.shape[1] not in widths):
        needed = "two or three" if 3 in widths else "two"
        raise InputError(f"each place needs {needed} coordinates, but the shape is {data.shape}")
    return data if data.size else data.reshape(0, 2)


def coordinates(metric: Metric, data: Floats) -> None:
    if at := first(~np.isfinite(data)):
        raise InputError(f"a coordinate is {data[at]}, not a finite number", row=at[0])
    if metric is Metric.SPHERE:
        _degrees(data[:, 0], data[:, 1])
    largest = {Metric.EUCLIDEAN: LARGEST, Metric.GEO: 360}.get(metric, LARGEST_TSPLIB_COORDINATE)
    if at := first(np.abs(data) > largest):
        raise InputError(f"the coordinate {data[at]:g} is past the limit of {largest:g}", row=at[0])
    points = unit_vectors(data) if metric is Metric.SPHERE else data
    if 0 < np.ptp(points, axis=0).max() < SMALLEST_EXTENT:
        raise InputError(f"the places all lie within {SMALLEST_EXTENT:g}: use a smaller unit")


def _degrees(lat: Floats, lon: Floats) -> None:
    if at := first(np.abs(lat) > 90):
        cause = f"the latitude {lat[at]:.10g} is not between -90 and 90"
        if np.abs(lon).max() <= 90 and np.abs(lat).max() <= 360:
            cause += "; every longitude is, so the two may be swapped"
        raise InputError(cause, row=at[0])
    if at := first(np.abs(lon) > 360):
        raise InputError(f"the longitude {lon[at]:.10g} is not between -360 and 360", row=at[0])


def radius(value: float) -> float:
    if not (is_real(value) and SMALLEST_EXTENT <= value <= LARGEST):
        raise InputError(
            f"the radius must be from {SMALLEST_EXTENT:g} to {LARGEST:g}, not {value!r}"
        )
    return float(value)


def matrix(costs: Floats, names: Sequence[str] | None) -> None:
    """Check the costs, and write each missing link as inf."""
    costs[np.isnan(costs)] = np.inf
    are_links = costs < np.inf
    if at := first((costs < 0) | (costs > LARGEST) & are_links):
        ends = [repr(names[end]) if names else f"place {end + 1}" for end in at]
        raise InputError(
            f"the cost from {ends[0]} to {ends[1]} is {costs[at]:g}: costs must be from 0 to "
            f"{LARGEST:g}, or blank or inf for a missing link",
            row=at[0],
        )
    if 0 < costs.max(where=are_links, initial=0) < SMALLEST_EXTENT:
        raise InputError(f"the costs are all below {SMALLEST_EXTENT:g}: use a smaller unit")


def symmetrised(costs: Floats) -> bool:
    """Whether the two ways only ever differ by rounding. If so, each link keeps the smaller."""
    uneven = np.flatnonzero((costs != costs.T).any(axis=1)).tolist()
    for a in uneven:
        there, back = costs[a], costs[:, a]
        both_whole = (there == np.floor(there)) & (back == np.floor(back))
        allowed = np.minimum(there, back) * np.where(both_whole, 1, 1 + ROUNDING)
        if (np.maximum(there, back) > allowed).any():
            return False
    for a in uneven:
        costs[a] = costs[:, a] = np.minimum(costs[a], costs[:, a])
    return True


def fixed_edges(edges: ArrayLike, size: int, *, symmetric: bool) -> Indices:
    """Each once, and sorted. Whether a tour can hold them all is for the solver to say."""
    ends = np.array(edges, dtype=np.int64).reshape(-1, 2)
    if at := first((ends < 0) | (ends >= size) | (ends == ends[:, ::-1])):
        raise InputError(f"a fixed edge must join two of the {size:,} places", row=at[0])
    return np.unique(np.sort(ends, axis=1) if symmetric else ends, axis=0).astype(np.int32)


def aligned(costs: Any) -> tuple[ArrayLike, list[str] | None]:
    """A matrix and its labels. A data frame's columns are put in the order of its rows."""
    if not hasattr(costs, "columns"):
        return costs, None
    columns, rows = list(costs.columns), list(getattr(costs, "index", ()))
    if len(rows) == len(set(rows)) == len(columns) and set(rows) == set(columns):
        costs, columns = costs[rows], rows
    return costs, None if columns == list(range(len(columns))) else list(map(str, columns))


def exact_floats(costs: ArrayLike) -> Floats:
    """The costs as floats. An integer that this would change is refused: `optimal` is exact."""
    floats = as_floats(costs, "costs")
    if floats.ndim == 2 and floats.size and (large := np.argwhere(floats >= 2**53)).size:
        given = costs if isinstance(costs, list | tuple) else np.asarray(costs)
        for a, b in large[large[:, 0] != large[:, 1]].tolist():
            cost = given[a][b]
            if is_whole(cost) and int(cost) != int(floats[a, b]):
                raise InputError(
                    f"the cost {cost} is above 2**53 and cannot be held exactly", row=a
                )
    return floats
