"""Local search over the order of a walk's traversals, for fewer banned turns and U-turns.

Two traversals that end at the same junction can swap their successors. If they are on different
cycles, that joins the two, and otherwise it splits their cycle. So a move is two swaps: one that
splits the cycle at a costly turn, and the cheapest that joins the parts again. A move that only
takes the fault elsewhere is made too, since two faults that meet can often cancel.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT64_MAX, int16_t, int64_t, uint64_t
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.partition cimport find_root, unite
from icosian.core.random cimport random_below
from icosian.routes.engine.turn_cost cimport U_TURN, TraversalEnd, cost_of_turn

cdef enum:
    BANNED = 1_000_000  # The cost of a banned turn, before its penalty.
    WINDOW = 8  # A traversal swaps with so many others on each side, which keeps junctions linear.
    NOISE = 400  # In degrees: enough to vary the moves, and too little to add a U-turn.
    PATIENCE = 20  # The rounds in a row that may remove no fault.

ctypedef pair[int64_t, pair[int, int]] Swap  # What it saves, and the two traversals.


@cython.final
cdef class TraversalOrder:
    """Traversals on cycles: each has a successor, and a junction at which that one follows it.

    `edge_ends`, `streets` and `bearings` have an entry for the start and for the end of each. A
    turn is banned if the sparse matrix `bans` has an entry, its penalty, for the two `kinds`.
    """

    cdef vector[int] successors, kinds, marks
    cdef vector[TraversalEnd] ends
    cdef vector[int] grouped  # The traversals, in order of their junctions.
    cdef vector[int] lows, highs  # The part of `grouped` that each traversal can swap with.
    cdef const int[::1] ban_starts
    cdef const int[::1] ban_kinds
    cdef const int64_t[::1] penalties
    cdef bint uses_penalties
    cdef int mark
    cdef uint64_t random
    cdef readonly int64_t steps

    def __init__(
        self,
        const int[::1] successors,
        const int[::1] junctions,
        const int[::1] edge_ends,
        const int16_t[::1] streets,
        const int16_t[::1] bearings,
        const int[::1] kinds,
        bans,
        uint64_t seed,
    ):
        cdef const int[::1] grouped = np.argsort(junctions, kind="stable").astype(np.int32)
        cdef int count = successors.shape[0], one, slot, low, high
        self.ban_starts, self.ban_kinds = bans.indptr.astype("i"), bans.indices.astype("i")
        self.penalties, self.random = bans.data.astype(np.int64), seed
        with nogil:
            self.marks.resize(count)
            self.lows.resize(count)
            self.highs.resize(count)
            for one in range(2 * count):
                self.ends.push_back(TraversalEnd(edge_ends[one], streets[one], bearings[one]))
            for slot in range(count):
                self.successors.push_back(successors[slot])
                self.kinds.push_back(kinds[slot])
                one, low, high = grouped[slot], max(0, slot - WINDOW), min(count - 1, slot + WINDOW)
                while junctions[grouped[low]] != junctions[one]:
                    low += 1
                while junctions[grouped[high]] != junctions[one]:
                    high -= 1
                self.grouped.push_back(one)
                self.lows[one], self.highs[one] = low, high + 1

    def join_cycles(self):
        """Join all cycles that meet, by the cheapest swaps first."""
        cdef vector[int] cycles
        cdef priority_queue[Swap] swaps
        cdef int one, other, slot
        cdef int64_t saving
        self.uses_penalties = True
        with nogil:
            for one in range(<int>self.successors.size()):
                cycles.push_back(one)
            for one in range(<int>cycles.size()):
                unite(cycles.data(), one, self.successors[one])
            for one in range(<int>cycles.size()):
                for slot in range(self.lows[one], self.highs[one]):
                    other = self.grouped[slot]
                    if find_root(cycles.data(), one) < find_root(cycles.data(), other):
                        swaps.push(Swap(-self.added(one, other), pair[int, int](one, other)))
            while not swaps.empty():
                saving, one, other = (
                    swaps.top().first, swaps.top().second.first, swaps.top().second.second
                )
                swaps.pop()
                if find_root(cycles.data(), one) == find_root(cycles.data(), other):
                    continue
                if -self.added(one, other) < saving:  # Another swap has changed its cost.
                    swaps.push(Swap(-self.added(one, other), pair[int, int](one, other)))
                else:
                    unite(cycles.data(), one, other)
                    self.swap(one, other)

    def remove_faults(self, int64_t most_steps, *, bint u_turns):
        """Lower the number of banned turns, then their penalties, and so for `u_turns` if asked."""
        cdef int idle = 0, least = U_TURN if u_turns else BANNED
        cdef int64_t limit = self.steps + most_steps
        with nogil:
            self.uses_penalties = False
            while idle < PATIENCE:
                idle = 0 if self.sweep(least, NOISE, limit) <= -least // 2 else idle + 1
            self.uses_penalties, limit = True, limit + most_steps
            while self.sweep(BANNED, 0, limit) <= -BANNED // 2:
                pass

    def straighten(self, int64_t most_steps):
        """Make one round of the moves that lower the cost of any turn."""
        with nogil:
            self.uses_penalties = True
            self.sweep(1, 0, self.steps + most_steps)

    def in_order(self):
        """The traversals, cycle by cycle. Each cycle starts with its lowest."""
        cdef int[::1] order = np.empty(self.successors.size(), dtype=np.int32)
        cdef int first, one, filled = 0
        self.mark += 1
        for first in range(order.shape[0]):
            one = first
            while self.marks[one] != self.mark:
                order[filled], self.marks[one] = one, self.mark
                one, filled = self.successors[one], filled + 1
        return np.asarray(order)

    cdef inline int64_t cost(self, int one, int after) noexcept nogil:
        cdef int slot
        for slot in range(self.ban_starts[self.kinds[one]], self.ban_starts[self.kinds[one] + 1]):
            if self.ban_kinds[slot] == self.kinds[after]:
                return BANNED + (self.penalties[slot] if self.uses_penalties else 0)
        return cost_of_turn(self.ends[2 * one + 1], self.ends[2 * after])

    cdef inline int64_t added(self, int one, int other) noexcept nogil:
        """What a swap would add to the cost."""
        cdef int a = self.successors[one], b = self.successors[other]
        self.steps += 4
        return self.cost(one, b) + self.cost(other, a) - self.cost(one, a) - self.cost(other, b)

    cdef inline void swap(self, int one, int other) noexcept nogil:
        self.successors[one], self.successors[other] = self.successors[other], self.successors[one]

    cdef int64_t sweep(self, int least, int noise, int64_t limit) noexcept nogil:
        """Try a move at each turn that costs at least so much. Returns the change in cost."""
        cdef int one, other, index, count, offset
        cdef int64_t change = 0, split
        for one in range(<int>self.successors.size()):
            if self.steps >= limit:
                break
            self.steps += 1
            if self.cost(one, self.successors[one]) < least:
                continue
            count = self.highs[one] - self.lows[one]
            offset = random_below(&self.random, count)
            for index in range(count):
                other = self.grouped[self.lows[one] + (index + offset) % count]
                split = self.added(one, other)
                if split < (noise if noise else -(least // 2)) and other != one:
                    if self.move(one, other, split, noise, &change):
                        break
        return change

    cdef bint move(
        self, int one, int other, int64_t split, int noise, int64_t* change
    ) noexcept nogil:
        """Swap these two, and join the parts again, unless that adds more than the noise."""
        cdef int a = one, b = other, first, slot, best_a = -1, best_b = -1
        cdef int64_t join, noisy, best = INT64_MAX, best_join = 0
        self.swap(one, other)
        while True:  # Go round both parts at once, to find the smaller.
            a, b = self.successors[a], self.successors[b]
            self.steps += 1
            if a == one or b == other:
                break
        first = a = one if a == one else other
        self.mark += 1
        while self.marks[a] != self.mark:
            self.marks[a], a = self.mark, self.successors[a]
        while True:
            for slot in range(self.lows[a], self.highs[a]):
                b = self.grouped[slot]
                if self.marks[b] == self.mark or (a == first and (b == one or b == other)):
                    continue
                join = self.added(a, b)
                noisy = join + random_below(&self.random, noise)
                if noisy < best:
                    best, best_join, best_a, best_b = noisy, join, a, b
            a = self.successors[a]
            if a == first or (best_a >= 0 and split + best_join < -noise and best_join <= noise):
                break
        if best_a < 0 or split + best_join >= noise:
            self.swap(one, other)
            return False
        self.swap(best_a, best_b)
        change[0] += split + best_join
        return True
