"""`Stock`: a puzzle's tiles as the search sees them, with those that look the same taken together.

Tiles that can show the same labels are of one *kind*, though a pinned tile is a kind of its own. A
*face* is one way in which a kind can lie, and a *picture* is a face for every cell.
"""

import math
from collections import Counter, defaultdict
from functools import cached_property, reduce

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.tiles.board import OUTSIDE, Turn
from icosian.tiles.model import Placement, Puzzle, rim_number, turned

_Face = tuple[int, ...]


class Stock:
    faces: Integers  # a row of labels for each
    kinds: Integers  # of each face
    members: list[list[int]]  # the tiles of each kind
    copies: Integers  # how many those are
    pinned: dict[int, int]  # from a cell to its face

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, self.board = puzzle, puzzle._board
        pins = {pin.tile: pin for pin in puzzle.pins}
        lying = [turned(puzzle._sides, turns).tolist() for turns in range(self.board.sides)]
        free_turns = range(1 if puzzle.fixed else self.board.sides)
        self._turns_to: list[dict[_Face, int]] = []  # for each tile, and each face that it has
        groups: dict[object, list[int]] = defaultdict(list)
        for tile in range(len(puzzle)):
            allowed = [pins[tile].turns] if tile in pins else reversed(free_turns)
            self._turns_to.append({tuple(lying[turns][tile]): turns for turns in allowed})
            groups[tile if tile in pins else min(self._turns_to[tile])].append(tile)

        self.members = list(groups.values())
        self.copies = np.array([len(tiles) for tiles in self.members])
        listed = [
            (kind, face)
            for kind, tiles in enumerate(self.members)
            for face in reversed(self._turns_to[tiles[0]])
        ]
        self._faces = [face for _, face in listed]
        self.faces, self.kinds = np.array(self._faces), np.array([kind for kind, _ in listed])
        self.pinned = {
            self.board.numbers[pins[tile].cell]: number
            for number, (kind, _) in enumerate(listed)
            if (tile := self.members[kind][0]) in pins
        }

    @cached_property
    def fits(self) -> Flags:
        """Which faces each cell can take, as far as the rim and the pins go."""
        board, mates, rim = self.board, self.puzzle._mates, rim_number(self.puzzle)
        fits = np.ones((len(board), len(self.faces)), dtype=bool)
        fits[:, list(self.pinned.values())] = False
        for cell, face in self.pinned.items():
            fits[cell] = np.arange(len(self.faces)) == face
        for cell, face in self.pinned.items():
            for side, other in enumerate(board.neighbours[cell]):
                if other != OUTSIDE:
                    shown = self.faces[:, board.facing[cell, side]]
                    fits[other] &= shown == mates[self.faces[face, side]]
        if rim is not None:
            is_outer = board.neighbours == OUTSIDE
            none_spare = (self.puzzle._sides == rim).sum() == is_outer.sum()
            for outer, shows_rim in zip(is_outer.T, np.equal(self.faces.T, rim), strict=True):
                fits[outer] &= shows_rim
                fits[~outer] &= ~(shows_rim & none_spare)
        return fits

    def by_kind(self, fits: Flags) -> Flags:
        """Which kinds each cell can take."""
        starts = np.searchsorted(self.kinds, np.arange(len(self.members)))
        ends = np.append(starts[1:], len(self.kinds))
        faces = (np.minimum(starts + turns, ends - 1) for turns in range(self.board.sides))
        where: Flags = reduce(np.logical_or, (fits.take(one, axis=1) for one in faces))
        return where

    @cached_property
    def cell_groups(self) -> tuple[Flags, Flags]:
        """Each different set of kinds that a cell can take, and the cells that take no others."""
        return confined(self.by_kind(self.fits))

    @cached_property
    def ways_per_picture(self) -> int:
        """Tiles of one kind can change places, and a symmetric one can turn unseen."""
        pinned, ways = {pin.tile for pin in self.puzzle.pins}, 1
        for tiles in self.members:
            is_still = self.puzzle.fixed or tiles[0] in pinned
            unseen = 1 if is_still else self.board.sides // len(self._turns_to[tiles[0]])
            ways *= math.factorial(len(tiles)) * unseen ** len(tiles)
        return ways

    @cached_property
    def symmetries(self) -> list[Turn]:
        """The board's turns that map the whole puzzle to itself."""
        shown = {cell: self._faces[face] for cell, face in self.pinned.items()}
        tiles = Counter(map(tuple, self.puzzle._sides.tolist()))

        def keeps(turn: Turn) -> bool:
            if any(
                shown.get(turn.targets[cell]) != tuple(np.roll(face, turn.shifts[cell]))
                for cell, face in shown.items()
            ):
                return False
            after = turned(self.puzzle._sides, int(turn.shifts[0])).tolist()
            return not self.puzzle.fixed or Counter(map(tuple, after)) == tiles

        return list(filter(keeps, self.board.turns))

    @cached_property
    def turned_faces(self) -> Integers:
        """What each face becomes by so many turns, among those that are not pinned, or else -1."""
        pinned = set(self.pinned.values())
        numbers = {face: number for number, face in enumerate(self._faces) if number not in pinned}
        lying = (turned(self.faces, turns).tolist() for turns in range(self.board.sides))
        return np.array([[numbers.get(tuple(face), -1) for face in faces] for faces in lying])

    def turned_picture(self, picture: Integers, turn: Turn) -> Integers:
        image = np.empty_like(picture)
        image[turn.targets] = self.turned_faces[turn.shifts, picture]
        image[list(self.pinned)] = list(self.pinned.values())
        return image

    def placement(self, cell: int, tile: int, face: int) -> Placement:
        return Placement(self.board.cells[cell], tile, self._turns_to[tile][self._faces[face]])

    def placements(self, picture: Integers) -> tuple[Placement, ...]:
        """Tiles that show this picture."""
        left = [iter(tiles) for tiles in self.members]
        tiles = [next(left[kind]) for kind in self.kinds[picture].tolist()]
        return tuple(map(self.placement, range(len(tiles)), tiles, picture.tolist()))


def confined(flags: Flags) -> tuple[Flags, Flags]:
    """The different rows, and for each the rows that have no flag beyond its own."""
    different = np.array(list({row.tobytes(): row for row in flags}.values()))
    return different, (~different).astype(np.float32) @ flags.T.astype(np.float32) == 0
