"""Counts that show, with no search, that a puzzle has no solution.

A witness says what to count, so `check` verifies it by counting the same.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from icosian.core.arrays import Integers
from icosian.core.wording import counted, some_of
from icosian.tiles.board import OUTSIDE, cell_text
from icosian.tiles.model import Puzzle, rim_number
from icosian.tiles.stock import Stock, confined

_SIDES = {4: ("top", "right"), 6: ("top", "upper right", "lower right")}


def find_shortage(stock: Stock) -> tuple[str, dict[str, Any]] | None:
    """A reason and its witness."""
    for witness in _witnesses(stock):
        if reason := shortage(stock, witness):
            return reason, witness
    return None


def shortage(stock: Stock, witness: Mapping[str, Any]) -> str | None:
    """What this witness shows to be lacking, if anything."""
    puzzle, board = stock.puzzle, stock.board
    match witness:
        case {"kind": "rim"}:
            return _rim_shortage(puzzle)
        case {"kind": "pairs"}:
            return _pair_shortage(puzzle, None)
        case {"kind": "pairs_across", "side": int(side)}:
            is_valid = puzzle.fixed and 0 <= side < board.sides // 2
            return _pair_shortage(puzzle, side) if is_valid else None
        case {"kind": "tiles_for_cells", "cells": list(named)}:
            cells = [number for cell, number in board.numbers.items() if list(cell) in named]
            tiles = int(stock.copies @ stock.by_kind(stock.fits[cells]).any(axis=0))
            places = some_of([f"({cell_text(board.cells[cell])})" for cell in cells], most=4)
            where = f"{counted(len(cells), 'cell')} at {places}"
            return _too_few(tiles, "tile", f"the {where}", len(cells))
        case {"kind": "cells_for_tiles", "tiles": list(named)}:
            kinds = [kind for kind, tiles in enumerate(stock.members) if tiles[0] in named]
            tiles_of = sorted(tile + 1 for kind in kinds for tile in stock.members[kind])
            room = int(stock.by_kind(stock.fits)[:, kinds].any(axis=1).sum())
            which = f"tile{'s' * (len(tiles_of) > 1)} {some_of(tiles_of, most=6)}"
            return _too_few(room, "cell", which, len(tiles_of))
    return None


def spare_labels(puzzle: Puzzle, side: int | None = None) -> Integers:
    """How often each label occurs, on all sides or on one, less what the rim takes."""
    sides = slice(None) if side is None else side
    spare = np.bincount(puzzle._sides[:, sides].ravel(), minlength=len(puzzle._labels))
    if (rim := rim_number(puzzle)) is not None:
        spare[rim] -= (puzzle._board.neighbours[:, sides] == OUTSIDE).sum()
    return spare


def pair_counts(puzzle: Puzzle, spare: Integers) -> Integers:
    """On how many edges each label can lie."""
    is_plain = puzzle._mates == np.arange(len(spare))
    return np.where(is_plain, spare // 2, np.minimum(spare, spare[puzzle._mates]))


def _witnesses(stock: Stock) -> Iterator[dict[str, Any]]:
    yield from ({"kind": "rim"}, {"kind": "pairs"})
    yield from ({"kind": "pairs_across", "side": side} for side in range(stock.board.sides // 2))
    # Hall's condition, for the cells that take no other tiles than one cell does, and the reverse.
    kinds, cells = stock.cell_groups
    for short in cells[cells.sum(axis=1) > kinds @ stock.copies]:
        named = [list(stock.board.cells[cell]) for cell in np.flatnonzero(short)]
        yield {"kind": "tiles_for_cells", "cells": named}
    cells, kinds = confined(stock.by_kind(stock.fits).T)
    for short in kinds[kinds @ stock.copies > cells.sum(axis=1)]:
        tiles = sorted(tile for kind in np.flatnonzero(short) for tile in stock.members[kind])
        yield {"kind": "cells_for_tiles", "tiles": tiles}


def _too_few(count: int, noun: str, needy: str, needed: int) -> str | None:
    if count >= needed:
        return None
    few = f"only {counted(count, noun)}" if count else f"no {noun}"
    return f"with this rim and these pins, there {'are' if count > 1 else 'is'} {few} for {needy}"


def _rim_shortage(puzzle: Puzzle) -> str | None:
    if (rim := rim_number(puzzle)) is None or (spare := spare_labels(puzzle)[rim]) >= 0:
        return None
    have = (puzzle._sides == rim).sum()
    return f"the rim needs {have - spare} sides labelled {puzzle.rim}, and the tiles have {have}"


def _pair_shortage(puzzle: Puzzle, side: int | None) -> str | None:
    """Among all sides or, for fixed tiles, between one side and its opposite."""
    board, labels, mates = puzzle._board, puzzle._labels, puzzle._mates
    spare = spare_labels(puzzle, side)
    if side is None:
        edges, where = (board.neighbours != OUTSIDE).sum() // 2, "between tiles"
        others = spare[mates]
        pairs = pair_counts(puzzle, spare)[mates >= np.arange(len(mates))].sum()
        left_over = np.where(mates == np.arange(len(mates)), spare % 2, spare - others)
    else:
        edges = (board.neighbours[:, side] != OUTSIDE).sum()
        where = f"across tiles' {_SIDES[board.sides][side]} sides"
        others = spare_labels(puzzle, side + board.sides // 2)[mates]
        pairs, left_over = np.minimum(spare, others).sum(), spare - others
    if pairs >= edges:
        return None
    worst = np.argsort(-left_over, kind="stable")[: (left_over > 0).sum()]
    counts = [
        f"{spare[label]} of {labels[label]}"
        + f" to {others[label]} of {labels[mates[label]]}" * bool(others[label] != spare[label])
        for label in worst.tolist()
    ]
    told = f": there are {some_of(counts, most=4)}" * bool(counts)
    needed = counted(int(edges), "matching pair")
    return f"the board needs {needed} {where}, but the labels make {max(pairs, 0)}{told}"
