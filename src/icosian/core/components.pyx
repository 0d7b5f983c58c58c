"""Connected components. SciPy takes longer to import than a town's route takes to solve."""

import numpy as np

from icosian.core.partition cimport unite


def connected_components(int size, const int[:] tails, const int[:] heads):
    """A number for each vertex. Components are counted from 0, in the order of their first ones."""
    cdef int[::1] labels = np.arange(size, dtype=np.int32)
    cdef int vertex, count = 0
    cdef Py_ssize_t edge
    with nogil:
        for edge in range(tails.shape[0]):
            unite(&labels[0], tails[edge], heads[edge])
        for vertex in range(size):  # A parent comes before its children, and so has its number.
            if labels[vertex] == vertex:
                labels[vertex] = count
                count += 1
            else:
                labels[vertex] = labels[labels[vertex]]
    return np.asarray(labels)
