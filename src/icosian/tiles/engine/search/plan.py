"""The tables with which the kernel fills the cells in one order.

A partial tiling is a few 64-bit words, and laying a face adds a number to some of them.

- The first words hold a *counter* for each kind. It starts so high that its top bit, the kind's
  *flag*, comes on with the last copy. A single tile's counter is just that flag.
- The others hold a *field* for each empty cell that has a filled neighbour, with the labels that
  it must show. A field's bits are used again once its cell is filled.
- A plan may have one more word for the counts of `rations.py`, and a field for a `Sieve`.

The low bits of a cell's field are its *key*, which picks the flags of the kinds that may fit.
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
from icosian.tiles.board import OUTSIDE
from icosian.tiles.engine.search.rations import Rations
from icosian.tiles.stock import Stock

Words = NDArray[np.uint64]
KEY_BITS = 10  # More would spare some tests, but outgrow the cache.


class Table(NamedTuple):
    """The faces that fit a cell. Cells with the same needs share one."""

    flags: Words  # by key and word
    faces: NDArray[np.uint16]  # the first that fits, by key, word and bit
    twins: NDArray[np.uint16]  # for a face, the next of its kind with its key, or 0


class Field(NamedTuple):
    word: int
    shift: int
    width: int

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.shift


class Step(NamedTuple):
    cell: int
    key: Field
    table: Table
    additions: dict[int, Words]  # to each word that changes, by face
    tests: list[tuple[int, int, int]]  # a word, a mask, and what those bits must then be


class Sieve(NamedTuple):
    """Keeps the tilings whose first cells weigh `wanted`, modulo a power of two."""

    weights: Integers  # by face, for each of those cells; all are below the modulus
    modulus: int
    wanted: int


@dataclass(frozen=True)
class Plan:
    fits: Flags
    rations: bool
    steps: list[Step]
    start: list[int]  # the words of the empty board
    counter_words: int


class Planner:
    """Makes plans for one puzzle."""

    def __init__(self, stock: Stock, clock: Clock) -> None:
        self._stock, self._clock, self._tables = stock, clock, dict[object, Table]()
        self._bits = max(1, (len(stock.puzzle._labels) - 1).bit_length())
        self._shown = np.ascontiguousarray(stock.faces.T, dtype=np.uint64)
        self._wanted = np.ascontiguousarray(stock.puzzle._mates[stock.faces].T, dtype=np.uint64)
        taken: list[int] = []
        counters = [_allot(taken, (n - 1).bit_length() + 1, 0) for n in stock.copies.tolist()]
        self._flags = np.array([64 * one.word + one.shift + one.width - 1 for one in counters])
        self._start = [0] * len(taken)
        self._ones = np.zeros((len(taken), len(counters)), dtype=np.uint64)
        for kind, (word, shift, width) in enumerate(counters):
            self._start[word] += (2 ** (width - 1) - int(stock.copies[kind])) << shift
            self._ones[word, kind] = 1 << shift
        self._ones = np.ascontiguousarray(self._ones[:, stock.kinds])

    def plan(
        self, fits: Flags, order: list[int], *, rations: bool, sieve: Sieve | None = None
    ) -> Plan | None:
        """None if the clock runs out."""
        board, counter_words = self._stock.board, len(self._start)
        start = self._start + [self._rations.start] * rations
        first_word = len(start)
        rank, neighbours = np.argsort(order).tolist(), board.neighbours.tolist()
        # `fits` already holds what pinned cells demand.
        known = [
            [
                side
                for side, other in enumerate(neighbours[cell])
                if other != OUTSIDE
                and rank[other] < rank[cell]
                and not {cell, other} & self._stock.pinned.keys()
            ]
            for cell in range(len(board))
        ]
        taken, fields, steps = [0] * first_word, dict[int, Field](), []
        deadlines = self._deadlines(fits[order])
        if sieve:
            scales = _allot(taken, (sieve.modulus * len(sieve.weights)).bit_length(), first_word)
        for depth, cell in enumerate(order):
            if self._clock.is_over:
                return None
            field, tests = fields.get(cell, Field(0, 0, 0)), deadlines[depth]
            additions = dict(enumerate(self._ones))
            if rations:
                additions[counter_words] = self._rations.by_cell[cell].copy()
                tests.append((counter_words, self._rations.flags, 0))
            held = np.zeros(len(self._stock.faces), dtype=np.uint64)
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
                        fields[other] = _allot(taken, self._bits * len(known[other]), first_word)
                    word, shift, _ = fields[other]
                    shift += self._bits * known[other].index(facing)
                    additions[word] = additions.get(word, 0) + (self._wanted[side] << shift)
                    if rations:
                        additions[counter_words] += self._rations.by_edge[side]
            if field.width > KEY_BITS:
                taken[field.word] &= ~field.mask  # only now, so that the test finds it empty

            key = field._replace(width=min(field.width, KEY_BITS))
            needs = (tuple(known[cell]), fits[cell].tobytes())
            if needs not in self._tables:
                self._tables[needs] = self._table(fits[cell], held.astype(np.int64), key.width)
            steps.append(Step(cell, key, self._tables[needs], additions, tests))
        if sieve:
            _add_sieve(steps, sieve, scales)
        return Plan(fits, rations, steps, start + [0] * (len(taken) - first_word), counter_words)

    @cached_property
    def _rations(self) -> Rations:
        return Rations(self._stock)

    def _deadlines(self, fits: Flags) -> dict[int, list[tuple[int, int, int]]]:
        """By the last cell that a kind fits, its flag must be on."""
        last = len(fits) - 1 - self._stock.by_kind(fits)[::-1].argmax(axis=0)
        due: dict[tuple[int, int], int] = defaultdict(int)
        for depth, flag in zip(last.tolist(), self._flags.tolist(), strict=True):
            due[depth, flag // 64] |= 1 << flag % 64
        tests = defaultdict(list)
        for (depth, word), flags in due.items():
            tests[depth].append((word, flags, flags))
        return tests

    def _table(self, fits: Flags, held: Integers, key_bits: int) -> Table:
        size = len(self._start) << key_bits
        faces = np.flatnonzero(fits)
        keys, flags = held[faces] % (1 << key_bits), self._flags[self._stock.kinds[faces]]
        slots = 64 * len(self._start) * keys + flags
        table = Table(
            np.zeros(size, np.uint64),
            np.zeros(64 * size, np.uint16),
            np.zeros(len(fits), np.uint16),
        )
        np.bitwise_or.at(table.flags, slots // 64, np.uint64(1) << (slots % 64).astype(np.uint64))
        by_slot = np.argsort(slots, kind="stable")
        faces, slots = faces[by_slot], slots[by_slot]
        is_twin = np.diff(slots, prepend=-1) == 0
        table.faces[slots[~is_twin]] = faces[~is_twin]
        table.twins[faces[np.flatnonzero(is_twin) - 1]] = faces[is_twin]
        return table


def _add_sieve(steps: list[Step], sieve: Sieve, field: Field) -> None:
    for step, weights in zip(steps, sieve.weights.astype(np.uint64), strict=False):
        step.additions[field.word] = step.additions.get(field.word, 0) + (weights << field.shift)
    mask, wanted = (sieve.modulus - 1) << field.shift, sieve.wanted << field.shift
    steps[len(sieve.weights) - 1].tests.append((field.word, mask, wanted))


def _allot(taken: list[int], width: int, first_word: int) -> Field:
    """Take the first bits that are free, within one word."""
    for word in count(first_word):
        if word == len(taken):
            taken.append(0)
        starts = ~taken[word] & (2**64 - 1)
        for _ in range(width - 1):
            starts &= starts >> 1
        if starts:
            break
    field = Field(word, (starts & -starts).bit_length() - 1, width)
    taken[word] |= field.mask
    return field
