"""Counts that a partial tiling must stay within, if the tiles that are left are to finish it.

They share one word. Each starts so high that its top bit comes on once it is overdrawn.

- Some cells may take only certain tiles, as on a rim. Other cells can have only the spare ones.
- A label can lie on only so many edges as the tiles have pairs of it.
"""

import numpy as np
from numpy.typing import NDArray

from icosian.tiles.check.shortages import pair_counts, spare_labels
from icosian.tiles.model import rim_number
from icosian.tiles.stock import Stock

MOST_GROUPS = 2  # of cells


class Rations:
    start: int
    flags: int
    by_cell: NDArray[np.uint64]  # what a face adds, by cell and face
    by_edge: NDArray[np.uint64]  # what it adds on an edge that is new, by side and face

    def __init__(self, stock: Stock) -> None:
        self.start = self.flags = self._shift = 0
        self._most_at_once = stock.board.sides
        self._ration_tiles(stock)
        self._ration_labels(stock)

    def _ration_tiles(self, stock: Stock) -> None:
        kinds, cells = stock.cell_groups
        spare, others = kinds @ stock.copies - cells.sum(axis=1), (~cells).sum(axis=1)
        # A pinned tile is in no other cell's reach, so it needs no ration.
        is_pin = kinds[:, stock.kinds[list(stock.pinned.values())]].any(axis=1)
        useful = np.flatnonzero((spare >= 0) & (spare < others) & ~is_pin)
        self.by_cell = np.zeros(stock.fits.shape, dtype=np.uint64)
        for group in sorted(useful, key=lambda one: spare[one] / others[one])[:MOST_GROUPS]:
            outside = np.ix_(~cells[group], kinds[group, stock.kinds])
            if stock.fits[outside].any():
                self.by_cell[outside] += np.uint64(self._add(int(spare[group])))

    def _ration_labels(self, stock: Stock) -> None:
        puzzle, rim = stock.puzzle, rim_number(stock.puzzle)
        edges = pair_counts(puzzle, spare_labels(puzzle))
        ones = np.zeros(len(edges), dtype=np.uint64)
        for label in sorted(range(len(edges)), key=lambda label: label != rim):
            if not ones[label]:
                ones[[label, puzzle._mates[label]]] = self._add(max(int(edges[label]), 0))
        self.by_edge = np.ascontiguousarray(ones[stock.faces.T])

    def _add(self, allowed: int) -> int:
        """What one adds to a new count, or 0 if the word has no room for it."""
        shift, width = self._shift, max(allowed, self._most_at_once).bit_length()
        if shift + width >= 64:
            return 0
        self.start += (2**width - 1 - allowed) << shift
        self.flags += 1 << shift + width
        self._shift += width + 1
        return 1 << shift
