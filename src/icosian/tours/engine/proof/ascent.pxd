from libc.stdint cimport int64_t
from libcpp.vector cimport vector


cdef class SparseRelaxation:
    cdef int size                # the number of penalties
    cdef int64_t steps_per_tree
    cdef vector[int] degree      # of each site in the last 1-tree
    cdef int64_t[::1] uses       # of each edge, in all 1-trees so far

    cdef int64_t one_tree(self, const int64_t* penalties) noexcept nogil
