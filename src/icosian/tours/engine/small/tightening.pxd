from libc.stdint cimport int64_t, uint32_t
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.tours.engine.small.simplex cimport Constraint

# For each node, the other end and the value of each edge that the solution uses.
ctypedef vector[vector[pair[int, double]]] Adjacency

cdef bint is_comb(const Constraint* cut) noexcept nogil
cdef double tighten_comb(Constraint* comb, Adjacency* neighbours, int64_t* steps) noexcept nogil
