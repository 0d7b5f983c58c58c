"""The straight lines on which a square can be crossed."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Integers

Plane = NDArray[np.complex128]

# Lines join each pair of entrances, so from this many on only an even sample is taken.
MOST_ENTRANCES = 64


def crossings(
    outline: Sequence[tuple[Integers, Floats]], map_nodes: Integers, map_visits: Integers
) -> Iterator[tuple[Integers, Floats]]:
    """The two nodes and the two points of each line between entrances that stays inside the square.

    `outline` has the nodes and points of the lines around it and its holes. An entrance is a node
    that the map's lines visit more often than these do. An outline with a gap has no inside.
    """
    sides = np.vstack([np.column_stack([refs[:-1], refs[1:]]) for refs, _ in outline])
    corners = np.vstack([np.stack([line[:-1], line[1:]], axis=1) for _, line in outline])
    nodes, first, degrees = np.unique(sides, return_index=True, return_counts=True)
    if not len(nodes) or (degrees % 2).any() or np.isnan(corners).any():
        return
    own, own_visits = np.unique(np.concatenate([refs for refs, _ in outline]), return_counts=True)
    entrances = own[map_visits[np.searchsorted(map_nodes, own)] > own_visits]
    chosen = np.flatnonzero(np.isin(nodes, entrances))
    chosen = chosen[np.argsort(first[chosen])][:: 1 + len(chosen) // MOST_ENTRANCES]
    nodes, points = nodes[chosen], corners.reshape(-1, 2)[first[chosen]]
    # As complex numbers, in units of OpenStreetMap's last digit, so that products are exact.
    plane = np.round((corners - corners[0, 0]) * 1e7) @ [1, 1j]
    doors, (tails, heads) = plane.ravel()[first[chosen]], plane.T
    for one, start in enumerate(doors[:-1]):
        ends = doors[one + 1 :, None]
        lines = ends - start
        # The line may neither cross a side, nor touch a corner other than at its own ends.
        is_across = (_side(lines, tails - start) * _side(lines, heads - start) < 0) & (
            _side(heads - tails, start - tails) * _side(heads - tails, ends - tails) < 0
        )
        is_clear = ~(is_across | _is_within(start, ends, tails) | _is_within(start, ends, heads))
        middles = (start + ends) / 2
        is_clear &= ~_is_within(tails, heads, middles)  # It would be a side itself.
        # A point is inside if a ray from it to the east crosses an odd number of sides.
        is_level = (tails.imag > middles.imag) != (heads.imag > middles.imag)
        is_east = (_side(heads - tails, middles - tails) > 0) == (heads.imag > tails.imag)
        is_inside = (is_level & is_east).sum(axis=1) % 2 == 1
        for other in (np.flatnonzero(is_clear.all(axis=1) & is_inside) + one + 1).tolist():
            yield nodes[[one, other]], points[[one, other]]


def _side(line: Plane, point: Plane) -> Floats:
    """1 if the point is to the left of the line from 0, -1 if to the right, and 0 if on it."""
    return np.sign((np.conj(line) * point).imag)


def _is_within(start: Plane, end: Plane, point: Plane) -> Flags:
    """Whether the point lies on the line, and at neither of its ends."""
    product = np.conj(start - point) * (end - point)
    is_within: Flags = (product.imag == 0) & (product.real < 0)
    return is_within
