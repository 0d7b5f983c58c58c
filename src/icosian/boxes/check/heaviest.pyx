"""The heaviest box in each group of weighted points, by branch and bound.

Points and boxes are in the form of `check.geometry`: a box holds a point if no side of the point
exceeds the same side of the box. A box is *allowed* if it holds no forbidden point. Only the
bounding boxes of sets of weighted points matter, as any box can shrink to one and lose no weight.

A node of the search stands for the allowed bounding boxes that hold no weighted point outside a
given set, and whose sides are at least `least`. If the bounding box of the whole set is allowed, it
holds every one of them, and is recorded. Otherwise it holds a forbidden point, the pivot. An
allowed box stops short of the pivot on some side, so there is a child for each side: the boxes for
which that is the first such side. So every allowed box belongs to exactly one child, and none is
missed. Which pivot is chosen affects only the speed.
"""

import numpy as np

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.limits cimport INT_MIN
from libc.stdint cimport int64_t
from libcpp.algorithm cimport swap_ranges
from libcpp.vector cimport vector

cdef enum:
    DEEPEST = 1000  # Levels of recursion, limited so that the stack cannot overflow.
    FEW_POINTS_PER_SIDE = 10
    STEPS_BETWEEN_SIGNALS = 10_000_000


class SearchTooLong(Exception):
    """The search would take more steps, or go deeper, than it is allowed."""


@cython.final
cdef class HeaviestBoxSearch:
    # The points of a node are the first rows of these two. Its children reorder only those rows.
    cdef int[:, ::1] points, forbidden
    cdef int[::1] indices  # Which weighted point each row of `points` is.
    cdef const int64_t[:] weights
    cdef int[::1] parents  # The groups, as a union-find forest.
    cdef int64_t[::1] heaviest  # For the root of each group: the most weight in a recorded box.
    cdef vector[int] hull
    cdef int sides
    cdef int64_t steps, next_signal, most_steps

    def __init__(self, points, weights, forbidden, most_steps):
        self.points = np.array(points, dtype=np.int32, order="C")
        self.forbidden = np.array(forbidden, dtype=np.int32, order="C")
        self.indices = np.arange(len(points), dtype=np.int32)
        self.parents = np.arange(len(points), dtype=np.int32)
        self.weights, self.heaviest = weights, weights.copy()
        self.sides, self.most_steps = points.shape[1], most_steps

    cdef int search(self, int count, int blockers, vector[int] least, int depth) except -1 nogil:
        """Search the node of the first `count` weighted points and `blockers` forbidden ones."""
        cdef int64_t weight = self.measure(count)
        cdef int side
        self.spend(<int64_t>self.sides * (count + 1), depth)
        for side in range(self.sides):
            if self.hull[side] < least[side]:
                return 0
        if self.adds_nothing(count, weight):
            return 0
        self.spend(<int64_t>self.sides * blockers, depth)
        blockers = self.keep_within_hull(blockers)
        if not blockers:
            self.record(count, weight)
            return 0
        cdef vector[int] pivot = self.choose_pivot(blockers, least)
        for side in range(self.sides):
            if least[side] < pivot[side]:
                self.search(self.keep_below(count, side, pivot[side]), blockers, least, depth + 1)
                least[side] = pivot[side]
        return 0

    cdef int some_pair_fits(self, int count, int blockers) except -1 nogil:
        """Whether an allowed box holds two of these points."""
        cdef int one, other, side, row
        self.hull.resize(self.sides)
        for one in range(count):
            for other in range(one):
                for side in range(self.sides):
                    self.hull[side] = max(self.points[one, side], self.points[other, side])
                row = 0
                while row < blockers and not self.hull_holds(row):
                    row += 1
                if row == blockers:
                    return True
                self.spend(self.sides + row, 0)
        return False

    cdef int64_t measure(self, int count) noexcept nogil:
        """Set `hull` to the bounding box of these points, and return their weight."""
        cdef int64_t weight = 0
        cdef int row, side
        self.hull.assign(self.sides, INT_MIN)
        for row in range(count):
            weight += self.weights[self.indices[row]]
            for side in range(self.sides):
                self.hull[side] = max(self.hull[side], self.points[row, side])
        return weight

    cdef bint adds_nothing(self, int count, int64_t weight) noexcept nogil:
        """Whether these points are in one group, which has a box as heavy as all of them."""
        cdef int group = self.root(self.indices[0]), row
        if weight > self.heaviest[group]:
            return False
        for row in range(count):
            if self.root(self.indices[row]) != group:
                return False
        return True

    cdef void record(self, int count, int64_t weight) noexcept nogil:
        """An allowed box holds these points, so it joins their groups."""
        cdef int group = self.root(self.indices[0]), row, other
        for row in range(count):
            other = self.root(self.indices[row])
            self.parents[other] = group
            self.heaviest[group] = max(self.heaviest[group], self.heaviest[other], weight)

    cdef int root(self, int point) noexcept nogil:
        while self.parents[point] != point:
            self.parents[point] = self.parents[self.parents[point]]
            point = self.parents[point]
        return point

    cdef int keep_below(self, int count, int side, int limit) noexcept nogil:
        """Move the weighted points that are below the limit to the front, and count them."""
        cdef int kept = 0, row
        for row in range(count):
            if self.points[row, side] < limit:
                swap_rows(&self.points[row, 0], &self.points[kept, 0], self.sides)
                self.indices[row], self.indices[kept] = self.indices[kept], self.indices[row]
                kept += 1
        return kept

    cdef int keep_within_hull(self, int blockers) noexcept nogil:
        """Move the forbidden points that `hull` holds to the front, and count them."""
        cdef int kept = 0, row
        for row in range(blockers):
            if self.hull_holds(row):
                swap_rows(&self.forbidden[row, 0], &self.forbidden[kept, 0], self.sides)
                kept += 1
        return kept

    cdef inline bint hull_holds(self, int blocker) noexcept nogil:
        cdef int side
        for side in range(self.sides):
            if self.forbidden[blocker, side] > self.hull[side]:
                return False
        return True

    cdef vector[int] choose_pivot(self, int blockers, vector[int]& least) noexcept nogil:
        """The forbidden point whose children are fewest and smallest, as parts of `hull`."""
        cdef double cost, lowest = 2 * self.sides, part
        cdef int best = 0, row, side, start
        for row in range(blockers):
            cost = 0
            for side in range(self.sides):
                if least[side] < self.forbidden[row, side]:
                    start = -self.hull[side ^ 1]
                    part = (self.forbidden[row, side] - start) / (self.hull[side] - start + 1.0)
                    cost += part * part
            if cost < lowest:
                best, lowest = row, cost
        cdef vector[int] pivot
        pivot.assign(&self.forbidden[best, 0], &self.forbidden[best, 0] + self.sides)
        return pivot

    cdef int spend(self, int64_t steps, int depth) except -1 nogil:
        self.steps += steps
        if self.steps > self.next_signal or depth > DEEPEST:
            self.next_signal = self.steps + STEPS_BETWEEN_SIGNALS
            with gil:
                PyErr_CheckSignals()  # For Ctrl-C.
                if self.steps > self.most_steps or depth > DEEPEST:
                    raise SearchTooLong
        return 0


cdef inline void swap_rows(int* one, int* other, int sides) noexcept nogil:
    swap_ranges(one, one + sides, other)


def heaviest_boxes(points, weights, forbidden, most_steps):
    """Each point's group, as the index of one of its points, and each group's heaviest box.

    Two points are in one group if a chain of allowed boxes joins them. The second array has, at
    the index of each group, the most weight that one allowed box holds of it.
    """
    cdef HeaviestBoxSearch search = HeaviestBoxSearch(points, weights, forbidden, most_steps)
    cdef int count = len(points), blockers = len(forbidden)
    with nogil:
        # If no two points fit in one box, each is a group. With many axes that is quicker to test.
        if count > FEW_POINTS_PER_SIDE * search.sides or search.some_pair_fits(count, blockers):
            search.search(count, blockers, vector[int](search.sides, INT_MIN + 1), 0)
    groups = np.array([search.root(point) for point in range(count)])
    return groups, np.asarray(search.heaviest)
