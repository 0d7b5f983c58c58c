"""A quick way to pair up terminals, for when there is no time left for the cheapest."""

import numpy as np

from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at


def tree_join(int size, const int[::1] tails, const int[::1] heads, const int[::1] terminals):
    """The edges of a breadth-first tree that have an odd number of terminals below them.

    The terminals must be connected. If their number is odd, the first is left over.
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
