from libcpp.vector cimport vector


cdef struct SupportArc:  # an edge, seen from one of its ends
    int head
    int edge
    double value


cdef class SupportGraph:
    cdef readonly int size
    cdef vector[vector[SupportArc]] arcs  # of each vertex
    cdef vector[double] borders           # of each vertex
    # If it was made by shrinking another graph:
    cdef vector[vector[int]] members      # that graph's vertices in each of this one's
    cdef vector[int] groups               # and the reverse
