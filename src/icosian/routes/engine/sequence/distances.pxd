from libc.stdint cimport int64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.core.meter cimport Meter
from icosian.core.queue cimport Queue

cdef enum:
    FAR = 1 << 30  # The distance where there is no path, or none is known.
    NEIGHBOURS = 24

ctypedef pair[int, int] EndAt  # an end, and the distance to it


cdef struct DistanceRow:
    vector[EndAt] known  # in order of the ends
    int radius  # Any other end is at least this far.
    int neighbour_count
    EndAt neighbours[NEIGHBOURS]  # The nearest ends of other services, the nearest first.


cdef class EndDistances:
    cdef const int[::1] first
    cdef const int[::1] tails
    cdef const int[::1] heads
    cdef const int[::1] costs
    cdef const int[::1] entries
    cdef const int[::1] exits
    cdef Meter meter
    cdef Queue queue
    cdef vector[int] distances, came_by, touched
    cdef vector[int] first_end, next_end  # lists of the ends that are entered at each vertex
    cdef vector[DistanceRow] rows
    cdef int64_t stored, steps, last_step

    cdef int between(self, int source, int target, int64_t limit) noexcept nogil
    cdef bint grow(self, int source) noexcept nogil
    cdef bint add_path(self, int source, int target, vector[int]& arcs) noexcept nogil
    cdef void start(self, int vertex) noexcept nogil
    cdef int settle(self) noexcept nogil
    cdef bint is_spent(self) noexcept nogil
