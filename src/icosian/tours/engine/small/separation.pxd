from libc.stdint cimport int64_t, uint64_t
from libcpp.unordered_set cimport unordered_set
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.small.simplex cimport Constraint, DenseProgram
from icosian.tours.engine.small.tightening cimport Adjacency


cdef struct Bundle:
    int a, b  # two groups
    double value


cdef class GreedySeparator:
    cdef int size, groups
    cdef uint64_t random
    cdef int64_t steps
    cdef vector[uint64_t] keys      # a random number for each node, to know a set again
    cdef unordered_set[uint64_t] seen
    cdef vector[int] group          # of each node
    cdef vector[Bundle] bundles     # all edges between two groups
    cdef Adjacency neighbours
    cdef vector[double] degree, pull
    cdef vector[char] is_odd, is_inside
    cdef vector[int] grown, frontier
    cdef vector[Constraint] cuts    # all that were ever added, and then the newly found
    cdef vector[pair[double, int]] ranking

    cdef int separate(self, DenseProgram* lp, bint with_combs) noexcept nogil
    cdef void recall(self) noexcept nogil
    cdef void tighten(self, const DenseProgram* lp) noexcept nogil
    cdef bint is_new(self, const Constraint* cut) noexcept nogil
    cdef void rank(self, const Constraint* cut, double violation) noexcept nogil
    cdef void connect(self, bint for_handles) noexcept nogil
    cdef void load(self, const DenseProgram* lp) noexcept nogil
    cdef bint shrink(self, double least, double chance) noexcept nogil
    cdef void find_sets(self, bint are_handles, int most_groups) noexcept nogil
    cdef double grow(self, int start, bint is_handle, int most_groups) noexcept nogil
    cdef void keep(self, bint is_handle, double violation) noexcept nogil
