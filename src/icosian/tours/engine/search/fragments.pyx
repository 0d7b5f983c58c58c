"""A tour under construction, as the two neighbours of each site."""

import numpy as np

from icosian.core.partition cimport unite


cdef class TourFragments:
    """Paths that grow edge by edge until one is left."""

    cdef readonly int count
    cdef int[:, ::1] links  # -1 where a neighbour is missing; the first slot fills first
    cdef int[::1] parent

    def __init__(self, int size):
        self.count = size
        self.links = np.full((size, 2), -1, dtype=np.int32)
        self.parent = np.arange(size, dtype=np.int32)

    def join(self, const int[::1] tails, const int[::1] heads):
        """Take, in order, each edge that joins the ends of two different paths."""
        cdef Py_ssize_t edge
        cdef int a, b
        with nogil:
            for edge in range(tails.shape[0]):
                a, b = tails[edge], heads[edge]
                if self.links[a, 1] < 0 and self.links[b, 1] < 0 and unite(&self.parent[0], a, b):
                    self.links[a, <int>(self.links[a, 0] >= 0)] = b
                    self.links[b, <int>(self.links[b, 0] >= 0)] = a
                    self.count -= 1

    def ends(self):
        """The sites that still lack a neighbour."""
        return np.flatnonzero(np.asarray(self.links)[:, 1] < 0).astype(np.int32)

    def order(self):
        """The sites of every path, one path after another."""
        cdef int[::1] order = np.empty(self.links.shape[0], dtype=np.int32)
        cdef unsigned char[::1] walked = np.zeros(self.links.shape[0], dtype=np.uint8)
        cdef int filled = 0, start, site, previous
        with nogil:
            for start in range(self.links.shape[0]):
                if self.links[start, 1] >= 0 or walked[start]:
                    continue
                previous, site = -1, start
                while site >= 0:
                    order[filled], walked[site] = site, True
                    filled += 1
                    previous, site = site, self.links[site, 0] + self.links[site, 1] - previous
        return np.asarray(order)
