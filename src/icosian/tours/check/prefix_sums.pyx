"""Sums over the top left corners of a sparse matrix, by a sweep with a Fenwick tree."""

import numpy as np

from libc.stdint cimport int64_t, uint64_t


def prefix_sums(matrix, const int64_t[::1] rows, const int64_t[::1] columns):
    """For each row and the column beside it, the sum of `matrix[: row + 1, : column + 1]`.

    The matrix is square, of 64-bit integers, and in compressed rows. Sums are modulo 2**64. For
    n rows, m entries and q sums, this takes O(n + (m + q) log n).
    """
    cdef const int64_t[::1] starts = matrix.indptr.astype(np.int64)
    cdef const int64_t[::1] entry_columns = matrix.indices.astype(np.int64)
    cdef const uint64_t[::1] entries = matrix.data.view(np.uint64)
    cdef int64_t size = matrix.shape[0], count = rows.shape[0], row, at, entry, query
    cdef uint64_t total
    # Element i of the tree is the sum of the `i & -i` columns before i, in the rows so far.
    cdef uint64_t[::1] tree = np.zeros(size + 1, dtype=np.uint64)
    # The queries of each row, as a linked list.
    cdef int64_t[::1] firsts = np.full(size, -1, dtype=np.int64)
    cdef int64_t[::1] following = np.empty(count, dtype=np.int64)
    cdef uint64_t[::1] sums = np.empty(count, dtype=np.uint64)
    with nogil:
        for query in range(count):
            following[query] = firsts[rows[query]]
            firsts[rows[query]] = query
        for row in range(size):
            for entry in range(starts[row], starts[row + 1]):
                at = entry_columns[entry] + 1
                while at <= size:
                    tree[at] += entries[entry]
                    at += at & -at
            query = firsts[row]
            while query >= 0:
                total, at = 0, columns[query] + 1
                while at:
                    total += tree[at]
                    at -= at & -at
                sums[query] = total
                query = following[query]
    return np.asarray(sums).view(np.int64)
