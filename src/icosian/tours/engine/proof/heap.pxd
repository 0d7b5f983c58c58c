"""A binary heap of sites by key, in which a site's key can be lowered."""

from libc.stdint cimport int64_t


cdef struct SiteHeapEntry:
    int64_t key
    int site


cdef struct SiteHeap:
    SiteHeapEntry* entries  # room for every site
    int* slot               # of each site that is in the heap
    int size


cdef inline void push(SiteHeap* heap, SiteHeapEntry entry) noexcept nogil:
    heap.size += 1
    sift_up(heap, heap.size - 1, entry)


cdef inline void lower(SiteHeap* heap, SiteHeapEntry entry) noexcept nogil:
    sift_up(heap, heap.slot[entry.site], entry)


cdef inline int pop(SiteHeap* heap) noexcept nogil:
    """Remove and return the site with the least key."""
    cdef int least = heap.entries[0].site, hole = 0, child = 1
    heap.size -= 1
    while child < heap.size:  # Sink the hole to the bottom, then fill it with the last entry.
        child += heap.entries[child + 1].key < heap.entries[child].key
        if child == heap.size:
            break
        put(heap, hole, heap.entries[child])
        hole, child = child, 2 * child + 1
    sift_up(heap, hole, heap.entries[heap.size])
    return least


cdef inline void sift_up(SiteHeap* heap, int hole, SiteHeapEntry entry) noexcept nogil:
    while hole > 0 and entry.key < heap.entries[(hole - 1) >> 1].key:
        put(heap, hole, heap.entries[(hole - 1) >> 1])
        hole = (hole - 1) >> 1
    put(heap, hole, entry)


cdef inline void put(SiteHeap* heap, int slot, SiteHeapEntry entry) noexcept nogil:
    heap.entries[slot] = entry
    heap.slot[entry.site] = slot
