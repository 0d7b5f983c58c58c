from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.core.meter cimport Clock


cdef struct Node:
    int start  # of its points
    int end
    int second  # child, or 0 in a leaf; the first child is the next node
    int axis
    int split  # the first child has the points up to here


cdef struct Piece:  # of what a box holds: a whole node, or one point and the node -1
    int start
    int end
    int node


cdef class Tree:
    cdef readonly int axes, size
    cdef readonly object points, order  # as given, and the index of the point at each position
    cdef double stretch
    cdef int[:, ::1] placed
    cdef int[::1] indices
    cdef vector[Node] nodes
    cdef vector[int] bounds  # a box for each node

    cdef void build(self, int start, int end, Clock clock) noexcept nogil
    cdef int partition(self, Node node) noexcept nogil
    cdef int64_t collect(self, int node, const int* box, vector[Piece]* pieces) noexcept nogil
    cdef int find(self, int node, const int* box, int64_t* steps) noexcept nogil
    cdef bint has_outer(self, int node, int position, int64_t* steps) noexcept nogil

    cdef inline const int* point(self, int position) noexcept nogil:
        return &self.placed[position, 0]

    cdef inline const int* box_of(self, int node) noexcept nogil:
        return &self.bounds[2 * <size_t>self.axes * node]


cdef inline bint holds(const int* box, const int* low, const int* high, int axes) noexcept nogil:
    """Whether the box holds all from `low` to `high`. With those two swapped: any of it."""
    cdef int axis
    for axis in range(axes):
        if (low[axis] < box[axis]) | (high[axis] > box[axes + axis]):
            return False
    return True


cdef inline void widen(int* box, const int* low, const int* high, int axes) noexcept nogil:
    cdef int axis
    for axis in range(axes):
        box[axis] = min(box[axis], low[axis])
        box[axes + axis] = max(box[axes + axis], high[axis])
