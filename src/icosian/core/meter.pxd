from libc.stdint cimport int64_t
from libcpp.atomic cimport atomic


cdef class Clock:
    cdef double started
    cdef double limit
    cdef atomic[int] halt_asked

    cdef double elapsed(self) noexcept nogil
    cdef bint over(self) noexcept nogil


cdef class Meter:
    cdef readonly Clock clock
    cdef readonly int64_t steps
    cdef int64_t quota
    cdef double pause_at

    cdef bint spend(self, int64_t steps) noexcept nogil
