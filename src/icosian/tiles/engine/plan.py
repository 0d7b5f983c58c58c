"""`SearchPlan`: the tables with which the kernel fills the cells in one order.

A partial tiling is a few 64-bit words, and laying a face adds a number to some of them.

- The first words hold a *counter* for each type of tile. It starts so high that its top bit, the
  type's *flag*, is set when the last copy is laid. The counter of a single tile is just that flag.
- The others hold a *field* for each empty cell that has a filled neighbour, with the labels that
  the cell must show. A field's bits are used again once its cell is filled.
- A plan may have one more word for the counters of `LabelPruning`, and a field for a `JobFilter`.

The low bits of a cell's field are its *key*. A table gives, for each key, the flags of the types
that may fit.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from icosian.core.arrays import Flags, Integers
from icosian.core.meter import Clock
from icosian.tiles.check.shortages import pair_counts, spare_labels
from icosian.tiles.model.board import OUTSIDE
from icosian.tiles.model.tile_types import TileTypes

Words = NDArray[np.uint64]
KEY_BITS = 10  # More would spare some tests, but the tables would outgrow the cache.
MOST_GROUPS = 2  # The groups of cells that `LabelPruning` keeps a counter for.


class FaceTable(NamedTuple):
    """The faces that fit a cell. Cells with the same needs share one."""

    flags: Words  # By key and word: the flags of the types that fit.
    faces: NDArray[np.uint16]  # By key, word and bit: the first face of that type that fits.
    next_faces: NDArray[np.uint16]  # By face: the next of the same type and key, or 0.


class BitField(NamedTuple):
    word: int
    shift: int
    width: int

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.shift


class PlanLevel(NamedTuple):
    """How the cell at one depth of the search is filled."""

    cell: int
    key: BitField
    table: FaceTable
    additions: dict[int, Words]  # For each word that changes, what each face adds to it.
    tests: list[tuple[int, int, int]]  # A word, a mask, and what those bits must be afterwards.


class JobFilter(NamedTuple):
    """Keeps the tilings in which the first cells' weights add up to `wanted`, modulo `modulus`."""

    weights: Integers  # For each of those cells, a weight below the modulus for each face.
    modulus: int  # A power of two.
    wanted: int


@dataclass(frozen=True)
class SearchPlan:
    fits: Flags
    label_pruning: bool
    levels: list[PlanLevel]
    start: list[int]  # The words of the empty board.
    counter_words: int


class LabelPruning:
    """Counters that prune a partial tiling which has used up what the rest of the board needs.

    - A label can lie on only as many edges as the tiles have pairs of it.
    - Some cells allow only certain tiles, as on a rim. Other cells may take only the spare ones.

    They share one word. Each starts so high that its top bit is set once its limit is exceeded.
    """

    start: int  # The word of the empty board.
    flags: int  # The top bit of every counter.
    by_cell: Words  # By cell and face: what laying that face adds.
    by_edge: Words  # By side and face: what it also adds if the cell beyond is still empty.

    def __init__(self, types: TileTypes) -> None:
        self.start = self.flags = self._shift = 0
        self._most_at_once = types.board.sides
        self._limit_tiles(types)
        self._limit_labels(types)

    def _limit_tiles(self, types: TileTypes) -> None:
        type_sets, cells = types.cell_groups
        spare, others = type_sets @ types.copies - cells.sum(axis=1), (~cells).sum(axis=1)
        # No other cell can take a pinned tile, so it needs no counter.
        is_pin = type_sets[:, types.type_of[list(types.pinned.values())]].any(axis=1)
        useful = np.flatnonzero((spare >= 0) & (spare < others) & ~is_pin)
        self.by_cell = np.zeros(types.fits.shape, dtype=np.uint64)
        for group in sorted(useful, key=lambda one: spare[one] / others[one])[:MOST_GROUPS]:
            outside = np.ix_(~cells[group], type_sets[group, types.type_of])
            if types.fits[outside].any():
                self.by_cell[outside] += np.uint64(self._new_counter(int(spare[group])))

    def _limit_labels(self, types: TileTypes) -> None:
        puzzle, rim = types.puzzle, types.puzzle.rim_number
        edges = pair_counts(puzzle, spare_labels(puzzle))
        ones = np.zeros(len(edges), dtype=np.uint64)
        for label in sorted(range(len(edges)), key=lambda label: label != rim):
            if not ones[label]:
                ones[[label, puzzle.mates[label]]] = self._new_counter(max(int(edges[label]), 0))
        self.by_edge = np.ascontiguousarray(ones[types.faces.T])

    def _new_counter(self, allowed: int) -> int:
        """Make a counter with this limit. Return what counts as 1 in it, or 0 if it has no room."""
        shift, width = self._shift, max(allowed, self._most_at_once).bit_length()
        if shift + width >= 64:
            return 0
        self.start += (2**width - 1 - allowed) << shift
        self.flags += 1 << shift + width
        self._shift += width + 1
        return 1 << shift


class SearchPlanner:
    """Makes plans for one puzzle."""

    def __init__(self, types: TileTypes, clock: Clock) -> None:
        self._types, self._clock, self._tables = types, clock, dict[object, FaceTable]()
        self._bits = max(1, (len(types.puzzle.label_names) - 1).bit_length())
        self._shown = np.ascontiguousarray(types.faces.T, dtype=np.uint64)
        self._wanted = np.ascontiguousarray(types.puzzle.mates[types.faces].T, dtype=np.uint64)
        taken: list[int] = []
        counters = [_allocate(taken, (n - 1).bit_length() + 1, 0) for n in types.copies.tolist()]
        self._flags = np.array([64 * one.word + one.shift + one.width - 1 for one in counters])
        self._start = [0] * len(taken)
        self._ones = np.zeros((len(taken), len(counters)), dtype=np.uint64)
        for tile_type, (word, shift, width) in enumerate(counters):
            self._start[word] += (2 ** (width - 1) - int(types.copies[tile_type])) << shift
            self._ones[word, tile_type] = 1 << shift
        self._ones = np.ascontiguousarray(self._ones[:, types.type_of])

    def plan(
        self, fits: Flags, order: list[int], *, label_pruning: bool, only: JobFilter | None = None
    ) -> SearchPlan | None:
        """The plan for this order of the cells, or None if the time runs out."""
        board, counter_words = self._types.board, len(self._start)
        start = [*self._start, self._pruning.start] if label_pruning else self._start
        first_word = len(start)
        rank, neighbours = np.argsort(order).tolist(), board.neighbours.tolist()
        # The sides of each cell whose neighbour is filled first. `fits` already allows for pins.
        known = [
            [
                side
                for side, other in enumerate(neighbours[cell])
                if other != OUTSIDE
                and rank[other] < rank[cell]
                and not {cell, other} & self._types.pinned.keys()
            ]
            for cell in range(len(board))
        ]
        taken, fields, levels = [0] * first_word, dict[int, BitField](), []
        deadlines = self._deadlines(fits[order])
        if only:
            hash_bits = (only.modulus * len(only.weights)).bit_length()
            hash_field = _allocate(taken, hash_bits, first_word)
        for depth, cell in enumerate(order):
            if self._clock.is_over:
                return None
            field, tests = fields.get(cell, BitField(0, 0, 0)), deadlines[depth]
            additions = dict(enumerate(self._ones))
            if label_pruning:
                additions[counter_words] = self._pruning.by_cell[cell].copy()
                tests.append((counter_words, self._pruning.flags, 0))
            # For each face, what the cell's field must hold for that face to match.
            held = np.zeros(len(self._types.faces), dtype=np.uint64)
            for place, side in enumerate(known[cell]):
                held |= self._shown[side] << (place * self._bits)
            if field.width:
                additions[field.word] = np.negative(held << np.uint64(field.shift))
            if field.width > KEY_BITS:
                tests.append((field.word, field.mask, 0))
            else:
                taken[field.word] &= ~field.mask
            for side, other in enumerate(neighbours[cell]):
                if other != OUTSIDE and (facing := board.facing[cell, side]) in known[other]:
                    if other not in fields:
                        fields[other] = _allocate(taken, self._bits * len(known[other]), first_word)
                    word, shift, _ = fields[other]
                    shift += self._bits * known[other].index(facing)
                    additions[word] = additions.get(word, 0) + (self._wanted[side] << shift)
                    if label_pruning:
                        additions[counter_words] += self._pruning.by_edge[side]
            if field.width > KEY_BITS:
                taken[field.word] &= ~field.mask  # Not sooner: the test must find it empty.

            key = field._replace(width=min(field.width, KEY_BITS))
            needs = (tuple(known[cell]), fits[cell].tobytes())
            if needs not in self._tables:
                self._tables[needs] = self._table(fits[cell], held.astype(np.int64), key.width)
            levels.append(PlanLevel(cell, key, self._tables[needs], additions, tests))
        if only:
            _add_job_filter(levels, only, hash_field)
        words = start + [0] * (len(taken) - first_word)
        return SearchPlan(fits, label_pruning, levels, words, counter_words)

    @cached_property
    def _pruning(self) -> LabelPruning:
        return LabelPruning(self._types)

    def _deadlines(self, fits: Flags) -> dict[int, list[tuple[int, int, int]]]:
        """Tests, by depth, that each type is used up by the last cell that it fits."""
        last = len(fits) - 1 - self._types.by_type(fits)[::-1].argmax(axis=0)
        due: dict[tuple[int, int], int] = defaultdict(int)
        for depth, flag in zip(last.tolist(), self._flags.tolist(), strict=True):
            due[depth, flag // 64] |= 1 << flag % 64
        tests = defaultdict(list)
        for (depth, word), flags in due.items():
            tests[depth].append((word, flags, flags))
        return tests

    def _table(self, fits: Flags, held: Integers, key_bits: int) -> FaceTable:
        size = len(self._start) << key_bits
        faces = np.flatnonzero(fits)
        keys, flags = held[faces] % (1 << key_bits), self._flags[self._types.type_of[faces]]
        slots = 64 * len(self._start) * keys + flags
        first_faces, next_faces = np.zeros(64 * size, np.uint16), np.zeros(len(fits), np.uint16)
        table = FaceTable(np.zeros(size, np.uint64), first_faces, next_faces)
        np.bitwise_or.at(table.flags, slots // 64, np.uint64(1) << (slots % 64).astype(np.uint64))
        by_slot = np.argsort(slots, kind="stable")
        faces, slots = faces[by_slot], slots[by_slot]
        is_repeat = np.diff(slots, prepend=-1) == 0
        table.faces[slots[~is_repeat]] = faces[~is_repeat]
        table.next_faces[faces[np.flatnonzero(is_repeat) - 1]] = faces[is_repeat]
        return table


def _add_job_filter(levels: list[PlanLevel], only: JobFilter, field: BitField) -> None:
    for level, weights in zip(levels, only.weights.astype(np.uint64), strict=False):
        level.additions[field.word] = level.additions.get(field.word, 0) + (weights << field.shift)
    mask, wanted = (only.modulus - 1) << field.shift, only.wanted << field.shift
    levels[len(only.weights) - 1].tests.append((field.word, mask, wanted))


def _allocate(taken: list[int], width: int, first_word: int) -> BitField:
    """Take the first free run of `width` bits that lies within one word."""
    for word in count(first_word):
        if word == len(taken):
            taken.append(0)
        starts = ~taken[word] & (2**64 - 1)
        for _ in range(width - 1):
            starts &= starts >> 1
        if starts:
            break
    field = BitField(word, (starts & -starts).bit_length() - 1, width)
    taken[word] |= field.mask
    return field
