"""Finding the pairs of sites whose edge may have a low reduced cost, without trying every pair.

The sites lie in a tree of boxes. Two boxes are passed over if the caller shows that no edge between
them can matter, and otherwise each is halved. Which sites share a box affects only the speed.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.geo.sphere import unit_vectors
from icosian.places.metrics import Metric, flat_distances
from icosian.tours.model import SymmetricTsp

PAIRS_AT_ONCE = 2**16

Pairs = tuple[Integers, Integers]  # tails and heads, each tail below its head


class BoxPairs(NamedTuple):
    """What holds for every edge between two boxes, for many such pairs."""

    lengths: Floats  # No edge is shorter.
    loads: Integers  # the largest in the one box
    other_loads: Integers  # and in the other
    firsts: Integers  # the lowest site in either
    lasts: Integers  # and the highest


def all_pairs(size: int) -> Iterator[Pairs]:
    sites, rows = np.arange(size), max(PAIRS_AT_ONCE // size, 16)
    for start in range(0, size - 1, rows):
        tails, heads = np.divmod(np.flatnonzero(sites[start : start + rows, None] < sites), size)
        yield tails + start, heads


class SiteBoxes:
    """Box i of height h holds `sites[i << h : (i + 1) << h]`. The dummy is in no box.

    The metric must be one of `BOXED_METRICS`. Site i is node `order[i]`.
    """

    def __init__(self, tsp: SymmetricTsp, order: Indices) -> None:
        self._places = tsp.places
        self._dummies = np.flatnonzero(order == tsp.dummy)
        sites = np.flatnonzero(order != tsp.dummy)
        points = tsp.places.array[order[sites]]
        points = unit_vectors(points) if tsp.metric is Metric.SPHERE else points
        arranged = _arranged(points)
        self._sites, points = sites[arranged], points[arranged]
        self._lows, self._highs = _by_height(np.minimum, points), _by_height(np.maximum, points)
        self._firsts = _by_height(np.minimum, self._sites)
        self._lasts = _by_height(np.maximum, self._sites)

    def pairs(self, loads: Integers, may_matter: Callable[[BoxPairs], Flags]) -> Iterator[Pairs]:
        """Each pair of sites once, but for those in two boxes that fail the test.

        A pin is taken to be as long as its ends are apart, so it may be passed over.
        """
        for dummy in self._dummies:
            yield np.minimum(self._sites, dummy), np.maximum(self._sites, dummy)
        most = _by_height(np.maximum, loads[self._sites])
        at_once = max(PAIRS_AT_ONCE, len(loads)) // 2  # A test also takes time for each site.
        pending = [(len(most) - 1, np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int64))]
        while pending:
            height, a, b = pending.pop()
            if len(a) > at_once:
                pending.append((height, a[at_once:], b[at_once:]))
            height -= 1
            a = np.add.outer(2 * a[:at_once], [0, 0, 1, 1]).ravel()
            b = np.add.outer(2 * b[:at_once], [0, 1, 0, 1]).ravel()
            exists = (a <= b if height else a < b) & (b < len(most[height]))
            a, b = a[exists], b[exists]
            firsts = np.minimum(self._firsts[height][a], self._firsts[height][b])
            lasts = np.maximum(self._lasts[height][a], self._lasts[height][b])
            if height == 0:
                yield firsts, lasts
                continue
            lengths = self._least_lengths(height, a, b)
            stays = may_matter(BoxPairs(lengths, most[height][a], most[height][b], firsts, lasts))
            pending.append((height, a[stays], b[stays]))

    def _least_lengths(self, height: int, a: Integers, b: Integers) -> Floats:
        """For each two boxes, a length that `distances` is not below for any points in them.

        In a flat metric, each operation is correctly rounded and never gives less for more. So the
        same operations on the gaps between the boxes need no margin.
        """
        lows, highs = self._lows[height], self._highs[height]
        gaps = np.maximum(lows.take(a, 0) - highs.take(b, 0), lows.take(b, 0) - highs.take(a, 0))
        gaps = np.maximum(gaps, 0)
        if self._places.metric is not Metric.SPHERE:
            return flat_distances(self._places.metric, gaps)
        # The margin is a thousand times the error of unit vectors, chords and angles.
        half_chords = flat_distances(Metric.EUCLIDEAN, gaps) / 2 - 1e-12
        lengths: Floats = self._places.radius * 2 * np.arcsin(half_chords.clip(0, 1))
        return lengths


def _arranged(points: Floats) -> Integers:
    """An order of the points in which each box is halved across its longest side."""
    size = len(points)
    order = positions = np.arange(size)
    ranks = np.argsort(np.argsort(points, axis=0), axis=0)
    for height in range((size - 1).bit_length(), 1, -1):
        here, starts = points.take(order, 0), positions[:: 1 << height]
        sides = np.maximum.reduceat(here, starts) - np.minimum.reduceat(here, starts)
        boxes = positions >> height
        order = order[np.argsort(boxes * size + ranks[order, sides.argmax(axis=1)[boxes]])]
    return order


def _by_height(combine: np.ufunc, values: NDArray[Any]) -> list[NDArray[Any]]:
    """The least or the greatest of the values in each box, for each height."""
    heights = [values]
    while len(below := heights[-1]) > 1:
        heights.append(combine.reduceat(below, np.arange(0, len(below), 2)))
    return heights
