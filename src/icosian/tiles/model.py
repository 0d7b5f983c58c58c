"""`Puzzle`: tiles, the board that they must fill, and the rules."""

import hashlib
from collections.abc import Iterable, Mapping, Sized
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from icosian.core.arrays import Integers, is_whole
from icosian.core.errors import InputError, excerpt
from icosian.core.problem import Frozen
from icosian.core.wording import counted
from icosian.files.text import FilePath
from icosian.tiles.board import TRIANGLE, Board, Cell, cell_text
from icosian.tiles.boards import MOST_CELLS, implied_board, make_board
from icosian.tiles.labels import MOST_LABELS, label_text, mate, signed, tile_rows


class Placement(NamedTuple):
    """A tile, by its index, in a cell, turned clockwise by so many sides."""

    cell: Cell
    tile: int
    turns: int


class Puzzle(Frozen):
    """Tiles that must fill a board so that touching sides match. Immutable and picklable.

    A tile is its labels, clockwise from the top: a list, or a text such as "1 2 3 4". Equal labels
    match, except that "+x" meets "-x". `board` is "WxH", "flower", "hexagon:N", "triangle:N" or a
    mask of # and ., and can be left out where the tiles imply it. Every outer side must have the
    label `rim`, if there is one. `fixed` tiles do not turn. `pins` are (cell, tile, turns).

    `len(puzzle)` is the number of tiles; `tiles`, `board`, `cells`, `rim`, `fixed` and `pins` are
    public, and the other attributes are not.

    >>> Puzzle(["a b c d"] * 9).board
    '3x3'
    """

    tiles: tuple[tuple[str, ...], ...]
    board: str
    cells: tuple[Cell, ...]
    rim: str | None
    fixed: bool
    pins: tuple[Placement, ...]
    _board: Board
    _labels: tuple[str, ...]  # by number, with every mate and the rim
    _sides: Integers  # the numbers of each tile's labels
    _mates: Integers
    _digest: str
    _options: Mapping[str, Any]  # how it was read
    _solution: tuple[Placement, ...] | None  # of a puzzle that was made here

    def __init__(
        self,
        tiles: Any,
        *,
        board: str | None = None,
        rim: object = None,
        fixed: bool = False,
        pins: Iterable[Any] = (),
    ) -> None:
        if isinstance(tiles, str) or not isinstance(tiles, Iterable):
            raise InputError(f"the tiles must be a list of tiles, not {excerpt(tiles)}")
        if isinstance(tiles, Sized) and len(tiles) > MOST_CELLS:
            raise InputError(f"{len(tiles):,} tiles are more than the limit of {MOST_CELLS:,}")
        rows = tile_rows(np.asarray(tiles, dtype=object) if hasattr(tiles, "columns") else tiles)
        present = {label for row in rows for label in row}
        rows = [[signed(label, present) for label in row] for row in rows]
        frame = None if rim is None else signed(label_text(rim), present)
        written = [label for row in rows for label in row]
        labels = [*written, *filter(None, [frame])]
        numbers = {label: number for number, label in enumerate(_with_mates(labels))}

        shape = len(rows[0])
        if fixed and shape == TRIANGLE:
            raise InputError("triangles cannot be fixed: they have to turn to point up and down")
        if board is None:
            rim_labels = None if frame is None else written.count(frame)
            cells = implied_board(len(rows), shape, rim_labels=rim_labels, fixed=fixed)
        else:
            cells = make_board(board, shape)
        if len(cells) != len(rows):
            have = f"{counted(len(cells), 'cell')}, but there are {counted(len(rows), 'tile')}"
            raise InputError(f"the board {excerpt(cells.name)} has {have}")

        sides = [[numbers[label] for label in row] for row in rows]
        mates = [numbers[mate(label)] for label in numbers]
        pinned = _checked_pins(pins, cells, bool(fixed))
        facts = (
            cells.cells,
            sides,
            mates,
            numbers.get(frame or ""),
            bool(fixed),
            *map(tuple, pinned),
        )
        self.__setstate__(
            {
                "tiles": tuple(map(tuple, rows)),
                "board": cells.name,
                "cells": cells.cells,
                "rim": frame,
                "fixed": bool(fixed),
                "pins": pinned,
                "_board": cells,
                "_labels": tuple(numbers),
                "_sides": np.array(sides, dtype=np.int64),
                "_mates": np.array(mates, dtype=np.int64),
                "_digest": f"sha256:{hashlib.sha256(f'puzzle {facts}'.encode()).hexdigest()}",
                "_options": {"board": cells.name, "rim": frame, "fixed": bool(fixed)},
                "_solution": None,
            }
        )

    def save(self, path: FilePath) -> None:
        """Write the puzzle as .txt, or a sheet of its tiles to print as .pdf, .png or .svg."""
        from icosian.tiles.write.puzzle import save_puzzle

        save_puzzle(self, path)

    @cached_property
    def _warnings(self) -> tuple[str, ...]:
        seen: dict[str, str] = {}
        for label in self._labels:
            if (other := seen.setdefault(label.casefold(), label)) != label:
                return (f"{other!r} and {label!r} are different labels; halves are +x and -x",)
        return ()

    def __len__(self) -> int:
        return len(self.tiles)

    def __repr__(self) -> str:
        return f"<Puzzle: {counted(len(self), 'tile')} on {excerpt(self.board)}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        return (self._digest, self._labels) == (other._digest, other._labels)

    def __hash__(self) -> int:
        return hash(self._digest)


def require_puzzle(puzzle: object) -> Puzzle:
    if not isinstance(puzzle, Puzzle):
        kind = type(puzzle).__name__
        raise InputError(f"expected a Puzzle, not {kind}: make one with Puzzle or read_puzzle")
    return puzzle


def rim_number(puzzle: Puzzle) -> int | None:
    return None if puzzle.rim is None else puzzle._labels.index(puzzle.rim)


def turned(faces: Integers, turns: Integers | int) -> Integers:
    """Each row of labels, turned clockwise by so many sides."""
    sides = faces.shape[1]
    places = (np.arange(sides) - np.reshape(turns, (-1, 1))) % sides
    return np.take_along_axis(faces, np.broadcast_to(places, faces.shape), axis=1)


def shown_labels(puzzle: Puzzle, placement: Placement) -> tuple[str, ...]:
    """The labels of a tile as it lies, clockwise from the top."""
    labels = puzzle.tiles[placement.tile]
    return labels[-placement.turns :] + labels[: -placement.turns]


def as_placement(entry: Any, board: Board, fixed: bool) -> Placement:
    """From (cell, tile, turns), or a mapping with those keys."""
    try:
        parts = [entry[key] for key in Placement._fields] if isinstance(entry, Mapping) else entry
        (x, y), tile, turns = parts
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{excerpt(entry)} is not a cell, a tile and its turns") from None
    if not all(map(is_whole, (x, y, tile, turns))):
        raise InputError(f"{excerpt(entry)} has something other than whole numbers")
    placement = Placement((int(x), int(y)), int(tile), int(turns))
    if not 0 <= tile < len(board):
        raise InputError(f"there is no tile with the index {tile}")
    if placement.cell not in board.numbers:
        span = " to ".join(map(cell_text, (board.cells[0], board.cells[-1])))
        raise InputError(f"the board has no cell {x},{y}; they run from {span}", row=placement.tile)
    if not 0 <= turns < (1 if fixed else board.sides):
        allowed = "a fixed tile has 0" if fixed else f"a tile has 0 to {board.sides - 1}"
        raise InputError(f"{allowed} turns, not {turns}", row=placement.tile)
    return placement


def _with_mates(labels: Iterable[str]) -> list[str]:
    closed = list(dict.fromkeys(one for label in labels for one in (label, mate(label))))
    if len(closed) > MOST_LABELS:
        raise InputError(f"{len(closed):,} labels are more than the limit of {MOST_LABELS:,}")
    return closed


def _checked_pins(pins: Iterable[Any], board: Board, fixed: bool) -> tuple[Placement, ...]:
    checked: dict[Cell, Placement] = {}
    for pin in (as_placement(entry, board, fixed) for entry in pins):
        if pin.cell in checked:
            raise InputError(
                f"two tiles are pinned to the cell {cell_text(pin.cell)}", row=pin.tile
            )
        if any(other.tile == pin.tile for other in checked.values()):
            raise InputError("this tile is pinned twice", row=pin.tile)
        checked[pin.cell] = pin
    return tuple(sorted(checked.values()))
