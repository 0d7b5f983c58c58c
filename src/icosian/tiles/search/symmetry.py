"""Finding each picture once, and not its turned copies as well.

Where a tile is the only one of its kind, and no turn of the board leaves it as it lay, it is an
*anchor*: of the places that turn into each other it may take only the first, so that the search
never meets a copy. Otherwise the copies are found, and dropped.
"""

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.tiles.stock import Stock


def anchored(stock: Stock, fits: Flags, order: list[int]) -> Flags | None:
    """`fits` without the anchor's later places, or None if copies remain to be dropped."""
    if len(stock.symmetries) == 1:
        return fits
    can_anchor = stock.copies == 1
    can_anchor[stock.kinds[list(stock.pinned.values())]] = False
    where = stock.by_kind(fits)
    if stock.board.centre is not None:
        can_anchor &= ~where[stock.board.centre] | (np.bincount(stock.kinds) == stock.board.sides)
    if stock.puzzle.fixed or not can_anchor.any():
        return None

    # The sooner the anchor must have been laid, the more of the search it saves.
    rank = np.argsort(order)
    earliest = np.min([rank[turn.targets] for turn in stock.symmetries], axis=0)
    due = (where * earliest[:, None]).max(axis=0)
    kind = np.lexsort((where.sum(axis=0), due, ~can_anchor))[0]
    faces, fits = np.flatnonzero(stock.kinds == kind), fits.copy()
    for turn in stock.symmetries[1:]:
        images = stock.turned_faces[turn.shifts][:, faces]
        later = (rank[turn.targets] - rank)[:, None]
        fits[:, faces] &= (later > 0) | ((later == 0) & (images > faces))
    return fits


def drop_copies(stock: Stock, pictures: Integers) -> tuple[Integers, int]:
    """The pictures that are the least of their turned copies, and how many they stand for."""
    free = np.array([cell not in stock.pinned for cell in range(len(stock.board))])
    unmoved = np.ones(len(pictures), dtype=np.int64)  # how many turns leave each as it is
    for turn in stock.symmetries[1:]:
        rises = (stock.turned_faces[turn.shifts, pictures] - pictures[:, turn.targets]) * free
        rises = rises[:, np.argsort(turn.targets)]
        first_rise = rises[np.arange(len(rises)), (rises != 0).argmax(axis=1)]
        pictures, unmoved = (
            pictures[first_rise >= 0],
            (unmoved + (first_rise == 0))[first_rise >= 0],
        )
    return pictures, int((len(stock.symmetries) // unmoved).sum())
