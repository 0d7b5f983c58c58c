"""`TileTypes`: a puzzle's tiles as the search sees them, with identical tiles taken together.

- Tiles that can show the same labels are of one *type*. A pinned tile is a type of its own.
- A *face* is one orientation of a type: the labels that it then shows, clockwise from the top.
- A *pattern* is a face for every cell. It is a solution in which identical tiles, and identical
  orientations of a tile, are not told apart.
"""

import math
from collections import Counter, defaultdict
from functools import cached_property, reduce

import numpy as np

from icosian.core.arrays import Flags, Integers
from icosian.tiles.model import Placement, Placements, PuzzleData, turned
from icosian.tiles.model.board import OUTSIDE, BoardSymmetry


class TileTypes:
    faces: Integers  # The labels of each face. Those of one type are in consecutive rows.
    type_of: Integers  # The type of each face.
    members: list[list[int]]  # The tiles of each type.
    copies: Integers  # How many tiles each type has.
    pinned: dict[int, int]  # The face on each pinned cell.

    def __init__(self, puzzle: PuzzleData) -> None:
        self.puzzle, self.board = puzzle, puzzle.board
        pins = {pin.tile: pin for pin in puzzle.pins}
        shown = [turned(puzzle.label_numbers, turns).tolist() for turns in range(self.board.sides)]
        free_turns = range(1 if puzzle.fixed else self.board.sides)
        # For each tile, the fewest turns that make it show each of its faces.
        self._turns_to: list[dict[tuple[int, ...], int]] = []
        groups: dict[object, list[int]] = defaultdict(list)
        for tile in range(len(puzzle.tiles)):
            allowed = [pins[tile].turns] if tile in pins else reversed(free_turns)
            self._turns_to.append({tuple(shown[turns][tile]): turns for turns in allowed})
            groups[tile if tile in pins else min(self._turns_to[tile])].append(tile)

        self.members = list(groups.values())
        self.copies = np.array([len(tiles) for tiles in self.members])
        listed = [
            (tile_type, face)
            for tile_type, tiles in enumerate(self.members)
            for face in reversed(self._turns_to[tiles[0]])
        ]
        self._faces = [face for _, face in listed]
        self.faces = np.array(self._faces)
        self.type_of = np.array([tile_type for tile_type, _ in listed])
        self.pinned = {
            self.board.numbers[pins[tile].cell]: number
            for number, (tile_type, _) in enumerate(listed)
            if (tile := self.members[tile_type][0]) in pins
        }

    @cached_property
    def fits(self) -> Flags:
        """By cell and face: whether the rim and the pins allow that face on that cell."""
        board, mates, rim = self.board, self.puzzle.mates, self.puzzle.rim_number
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
            none_spare = (self.puzzle.label_numbers == rim).sum() == is_outer.sum()
            for outer, shows_rim in zip(is_outer.T, np.equal(self.faces.T, rim), strict=True):
                fits[outer] &= shows_rim
                fits[~outer] &= ~(shows_rim & none_spare)
        return fits

    def by_type(self, fits: Flags) -> Flags:
        """By cell and type: whether `fits` allows any face of that type on that cell."""
        starts = np.searchsorted(self.type_of, np.arange(len(self.members)))
        ends = np.append(starts[1:], len(self.type_of))
        faces = (np.minimum(starts + turns, ends - 1) for turns in range(self.board.sides))
        where: Flags = reduce(np.logical_or, (fits.take(one, axis=1) for one in faces))
        return where

    @cached_property
    def cell_groups(self) -> tuple[Flags, Flags]:
        """Each distinct set of types that some cell allows, and the cells that allow no others."""
        return rows_and_subsets(self.by_type(self.fits))

    @cached_property
    def tilings_per_pattern(self) -> int:
        """Tiles of one type can change places, and a symmetric tile can turn and look the same."""
        pinned, ways = {pin.tile for pin in self.puzzle.pins}, 1
        for tiles in self.members:
            can_turn = not (self.puzzle.fixed or tiles[0] in pinned)
            turns_per_face = self.board.sides // len(self._turns_to[tiles[0]]) if can_turn else 1
            ways *= math.factorial(len(tiles)) * turns_per_face ** len(tiles)
        return ways

    @cached_property
    def rotations(self) -> list[BoardSymmetry]:
        """The board's rotations that map the whole puzzle to itself. The first is the identity."""
        shown = {cell: self._faces[face] for cell, face in self.pinned.items()}
        tiles = Counter(map(tuple, self.puzzle.label_numbers.tolist()))

        def keeps_puzzle(rotation: BoardSymmetry) -> bool:
            if any(
                shown.get(rotation.targets[cell]) != tuple(np.roll(face, rotation.turns[cell]))
                for cell, face in shown.items()
            ):
                return False
            after = turned(self.puzzle.label_numbers, int(rotation.turns[0])).tolist()
            return not self.puzzle.fixed or Counter(map(tuple, after)) == tiles

        return list(filter(keeps_puzzle, self.board.rotations))

    @cached_property
    def turned_faces(self) -> Integers:
        """By turns and face: the face that results, or -1 if no unpinned tile has that face."""
        pinned = set(self.pinned.values())
        numbers = {face: number for number, face in enumerate(self._faces) if number not in pinned}
        shown = (turned(self.faces, turns).tolist() for turns in range(self.board.sides))
        return np.array([[numbers.get(tuple(face), -1) for face in faces] for faces in shown])

    def rotated_pattern(self, pattern: Integers, rotation: BoardSymmetry) -> Integers:
        rotated = np.empty_like(pattern)
        rotated[rotation.targets] = self.turned_faces[rotation.turns, pattern]
        rotated[list(self.pinned)] = list(self.pinned.values())
        return rotated

    def placement(self, cell: int, tile: int, face: int) -> Placement:
        return Placement(self.board.cells[cell], tile, self._turns_to[tile][self._faces[face]])

    def placements(self, pattern: Integers) -> Placements:
        """One way to lay the tiles so that they show this pattern."""
        unused = [iter(tiles) for tiles in self.members]
        tiles = [next(unused[tile_type]) for tile_type in self.type_of[pattern].tolist()]
        return tuple(map(self.placement, range(len(tiles)), tiles, pattern.tolist()))


def rows_and_subsets(flags: Flags) -> tuple[Flags, Flags]:
    """Taking each row as a set: the distinct rows, and for each, which rows are subsets of it."""
    distinct = np.array(list({row.tobytes(): row for row in flags}.values()))
    return distinct, (~distinct).astype(np.float32) @ flags.T.astype(np.float32) == 0
