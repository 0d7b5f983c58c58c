from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.tours.engine.proof.graph cimport Graph


cdef class Ascent:
    cdef Graph graph
    cdef readonly int64_t best      # the highest bound on the graph so far
    cdef readonly int steps
    cdef vector[int64_t] penalties  # those that gave `best`
    cdef vector[int64_t] trial
    cdef vector[double] direction   # a running mean of each site's degree, less two
    cdef int64_t largest_penalty
    cdef double pace                # the part of the way to the target that a step aims to go

    cdef void step(self, int64_t target) noexcept nogil
    cdef double blend_in(self, double norm) noexcept nogil
    cdef int64_t steps_per_tree(self) noexcept nogil
