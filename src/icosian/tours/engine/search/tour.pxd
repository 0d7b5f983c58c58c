from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.tours.engine.search.path cimport TourPath
from icosian.tours.engine.space.kdtree cimport SiteSpace


cdef struct PositionRange:
    int start
    int size


cdef class ArrayTour:
    cdef SiteSpace space
    cdef int size
    cdef readonly int64_t length
    cdef vector[int] order         # the site at each position
    cdef vector[int] position      # the position of each site
    cdef vector[int64_t] leg       # the cost from each position to the next

    cdef int64_t kept_length            # the tour that `revert` goes back to
    cdef vector[int] kept_order
    cdef vector[int64_t] kept_leg
    cdef vector[PositionRange] changed  # the positions at which the two may differ

    cdef vector[int] moved_order   # scratch for `follow`
    cdef vector[int64_t] moved_leg

    cdef void open(self, TourPath* path, int site, int side) noexcept nogil
    cdef int follow(self, TourPath* path, int64_t gain) noexcept nogil
    cdef void note_change(self, int start, int size) noexcept nogil
    cdef void keep(self) noexcept nogil
    cdef void revert(self) noexcept nogil
