"""The geometry of masks, and their partition into the fewest boxes that do not overlap.

A *vertex* (x, y) is the top left corner of that cell. It is *concave* if three of its four cells
are wanted, and *convex* if one is. A *chord* is a straight cut between wanted cells from one
concave vertex to another. The fewest boxes that do not overlap are: concave vertices - the most
chords that do not meet + pieces - holes (Lipski and others, 1979; Ohtsuki, 1982).
"""

from typing import NamedTuple

import numpy as np

from icosian.boxes.engine.incumbent import Incumbent
from icosian.boxes.engine.matching import maximum_matching
from icosian.boxes.engine.queries import Queries
from icosian.boxes.model import WANTED, SceneData, cells_of
from icosian.core.arrays import Flags, Indices


class Chords(NamedTuple):
    across: Indices  # For each vertex, by row and column: the horizontal chord on it, or -1.
    down: Indices  # The same for vertical chords.
    bound: int  # The fewest boxes if no chords met. Each matched pair of chords that meet adds 1.


def chords_of(mask: Flags) -> Chords:
    cells = np.pad(mask, 1)
    around = cells[:-1, :-1].astype(np.uint8) + cells[:-1, 1:] + cells[1:, :-1] + cells[1:, 1:]
    is_concave = around == 3
    # Cells that touch only at a vertex have a convex corner each.
    touching = np.count_nonzero((around == 2) & (cells[:-1, :-1] == cells[1:, 1:]))
    concave, convex = np.count_nonzero(is_concave), np.count_nonzero(around == 1) + 2 * touching
    across, count = _along_rows(cells, is_concave)
    down, more = _along_rows(np.ascontiguousarray(cells.T), np.ascontiguousarray(is_concave.T))
    return Chords(across, down.T, int(concave - count - more + (convex - concave) // 4))


def _along_rows(cells: Flags, is_concave: Flags) -> tuple[Indices, int]:
    """The horizontal chord on each vertex, or -1, and the number of those chords."""
    # Whether the edge to the left of each vertex, and of one more, lies between wanted cells.
    is_within = (cells[:-1] & cells[1:]).view(np.int8)
    ends = np.flatnonzero(np.diff(is_within, axis=1)).reshape(-1, 2)
    starts, stops = ends[is_concave.ravel()[ends].all(axis=1)].T
    numbers = np.zeros(is_concave.size, dtype=np.int32)
    numbers[starts] = np.arange(1, len(starts) + 1)
    numbers[stops + 1] -= np.arange(1, len(starts) + 1, dtype=np.int32)
    return np.cumsum(numbers, dtype=np.int32).reshape(is_concave.shape) - 1, len(starts)


def essential_cells(mask: Flags) -> Flags:
    """Some of the wanted cells, such that maximal boxes that cover these cover them all.

    A cell is left out if it has a neighbour whose run of wanted cells, at right angles to the step
    between them, reaches no further than its own. Every maximal box over the neighbour holds it.
    """
    is_essential = mask.copy()
    for cells, kept in ((mask, is_essential), (mask.T, is_essential.T)):
        rows = np.arange(1, len(cells) + 1, dtype=np.min_scalar_type(len(cells)))[:, None]
        # Of two neighbours: whether the left one's run is within the other's, and the reverse.
        is_within = [cells[:, :-1] & cells[:, 1:] for _ in range(2)]
        for step in (1, -1):
            walls = np.maximum.accumulate(rows * ~cells[::step], axis=0)[::step]
            is_within[0] &= walls[:, :-1] >= walls[:, 1:]
            is_within[1] &= walls[:, :-1] <= walls[:, 1:]
        kept[:, 1:] &= ~is_within[0]
        kept[:, :-1] &= is_within[0] | ~is_within[1]
    return is_essential


def stacked_runs(mask: Flags, cuts: Flags | None = None) -> Indices:
    """Boxes that do not overlap: each row's runs of wanted cells, joined to equal runs below.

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


def partition(scene: SceneData, incumbent: Incumbent, queries: Queries) -> None:
    """Make the incumbent a proved partition of the mask, or raise `BudgetSpent`.

    By Kőnig's theorem, a maximum matching of the chords that meet gives the most that do not. Only
    the vertical ones of those need cutting: stacking each row's runs then cuts along the others.
    """
    from scipy.sparse import csr_array

    queries.charge()
    mask = np.equal(scene.grid, WANTED)  # type: ignore[arg-type]
    chords = chords_of(mask)
    incumbent.bound = max(incumbent.bound, chords.bound)
    queries.charge()
    x, y = cells_of((chords.across >= 0) & (chords.down >= 0)).T
    across, down = chords.across[y, x], chords.down[y, x]
    queries.charge()
    shape = (chords.across.max() + 1, chords.down.max() + 1)
    meeting = csr_array((np.ones(len(x), dtype=bool), (across, down)), shape=shape)
    partners, is_cut = queries.run(maximum_matching, meeting, meeting.tocsc())

    is_matched = partners[down] == across
    incumbent.crossings = np.column_stack([x[is_matched], y[is_matched]])
    incumbent.bound = chords.bound + len(incumbent.crossings)
    above, below = chords.down[:-1, :-1], chords.down[1:, :-1]
    incumbent.offer(stacked_runs(mask, np.append(is_cut, False)[above] & (above == below)))
