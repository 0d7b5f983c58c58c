cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.tours.engine.proof.cuts.support cimport SupportGraph

cdef enum:
    HANDLE = 0  # the number of the first part; the others are teeth


cdef struct CombPart:
    vector[int] members  # may also list former members, and repeats, until it is compacted
    double border
    int counts[2]        # of a tooth's vertices outside the handle, and inside


@cython.final
cdef class Comb:
    cdef SupportGraph graph
    cdef vector[CombPart] parts
    cdef vector[int] in_handle
    cdef vector[int] tooth_of      # or 0
    cdef int64_t steps

    cdef vector[int64_t] stamps    # scratch: `stamp` for the vertices that have been seen
    cdef int64_t stamp
    cdef vector[double] changes    # scratch for `push`
    cdef vector[int] trail, frontier

    cdef void start(self, vector[int]& handle) noexcept nogil
    cdef bint add_tooth(self, vector[int]& members) noexcept nogil
    cdef double tighten(self) noexcept nogil
    cdef double slack(self) noexcept nogil
    cdef void grow_teeth(self) noexcept nogil
    cdef void drop_tooth(self, int tooth) noexcept nogil
    cdef bint improve(self, int part) noexcept nogil
    cdef bint push(self, int part, int vertex) noexcept nogil
    cdef void compact(self, int part) noexcept nogil
    cdef bint has(self, int part, int vertex) noexcept nogil
    cdef bint may_flip(self, int part, int vertex) noexcept nogil
    cdef double change(self, int part, int vertex) noexcept nogil
    cdef void flip(self, int part, int vertex) noexcept nogil
