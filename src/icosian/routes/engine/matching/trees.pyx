"""T-joins in trees, where parity alone says which edges the join takes."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at


cdef struct PendantEdge:
    int leaf
    int edge
    int parent  # the edge's other end
    bint is_taken


@cython.final
cdef class DeadEnds:
    """The trees that hang off a graph. On a star or a comb, matching them takes quadratic time.

    Leaves are removed until there are none. An odd leaf flips its parent's entry in `odd`.
    """

    cdef vector[PendantEdge] removed
    cdef readonly object kept  # whether each edge is left

    def __init__(self, const int[::1] tails, const int[::1] heads, uint8_t[::1] odd):
        cdef uint8_t[::1] kept = np.ones(tails.shape[0], dtype=np.uint8)
        cdef vector[int] degrees = vector[int](odd.shape[0])
        # The exclusive or of the edges at each vertex. At a leaf, this is its only edge.
        cdef vector[int] edges = degrees
        cdef int edge, end, vertex, leaf, parent
        with nogil:
            for edge in range(tails.shape[0]):
                for end in range(2 * edge, 2 * edge + 2):
                    vertex = vertex_at(end, tails, heads)
                    degrees[vertex] += 1
                    edges[vertex] ^= edge
            for vertex in range(odd.shape[0]):
                leaf = vertex
                while degrees[leaf] == 1:
                    edge = edges[leaf]
                    parent = tails[edge] ^ heads[edge] ^ leaf
                    self.removed.push_back(PendantEdge(leaf, edge, parent, odd[leaf]))
                    odd[parent] ^= odd[leaf]
                    odd[leaf] = kept[edge] = degrees[leaf] = 0
                    degrees[parent] -= 1
                    edges[parent] ^= edge
                    leaf = parent
        self.kept = np.asarray(kept).view(np.bool_)

    def put_back(self, uint8_t[::1] join, int64_t[::1] depths, const int64_t[::1] costs):
        """Extend a join of the kept edges, and its duals, over the trees."""
        cdef PendantEdge pendant
        cdef int index
        for index in range(<int>self.removed.size() - 1, -1, -1):
            pendant = self.removed[index]
            join[pendant.edge] = pendant.is_taken
            depths[pendant.leaf] = depths[pendant.parent]
            if pendant.is_taken:
                depths[pendant.leaf] += 2 * costs[pendant.edge]


def tree_join(int size, const int[::1] tails, const int[::1] heads, const int[::1] terminals):
    """The edges of a breadth-first tree that have an odd number of terminals below them.

    This is a quick T-join, for when there is no time to find the cheapest. The terminals must be
    connected. If their number is odd, the first is left over.
    """
    cdef uint8_t[::1] chosen = np.zeros(tails.shape[0], dtype=np.uint8)
    cdef vector[uint8_t] odd = vector[uint8_t](size)
    cdef vector[int] came_by = vector[int](size, -1), reached = [terminals[0]]
    cdef Incidence at
    cdef size_t done = 0
    cdef int index, slot, vertex
    with nogil:
        group_ends(&at, size, tails, heads)
        for index in range(terminals.shape[0]):
            odd[terminals[index]] = True
        while done < reached.size():
            for slot in range(at.first[reached[done]], at.first[reached[done] + 1]):
                vertex = vertex_at(at.ends[slot] ^ 1, tails, heads)
                if came_by[vertex] < 0 and vertex != terminals[0]:
                    came_by[vertex] = at.ends[slot]
                    reached.push_back(vertex)
            done += 1
        for index in range(<int>reached.size() - 1, 0, -1):
            vertex = reached[index]
            if odd[vertex]:
                chosen[came_by[vertex] >> 1] = True
                odd[vertex_at(came_by[vertex], tails, heads)] ^= 1
    return np.asarray(chosen).view(np.bool_)
