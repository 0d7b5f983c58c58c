"""`Lines`: many lines of points, in two arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from icosian.core.arrays import Flags, Floats, Indices, Integers
from icosian.geo.sphere import EARTH_RADIUS_KM


@dataclass(frozen=True, eq=False)
class Lines:
    """Line i runs through `points[starts[i]:starts[i + 1]]`: one or more rows of (x, y)."""

    points: Floats
    starts: Integers

    @classmethod
    def of(cls, lines: Sequence[Floats]) -> Self:
        starts = np.cumsum([0, *map(len, lines)])
        return cls(np.concatenate([np.zeros((0, 2)), *lines]), starts)

    @classmethod
    def between(cls, stops: Floats) -> Self:
        """A straight line from each of these points to the next."""
        points = np.stack([stops[:-1], stops[1:]], axis=1).reshape(-1, 2)
        return cls(points, np.arange(0, len(points) + 1, 2))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def line(self, number: int) -> Floats:
        return self.points[self.starts[number] : self.starts[number + 1]]

    def chosen(self, flags: Flags) -> "Lines":
        counts = np.diff(self.starts)
        return Lines(self.points[np.repeat(flags, counts)], np.append(0, np.cumsum(counts[flags])))

    def meeting(self, low: Floats, high: Floats) -> "Lines":
        """Those whose own bounding box meets this one."""
        if not len(self):
            return self
        lows, highs = (f.reduceat(self.points, self.starts[:-1]) for f in (np.minimum, np.maximum))
        return self.chosen(np.all((lows <= high) & (highs >= low), axis=1))

    def broken(self) -> Floats:
        """One line with NaN in the gaps, as matplotlib takes it."""
        return np.insert(self.points, self.starts[1:-1], np.nan, axis=0)


def without_repeats(line: Floats) -> Floats:
    """The line without the points that equal the one before."""
    kept: Floats = line[(np.diff(line, axis=0, prepend=np.nan) != 0).any(axis=1)]
    return kept


@dataclass(frozen=True, eq=False)
class Shapes:
    """Edge e runs through `points[starts[e]:starts[e + 1]]`, at least two, from tail to head.

    Points are rows of (x, y), which `on_earth` means (longitude, latitude).
    """

    points: Floats
    starts: Integers
    on_earth: bool

    @classmethod
    def straight(cls, tails: Floats, heads: Floats, *, on_earth: bool) -> Self:
        points = np.stack([tails, heads], axis=1).reshape(-1, 2)
        return cls(points, np.arange(0, len(points) + 1, 2), on_earth)

    def lengths(self) -> Floats:
        """Metres on the Earth, and otherwise the unit of the points."""
        if len(self.starts) == 1:
            return np.zeros(0)
        pieces = np.append(distances(self.points[:-1], self.points[1:], self.on_earth), 0)
        pieces[self.starts[1:] - 1] = 0
        return np.add.reduceat(pieces, self.starts[:-1])

    def ends(self) -> Floats:
        """Row 2e is edge e's tail, and row 2e + 1 its head."""
        rows: Integers = np.column_stack([self.starts[:-1], self.starts[1:] - 1]).ravel()
        return self.points[rows]

    def bearings(self) -> Floats:
        """For the same rows: degrees clockwise from north, into the edge. NaN if it has none."""
        inside = np.column_stack([self.starts[:-1] + 1, self.starts[1:] - 2]).ravel()
        ends = self.ends()
        east, north = (self.points[inside] - ends).T
        if self.on_earth:
            east = ((east + 180) % 360 - 180) * np.cos(np.radians(ends[:, 1]))
        degrees = np.degrees(np.arctan2(east, north)) % 360
        return np.where((east == 0) & (north == 0), np.nan, degrees)

    def along(self, edges: Indices, forward: Flags) -> "Shapes":
        """The shapes of these steps, each in the direction in which it is walked."""
        counts = np.diff(self.starts)[edges]
        starts = np.append(0, np.cumsum(counts))
        onward = np.arange(starts[-1]) - np.repeat(starts[:-1], counts)
        first = np.where(forward, self.starts[edges], self.starts[edges + 1] - 1)
        picked = np.repeat(first, counts) + onward * np.repeat(np.where(forward, 1, -1), counts)
        return Shapes(self.points[picked], starts, self.on_earth)

    def lines(self) -> list[Floats]:
        return np.split(self.points, self.starts[1:-1]) if len(self.points) else []

    def joined(self) -> Floats:
        """One line through all the shapes, without repeating the points that they share."""
        is_new = (np.diff(self.points, axis=0, prepend=np.nan) != 0).any(axis=1)
        line: Floats = self.points[is_new]
        return line


def distances(one: Floats, other: Floats, on_earth: bool) -> Floats:
    """Between rows of points. The haversine keeps its relative accuracy at any short distance."""
    east, north = (other - one).T
    if not on_earth:
        flat: Floats = np.hypot(east, north)
        return flat
    narrowing = np.cos(np.radians(one[..., 1])) * np.cos(np.radians(other[..., 1]))
    half = np.sin(np.radians(north) / 2) ** 2 + narrowing * np.sin(np.radians(east) / 2) ** 2
    half = half.clip(0, 1)
    metres: Floats = 2000 * EARTH_RADIUS_KM * np.arctan2(np.sqrt(half), np.sqrt(1 - half))
    return metres


def are_degrees(points: Floats) -> Flags:
    """Which rows could be (longitude, latitude)."""
    fits: Flags = (np.abs(points[:, 0]) <= 360) & (np.abs(points[:, 1]) <= 90)
    return fits
