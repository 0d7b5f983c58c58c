"""`Board`: cells of one shape, which of their sides touch, and the boards that have names.

In the plane, y points down, angles are in degrees clockwise from straight up, and the centres of
cells that touch are 1 apart. A cell's sides count clockwise from the one that starts at the top.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import isqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from icosian.core.arrays import Floats, Integers
from icosian.core.errors import InputError, argument, excerpt
from icosian.core.wording import counted, some_of

TRIANGLE, SQUARE, HEXAGON = 3, 4, 6
SHAPES = {TRIANGLE: "triangle", SQUARE: "square", HEXAGON: "hexagon"}
OUTSIDE = -1  # In place of a cell's number.
MOST_CELLS = 1024
BOARD_NAMES = "WxH, flower, hexagon:N, triangle:N, or a mask of # and ."

_RECTANGLE = re.compile(r"(\d{1,9}) *[x\xd7*] *(\d{1,9})")
_FIGURE = re.compile(r"(hex|hexagon|triangle)[ :=-]*(\d{1,9})")
_MASK = re.compile(r"[.\s/]*#[#.\s/]*")

Cell = tuple[int, int]


class BoardSymmetry(NamedTuple):
    """A rotation or a reflection that maps the board to itself."""

    targets: Integers  # Where each cell goes.
    turns: Integers  # By how many sides the tile of each cell turns.


@dataclass(frozen=True)
class Board:
    """Squares and triangles are at (column, row); a triangle points up if their sum is even.

    Hexagons have flat tops and axial coordinates: the second grows downwards, and the first
    towards the lower right.
    """

    sides: int
    cells: tuple[Cell, ...]
    name: str = field(compare=False)  # For a board with no name, its mask.

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def numbers(self) -> dict[Cell, int]:
        """The index of each cell in `cells`."""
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
        """The angle at which each side of each cell faces outwards."""
        points_up = np.array([self.sides == TRIANGLE and sum(cell) % 2 == 0 for cell in self.cells])
        directions: Integers = np.add.outer(60 * points_up, np.arange(0, 360, 360 // self.sides))
        return directions

    @cached_property
    def neighbours(self) -> Integers:
        """The cell beyond each side of each cell, or OUTSIDE."""
        return self._cells_at(self.centres[:, None] + heading(self.directions))

    @cached_property
    def facing(self) -> Integers:
        """For each side of each cell, the side of the neighbour that it touches."""
        return self._side(self.neighbours, self.directions + 180)

    @cached_property
    def centre(self) -> int | None:
        """The cell at the very middle, if there is one."""
        cell = int(self._cells_at(self.centres.mean(axis=0)))
        return None if cell == OUTSIDE else cell

    @cached_property
    def rotations(self) -> list[BoardSymmetry]:
        """Each rotation that maps the board to itself. The first is the identity."""
        return self._symmetries(1)

    @cached_property
    def reflections(self) -> list[BoardSymmetry]:
        """Each reflection that maps the board to itself. It reverses each tile's sides."""
        return self._symmetries(-1)

    def _symmetries(self, sense: int) -> list[BoardSymmetry]:
        middle, found = self.centres.mean(axis=0), []
        points = (self.centres - middle) * (sense, 1)
        for angle in range(0, 360, 90 if self.sides == SQUARE else 60):
            rotated = points @ np.array([heading(angle + 90), heading(angle + 180)])
            targets, tops = self._cells_at(middle + rotated), sense * self.directions[:, 0] + angle
            turns = self._side(targets, tops)
            is_aligned = self.directions[targets, turns] == tops % 360
            if (targets != OUTSIDE).all() and is_aligned.all():
                found.append(BoardSymmetry(targets, turns))
        return found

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
        cells = [known.get(key, OUTSIDE) for key in keys(points)]
        return np.reshape(cells, points.shape[:-1])


def heading(degrees: ArrayLike) -> Floats:
    """A step of length 1 in each direction."""
    angles = np.radians(degrees)
    return np.stack([np.sin(angles), -np.cos(angles)], axis=-1)


def cell_text(cell: Cell) -> str:
    return f"{cell[0]},{cell[1]}"


def is_board(text: str) -> bool:
    """Whether this is a board's name, or a mask."""
    return usual_sides(text) is not None


def usual_sides(text: str) -> int | None:
    """How many sides this board's cells usually have, or None if the text is no board."""
    name = text.strip().lower()
    if figure := _FIGURE.fullmatch(name):
        return TRIANGLE if figure[1] == "triangle" else HEXAGON
    if name == "flower":
        return HEXAGON
    return SQUARE if _RECTANGLE.fullmatch(name) or _MASK.fullmatch(name) else None


def make_board(text: str, sides: int) -> Board:
    """The board with this name or mask, made of cells with this many sides."""
    if not (isinstance(text, str) and is_board(text)):
        raise InputError(f"the board {excerpt(text)} is not one of {BOARD_NAMES}")
    name, cells = _cells(text, sides)
    kept = sorted(islice(cells, MOST_CELLS + 1), key=lambda cell: cell[::-1])
    if not 0 < len(kept) <= MOST_CELLS:
        raise InputError(f"a board has 1 to {MOST_CELLS:,} cells, and {excerpt(name)} does not")
    return Board(sides, tuple(kept), name)


def board_for_tiles(
    text: str | None, count: int, sides: int, *, rim_labels: int | None, fixed: bool
) -> Board:
    """The board with this name or mask, or else the implied one. The tiles must fill it."""
    if fixed and sides == TRIANGLE:
        cause = "triangles cannot be fixed: they have to turn to point up and down"
        raise InputError(f"{cause}, so leave out {argument('fixed')}")
    if text is None:
        return _implied_board(count, sides, rim_labels, fixed)
    if len(board := make_board(text, sides)) != count:
        have = f"{counted(len(board), 'cell')}, but there are {counted(count, 'tile')}"
        raise InputError(f"the board {excerpt(board.name)} has {have}")
    return board


def _implied_board(count: int, sides: int, rim_labels: int | None, fixed: bool) -> Board:
    """The one usual board for this many tiles.

    A square is preferred to other rectangles, and those to a single row. `rim_labels` is how many
    sides have the rim's label, if there is one. Boards that would need more are ruled out.
    """
    sizes = range(1, isqrt(count) + 1)
    if sides != SQUARE:
        figures = ("hexagon", "triangle") if sides == TRIANGLE else ("hexagon",)
        names = [f"{figure}:{size}" for figure in figures for size in sizes]
        names = [name for name in names if _has_cells(name, sides, count)]
    else:
        heights = [size for size in sizes if count % size == 0]
        heights = heights[-1:] if heights[-1] ** 2 == count else heights[1:] or heights
        shapes = [(count // height, height) for height in reversed(heights)]
        shapes += [shape[::-1] for shape in shapes if fixed and shape[0] != shape[1]]
        names = [f"{width}x{height}" for width, height in shapes]
    boards = [make_board(name, sides) for name in names]
    if rim_labels is not None:
        framed = [one for one in boards if (one.neighbours == OUTSIDE).sum() <= rim_labels]
        boards = framed or boards
    if len(boards) != 1:
        fitting = some_of([board.name for board in boards]) or "no usual board"
        tiles = counted(count, SHAPES[sides])
        raise InputError(f"{tiles} fit {fitting}; choose with {argument('board')}")
    return boards[0]


def _has_cells(name: str, sides: int, count: int) -> bool:
    return len(list(islice(_cells(name, sides)[1], count + 1))) == count


def _cells(text: str, sides: int) -> tuple[str, Iterable[Cell]]:
    """The board's standard name, and its cells. They come lazily, as there may be far too many."""
    name = text.strip().lower().replace("flower", "hexagon:2" if sides == HEXAGON else "flower")
    if _MASK.fullmatch(name):
        rows = _mask_rows(text)
        marked = ((x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#")
        return "/".join(rows), _from_columns(marked, sides)
    if rectangle := _RECTANGLE.fullmatch(name):
        width, height = map(int, rectangle.groups())
        every = (divmod(number, height) for number in range(width * height))
        return f"{width}x{height}", _from_columns(every, sides)
    figure = _FIGURE.fullmatch(name)
    if not figure or sides == SQUARE:
        raise InputError(f"the board {excerpt(name)} cannot be made of {SHAPES[sides]}s")
    size = int(figure[2])
    if figure[1] == "triangle":
        return f"triangle:{size}", _triangle(size, sides)
    return "flower" if (size, sides) == (2, HEXAGON) else f"hexagon:{size}", _hexagon(size, sides)


def _mask_rows(text: str) -> list[str]:
    rows = [row.rstrip() for row in re.split(r"\r*\n|/", text)]
    filled = [at for at, row in enumerate(rows) if row]
    if not all(rows := rows[filled[0] : filled[-1] + 1]):
        raise InputError("a mask has a blank row; write a row of . for a gap")
    indents = {len(row) - len(row.lstrip()) for row in rows}
    if any(re.search(r"\s", row.strip()) for row in rows) or len(indents) > 1:
        raise InputError("a mask has # for a cell and . for a gap; its spaces could mean either")
    if max(len(rows), *map(len, rows)) > 2 * MOST_CELLS:
        raise InputError(f"a mask has at most {2 * MOST_CELLS:,} rows and columns")
    return [row.strip() for row in rows]


def _from_columns(places: Iterable[Cell], sides: int) -> Iterable[Cell]:
    """Cells from columns and rows. Every other column of hexagons lies half a cell lower."""
    return ((x, y - x // 2) for x, y in places) if sides == HEXAGON else places


def _triangle(size: int, sides: int) -> Iterable[Cell]:
    if sides == HEXAGON:
        return ((q, r) for q in range(size) for r in range(size - q))
    top = size // 2 * 2
    return ((x, y) for y in range(size) for x in range(top - y, top + y + 1))


def _hexagon(size: int, sides: int) -> Iterable[Cell]:
    if sides == HEXAGON:
        span = range(1 - size, size)
        return ((q, r) for q in span for r in range(max(0, -q) + span[0], size - max(0, q)))
    left = 1 - size % 2
    insets = (max(size - 1 - y, y - size) for y in range(2 * size))
    return ((left + x, y) for y, cut in enumerate(insets) for x in range(cut, 4 * size - 1 - cut))
