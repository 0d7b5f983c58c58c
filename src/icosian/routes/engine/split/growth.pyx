"""Growing a connected set of vertices greedily, to find the cuts that trips cross too seldom."""

import numpy as np

cimport cython
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from icosian.core.incidence cimport Incidence, group_ends, vertex_at


@cython.final
cdef class SetGrowth:
    cdef const int[::1] tails
    cdef const int[::1] heads
    cdef Incidence at

    def __init__(self, int size, const int[::1] tails, const int[::1] heads):
        self.tails, self.heads = tails, heads
        group_ends(&self.at, size, tails, heads)

    def order(self, int seed, size_t most, const double[::1] pulls, double[::1] gains):
        """The seed and then, up to `most` times in all, the neighbour with the greatest gain.

        The `gains` are changed: each edge adds its pull, which is not negative, to that of one end
        once the other is in the set. A vertex whose gain is NaN is never taken.
        """
        cdef priority_queue[pair[double, int]] queue
        cdef vector[int] order
        cdef vector[bint] is_in
        cdef int vertex, slot, end, other
        with nogil:
            is_in.resize(gains.shape[0])
            queue.push(pair[double, int](0, seed))
            while not queue.empty() and order.size() < most:
                vertex = queue.top().second
                queue.pop()
                if is_in[vertex]:
                    continue
                is_in[vertex] = True
                order.push_back(vertex)
                for slot in range(self.at.first[vertex], self.at.first[vertex + 1]):
                    end = self.at.ends[slot]
                    other = vertex_at(end ^ 1, self.tails, self.heads)
                    if not is_in[other] and gains[other] == gains[other]:
                        gains[other] += pulls[end >> 1]
                        queue.push(pair[double, int](gains[other], other))
        return np.array(order, dtype=np.int32)
