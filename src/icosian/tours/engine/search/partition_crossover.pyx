"""Partition crossover (Whitley, Hains and Howe, 2009): the better parts of two tours, in one.

The edges that only one of the tours has fall into connected parts. Swapping one tour's edges in a
part for the other's leaves every site with two edges. It is done wherever it saves cost and
leaves a single cycle. With k sites in p parts, that takes O(n + k p).
"""

import numpy as np

from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Clock
from icosian.core.partition cimport find_root, unite
from icosian.tours.engine.space.kdtree cimport SiteSpace
from icosian.tours.engine.space.metric cimport cost


def cross(
    SiteSpace space not None, const int[::1] base, const int[::1] donor, Clock clock not None
):
    """A tour that is no longer than `base`, with the parts of `donor` that shorten it."""
    cdef PartitionCrossover crossover = PartitionCrossover(space, base, donor)
    cdef int[::1] child = np.empty(space.size, dtype=np.int32)
    with nogil:
        crossover.find_parts()
        crossover.take_parts(clock)
        crossover.walk(&child[0])
    return np.asarray(child)


cdef class PartitionCrossover:
    """Sites are numbered by their position in the base tour, so its edges join consecutive numbers.

    A position has two ends: end 2p is at the base tour's edge to the position before, and end 2p +
    1 at its edge to the position after. Where the donor lacks the base's edge at an end, `detour`
    gives the end that the donor's edge leads to instead.
    """

    cdef SiteSpace space
    cdef const int[::1] base
    cdef const int[::1] donor
    cdef int size
    cdef vector[int] detour     # for each end; -1 where both tours have the edge
    cdef vector[int] beyond     # for an end with a detour: the far end of its shared path
    cdef vector[int] part       # for each position, the least position in its part
    cdef vector[char] taken     # for each part, whether the child has the donor's edges
    cdef vector[int] differing  # the ends with a detour, in order

    def __init__(self, SiteSpace space, base, donor):
        self.space, self.base, self.donor, self.size = space, base, donor, space.size

    cdef inline int facing(self, int end) noexcept nogil:
        """The other end of the base tour's edge."""
        return (end + (1 if end & 1 else 2 * self.size - 1)) % (2 * self.size)

    cdef inline int across(self, int end) noexcept nogil:
        """The other end of the child's edge."""
        if self.detour[end] >= 0 and self.taken[self.part[end // 2]]:
            return self.detour[end]
        return self.facing(end)

    cdef void find_parts(self) noexcept nogil:
        cdef int size = self.size, i, a, b, end
        cdef vector[int] position, route
        cdef vector[char] used  # for each end, whether a donor edge has it
        position.resize(size)
        route.resize(size + 1)
        used.resize(2 * size)
        self.part.resize(size)
        self.taken.resize(size)
        self.beyond.resize(2 * size)
        self.detour.assign(2 * size, -1)
        for i in range(size):
            position[self.base[i]] = self.part[i] = i
        for i in range(size + 1):
            route[i] = position[self.donor[i if i < size else 0]]
        for i in range(size):
            end = self.shared_end(route[i], route[i + 1])
            if end >= 0:
                used[end] = used[self.facing(end)] = True
        for i in range(size):
            if self.shared_end(route[i], route[i + 1]) < 0:
                a, b = 2 * route[i] + used[2 * route[i]], 2 * route[i + 1] + used[2 * route[i + 1]]
                used[a] = used[b] = True
                self.detour[a], self.detour[b] = b, a
                unite(self.part.data(), a // 2, b // 2)
                unite(self.part.data(), a // 2, self.facing(a) // 2)
                unite(self.part.data(), b // 2, self.facing(b) // 2)
        for end in range(2 * size):
            if self.detour[end] >= 0:
                self.part[end // 2] = find_root(self.part.data(), end // 2)
                self.differing.push_back(end)
        for i in range(<int>self.differing.size()):
            a, b = self.differing[i], self.differing[(i + 1) % self.differing.size()]
            if a % 2 == 0:
                self.beyond[a], self.beyond[b] = b, a

    cdef inline int shared_end(self, int a, int b) noexcept nogil:
        """The end at position `a` of the base's edge to position `b`, or -1 if it has none."""
        if b - a == 1 or a - b == self.size - 1:
            return 2 * a + 1
        if a - b == 1 or b - a == self.size - 1:
            return 2 * a
        return -1

    cdef void take_parts(self, Clock clock) noexcept nogil:
        """Try the parts that save cost, the largest saving first."""
        cdef vector[int64_t] change  # twice what taking each part adds to the length
        cdef vector[pair[int64_t, int]] savings
        cdef int end, part
        cdef size_t index
        change.resize(self.size)
        for end in self.differing:
            change[self.part[end // 2]] += (
                self.edge_cost(end, self.detour[end]) - self.edge_cost(end, self.facing(end))
            )
        for part in range(self.size):
            if change[part] < 0:
                savings.push_back(pair[int64_t, int](change[part], part))
        sort(savings.begin(), savings.end())
        for index in range(savings.size()):
            if clock.over():
                break
            part = savings[index].second
            self.taken[part] = True
            self.taken[part] = self.is_one_cycle()

    cdef inline int64_t edge_cost(self, int a, int b) noexcept nogil:
        return cost(&self.space.metric, self.base[a // 2], self.base[b // 2])

    cdef bint is_one_cycle(self) noexcept nogil:
        cdef int start = self.differing[0]
        cdef int end = self.beyond[self.across(start)]
        cdef size_t passed = 2
        while end != start:
            end = self.beyond[self.across(end)]
            passed += 2
        return passed == self.differing.size()

    cdef void walk(self, int* child) noexcept nogil:
        cdef int end = 1, i
        for i in range(self.size):
            child[i] = self.base[end // 2]
            end = self.across(end) ^ 1
