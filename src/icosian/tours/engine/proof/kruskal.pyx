"""The components that Kruskal's method forms, from which a 1-tree's duals are made."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def kruskal_components(const int32_t[:, ::1] edges, const int64_t[::1] levels):
    """Join the sites from 1 on by the edges of a spanning tree, whose `levels` must not fall.

    Returns an order of the sites, from site 0, in which each component is one run. Then the level
    at which each site is first joined. Last, for each component of several sites that lasts from
    one level to a higher one, a row of its first site, its last site and that rise.
    """
    cdef int32_t size = edges.shape[0] + 2, count = 0, edge, side, first
    cdef int32_t[2] ends
    # A component goes by its first site, and its sites are a linked list.
    cdef int32_t[::1] parents = np.arange(size, dtype=np.int32)
    cdef int32_t[::1] lasts = np.arange(size, dtype=np.int32)
    cdef int32_t[::1] following = np.zeros(size, dtype=np.int32)
    cdef int32_t[::1] order = np.zeros(size, dtype=np.int32)
    cdef int64_t[::1] born = np.zeros(size, dtype=np.int64)
    cdef int64_t[::1] joined = np.zeros(size, dtype=np.int64)
    cdef int64_t[:, ::1] components = np.empty((size, 3), dtype=np.int64)
    with nogil:
        for edge in range(size - 2):
            for side in range(2):
                first = edges[edge, side]
                while parents[first] != first:
                    parents[first] = parents[parents[first]]
                    first = parents[first]
                ends[side] = first
                if first == lasts[first]:
                    joined[first] = levels[edge]
                elif levels[edge] > born[first]:
                    components[count, 0], components[count, 1] = first, lasts[first]
                    components[count, 2] = levels[edge] - born[first]
                    count += 1
            following[lasts[ends[0]]] = ends[1]
            lasts[ends[0]], parents[ends[1]], born[ends[0]] = lasts[ends[1]], ends[0], levels[edge]
            following[0] = ends[0]
        for edge in range(1, size):
            order[edge] = following[order[edge - 1]]
    return np.asarray(order), np.asarray(joined), np.asarray(components)[:count]
