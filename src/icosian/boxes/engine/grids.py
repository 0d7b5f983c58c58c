"""The geometry of masks.

A *vertex* (x, y) is the top left corner of that cell. It is *inner* if three of its four cells are
wanted. A *chord* is a straight cut through wanted cells from one inner vertex to another. The
fewest boxes that do not overlap are: inner vertices - the most chords that do not meet + pieces -
holes (Lipski and others, 1979; Ohtsuki, 1982).
"""

from typing import NamedTuple

import numpy as np

from icosian.boxes.model import cells_of
from icosian.core.arrays import Flags, Indices


class Chords(NamedTuple):
    across: Indices  # for each vertex, by row and column: the chord that it lies on, or -1
    down: Indices
    bound: int  # on the boxes, if no chords met; each pair in a matching of those that do adds 1


def chords_of(mask: Flags) -> Chords:
    cells = np.pad(mask, 1)
    around = cells[:-1, :-1].astype(np.uint8) + cells[:-1, 1:] + cells[1:, :-1] + cells[1:, 1:]
    is_inner = around == 3
    # Cells that touch only at a vertex have an outer corner each.
    touching = np.count_nonzero((around == 2) & (cells[:-1, :-1] == cells[1:, 1:]))
    inner, outer = np.count_nonzero(is_inner), np.count_nonzero(around == 1) + 2 * touching
    across, count = _along_rows(cells, is_inner)
    down, more = _along_rows(np.ascontiguousarray(cells.T), np.ascontiguousarray(is_inner.T))
    return Chords(across, down.T, int(inner - count - more + (outer - inner) // 4))


def _along_rows(cells: Flags, is_inner: Flags) -> tuple[Indices, int]:
    is_within = (cells[:-1] & cells[1:]).view(np.int8)  # each edge left of a vertex, and one more
    ends = np.flatnonzero(np.diff(is_within, axis=1)).reshape(-1, 2)
    starts, stops = ends[is_inner.ravel()[ends].all(axis=1)].T
    numbers = np.zeros(is_inner.size, dtype=np.int32)
    numbers[starts] = np.arange(1, len(starts) + 1)
    numbers[stops + 1] -= np.arange(1, len(starts) + 1, dtype=np.int32)
    return np.cumsum(numbers, dtype=np.int32).reshape(is_inner.shape) - 1, len(starts)


def telling_cells(mask: Flags) -> Flags:
    """Wanted cells that, once maximal boxes cover them, leave no other uncovered.

    Each such box over a cell also holds its neighbour, if the run across that reaches as far.
    """
    is_telling = mask.copy()
    for cells, kept in ((mask, is_telling), (mask.T, is_telling.T)):
        rows = np.arange(1, len(cells) + 1, dtype=np.min_scalar_type(len(cells)))[:, None]
        is_within = [cells[:, :-1] & cells[:, 1:] for _ in range(2)]  # the left run; the right one
        for step in (1, -1):
            walls = np.maximum.accumulate(rows * ~cells[::step], axis=0)[::step]
            is_within[0] &= walls[:, :-1] >= walls[:, 1:]
            is_within[1] &= walls[:, :-1] <= walls[:, 1:]
        kept[:, 1:] &= ~is_within[0]
        kept[:, :-1] &= is_within[0] | ~is_within[1]
    return is_telling


def stacked_runs(mask: Flags, cuts: Flags | None = None) -> Indices:
    """Boxes that do not overlap: each row's runs, joined to equal ones below.

    A run also ends where `cuts` is true for the left side of a cell.
    """
    is_joined = np.pad(mask[:, :-1] & mask[:, 1:], ((0, 0), (1, 1)))
    if cuts is not None:
        is_joined[:, :-1] &= ~cuts
    left, y = cells_of(mask & ~is_joined[:, :-1]).T
    right = cells_of(mask & ~is_joined[:, 1:])[:, 0]
    order = np.argsort(left.astype(np.min_scalar_type(mask.shape[1])), kind="stable")
    y, left, right = y[order], left[order], right[order]
    is_top = np.ones(len(y), dtype=bool)
    is_top[1:] = (np.diff(y) != 1) | (np.diff(left) != 0) | (np.diff(right) != 0)
    tops, bottoms = np.flatnonzero(is_top), np.flatnonzero(np.roll(is_top, -1))
    return np.column_stack([left[tops], y[tops], right[tops], y[bottoms]])
