"""Every maximal rectangle that holds none of some points in the plane, once.

A point that stops a rectangle's left side sees a staircase to its right: each nearest point within
the present height ends one rectangle, and narrows the next (Naamad, Lee and Hsu, 1984). Columns are
taken from right to left, so a tree over the rows knows the nearest point in any range of them.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter

cdef enum:
    STEPS_PER_LOOK = 6


cdef struct Band:  # the rows between two others
    int below
    int above


@cython.final
cdef class Sweep:
    """The points differ, and lie in `width` columns and `height` rows.

    Column x has the rows `rows[starts[x]:starts[x + 1]]`, in rising order.
    """

    cdef const int[::1] starts, rows
    cdef int width, height
    cdef int column, point  # the next to be a left side
    cdef vector[int] nearest  # the least column, for the rows of each node of a binary tree
    cdef vector[Band] bands  # which reach the left edge, and are still to be given
    cdef vector[int] found
    cdef int64_t looks

    def __init__(self, const int[::1] starts, const int[::1] rows, int height):
        self.starts, self.rows, self.width, self.height = starts, rows, len(starts) - 1, height
        self.column, self.point = self.width - 1, len(rows) - 1
        self.nearest.assign(2 * height, self.width)
        self.bands.push_back(Band(-1, height))

    @property
    def is_finished(self):
        return self.bands.empty()

    def more(self, int64_t looks, Meter meter not None):
        """Up to about so many further rectangles, as closed boxes."""
        self.looks = 0
        self.found.clear()
        with nogil:
            while self.looks < looks and not self.bands.empty():
                self.looks += 1
                if self.column < 0:
                    self.split_band()
                elif self.point >= self.starts[self.column]:
                    self.climb(self.point)
                    self.point -= 1
                else:
                    self.enter(self.column)
                    self.column -= 1
            meter.spend(STEPS_PER_LOOK * self.looks)
        boxes = <int[:self.found.size()]>self.found.data() if self.found.size() else []
        return np.array(boxes, dtype=np.int32).reshape(-1, 4)

    cdef void enter(self, int column) noexcept nogil:
        cdef int point, node
        for point in range(self.starts[column], self.starts[column + 1]):
            node = self.height + self.rows[point]
            while node and self.nearest[node] != column:
                self.nearest[node] = column
                node //= 2

    cdef int first_column(self, Band band) noexcept nogil:
        """The nearest with a point in the band, or the width."""
        cdef int low = self.height + band.below + 1, high = self.height + band.above
        cdef int column = self.width
        self.looks += 1
        while low < high:
            if low % 2:
                column = min(column, self.nearest[low])
            if high % 2:
                column = min(column, self.nearest[high - 1])
            low, high = (low + 1) // 2, high // 2
        return column

    cdef int first_point(self, int column, int row) noexcept nogil:
        """Of this column, from this row on."""
        cdef int* rows = <int*>&self.rows[0]
        return lower_bound(rows + self.starts[column], rows + self.starts[column + 1], row) - rows

    cdef void give(self, int left, int right, Band band) noexcept nogil:
        if right - left > 1:
            self.found.push_back(left + 1)
            self.found.push_back(band.below + 1)
            self.found.push_back(right - 1)
            self.found.push_back(band.above - 1)

    cdef void climb(self, int point) noexcept nogil:
        """The rectangles on whose left side this point is the lowest."""
        cdef int row = self.rows[point], end = self.nearest[self.height + row], right, after
        cdef int lower = self.rows[point - 1] if point > self.starts[self.column] else -1
        cdef Band band = Band(-1, self.height)
        while end > self.column + 1:
            right = self.first_column(band)
            if band.below >= lower:
                self.give(self.column, right, band)
            if right == end:
                return
            after = self.first_point(right, row)
            if after < self.starts[right + 1]:
                band.above = min(band.above, self.rows[after])
            if after > self.starts[right]:
                band.below = max(band.below, self.rows[after - 1])

    cdef void split_band(self) noexcept nogil:
        cdef Band band = self.bands.back()
        cdef int right, point
        self.bands.pop_back()
        if band.above - band.below < 2:
            return
        right = self.first_column(band)
        self.give(-1, right, band)
        if right < self.width:
            point = self.first_point(right, band.below + 1)
            while point < self.starts[right + 1] and self.rows[point] < band.above:
                self.bands.push_back(Band(band.below, self.rows[point]))
                band.below = self.rows[point]
                point += 1
            self.bands.push_back(band)
