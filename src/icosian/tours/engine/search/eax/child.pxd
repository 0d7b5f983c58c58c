cimport cython
from libc.stdint cimport int64_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.search.eax.population cimport EdgeChange, PopulationMember, TourStop
from icosian.tours.engine.space.kdtree cimport SiteSpace


cdef struct ParentSegment:  # positions of the parent that stay together; it may wrap around
    int begin
    int size
    int subtour


@cython.final
cdef class EaxChild:
    cdef SiteSpace space
    cdef const int[:, ::1] candidates
    cdef const int64_t[:, ::1] candidate_costs
    cdef PopulationMember* parent
    cdef vector[EdgeChange] changes
    cdef int64_t gain
    cdef int64_t steps

    cdef vector[pair[int, TourStop]] saved  # to put the parent back as it was
    cdef vector[ParentSegment] segments
    cdef vector[int] subtour_sizes          # 0 for those that have been merged into another
    cdef vector[pair[int, int]] ends        # 2 * position (+ 1 if it closes a segment), and number
    cdef vector[int] ranks                  # of each end, among `ends`
    cdef vector[int] mates                  # of each end, across its new edge
    cdef vector[int] sites                  # of the subtour that is being merged
    cdef vector[char] is_inside             # whether each site is in `sites`

    cdef bint make(self, PopulationMember* parent) noexcept nogil
    cdef void find_subtours(self) noexcept nogil
    cdef bint merge(self, int subtour) noexcept nogil
    cdef bint is_pin(self, int site, int side) noexcept nogil
    cdef bint would_join(self, vector[EdgeChange]& cycle) noexcept nogil
    cdef int subtour_of(self, int site) noexcept nogil
    cdef void add_change(self, EdgeChange change) noexcept nogil
    cdef void try_change(self, EdgeChange change) noexcept nogil
