"""A radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990): a queue for keys that never fall.

An item waits in the bucket numbered by the highest bit in which its key differs from `now`, the
last key taken. So bucket 0 holds what is due, and gives it out in the order in which it came.
"""

from libc.stdint cimport int64_t
from libcpp.vector cimport vector

cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int bit_length(uint64_t x) {
        unsigned long bit;
        return _BitScanReverse64(&bit, x) ? bit + 1 : 0;
    }
    #else
    static inline int bit_length(uint64_t x) { return x ? 64 - __builtin_clzll(x) : 0; }
    #endif
    """
    int bit_length(int64_t x) noexcept nogil


cdef struct Waiting:
    int64_t key
    int item


cdef struct Queue:
    vector[vector[Waiting]] buckets
    size_t taken  # from bucket 0
    int64_t now


cdef inline void restart(Queue* queue) noexcept nogil:
    """Empty the queue, and allow keys from 0 again. Call this before the first use too."""
    cdef int bucket
    queue.buckets.resize(64)
    for bucket in range(64):
        queue.buckets[bucket].clear()
    queue.taken = queue.now = 0


cdef inline void put(Queue* queue, int64_t key, int item) noexcept nogil:
    queue.buckets[bit_length(key ^ queue.now)].push_back(Waiting(key, item))


cdef inline int take(Queue* queue) noexcept nogil:
    """Remove an item with the least key, which becomes `now`. -1 if there is none."""
    cdef int bucket = 1
    cdef Waiting waiting
    if queue.taken == queue.buckets[0].size():
        queue.buckets[0].clear()
        queue.taken = 0
        while queue.buckets[bucket].empty():
            bucket += 1
            if bucket == 64:
                return -1
        queue.now = queue.buckets[bucket][0].key
        for waiting in queue.buckets[bucket]:
            queue.now = min(queue.now, waiting.key)
        for waiting in queue.buckets[bucket]:
            put(queue, waiting.key, waiting.item)
        queue.buckets[bucket].clear()
    queue.taken += 1
    return queue.buckets[0][queue.taken - 1].item
