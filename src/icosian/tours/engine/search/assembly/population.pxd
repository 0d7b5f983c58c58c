from libc.stdint cimport int64_t, uint16_t
from libcpp.vector cimport vector

from icosian.tours.engine.space.kdtree cimport Space

cdef enum:
    TALLIES = 16  # for each site, which fills one cache line


cdef struct Stop:  # a site in one tour
    int64_t costs[2]
    int links[2]  # its neighbours in either order, or -1 while one is missing
    int position


cdef struct Member:
    vector[Stop] stops
    vector[int] order
    int64_t length


cdef struct Tally:  # how many members have the edge to a higher site
    uint16_t head
    uint16_t count


cdef struct Change:
    int tail
    int head
    int64_t cost
    int step  # 1 if the edge joins the tour, and -1 if it leaves


cdef class Population:
    cdef Space space
    cdef vector[Member] members
    cdef vector[Tally] tallies

    cdef void count(self, Member* member, int step) noexcept nogil


cdef inline Tally* tally_of(Tally* tallies, int a, int b) noexcept nogil:
    """The edge's tally, or else an unused one. NULL if there is none: it then goes uncounted."""
    cdef Tally* row = tallies + TALLIES * min(a, b)
    cdef Tally* unused = NULL
    cdef int slot
    for slot in range(TALLIES):
        if row[slot].head == max(a, b):
            return &row[slot]
        if row[slot].count == 0 and unused == NULL:
            unused = &row[slot]
    return unused


cdef inline void add_to_tally(Tally* tallies, int a, int b, int step) noexcept nogil:
    cdef Tally* tally = tally_of(tallies, a, b)
    if tally != NULL and tally.count + step >= 0:
        tally.head, tally.count = max(a, b), tally.count + step


cdef inline void make_change(Stop* stops, Change change) noexcept nogil:
    cdef bint joins = change.step > 0
    cdef int ends[2]
    cdef int end, side
    cdef Stop* stop
    ends[0], ends[1] = change.tail, change.head
    for end in range(2):
        stop = &stops[ends[end]]
        side = stop.links[1] == (-1 if joins else ends[1 - end])
        stop.links[side], stop.costs[side] = ends[1 - end] if joins else -1, change.cost
