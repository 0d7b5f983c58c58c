"""Finding each picture once, and not its turned copies as well.

Where a tile is the only one of its kind, and no turn of the board leaves it as it lay, it is an
*anchor*: of the places that turn into each other it may take only the first, so that the search
never meets a copy. Otherwise the copies are found, and dropped.

A count can also skip mirror images and exchanges of labels, where those leave the set of tiles as
it is. Complete sets, which have every tile that their labels allow, have many.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.tiles.board import Turn
from icosian.tiles.model import rim_number
from icosian.tiles.stock import Stock

MOST_EXCHANGED = 5  # labels, as every order of them is tried


class Likeness(NamedTuple):
    """A map of solutions to solutions: each face becomes another, and then the board moves."""

    faces: Integers
    turn: Turn


class Anchors:
    """`pictures` is how many each picture that is found stands for, or 0 if there is no anchor."""

    def __init__(self, stock: Stock, fits: Flags, *, only_counting: bool) -> None:
        self._stock, self._fits, self._where = stock, fits, stock.by_kind(fits)
        turns = [Likeness(np.arange(len(stock.faces)), turn) for turn in stock.symmetries]
        self._maps, self.pictures = turns, 0
        if only_counting and not (stock.pinned or stock.puzzle.fixed):
            self._try(list(_likenesses(stock)))
        if not (self.pictures or stock.puzzle.fixed):
            self._try(turns)
        if len(self._maps) == 1:
            self.pictures = 1

    def _try(self, maps: list[Likeness]) -> None:
        """The first map changes nothing. Those that keep an anchor's kind must all move it."""
        stock = self._stock
        sizes = np.ones(len(stock.members), dtype=np.int64)
        can_anchor = stock.copies == 1
        can_anchor[stock.kinds[list(stock.pinned.values())]] = False
        for faces, turn in maps[1:]:
            sizes[stock.kinds[stock.kinds[faces] == stock.kinds]] += 1
            for cell in np.flatnonzero(turn.targets == np.arange(len(turn.targets))):
                stays = stock.turned_faces[turn.shifts[cell], faces] == np.arange(len(faces))
                can_anchor[stock.kinds[stays & self._fits[cell]]] = False
        if can_anchor.any():
            self._maps, self.pictures = maps, int(sizes[can_anchor].max())
            self._kinds = np.flatnonzero(can_anchor & (sizes == self.pictures))

    def narrowed(self, order: list[int]) -> Flags:
        """`fits` without the later places of the anchor that suits this order."""
        if self.pictures < 2:
            return self._fits
        # The sooner the anchor must have been laid, the more of the search it saves.
        stock, rank, where = self._stock, np.argsort(order), self._where[:, self._kinds]
        earliest = np.min([rank[turn.targets] for _, turn in self._maps], axis=0)
        kind = self._kinds[np.lexsort((where.sum(axis=0), (where.T * earliest).max(axis=1)))[0]]
        own, fits = np.flatnonzero(stock.kinds == kind), self._fits.copy()
        for faces, turn in self._maps[1:]:
            if stock.kinds[faces[own[0]]] == kind:
                images = stock.turned_faces[:, faces[own]][turn.shifts]
                later = (rank[turn.targets] - rank)[:, None]
                fits[:, own] &= (later > 0) | ((later == 0) & (images > own))
        return fits


def _likenesses(stock: Stock) -> Iterator[Likeness]:
    puzzle, board = stock.puzzle, stock.board
    numbers = {face.tobytes(): number for number, face in enumerate(stock.faces)}
    names, copies = np.arange(len(puzzle._labels)), stock.copies[stock.kinds]
    uses = np.bincount(puzzle._sides.ravel(), minlength=len(names))
    free = [label for label in names.tolist() if label != rim_number(puzzle)]
    for others in permutations(free) if len(free) <= MOST_EXCHANGED else [tuple(free)]:
        names[free] = others
        if (uses[names] != uses).any() or (puzzle._mates[names] != names[puzzle._mates]).any():
            continue
        for sense, turns in ((1, board.turns), (-1, board.mirrors)):
            shown = names[stock.faces[:, sense * np.arange(board.sides)]]
            faces = np.array([numbers.get(face.tobytes(), -1) for face in shown])
            if (faces >= 0).all() and (copies[faces] == copies).all():
                yield from (Likeness(faces, turn) for turn in turns)


def drop_copies(stock: Stock, pictures: Integers) -> tuple[Integers, int]:
    """The pictures that are the least of their turned copies, and how many they stand for."""
    unmoved = np.ones(len(pictures), dtype=np.int64)  # how many turns leave each as it is
    for turn in stock.symmetries[1:]:
        rises = _rises(stock, pictures, turn)
        first_rise = rises[np.arange(len(rises)), (rises != 0).argmax(axis=1)]
        pictures, unmoved = (
            pictures[first_rise >= 0],
            (unmoved + (first_rise == 0))[first_rise >= 0],
        )
    return pictures, int((len(stock.symmetries) // unmoved).sum())


def count_stays(stock: Stock, pictures: Integers) -> int:
    """How many turns leave a picture as it is, in all. Standing still is one."""
    stays = (~_rises(stock, pictures, turn).any(axis=1) for turn in stock.symmetries[1:])
    return len(pictures) + sum(int(flags.sum()) for flags in stays)


def _rises(stock: Stock, pictures: Integers, turn: Turn) -> Integers:
    """By how much the turn raises the number of each cell's face."""
    free = np.array([cell not in stock.pinned for cell in range(len(stock.board))])
    rises: Integers = (stock.turned_faces[turn.shifts, pictures] - pictures[:, turn.targets]) * free
    return rises[:, np.argsort(turn.targets)]
