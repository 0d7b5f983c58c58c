cimport cython
from libc.stdint cimport int64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.search.assembly.population cimport Change, Member, Stop
from icosian.tours.engine.space.kdtree cimport Space


cdef struct Segment:  # positions of the parent that stay together; it may wrap around
    int begin
    int size
    int loop


@cython.final
cdef class Child:
    cdef Space space
    cdef const int[:, ::1] candidates
    cdef const int64_t[:, ::1] candidate_costs
    cdef Member* parent
    cdef vector[Change] changes
    cdef int64_t gain
    cdef int64_t steps

    cdef vector[pair[int, Stop]] saved  # to put the parent back as it was
    cdef vector[Segment] segments
    cdef vector[int] loop_sizes   # 0 for those that have been merged into another
    cdef vector[pair[int, int]] ends  # 2 * position (+ 1 if it closes a segment), and number
    cdef vector[int] ranks        # of each end, among `ends`
    cdef vector[int] mates        # of each end, across its new edge
    cdef vector[int] sites        # of the loop that is being merged
    cdef vector[char] is_inside   # whether each site is in `sites`

    cdef bint make(self, Member* parent) noexcept nogil
    cdef void find_loops(self) noexcept nogil
    cdef bint merge(self, int loop) noexcept nogil
    cdef bint is_pin(self, int site, int side) noexcept nogil
    cdef bint would_join(self, vector[Change]& cycle) noexcept nogil
    cdef int loop_of(self, int site) noexcept nogil
    cdef void add_change(self, Change change) noexcept nogil
    cdef void try_change(self, Change change) noexcept nogil
