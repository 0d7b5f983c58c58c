"""A graph with a value on each edge, such as the part of it that a fractional tour uses.

The border of a set of vertices is the sum of the values on the edges that leave it.
"""

import numpy as np

from libcpp.vector cimport vector


cdef class Support:
    def __init__(
        self, int size, const int[::1] tails, const int[::1] heads, const double[::1] values
    ):
        cdef int edge
        self.size = size
        self.arcs.resize(size)
        self.borders.resize(size)
        for edge in range(tails.shape[0]):
            self.arcs[tails[edge]].push_back(Arc(heads[edge], edge, values[edge]))
            self.arcs[heads[edge]].push_back(Arc(tails[edge], edge, values[edge]))
            self.borders[tails[edge]] += values[edge]
            self.borders[heads[edge]] += values[edge]

    def edges(self):
        """The tail, head and value of each edge, and the border of its two ends together."""
        cdef vector[int] tails, heads
        cdef vector[double] values, borders
        cdef int tail
        cdef Arc arc
        for tail in range(self.size):
            for arc in self.arcs[tail]:
                if tail < arc.head:
                    tails.push_back(tail)
                    heads.push_back(arc.head)
                    values.push_back(arc.value)
                    borders.push_back(self.borders[tail] + self.borders[arc.head] - 2 * arc.value)
        ends = np.array(tails, dtype=np.int32), np.array(heads, dtype=np.int32)
        return *ends, np.array(values), np.array(borders)
