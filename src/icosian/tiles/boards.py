"""Boards from their names and masks, and the board that a set of tiles implies."""

import re
from collections.abc import Iterable
from itertools import islice
from math import isqrt

from icosian.core.errors import InputError, excerpt
from icosian.core.wording import counted, some_of
from icosian.tiles.board import HEXAGON, OUTSIDE, SHAPES, SQUARE, TRIANGLE, Board, Cell

MOST_CELLS = 1024
KNOWN = "WxH, flower, hexagon:N, triangle:N, or a mask of # and ."

_RECTANGLE = re.compile(r"(\d{1,9}) *[x\xd7*] *(\d{1,9})")
_FIGURE = re.compile(r"(hex|hexagon|triangle)[ :=-]*(\d{1,9})")
_MASK = re.compile(r"[.\s/]*#[#.\s/]*")


def is_board(text: str) -> bool:
    """Whether this is a board's name, or a mask."""
    return usual_sides(text) is not None


def usual_sides(text: str) -> int | None:
    """The shape of this board's cells, where no tiles say otherwise."""
    name = text.strip().lower()
    if figure := _FIGURE.fullmatch(name):
        return TRIANGLE if figure[1] == "triangle" else HEXAGON
    if name == "flower":
        return HEXAGON
    return SQUARE if _RECTANGLE.fullmatch(name) or _MASK.fullmatch(name) else None


def make_board(text: str, sides: int) -> Board:
    """The board with this name or mask, made of cells with so many sides."""
    if not (isinstance(text, str) and is_board(text)):
        raise InputError(f"the board {excerpt(text)} is not one of {KNOWN}")
    name, cells = _cells(text, sides)
    kept = sorted(islice(cells, MOST_CELLS + 1), key=lambda cell: cell[::-1])
    if not 0 < len(kept) <= MOST_CELLS:
        raise InputError(f"a board has 1 to {MOST_CELLS:,} cells, and {excerpt(name)} does not")
    return Board(sides, tuple(kept), name)


def implied_board(count: int, sides: int, *, rim_labels: int | None, fixed: bool) -> Board:
    """The one usual board for so many tiles. A square comes before other rectangles, and a single
    row after them. With a rim, boards that would need more of its label are ruled out.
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
        boards = [
            one for one in boards if (one.neighbours == OUTSIDE).sum() <= rim_labels
        ] or boards
    if len(boards) != 1:
        fitting = some_of([board.name for board in boards]) or "no usual board"
        raise InputError(f"{counted(count, SHAPES[sides])} fit {fitting}; choose with --board")
    return boards[0]


def _has_cells(name: str, sides: int, count: int) -> bool:
    return len(list(islice(_cells(name, sides)[1], count + 1))) == count


def _cells(text: str, sides: int) -> tuple[str, Iterable[Cell]]:
    """The board's proper name, and its cells, which may be far too many to list."""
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
    if any(re.search(r"\s", row.strip()) for row in rows) or len(set(map(_indent, rows))) > 1:
        raise InputError("a mask has # for a cell and . for a gap; its spaces could mean either")
    if max(len(rows), *map(len, rows)) > 2 * MOST_CELLS:
        raise InputError(f"a mask has at most {2 * MOST_CELLS:,} rows and columns")
    return [row.strip() for row in rows]


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _from_columns(places: Iterable[Cell], sides: int) -> Iterable[Cell]:
    """Every other column of hexagons lies half a cell lower."""
    return ((x, y - x // 2 * (sides == HEXAGON)) for x, y in places)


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
