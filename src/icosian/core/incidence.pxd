"""The ends of edges, grouped by vertex. Edge e has end 2e at its tail and 2e + 1 at its head."""

from libcpp.vector cimport vector


cdef struct Incidence:
    vector[int] first  # the ends at vertex v are ends[first[v]:first[v + 1]], in rising order
    vector[int] ends


cdef inline void group_ends(
    Incidence* incidence, int size, const int[::1] tails, const int[::1] heads
) noexcept nogil:
    cdef int edge, vertex
    incidence.first.assign(size + 1, 0)
    incidence.ends.resize(2 * tails.shape[0])
    for edge in range(tails.shape[0]):
        incidence.first[tails[edge]] += 1
        incidence.first[heads[edge]] += 1
    for vertex in range(size):
        incidence.first[vertex + 1] += incidence.first[vertex]
    for edge in range(<int>tails.shape[0] - 1, -1, -1):
        incidence.first[heads[edge]] -= 1
        incidence.ends[incidence.first[heads[edge]]] = 2 * edge + 1
        incidence.first[tails[edge]] -= 1
        incidence.ends[incidence.first[tails[edge]]] = 2 * edge


cdef inline int vertex_at(int end, const int[::1] tails, const int[::1] heads) noexcept nogil:
    return heads[end >> 1] if end & 1 else tails[end >> 1]
