"""Trees that hang off a graph, where parity alone says which edges a join takes.

Matching them would take quadratic time on a star or a comb.
"""

import numpy as np

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libcpp.vector cimport vector

from icosian.core.incidence cimport vertex_at


cdef struct Twig:
    int leaf
    int edge
    int stem  # the edge's other end
    bint is_taken


@cython.final
cdef class DeadEnds:
    """Takes off leaves until there are none. An odd leaf passes its parity on, changing `odd`."""

    cdef vector[Twig] twigs
    cdef readonly object kept  # whether each edge is left

    def __init__(self, const int[::1] tails, const int[::1] heads, uint8_t[::1] odd):
        cdef uint8_t[::1] kept = np.ones(tails.shape[0], dtype=np.uint8)
        cdef vector[int] degrees = vector[int](odd.shape[0])
        cdef vector[int] edges = degrees  # at each vertex, xored: at a leaf, that is the only one
        cdef int edge, end, vertex, leaf, stem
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
                    stem = tails[edge] ^ heads[edge] ^ leaf
                    self.twigs.push_back(Twig(leaf, edge, stem, odd[leaf]))
                    odd[stem] ^= odd[leaf]
                    odd[leaf] = kept[edge] = degrees[leaf] = 0
                    degrees[stem] -= 1
                    edges[stem] ^= edge
                    leaf = stem
        self.kept = np.asarray(kept).view(np.bool_)

    def put_back(self, uint8_t[::1] join, int64_t[::1] depths, const int64_t[::1] costs):
        """Extend a join of the kept edges, and its duals, over the trees."""
        cdef Twig twig
        cdef int index
        for index in range(<int>self.twigs.size() - 1, -1, -1):
            twig = self.twigs[index]
            join[twig.edge] = twig.is_taken
            depths[twig.leaf] = depths[twig.stem] + 2 * costs[twig.edge] * twig.is_taken
