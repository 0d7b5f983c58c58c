"""How the lakes of `duals._moat_bound` join as the water rises."""

import numpy as np


def joins_odd_lakes(const int[::1] tails, const int[::1] heads, is_odd):
    """For each edge, flooded in this order, whether it joins two lakes that are both odd."""
    cdef unsigned char[::1] odd = is_odd.astype(np.uint8)
    cdef unsigned char[::1] joins = np.zeros(tails.shape[0], dtype=np.uint8)
    cdef int[::1] parents = np.arange(odd.shape[0], dtype=np.int32)
    cdef int edge, one, other
    with nogil:
        for edge in range(tails.shape[0]):
            one, other = _lake_of(&parents[0], tails[edge]), _lake_of(&parents[0], heads[edge])
            if one != other:
                joins[edge] = odd[one] and odd[other]
                parents[one] = other
                odd[other] ^= odd[one]
    return np.asarray(joins).view(bool)


cdef inline int _lake_of(int* parents, int vertex) noexcept nogil:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
