from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from icosian.tours.engine.proof.heap cimport Entry


cdef struct Arc:  # an edge, seen from one of its ends
    int64_t cost
    int head
    int edge


cdef class Graph:
    cdef int size
    cdef const int[:, ::1] ends   # of each edge
    cdef const int64_t[::1] costs
    cdef vector[int] first_arc    # site s has the arcs from first_arc[s] up to first_arc[s + 1]
    cdef vector[Arc] arcs

    # The last 1-tree.
    cdef vector[int] degree
    cdef vector[int] parent_edge  # of each site but the root, site 1
    cdef int edges_at_zero[2]

    cdef vector[int64_t] key      # scratch for Prim's method
    cdef vector[Entry] entries
    cdef vector[int] slot

    cdef void link(self) noexcept nogil
    cdef int64_t one_tree(self, const int64_t* penalties) noexcept nogil
    cdef bint span(self, const int64_t* penalties) noexcept nogil
    cdef bint attach_site_zero(self, const int64_t* penalties) noexcept nogil
    cdef int tree_edge(self, int index) noexcept nogil
