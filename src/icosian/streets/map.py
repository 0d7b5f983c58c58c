"""From the streets of a map to a `Network`, whatever format they came in."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Floats, Indices, Integers
from icosian.core.errors import InputError
from icosian.geo.polylines import Shapes
from icosian.routes.model import Network, Source
from icosian.routes.read.labels import clean_name
from icosian.routes.read.options import Reading


class Street(NamedTuple):
    """What the edges of one way or feature have in common."""

    origin: object
    name: str
    oneway: int
    required: bool = True


class Pieces(NamedTuple):
    shapes: Shapes
    lines: Indices  # the line that each piece is part of
    ends: Integers  # for each piece, the indices of its first and last point among those given


def split_lines(points: Floats, nodes: Integers, lines: Indices, *, on_earth: bool) -> Pieces:
    """Cut lines wherever they share a node. Each point has its node and its line, in order."""
    is_first = np.diff(lines, prepend=-1) != 0
    kept = np.flatnonzero(is_first | (nodes != np.roll(nodes, 1)))
    kept = kept[np.bincount(lines[kept], minlength=1)[lines[kept]] > 1]
    nodes, lines = nodes[kept], lines[kept]
    _, places, visits = np.unique(nodes, return_inverse=True, return_counts=True)
    is_end = (np.diff(lines, prepend=-1) != 0) | (np.diff(lines, append=-1) != 0)
    cuts = np.flatnonzero(is_end | (visits[places] > 1))
    ends = np.column_stack([cuts[:-1], cuts[1:]])[lines[cuts[:-1]] == lines[cuts[1:]]]
    counts = ends[:, 1] - ends[:, 0] + 1
    starts = np.append(0, np.cumsum(counts))
    picked = np.arange(starts[-1]) + np.repeat(ends[:, 0] - starts[:-1], counts)
    return Pieces(Shapes(points[kept[picked]], starts, on_earth), lines[ends[:, 0]], kept[ends])


def map_network(
    ends: Sequence[Hashable],
    shapes: Shapes,
    streets: Sequence[Street],
    reading: Reading,
    *,
    origin: str,
    lengths: Floats | None = None,
    unit: str | None = None,
    warnings: Sequence[str] = (),
) -> Network:
    """There is a street for each edge. If `directed`, each direction of it is an edge."""
    if not streets:
        raise InputError(f"it has no street that counts with --mode {reading.mode}")
    oneway = np.array([street.oneway for street in streets])
    if reading.directed:
        edges = np.repeat(np.arange(len(streets), dtype=np.int32), 2 - np.abs(oneway))
        is_second = np.diff(edges, prepend=-1) == 0
        oneway = np.where(is_second | (oneway[edges] < 0), -1, 1)
        ends = [ends[2 * edge + side] for edge in edges.tolist() for side in (0, 1)]
        shapes = shapes.along(edges, np.ones(len(edges), dtype=bool))
        streets = [streets[edge] for edge in edges.tolist()]
        lengths = None if lengths is None else lengths[edges]
    return Network._of(
        ends,
        lengths=lengths,
        oneway=oneway,
        required=[street.required for street in streets],
        names=[clean_name(street.name) for street in streets],
        shapes=shapes,
        unit=unit,
        source=Source(
            options=reading.options,
            warnings=tuple(warnings),
            origin=origin,
            origins=tuple(street.origin for street in streets),
        ),
    )
