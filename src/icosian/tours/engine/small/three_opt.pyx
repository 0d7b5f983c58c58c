"""Iterated 3-opt on a small matrix (Lin, 1965; Martin, Otto and Felten, 1991).

Moves are sought among near neighbours, around the nodes whose edges have changed. A kick is a
double bridge of short stretches, and is undone if the tour ends up longer.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport partial_sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.random cimport random_below

import numpy as np

cdef enum:
    NEIGHBOURS = 6
    LONGEST_STRETCH = 30  # of a kick. Longer ones change more, and take longer to mend.


@cython.final
cdef class ThreeOpt:
    """It needs 8 nodes or more. Pins stay in the tour if their costs are far enough below 0."""

    cdef int size
    cdef const int64_t[:, ::1] costs
    cdef vector[int] order, position, near, active
    cdef vector[char] is_active
    cdef bint is_forwards  # The direction in which `after` and `before` read the order.
    cdef uint64_t random
    cdef int64_t steps

    def __init__(self, const int64_t[:, ::1] costs, uint64_t seed):
        self.size, self.costs, self.random = costs.shape[0], costs, seed
        self.order.resize(self.size)
        self.position.resize(self.size)
        self.is_active.resize(self.size)
        self.near.resize(self.size * NEIGHBOURS)

    def improve(self, const int[::1] cycle, int kicks, Meter meter):
        """A cycle that is no longer. The first descent is made whatever the meter says."""
        cdef int node
        cdef int64_t gain
        cdef vector[int] best
        with nogil:
            self.find_neighbours()
            for node in range(self.size):
                self.order[node], self.position[cycle[node]] = cycle[node], node
                self.activate(node)
            self.descend()
            best = self.order
            while not meter.spend(self.steps) and kicks > 0:
                self.steps, kicks = 0, kicks - 1
                gain = self.kick()
                if gain + self.descend() >= 0:
                    best = self.order
                    continue
                self.order = best
                for node in range(self.size):
                    self.position[best[node]] = node
            self.steps = 0
        return np.array(best, dtype=np.int32)

    cdef void find_neighbours(self) noexcept nogil:
        cdef vector[pair[int64_t, int]] others
        cdef int a, b
        for a in range(self.size):
            others.clear()
            for b in range(self.size):
                if b != a:
                    others.push_back(pair[int64_t, int](self.costs[a, b], b))
            partial_sort(others.begin(), others.begin() + <int>NEIGHBOURS, others.end())
            for b in range(NEIGHBOURS):
                self.near[a * NEIGHBOURS + b] = others[b].second
        self.steps += self.size * self.size

    cdef int64_t kick(self) noexcept nogil:
        """Turn the stretches A B C into C B A, and return the gain."""
        cdef int longest = min(<int>LONGEST_STRETCH, (self.size - 2) // 3)
        cdef int at = random_below(&self.random, self.size), cut
        cdef int[4] a, b  # The edges that are cut, each from a to b.
        cdef int64_t gain = 0
        for cut in range(4):
            a[cut], b[cut] = self.order[at % self.size], self.order[(at + 1) % self.size]
            at += 1 + random_below(&self.random, longest)
        for cut in range(4):
            gain += self.costs[a[cut], b[cut]] - self.costs[a[cut], b[cut ^ 2]]
        self.exchange(a[0], b[0], a[3], b[3])
        self.exchange(a[0], a[3], b[2], a[2])
        self.exchange(a[3], a[2], b[1], a[1])
        self.exchange(a[2], a[1], b[0], b[3])
        return gain

    cdef int64_t descend(self) noexcept nogil:
        cdef int64_t total = 0, gain
        cdef int node
        while not self.active.empty():
            node = self.active.back()
            self.active.pop_back()
            self.is_active[node] = False
            self.is_forwards = True
            gain = self.move_from(node)
            if gain == 0:
                self.is_forwards = False
                gain = self.move_from(node)
            total += gain
        return total

    cdef int64_t move_from(self, int t1) noexcept nogil:
        """Make the first move that gains by cutting the edge after `t1`, and return its gain."""
        cdef int t2 = self.after(t1), t3, t4, rank
        cdef int64_t opened, gain
        for rank in range(NEIGHBOURS):
            t3 = self.near[t2 * NEIGHBOURS + rank]
            opened = self.costs[t1, t2] - self.costs[t2, t3]
            if opened <= 0 or t3 == self.after(t2):
                continue
            t4 = self.before(t3)
            gain = opened + self.costs[t3, t4] - self.costs[t4, t1]
            if gain > 0:
                self.exchange(t1, t2, t4, t3)
                return gain
            gain = self.second_exchange(t1, t2, t3, t4, opened + self.costs[t3, t4])
            t4 = self.after(t3)
            if gain == 0 and t4 != t1:
                gain = self.insertion(t1, t2, t3, t4, opened + self.costs[t3, t4])
            if gain > 0:
                return gain
        self.steps += NEIGHBOURS
        return 0

    cdef int64_t second_exchange(self, int t1, int t2, int t3, int t4, int64_t lead) noexcept nogil:
        """With t4 before t3, the move so far leaves a path from t4 to t1."""
        cdef int t5, t6, rank
        cdef int64_t gain
        self.steps += NEIGHBOURS
        for rank in range(NEIGHBOURS):
            t5 = self.near[t4 * NEIGHBOURS + rank]
            if lead <= self.costs[t4, t5] or t5 == t3 or t5 == t1 or t5 == self.before(t4):
                continue
            t6 = self.after(t5) if self.is_between(t2, t5, t4) else self.before(t5)
            gain = lead - self.costs[t4, t5] + self.costs[t5, t6] - self.costs[t6, t1]
            if gain > 0:
                self.exchange(t1, t2, t4, t3)
                self.exchange(t1, t4, t6, t5)
                return gain
        return 0

    cdef int64_t insertion(self, int t1, int t2, int t3, int t4, int64_t lead) noexcept nogil:
        """With t4 after t3, the stretch from t2 to t3 is a cycle, which the third cut opens."""
        cdef int t5, t6, rank
        cdef int64_t gain
        self.steps += NEIGHBOURS
        for rank in range(NEIGHBOURS):
            t5 = self.near[t4 * NEIGHBOURS + rank]
            if lead <= self.costs[t4, t5] or t5 == t3 or not self.is_between(t2, t5, t3):
                continue
            t6 = self.after(t5)
            gain = lead - self.costs[t4, t5] + self.costs[t5, t6] - self.costs[t6, t1]
            if gain > 0:
                self.exchange(t1, t2, t3, t4)
                self.exchange(t1, t3, t6, t5)
                self.exchange(t3, t5, t2, t4)
                return gain
            t6 = self.before(t5)
            gain = lead - self.costs[t4, t5] + self.costs[t5, t6] - self.costs[t6, t1]
            if gain > 0 and t5 != t2:
                self.exchange(t1, t2, t6, t5)
                self.exchange(t2, t5, t3, t4)
                return gain
        return 0

    cdef void exchange(self, int a, int b, int c, int d) noexcept nogil:
        """Replace the edges a-b and c-d, which point the same way round, by a-c and b-d."""
        cdef int low = self.position[b], high = self.position[c], count
        if self.order[(self.position[a] + 1) % self.size] != b:
            low, high = high, low
        count = (high - low + self.size) % self.size + 1
        if 2 * count > self.size:  # Reversing the rest gives the same cycle.
            low, high = (high + 1) % self.size, (low + self.size - 1) % self.size
            count = self.size - count
        self.steps += count
        for _ in range(count // 2):
            self.order[low], self.order[high] = self.order[high], self.order[low]
            self.position[self.order[low]], self.position[self.order[high]] = low, high
            low = low + 1 if low + 1 < self.size else 0
            high = high - 1 if high > 0 else self.size - 1
        self.activate(a)
        self.activate(b)
        self.activate(c)
        self.activate(d)

    cdef inline void activate(self, int node) noexcept nogil:
        if not self.is_active[node]:
            self.is_active[node] = True
            self.active.push_back(node)

    cdef inline int after(self, int node) noexcept nogil:
        return self.beside(node, self.is_forwards)

    cdef inline int before(self, int node) noexcept nogil:
        return self.beside(node, not self.is_forwards)

    cdef inline int beside(self, int node, bint forwards) noexcept nogil:
        cdef int at = self.position[node]
        if forwards:
            return self.order[at + 1 if at + 1 < self.size else 0]
        return self.order[at - 1 if at > 0 else self.size - 1]

    cdef inline bint is_between(self, int first, int node, int last) noexcept nogil:
        cdef int low = self.position[first], at = self.position[node], high = self.position[last]
        if not self.is_forwards:
            low, high = high, low
        return low <= at <= high if low <= high else at >= low or at <= high
