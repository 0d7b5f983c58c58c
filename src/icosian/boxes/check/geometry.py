"""The checker's own way to tell which boxes hold which points.

A box is written as its *sides*: for each axis, minus its low coordinate and then its high one. A
point is written as the box that holds only it. So one box holds another, or a point, exactly when
none of its sides is smaller; and the bounding box of several is the largest of each side.
"""

import numpy as np

from icosian.core.arrays import Flags, Indices

FEW_POINTS = 2048  # So many are tested against all boxes at once. More are first split in two.


def as_sides(lows: Indices, highs: Indices) -> Indices:
    """The sides of the boxes with these corners. For points, give them as both corners."""
    return np.stack([-lows, highs], axis=2).reshape(len(lows), 2 * lows.shape[1])


def are_held(points: Indices, boxes: Indices) -> Flags:
    """For each point, whether some box holds it."""
    if not len(points):
        return np.zeros(0, dtype=bool)
    least, most = points.min(axis=0), points.max(axis=0)
    boxes = boxes[(boxes >= least).all(axis=1)]  # The others hold none of these points.
    if not len(boxes) or (boxes >= most).all(axis=1).any():
        return np.full(len(points), len(boxes) > 0)
    if len(points) <= FEW_POINTS:
        return _are_held_by_bits(points, boxes)
    held = np.empty(len(points), dtype=bool)
    order = np.argsort(points[:, np.argmax(most - least)])
    for half in np.array_split(order, 2):
        held[half] = are_held(points[half], boxes)
    return held


def _are_held_by_bits(points: Indices, boxes: Indices) -> Flags:
    """A set of points is a row of 64-bit words, with one bit for each point."""
    words, places = np.divmod(np.arange(len(points), dtype=np.uint64), np.uint64(64))
    singles = np.zeros((len(points), words[-1].item() + 1), dtype=np.uint64)
    singles[np.arange(len(points)), words] = np.uint64(1) << places
    contents = np.tile(np.bitwise_or.reduce(singles), (len(boxes), 1))  # What each box holds.
    for limits, coordinates in zip(boxes.T, points.T, strict=True):
        # Row i of `beyond` is the set of the points from the i-th in ascending order onwards.
        order = np.argsort(coordinates)
        beyond = np.bitwise_or.accumulate(singles[order[::-1]])[::-1]
        cutting = np.flatnonzero(limits < coordinates.max())
        contents[cutting] &= ~beyond[np.searchsorted(coordinates[order], limits[cutting], "right")]
    return np.asarray((singles & np.bitwise_or.reduce(contents)).any(axis=1))
