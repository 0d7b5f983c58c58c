"""`Board`: cells of one shape, which of their sides touch, and the turns that keep it in place.

In the plane, y points down, angles are in degrees clockwise from straight up, and the centres of
cells that touch are 1 apart. A cell's sides count clockwise from the one that starts at the top.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.arrays import Floats, Integers

TRIANGLE, SQUARE, HEXAGON = 3, 4, 6
SHAPES = {TRIANGLE: "triangle", SQUARE: "square", HEXAGON: "hexagon"}
OUTSIDE = -1

Cell = tuple[int, int]


class Turn(NamedTuple):
    """A turn of the whole board: where each cell goes, and by how many sides its tile turns."""

    targets: Integers
    shifts: Integers


@dataclass(frozen=True)
class Board:
    """Squares and triangles are at (column, row); a triangle points up if their sum is even.

    Hexagons have flat tops and axial coordinates: the second grows downwards, and the first
    towards the lower right.
    """

    sides: int
    cells: tuple[Cell, ...]
    name: str = field(compare=False)  # or its mask

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def numbers(self) -> dict[Cell, int]:
        return {cell: number for number, cell in enumerate(self.cells)}

    @cached_property
    def centres(self) -> Floats:
        x, y = np.array(self.cells, dtype=np.float64).T
        if self.sides == HEXAGON:
            y = y + x / 2
        elif self.sides == TRIANGLE:
            y = 1.5 * y + 1 - (x + y) % 2 / 2
        return np.column_stack([x * self._column_width, y])

    @cached_property
    def directions(self) -> Integers:
        """The way in which each side of each cell faces."""
        points_up = np.array([self.sides == TRIANGLE and sum(cell) % 2 == 0 for cell in self.cells])
        directions: Integers = np.add.outer(60 * points_up, np.arange(0, 360, 360 // self.sides))
        return directions

    @cached_property
    def neighbours(self) -> Integers:
        """The cell beyond each side of each cell, or OUTSIDE."""
        return self._cells_at(self.centres[:, None] + heading(self.directions))

    @cached_property
    def facing(self) -> Integers:
        """Which of that neighbour's sides it touches."""
        return self._side(self.neighbours, self.directions + 180)

    @cached_property
    def centre(self) -> int | None:
        """The cell at the very middle, if there is one."""
        cell = int(self._cells_at(self.centres.mean(axis=0)))
        return None if cell == OUTSIDE else cell

    @cached_property
    def turns(self) -> list[Turn]:
        """Each turn that puts every cell on a cell, from the one by nothing."""
        return self._motions(1)

    @cached_property
    def mirrors(self) -> list[Turn]:
        """The same for the board's mirror image, whose tiles have their sides in reverse."""
        return self._motions(-1)

    def _motions(self, sense: int) -> list[Turn]:
        middle, turns = self.centres.mean(axis=0), []
        points = (self.centres - middle) * (sense, 1)
        for angle in range(0, 360, 90 if self.sides == SQUARE else 60):
            turned = points @ np.array([heading(angle + 90), heading(angle + 180)])
            targets, tops = self._cells_at(middle + turned), sense * self.directions[:, 0] + angle
            shifts = self._side(targets, tops)
            is_aligned = self.directions[targets, shifts] == tops % 360
            if (targets != OUTSIDE).all() and is_aligned.all():
                turns.append(Turn(targets, shifts))
        return turns

    @property
    def _column_width(self) -> float:
        return 1 if self.sides == SQUARE else 3**0.5 / 2

    def _side(self, cells: Integers, directions: Integers) -> Integers:
        sides: Integers = (directions - self.directions[cells, 0]) % 360 * self.sides // 360
        return sides

    def _cells_at(self, points: Floats) -> Integers:
        def keys(points: Floats) -> list[tuple[float, ...]]:
            whole = (points.reshape(-1, 2) / (self._column_width, 0.5)).round(6)
            return list(map(tuple, whole.tolist()))

        known = {key: cell for cell, key in enumerate(keys(self.centres))}
        return np.array([known.get(key, OUTSIDE) for key in keys(points)]).reshape(
            points.shape[:-1]
        )


def heading(degrees: ArrayLike) -> Floats:
    """A step of length 1 in each direction."""
    angles = np.radians(degrees)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=-1)


def cell_text(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"
