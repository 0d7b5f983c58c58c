"""`Lines`: many lines of points, in two arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from icosian.core.arrays import Flags, Floats, Integers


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
